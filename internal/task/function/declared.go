package function

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/lockstep-sfn/lockstep/internal/source"
)

// Declared returns the function that a template declares, run from its own code.
// That code is built once, when the function is first prepared or invoked, and the
// build stops if ctx ends. If the code cannot run here, the error is an *UnsupportedError.
func (h *Host) Declared(ctx context.Context, f *source.Function) (Function, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	prepare, err := h.chooseRuntime(ctx, f)
	if err != nil {
		return nil, err
	}
	return newPool(h, f.Name, f, sync.OnceValues(prepare)), nil
}

func unsupported(f *source.Function, format string, args ...any) error {
	return &UnsupportedError{f.Name, fmt.Sprintf(format, args...)}
}

// chooseRuntime returns the function that does the slow work of making a program.
func (h *Host) chooseRuntime(ctx context.Context, f *source.Function) (func() (*program, error), error) {
	isPython, isNode := strings.HasPrefix(f.Runtime, "python"), strings.HasPrefix(f.Runtime, "nodejs")
	isCustom := f.Runtime == "go1.x" || strings.HasPrefix(f.Runtime, "provided")
	switch {
	case f.Runtime != "" && !isPython && !isNode && !isCustom:
		return nil, unsupported(f, "uses the runtime %s, and only Python, Node.js and Go run from a template", f.Runtime)
	case f.Code.Elsewhere != "":
		return nil, unsupported(f, "has code that cannot run here, because it is %s", f.Code.Elsewhere)
	case f.Code.Inline == "" && f.Code.Built == "" && !exists(f.Code.Path):
		return nil, unsupported(f, "has its code in %s, which does not exist", f.Code.Path)
	case isPython:
		return func() (*program, error) { return h.pythonProgram(ctx, f) }, nil
	case isNode:
		return func() (*program, error) { return h.nodeProgram(ctx, f) }, nil
	case isCustom:
		return h.chooseCustomRuntime(ctx, f)
	}
	return nil, unsupported(f, "has no Runtime")
}

// chooseCustomRuntime prefers Go source to the executable that Lambda would start, which may be out of date.
func (h *Host) chooseCustomRuntime(ctx context.Context, f *source.Function) (func() (*program, error), error) {
	if info, err := os.Stat(f.Code.Path); err == nil && info.IsDir() {
		dir, err := mainPackage(f.Code.Path)
		if err == nil {
			return func() (*program, error) { return h.goProgram(ctx, dir) }, nil
		}
		// A Makefile may build one of several packages, and then only its output says which.
		if !errors.Is(err, errNoMainPackage) && f.Code.Built == "" {
			return nil, unsupported(f, "cannot be built (%v)", err)
		}
	}
	if err := checkUnzippedSize(f); err != nil {
		return nil, err
	}
	root, err := h.folder(f.Code)
	if err != nil {
		return nil, unsupported(f, "has code that cannot be read (%v)", err)
	}
	name := "bootstrap"
	if f.Runtime == "go1.x" {
		name = f.Handler
	}
	path := filepath.Join(root, name)
	if _, err := exec.LookPath(path); err != nil {
		return nil, unsupported(f, "uses the runtime %s, and %s holds neither a Go main package nor an executable named %s", f.Runtime, f.Code.Path, name)
	}
	if !runsHere(path) {
		return nil, unsupported(f, "uses the runtime %s, and its %s was built for another kind of machine", f.Runtime, name)
	}
	return func() (*program, error) {
		return &program{command: []string{path}, root: root}, nil
	}, nil
}

// runsHere is false for a Linux binary on another system or processor.
func runsHere(path string) bool {
	binary, err := elf.Open(path)
	if err != nil {
		return true // It is a script, or a binary of this system's own kind.
	}
	defer binary.Close()
	machines := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}
	return runtime.GOOS == "linux" && binary.Machine == machines[runtime.GOARCH]
}

// taskRoot returns the folder that stands for /var/task. Inline code is saved there as inlineFile.
func (h *Host) taskRoot(f *source.Function, inlineFile string) (string, error) {
	if err := checkUnzippedSize(f); err != nil {
		return "", err
	}
	if f.Code.Inline == "" {
		return h.folder(f.Code)
	}
	dir, err := h.workspace.newDir()
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, inlineFile), []byte(f.Code.Inline), 0o600)
}

// folder returns the absolute path of a function's or layer's files. It prefers
// what `sam build` made, but never to source that has changed since.
func (h *Host) folder(code source.Code) (string, error) {
	path := code.Path
	if builtIsCurrent(code) {
		path = code.Built
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().IsRegular() {
		return h.unpackOnce(path)
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is neither a file nor a folder", path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	// Node.js reports the real path of every file.
	return filepath.EvalSymlinks(path)
}

// builtIsCurrent reports whether `sam build` has built the code since it last changed.
func builtIsCurrent(code source.Code) bool {
	built, err := os.Stat(code.Built)
	if err != nil {
		return false
	}
	current := true
	_ = fs.WalkDir(os.DirFS(code.Path), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // What cannot be read could not be run from the source either.
		}
		if name := entry.Name(); entry.IsDir() && path != "." && (name[0] == '.' || name == "node_modules" || name == "__pycache__") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.ModTime().After(built.ModTime()) {
			current = false
			return fs.SkipAll
		}
		return nil
	})
	return current
}

// builtDirs returns the folder that `sam build` made, if there is one. Even an old build has the dependencies.
func builtDirs(code source.Code) []string {
	if code.Built == "" {
		return nil
	}
	built, _ := filepath.Abs(code.Built) // It fails only without a working directory.
	return []string{built}
}

// mount is a local folder whose files Lambda would have at a path such as /opt.
type mount struct{ onLambda, here string }

// layers returns the folders of a function's layers, the one whose files win first.
// languageDir is the folder of a layer that the runtime searches, such as python.
func (h *Host) layers(f *source.Function, languageDir string) (mounts []mount, err error) {
	for _, layer := range f.Layers {
		if layer.Code.Elsewhere != "" {
			continue // If the function needs it, the error for the missing package names it.
		}
		m := mount{onLambda: "/opt"}
		if m.here, err = h.folder(layer.Code); err != nil {
			return nil, fmt.Errorf("a layer of the function %q: %w", f.Name, err)
		}
		found := []mount{m}
		if !builtIsCurrent(layer.Code) {
			if strings.HasPrefix(layer.BuildMethod, languageDir) {
				found[0].onLambda += "/" + languageDir // `sam build` would move the files there.
			}
			for _, built := range builtDirs(layer.Code) {
				found = append(found, mount{"/opt", built})
			}
		}
		mounts = append(found, mounts...)
	}
	return mounts, nil
}

// under returns the local folders that hold files for a path on Lambda.
func under(mounts []mount, onLambda string) (dirs []string) {
	for _, m := range mounts {
		if rest, ok := strings.CutPrefix(onLambda, m.onLambda); ok && exists(m.here, rest) {
			dirs = append(dirs, filepath.Join(m.here, rest))
		}
	}
	return dirs
}
