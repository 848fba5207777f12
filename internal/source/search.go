package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/document"
)

// Search returns the paths in a folder, and in those below it, that hold state machines: ASL
// files, templates and cdk.out folders. A template that another of them nests is left out, since
// its machines need the parameters that its parent passes. A root that is not such a folder is returned as it is.
func (c *Cache) Search(root string) ([]string, error) {
	if !isFolder(root) || isAssembly(root) {
		return []string{root}, nil
	}
	var found []string
	var problems document.Problems
	// The callback collects errors instead of returning them.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			problems = append(problems, document.Unreadable(path, err)...)
		case name == ".":
		case entry.IsDir() && isHiddenOrVendored(entry.Name()):
			return fs.SkipDir
		case entry.IsDir() && isAssembly(path):
			if c.mayHoldMachine(path) {
				found = append(found, path)
			}
			return fs.SkipDir
		case !entry.IsDir() && c.isMachineFile(path):
			found = append(found, path)
		}
		return nil
	})
	if len(found) == 0 && len(problems) == 0 {
		return nil, noMachine(root, "there is no ASL file, template with a state machine or cdk.out in this folder", "")
	}
	return c.withoutNested(found), problems.Err()
}

func (c *Cache) withoutNested(paths []string) []string {
	nested := map[string]bool{}
	for _, path := range paths {
		d, err := c.Open(path, nil)
		if err != nil || nested[path] { // Of two templates that nest each other, one stays to report it.
			continue
		}
		for _, r := range d.Resources {
			if r.nested != nil {
				nested[filepath.Clean(r.nested.document.File)] = true
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return nested[path] })
}

func isHiddenOrVendored(name string) bool {
	return name[0] == '.' || name == "node_modules" || name == "vendor"
}

// isMachineFile reports whether a file is an ASL file, or a template that has or nests a state machine.
// A damaged file that looks like one counts, so that the user is told what is wrong with it.
func (c *Cache) isMachineFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	if name[0] == '.' || !slices.Contains([]string{".json", ".yaml", ".yml", ".template", ".asl"}, extension) {
		return false
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // Opening a pipe would wait for ever.
		return false
	}
	if extension == ".asl" || strings.HasSuffix(name, ".asl"+extension) {
		return true
	}
	content, err := document.ReadFile(path)
	if err != nil {
		return errors.Is(err, fs.ErrPermission) // It cannot be ruled out.
	}
	has := func(word string) bool { return strings.Contains(content, word) }
	namesType := has(cloudFormationMachine) || has(samMachine)
	looksLikeOne := namesType || has("StartAt")
	if !looksLikeOne && !has(nestedStack) && !has(samApplication) {
		return false
	}
	doc, err := document.ParseCloudFormation(path, content)
	if err != nil {
		return looksLikeOne
	}
	f := file{document: doc}
	switch {
	case !f.isTemplate():
		return f.has("StartAt") && f.has("States")
	case namesType:
		return c.mayHoldMachine(path)
	}
	// Its nested stacks may have machines. One that cannot be read is no sign of that.
	d, err := c.Open(path, nil)
	return err == nil && slices.ContainsFunc(d.Resources, func(r *Resource) bool { return r.isMachine() })
}

// mayHoldMachine reports whether a path has a state machine, or cannot be opened to find out.
func (c *Cache) mayHoldMachine(path string) bool {
	d, err := c.Open(path, nil)
	return err != nil || len(d.Machines) > 0
}
