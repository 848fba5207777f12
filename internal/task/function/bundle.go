package function

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// bundle builds the code in dir with esbuild, as `sam build` would, and returns the folder of the output.
func (h *Host) bundle(ctx context.Context, f *source.Function, dir string) (string, error) {
	out, err := h.workspace.newDir()
	if err != nil {
		return "", err
	}
	args, err := esbuildArguments(f, dir)
	if err != nil {
		return "", buildError(f.Code.Path, err)
	}
	args = append(args, "--outdir="+out)
	if h.options.Esbuild != nil {
		err = h.options.Esbuild(dir, args)
	} else if program := findEsbuild(f); program != "" {
		cmd := exec.Command(program, append(args, "--log-level=error")...)
		cmd.Dir = dir
		_, err = runTool(ctx, "esbuild", cmd)
	} else {
		return "", fmt.Errorf("the function %q is built with esbuild, which is not installed here: run `npm install esbuild` in %s, or `sam build`", f.Name, f.Code.Path)
	}
	if err == nil {
		return out, nil
	}
	if unresolved := unresolvedPackage().FindStringSubmatch(err.Error()); unresolved != nil {
		return "", missingNodePackage(f, unresolved[1])
	}
	return "", buildError(f.Code.Path, err)
}

var unresolvedPackage = lazy.Regexp(`Could not resolve "((?:@[^/"]+/)?[^./"][^/"]*)`)

// findEsbuild returns the project's esbuild program, or else the one on PATH, or "".
func findEsbuild(f *source.Function) string {
	for _, dir := range projectDirs(f) {
		if program, err := exec.LookPath(filepath.Join(dir, "node_modules", ".bin", "esbuild")); err == nil {
			return program
		}
	}
	program, _ := exec.LookPath("esbuild")
	return program
}

// esbuildArguments turns BuildProperties into esbuild's flags. Each property is
// the flag of the same name, so MainFields is --main-fields. The defaults are
// SAM's. They matter, because minifying renames the classes that errors are named after.
func esbuildArguments(f *source.Function, dir string) ([]string, error) {
	args := []string{"--bundle", "--platform=node", "--target=es2020", "--format=cjs", "--minify"}
	entryPoints := []string{handlerModule(f.Handler)}
	for name, setting := range f.BuildProperties.All() {
		flag := "--" + strings.ToLower(wordBoundary().ReplaceAllString(name, "$1-$2"))
		list, isList := setting.(*value.Array)
		switch {
		case name == "UseNpmCi" || name == "Sourcemap":
		case name == "EntryPoints" && !isList:
			return nil, errors.New("BuildProperties.EntryPoints must be a list")
		case name == "EntryPoints":
			entryPoints = texts(list)
		case isList:
			for _, item := range texts(list) {
				args = append(args, flag+":"+item)
			}
		default:
			args = append(args, flag+"="+value.BareText(setting))
		}
	}
	if wantsSourceMap(f) {
		args = append(args, "--sourcemap")
	}
	for _, entry := range entryPoints {
		file, err := entryFile(dir, entry)
		if err != nil {
			return nil, err
		}
		args = append(args, file)
	}
	return args, nil
}

var wordBoundary = lazy.Regexp(`([a-z])([A-Z])`)

// entryFile adds the extension that an entry point may leave out.
func entryFile(dir, entry string) (string, error) {
	for _, file := range []string{entry + ".ts", entry + ".js", entry} {
		if exists(dir, file) {
			return "./" + path.Clean(file), nil
		}
	}
	return "", fmt.Errorf("the entry point %s does not exist", entry)
}

// wantsSourceMap is true if the template asks for one in either of the ways that SAM accepts.
func wantsSourceMap(f *source.Function) bool {
	if setting := value.Field(f.BuildProperties, "Sourcemap"); setting != nil {
		return value.BareText(setting) == "true"
	}
	return strings.Contains(f.Environment["NODE_OPTIONS"], "--enable-source-maps")
}

// bundledHandler drops the handler's folders if esbuild's output has none, as SAM does.
func bundledHandler(root, handler string) string {
	module := handlerModule(handler)
	if exists(root, module+".js") || exists(root, module+".mjs") {
		return handler
	}
	return path.Base(handler)
}

// handlerModule returns src/app for the handler src/app.handler.
func handlerModule(handler string) string {
	dir, file := path.Split(handler)
	module, _, _ := strings.Cut(file, ".")
	return dir + module
}

func texts(list *value.Array) (items []string) {
	for _, item := range list.Items() {
		items = append(items, value.BareText(item))
	}
	return items
}
