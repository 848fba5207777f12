package function

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/source"
)

// describeNode prints an [interpreter]. Lambda switches off the newer ways to mix
// CommonJS and ES modules, so code that relies on them must fail here too.
const describeNode = `JSON.stringify({Path: process.execPath, Runtime: "nodejs" + parseInt(process.versions.node) + ".x",
	Flags: ["--no-experimental-require-module", "--no-experimental-detect-module"].filter(f => process.allowedNodeEnvironmentFlags.has(f))})`

func (h *Host) nodeProgram(ctx context.Context, f *source.Function) (*program, error) {
	root, err := h.taskRoot(f, "index.js")
	if err != nil {
		return nil, err
	}
	layers, err := h.layers(f, "nodejs")
	if err != nil {
		return nil, err
	}
	node, err := h.findInterpreter(ctx, f, "Node.js", []string{"node"}, "-p", describeNode)
	if err != nil {
		return nil, err
	}
	handler := f.Handler
	if f.BuildMethod == "esbuild" && !builtIsCurrent(f.Code) {
		if root, err = h.bundle(ctx, f, root); err != nil {
			return nil, err
		}
	}
	if f.BuildMethod == "esbuild" {
		handler = bundledHandler(root, handler)
	}
	p, err := h.interpreted(f, node, "client.cjs", root, layers)
	if err != nil {
		return nil, err
	}
	p.handler, p.redirected = handler, true
	if f.BuildMethod == "esbuild" && wantsSourceMap(f) {
		p.nodeOptions = " --enable-source-maps"
	}
	pairs := [][2]string{}
	for _, m := range layers {
		pairs = append(pairs, [2]string{m.onLambda, m.here})
	}
	encoded, _ := json.Marshal(pairs) // Strings always encode.
	p.env = append(p.env, "LOCKSTEP_LAYERS="+string(encoded), "NODE_PATH="+joinPathList(nodePath(f, layers)))
	p.missing = func(name string) error { return missingNodePackage(f, name) }
	if absent := absentNodeImports(f); absent != "" {
		p.env = append(p.env, "LOCKSTEP_ABSENT_IMPORTS="+absent)
	}
	p.deploys = func(name string) bool {
		return comesWithNode(f, name) || isBuiltElsewhere(f) || (f.BuildMethod != "esbuild" && listsNodePackage(f, name))
	}
	return p, nil
}

// absentNodeImports returns a JavaScript regular expression for the imports that certainly
// fail on Lambda if they lead out of the function's folder and layers. It is "" if none do.
func absentNodeImports(f *source.Function) string {
	switch {
	case f.BuildMethod != "" && f.BuildMethod != "esbuild": // A Makefile may copy anything in.
		return ""
	case f.BuildMethod == "esbuild" || isBuiltElsewhere(f) || (f.Code.Path != "" && mentions(filepath.Join(f.Code.Path, "package.json"), `dependencies"`)):
		return `^\.` // The build may add any package, if only as a dependency of another.
	}
	return "^(?!" + lambdaNodePackages(f) + ")"
}

// lambdaNodePackages returns a regular expression for the packages that Lambda supplies:
// version 2 of the SDK up to Node.js 16, and version 3 after that.
func lambdaNodePackages(f *source.Function) string {
	if f.Runtime < "nodejs18" {
		return "aws-sdk$"
	}
	return "@aws-sdk/|@smithy/"
}

func comesWithNode(f *source.Function, name string) bool {
	return regexp.MustCompile("^(" + lambdaNodePackages(f) + ")").MatchString(name)
}

func listsNodePackage(f *source.Function, name string) bool {
	return f.Code.Path != "" && mentions(filepath.Join(f.Code.Path, "package.json"), `"`+name+`"`)
}

// nodePath lists the folders that hold a function's packages if its own folder does
// not: its layers', then the project's, which stand in for those that Lambda supplies.
func nodePath(f *source.Function, layers []mount) []string {
	dirs := slices.Concat(under(layers, "/opt/nodejs/node"+runtimeVersion(f)+"/node_modules"), under(layers, "/opt/nodejs/node_modules"))
	for _, dir := range append(projectDirs(f), builtDirs(f.Code)...) {
		if modules := filepath.Join(dir, "node_modules"); exists(modules) && !slices.Contains(dirs, modules) {
			dirs = append(dirs, modules)
		}
	}
	return append(dirs, filepath.SplitList(os.Getenv("NODE_PATH"))...)
}

func missingNodePackage(f *source.Function, name string) error {
	if strings.HasPrefix(name, "/") {
		return missingPackage(f, name, "no layer in the template has that file", ifUnlisted)
	}
	if listsNodePackage(f, name) {
		return missingPackage(f, name, "run `npm install` in "+f.Code.Path, "")
	}
	install := fmt.Sprintf("run `npm install %s` beside %s", name, f.Resource.Position().File)
	if comesWithNode(f, name) {
		return missingPackage(f, name, install, "")
	}
	return missingPackage(f, name, install, ifUnlisted)
}
