package function

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/source"
)

// describePython prints an [interpreter]. The flags make output unbuffered and
// UTF-8, and keep __pycache__ folders out of the user's project.
// It first drops the working directory from the path, where a json.py would be found.
const describePython = `import sys
sys.path = list(filter(None, sys.path))
import json
print(json.dumps({"Path": sys.executable, "Runtime": "python%d.%d" % sys.version_info[:2], "Flags": ["-u", "-B", "-Xutf8"]}))`

// lambdaPythonPackages come with Lambda's Python runtimes. Installing boto3 installs them all.
var lambdaPythonPackages = []string{"boto3", "botocore", "s3transfer", "jmespath", "dateutil", "urllib3", "six"}

// runtimePythonPackages are there too, for Lambda's own use.
var runtimePythonPackages = []string{"awslambdaric", "simplejson", "pip", "setuptools", "pkg_resources"}

func (h *Host) pythonProgram(ctx context.Context, f *source.Function) (*program, error) {
	root, err := h.taskRoot(f, "index.py")
	if err != nil {
		return nil, err
	}
	layers, err := h.layers(f, "python")
	if err != nil {
		return nil, err
	}
	python, err := h.findInterpreter(ctx, f, "Python", pythonCandidates(f), "-c", describePython)
	if err != nil {
		return nil, err
	}
	p, err := h.interpreted(f, python, "client.py", root, layers)
	if err != nil {
		return nil, err
	}
	importPath := builtDirs(f.Code)
	for dir := range strings.SplitSeq(f.Environment["PYTHONPATH"], ":") {
		importPath = append(importPath, under(append([]mount{{"/var/task", root}}, layers...), dir)...)
	}
	importPath = append(importPath, under(layers, "/opt/python")...)
	p.env = append(p.env, "LOCKSTEP_IMPORT_PATH="+joinPathList(importPath))
	p.missing = func(name string) error { return missingPythonPackage(f, python, name) }
	if !hasPythonDependencies(f) {
		p.env = append(p.env, "LOCKSTEP_ONLY_PACKAGES="+strings.Join(slices.Concat(lambdaPythonPackages, runtimePythonPackages), " "))
	}
	return p, nil
}

// hasPythonDependencies reports whether deploying the function adds any package. Which
// modules that adds cannot be told from here, as they need not be named after their packages.
func hasPythonDependencies(f *source.Function) bool {
	requirements, _ := os.ReadFile(filepath.Join(f.Code.Path, "requirements.txt"))
	return (f.Code.Path != "" && len(bytes.TrimSpace(requirements)) > 0) || isBuiltElsewhere(f)
}

// pythonCandidates lists the active virtual environment's interpreter, the project's, then those on PATH.
func pythonCandidates(f *source.Function) (candidates []string) {
	environments := []string{os.Getenv("VIRTUAL_ENV")}
	for _, dir := range projectDirs(f) {
		environments = append(environments, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}
	program := filepath.Join("bin", "python")
	if runtime.GOOS == "windows" {
		program = filepath.Join("Scripts", "python.exe")
	}
	for _, dir := range environments {
		if dir != "" {
			candidates = append(candidates, filepath.Join(dir, program))
		}
	}
	return append(candidates, "python3", "python")
}

func missingPythonPackage(f *source.Function, python *interpreter, name string) error {
	pip := func(what string) string { return fmt.Sprintf("run `%s -m pip install %s`", python.Path, what) }
	requirements := filepath.Join(f.Code.Path, "requirements.txt")
	switch {
	case slices.Contains(lambdaPythonPackages, name):
		return missingPackage(f, name, pip("boto3"), "")
	case f.Code.Path != "" && (mentions(requirements, name) || mentions(requirements, strings.ReplaceAll(name, "_", "-"))):
		return missingPackage(f, name, pip("-r "+requirements), "")
	}
	// A package need not have its module's name, and one that does may be a stranger's. So none is suggested.
	return missingPackage(f, name, fmt.Sprintf("install the package that holds it, with `%s -m pip install`", python.Path), ifUnlisted)
}
