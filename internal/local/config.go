package local

// This file reads lockstep.yaml, which holds the options that every command and test of
// a project shares. A command or a test reads it first and then applies its own flags, so those win.
//
// To add a key, add a row to configKeys, and describe it in schemas/lockstep.schema.json
// and docs/project.md.

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// configVersion is the newest format of lockstep.yaml that this package reads.
const configVersion = 1

// Config is what a lockstep.yaml says.
type Config struct {
	// File is its path from the working directory, and is empty if there is none.
	File string
	// Options has a Cache, which holds the file's values for placeholders.
	Options
	// Fixtures are the files and folders that a test of the whole project runs.
	Fixtures []string
	// Silenced are the findings that `check` leaves out.
	Silenced []Silence
	// SkipCDKRetrier leaves the CDK's own retrier out of coverage.
	SkipCDKRetrier bool

	document *document.Document
}

// configKeys has a row for each key. A row's function is called only if the key is
// there, and reports a mistake with the node's Refuse.
var configKeys = []struct {
	name string
	read func(*Config, document.Node)
}{
	{"version", func(*Config, document.Node) {}}, // ReadConfig checks it before any other.
	{"definitions", func(c *Config, n document.Node) { c.Definitions = c.paths(n) }},
	{"fixtures", func(c *Config, n document.Node) { c.Fixtures = c.paths(n) }},
	{"set", func(c *Config, n document.Node) { c.Cache.Set = n.TextMap() }},
	{"allow", func(c *Config, n document.Node) { c.Cache.Allow = n.Texts() }},
	{"allowStale", func(c *Config, n document.Node) { c.Cache.AllowStale = n.Bool() }},

	{"functionEnv", func(c *Config, n document.Node) { c.readEnvironment("", n) }},
	{"functions", (*Config).readFunctions},
	{"functionTimeout", (*Config).readFunctionTimeout},

	{"endpoint", func(c *Config, n document.Node) { c.setEndpoint("", n) }},
	{"moto", (*Config).readMoto},
	{"endpoints", (*Config).readEndpoints},
	{"s3Dir", func(c *Config, n document.Node) { c.Services.S3Dir = c.path(n) }},

	{"mocks", (*Config).readMocks},
	{"defaultReply", func(c *Config, n document.Node) { c.Fallback = placed(mock.NewDefault(mock.ReadDefault(n)...), n) }},

	{"silence", (*Config).readSilenced},
	{"skipCdkRetrier", func(c *Config, n document.Node) { c.SkipCDKRetrier = n.Bool() }},
}

// FixturePaths returns the Fixtures. Their default is the file's folder or, without a file, the working directory.
func (c *Config) FixturePaths() []string {
	if c.Fixtures == nil {
		return []string{filepath.Dir(c.File)}
	}
	return c.Fixtures
}

// IsConfigName reports whether a file of that name is a project's lockstep.yaml.
func IsConfigName(name string) bool { return slices.Contains(configNames, name) }

var configNames = []string{"lockstep.yaml", "lockstep.yml"}

