package local

// This file writes a project's first lockstep.yaml.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/source"
)

// Draft is a lockstep.yaml for the working directory that has not been written yet.
type Draft struct {
	// Listed are the definitions that the file names.
	Listed []Found
	// LeftOut are those that cannot be read from here, such as a packaged template.
	// Every command would stop at one of them, and no edit would repair it.
	LeftOut []Found
	// Unset are the placeholders that nothing gives a value.
	Unset []string
}

// Found is a path that holds state machines.
type Found struct {
	Path     string
	Machines []string
	// Problems say why some of its machines cannot be loaded.
	Problems document.Problems
}

// DraftConfig looks for definitions in and under the paths. It is an
// error if there is none, or if the working directory has a lockstep.yaml.
func DraftConfig(roots []string) (*Draft, error) {
	if err := refuseExistingConfig(); err != nil {
		return nil, err
	}
	// An old cdk.out is still the project's. The commands that use it will say that it is old.
	options := Options{Definitions: roots, Cache: &source.Cache{AllowStale: true}}
	paths, err := options.DefinitionPaths()
	if err != nil {
		return nil, err
	}
	draft := &Draft{}
	var unusable document.Problems
	for _, path := range paths {
		definitions, err := options.Cache.Find(path, source.Options{})
		found := Found{Path: filepath.Clean(path), Problems: document.AsProblems(err)}
		if len(definitions) == 0 && (errors.Is(err, document.ErrUnreadable) || errors.Is(err, source.ErrNoMachine)) {
			if slices.Contains(roots, path) { // The user asked for this one.
				return nil, err
			}
			draft.LeftOut = append(draft.LeftOut, found)
			unusable = append(unusable, found.Problems...)
			continue
		}
		for _, d := range definitions {
			found.Machines = append(found.Machines, d.Name)
			draft.addUnset(d)
		}
		draft.Listed = append(draft.Listed, found)
	}
	if len(draft.Listed) == 0 {
		return nil, unusable
	}
	return draft, nil
}

func refuseExistingConfig() error {
	if paths := configsIn("."); paths != nil {
		return fmt.Errorf("%s already exists, and is left as it is", paths[0])
	}
	return nil
}

func (d *Draft) addUnset(definition *source.Definition) {
	for _, warning := range definition.Warnings {
		if needs, ok := errors.AsType[source.NeedsValue](warning); ok && !slices.Contains(d.Unset, needs.Name) {
			d.Unset = append(d.Unset, needs.Name)
		}
	}
}

// Write creates lockstep.yaml. Its comments show the keys that a new project is likely to need next.
func (d *Draft) Write() error {
	var text strings.Builder
	fmt.Fprintf(&text, "# What every lockstep command in this project shares.\nversion: %d\ndefinitions:\n", configVersion)
	for _, found := range d.Listed { // YAML reads Go's quoted strings.
		fmt.Fprintf(&text, "  - %q\n", filepath.ToSlash(found.Path))
	}
	if len(d.Unset) > 0 {
		text.WriteString("\n# Values for the placeholders that nothing fills.\n# set:\n")
	}
	for _, name := range d.Unset {
		fmt.Fprintf(&text, "#   %q: VALUE\n", name)
	}
	text.WriteString("\n# Answers each Task that has no mock, function or endpoint with a typical reply of its service.\n# defaultReply: typical\n")

	// The search may have taken a while, so look again.
	if err := refuseExistingConfig(); err != nil {
		return err
	}
	return document.WriteFile("lockstep.yaml", []byte(text.String()))
}