// configsIn returns the paths of a folder's lockstep.yaml under either name.
func configsIn(dir string) (paths []string) {
	for _, name := range configNames {
		if path := filepath.Join(dir, name); exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// FindConfig reads the lockstep.yaml in the working directory, or else the
// nearest one above it. If there is none, it returns an empty Config.
func FindConfig() (*Config, error) {
	path, err := configAbove(".")
	switch {
	case err != nil:
		return nil, err
	case path == "":
		return &Config{Options: Options{Cache: new(source.Cache)}}, nil
	}
	return ReadConfig(path)
}

// configAbove returns the path of the lockstep.yaml at or above a folder, or "".
func configAbove(start string) (string, error) {
	var below fs.FileInfo
	for dir := start; ; dir = filepath.Join(dir, "..") {
		info, err := os.Stat(dir)
		if err != nil || os.SameFile(info, below) {
			return "", nil
		}
		below = info
		// The file names programs to run, and anyone can put one in a shared folder such as /tmp.
		if dir != start && info.Mode()&fs.ModeSticky != 0 {
			continue
		}
		switch paths := configsIn(dir); len(paths) {
		case 1:
			return paths[0], nil
		case 2:
			return "", fmt.Errorf("there are both %s and %s: keep one", paths[0], paths[1])
		}
	}
}

// OthersAbove returns a warning for each lockstep.yaml but c's own that is at or above one of
// the files. Those files were probably written for it, and it applies only in its own folder.
func (c *Config) OthersAbove(files ...string) (warnings document.Problems) {
	own, _ := os.Stat(c.File) // It is nil if there is none.
	seen := map[string]bool{}
	for _, file := range files {
		dir := filepath.Dir(file)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		path, _ := configAbove(dir)
		if other, err := os.Stat(path); err == nil && !os.SameFile(own, other) && !seen[path] {
			seen[path] = true
			warnings = append(warnings, document.Problem{
				Position: document.Position{File: path}, Warning: true,
				Message: "this file is not read, as it is not the nearest one at or above the working directory", Suggestion: "to use it, work in its folder",
			})
		}
	}
	return warnings
}

// exists is also true of a broken link, so that reading it reports the mistake.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ReadConfig reads a lockstep.yaml. An error is document.Problems.
func ReadConfig(path string) (*Config, error) {
	doc, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	root := doc.Walk()
	if !root.HasVersion("file", configVersion) {
		return nil, root.Err()
	}
	c := &Config{File: path, Options: Options{Cache: new(source.Cache)}, document: doc}
	var names []string
	for _, key := range configKeys {
		names = append(names, key.name)
		if n := root.Get(key.name); n.Exists() {
			key.read(c, n)
		}
	}
	if err := root.Keys(names...).Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// path reads a path that is relative to the file, and returns it relative to the working directory.
func (c *Config) path(n document.Node) string {
	path := filepath.FromSlash(n.NonEmptyText())
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.File), path)
}

// paths reads one path or a list of them.
func (c *Config) paths(n document.Node) (paths []string) {
	for _, item := range n.OneOrMany() {
		paths = append(paths, c.path(item))
	}
	return paths
}

// readFunctions reads, for each function, its program, or an object with a program and an environment.
func (c *Config) readFunctions(n document.Node) {
	for name, program := range n.Members() {
		if _, isObject := program.Value.(*value.Object); isObject {
			c.readEnvironment(name+":", program.Keys("program", "env").Get("env"))
			program = program.Get("program")
		}
		if !program.Exists() {
			continue
		}
		path := c.path(program)
		if written, _ := value.AsString(program.Value); !strings.HasPrefix(written, ".") && !exists(path) {
			path = written // It is a Go import path.
		} else if filepath.IsLocal(path) {
			path = "." + string(filepath.Separator) + path
		}
		c.Functions.Programs = append(c.Functions.Programs, Program{Function: name, Path: path, Shared: true})
	}
}

// readEnvironment reads variables in the form of function.Options.Env. One with
// no value is passed on from the caller's environment, if it is set there.
func (c *Config) readEnvironment(prefix string, n document.Node) {
	for name, variable := range n.Members() {
		if name == "" || strings.ContainsAny(name, "=:") {
			variable.RefuseKey(fmt.Sprintf("%q is not the name of an environment variable", name), "")
		}
		text, isSet := value.BareText(variable.Value), true
		if variable.Value == (value.Null{}) {
			text, isSet = os.LookupEnv(name)
		}
		if isSet {
			c.Functions.ProjectEnv = append(c.Functions.ProjectEnv, prefix+name+"="+text)
		}
	}
}

func (c *Config) readFunctionTimeout(n document.Node) {
	c.Functions.Timeout = n.Duration()
	if c.Functions.Timeout == 0 && n.Err() == nil {
		n.Refuse(`"functionTimeout" must be more than 0`, "")
	}
}

func (c *Config) readMoto(n document.Node) {
	c.Services.Resources.Moto = n.Bool()
	if c.Services.Resources.Moto && c.Services.Endpoints.URL("") != "" {
		n.RefuseKey(`"moto" and "endpoint" both say where services are`, "keep one of them")
	}
}

func (c *Config) readEndpoints(n document.Node) {
	for service, address := range n.Members() {
		c.setEndpoint(service, address)
	}
}

func (c *Config) setEndpoint(service string, address document.Node) {
	if c.Services.Endpoints == nil {
		c.Services.Endpoints = task.Endpoints{}
	}
	if err := c.Services.Endpoints.Set(service, address.Text()); err != nil {
		address.Refuse(err.Error(), "")
	}
}

func (c *Config) readMocks(n document.Node) {
	for name, replies := range n.Members() {
		c.Mocks = append(c.Mocks, placed(mock.New(name, mock.Read(replies)...), replies))
	}
}

// placed gives a mock the position of its key, for errors about it.
func placed(m *mock.Mock, n document.Node) *mock.Mock {
	m.Locate = n.KeyPosition
	return m
}
