package function

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/task/function/esbuild"
	"github.com/lockstep-sfn/lockstep/internal/testenv"
)

const (
	python = "python3.12"
	node   = "nodejs22.x"
)

// newProject writes a SAM application whose function Test has the handler app.handler
// in src. The text of more follows those properties, at the left margin of the template.
func newProject(t testing.TB, runtime, more string, files map[string]string) string {
	t.Helper()
	if strings.HasPrefix(runtime, "python") {
		testenv.Need(t, "python3")
	} else if strings.HasPrefix(runtime, "nodejs") {
		testenv.Need(t, "node")
	}
	all := map[string]string{"template.yaml": samTemplate(runtime, more)}
	maps.Copy(all, files)
	return writeFiles(t, t.TempDir(), all)
}

func samTemplate(runtime, more string) string {
	return `Transform: AWS::Serverless-2016-10-31
Globals: {Function: {Runtime: ` + runtime + `, Handler: app.handler, CodeUri: src, Timeout: 60, MemorySize: 256}}
Resources:
 Test:
  Type: AWS::Serverless::Function
  Properties:
   FunctionName: Test
` + more
}

func open(t testing.TB, host *Host, dir string) Function {
	t.Helper()
	deployment, err := new(source.Cache).Open(filepath.Join(dir, "template.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	f, err := host.Declared(t.Context(), deployment.Function("Test"))
	if err != nil {
		return failing{err}
	}
	return f
}

// failing stands for a function that could not be declared.
type failing struct{ err error }

func (f failing) Invoke(context.Context, string, []byte) ([]byte, error) { return nil, f.err }

func declare(t testing.TB, host *Host, runtime, more string, files map[string]string) Function {
	t.Helper()
	return open(t, host, newProject(t, runtime, more, files))
}

// outcome returns the response to {"n":2}, or the error after "fails: " or "set-up: ".
func outcome(t *testing.T, f Function) string {
	response, err := f.Invoke(t.Context(), testARN, []byte(`{"n":2}`))
	if failure, failed := errors.AsType[*Error](err); failed {
		return "fails: " + failure.Type + " " + string(failure.Payload)
	} else if err != nil {
		return "set-up: " + err.Error()
	}
	return string(response)
}

type files = map[string]string

// A declaredCase wants an outcome that starts with its first text, and holds the others.
type declaredCase struct {
	name, runtime, more string
	files               files
	want                []string
}

func wants(texts ...string) []string { return texts }

func (c declaredCase) check(t *testing.T, got string) {
	t.Helper()
	for i, text := range c.want {
		if !strings.Contains(got, text) || (i == 0 && !strings.HasPrefix(got, text)) {
			t.Errorf("%s: got %s\nwant %s", c.name, got, text)
		}
	}
}

func runCases(t *testing.T, cases []declaredCase) {
	host := newHost(t, Options{Esbuild: esbuild.Run})
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.check(t, outcome(t, declare(t, host, c.runtime, c.more, c.files)))
		})
	}
}

func py(body string) files { return files{"src/app.py": "def handler(event, context):\n    " + body} }
func js(code string) files { return files{"src/app.js": code} }

const twoLayers = `   Layers: [!Ref First, !Ref Second]
 First: {Type: AWS::Serverless::LayerVersion, Properties: {ContentUri: first}}
 Second: {Type: AWS::Serverless::LayerVersion, Properties: {ContentUri: second}, Metadata: {BuildMethod: `

func TestPythonFunctions(t *testing.T) {
	runCases(t, []declaredCase{
		{"context", python, "", py(`return [event["n"], context.function_name, context.memory_limit_in_mb, context.invoked_function_arn, len(context.aws_request_id), 0 < context.get_remaining_time_in_millis() <= 60000]`),
			wants(`[2, "Test", "256", "` + testARN + `", 36, true]`)},
		{"nothing", python, "", py("pass"), wants("null")},
		{"types that only Lambda encodes", python, "", py(`import collections, decimal; return [decimal.Decimal("0.10000000000000000001"), {"b": b"x"}, collections.namedtuple("P", "x")(1), (1,)]`),
			wants(`[0.10000000000000000001, {"b": "x"}, {"x": 1}, [1]]`)},
		{"exception", python, "", py(`raise type("OutOfStock", (Exception,), {})("none left")`),
			wants("fails: OutOfStock", `"errorMessage": "none left"`, `"requestId": "`, `"stackTrace": ["  File \"/var/task/app.py\", line 2, in handler\n`)},
		{"not JSON", python, "", py("return {1}"), wants("fails: Runtime.MarshalError", "Unable to marshal response: Object of type set")},
		{"exit", python, "", py("raise SystemExit(3)"), wants("fails: Runtime.ExitError", "exit status 3")},
		{"hang", python, "   Timeout: 1", py("while True: __import__('time').sleep(1)"), wants("fails: Sandbox.Timedout", "1.00 seconds")},
		{"flood", python, "", py(`print("x" * 5000000); return 1`), wants("1")},
		{"large response", python, "", py(`return "x" * 20000000`), wants("fails: Function.ResponseSizeTooLarge")},
		{"error at import", python, "", files{"src/app.py": "{}['TABLE']"}, wants("fails: KeyError", `"requestId": ""`)},
		{"no module", python, "", files{"src/other.py": ""}, wants("fails: Runtime.ImportModuleError", "Unable to import module 'app': No module named 'app'")},
		{"no such name", python, "", files{"src/app.py": "from json import nothing"}, wants("fails: Runtime.ImportModuleError")},
		{"no handler", python, "", files{"src/app.py": ""}, wants("fails: Runtime.HandlerNotFound", "Handler 'handler' missing on module 'app'")},
		{"bad handler", python, "   Handler: app", py("pass"), wants("fails: Runtime.MalformedHandlerName")},
		{"syntax", python, "", files{"src/app.py": "def"}, wants("fails: Runtime.UserCodeSyntaxError", "Syntax error in module 'app'")},
		{"listed package", python, "", files{"src/app.py": "import no_such", "src/requirements.txt": "No-Such==1"}, wants("set-up: ", "imports no_such", "-m pip install -r ")},
		{"unlisted package", python, "", py("import no_such"), wants("set-up: ", "the package that holds it", "Runtime.ImportModuleError")},
		{"remote layer", python, "   Layers: ['arn:aws:lambda:us-east-1:1:layer:L:1']", py("import no_such"), wants("set-up: ", "layer:L:1")},
		{"folders, BOM and CRLF", python, "   Handler: a/b.run", files{"src/a/b.py": "\ufefffrom . import c\r\nrun = lambda *_: c.N\r\n", "src/a/c.py": "N = 7"}, wants("7")},
		{"inline", python, "   Handler: index.handler\n   InlineCode: 'handler = lambda event, _: event'", nil, wants(`{"n": 2}`)},
		{"layers", python, twoLayers + "python3.12}}", files{
			"src/app.py": "import a, b, c\nhandler = lambda *_: [a.X, b.X, c.X]", "first/python/a.py": "X = 1", "second/a.py": "X = 2",
			"first/python/lib/python3.12/site-packages/b.py": "X = 3", "src/c.py": "X = 4", "second/c.py": "X = 5",
		}, wants("[2, 3, 4]")},
	})
}

func TestNodeFunctions(t *testing.T) {
	layers := func(name, code string) files {
		return files{
			name: code, "first/nodejs/node_modules/a/index.js": "exports.x = 1", "second/node_modules/a/index.js": "exports.x = 2",
			"first/nodejs/b.js": "exports.x = 3", "node_modules/c/index.js": "exports.x = 4",
		}
	}
	runCases(t, []declaredCase{
		{"context", node, "", js(`exports.handler = async (e, c) => [e.n, c.functionName, c.memoryLimitInMB, c.invokedFunctionArn, c.awsRequestId.length, c.getRemainingTimeInMillis() > 0]`),
			wants(`[2,"Test","256","` + testARN + `",36,true]`)},
		{"callback waits for the event loop", node, "", js(`exports.handler = (e, c, done) => { done(null, e); setTimeout(() => e.n++, 20) }`), wants(`{"n":3}`)},
		{"callback that does not wait", node, "", js(`exports.handler = (e, c, done) => { c.callbackWaitsForEmptyEventLoop = false; done(null, 1); setInterval(() => {}, 20) }`), wants("1")},
		{"callback in an async handler", node, "", js(`exports.handler = async (e, c, done) => { done(null, 1) }`), wants("1")},
		{"callback error", node, "", js(`exports.handler = (e, c, done) => done("no")`), wants(`fails: string {"errorType":"string","errorMessage":"no","trace":[]}`)},
		{"succeed", node, "", js(`exports.handler = (e, c) => c.succeed(5)`), wants("5")},
		{"return value of a plain function", node, "", js(`exports.handler = () => 5`), wants("null")},
		{"return value from version 24", "nodejs24.x", "", js(`exports.handler = () => 5`), wants("5")},
		{"callback from version 24", "nodejs24.x", "", js(`exports.handler = (e, c, done) => {}`), wants("fails: Runtime.CallbackHandlerDeprecated")},
		{"error", node, "", js(`exports.handler = async () => { throw Object.assign(new Error("none left"), { name: "OutOfStock" }) }`),
			wants("fails: OutOfStock", `"errorMessage":"none left"`, "(/var/task/app.js:1:")},
		{"uncaught", node, "", js(`exports.handler = () => { setTimeout(() => { throw new RangeError("late") }) }`), wants("fails: RangeError")},
		{"unhandled rejection", node, "", js(`exports.handler = () => { Promise.reject(new Error("lost")) }`), wants("fails: Runtime.UnhandledPromiseRejection", "Error: lost")},
		{"never settled", node, "", js(`exports.handler = async () => new Promise(() => {})`), wants("fails: Runtime.NodeJsExit")},
		{"not JSON", node, "", js(`exports.handler = async () => 1n`), wants("fails: Error", "Unable to stringify response body")},
		{"exit", node, "", js(`exports.handler = () => process.exit(3)`), wants("fails: Runtime.ExitError", "exit status 3")},
		{"hang", node, "   Timeout: 1", js(`exports.handler = () => { setInterval(() => {}, 100) }`), wants("fails: Sandbox.Timedout", "1.00 seconds")},
		{"flood", node, "", js(`exports.handler = async () => { console.log("x".repeat(5e6)); return 1 }`), wants("1")},
		{"large response", node, "", js(`exports.handler = async () => "x".repeat(2e7)`), wants("fails: Function.ResponseSizeTooLarge")},
		{"no module", node, "", files{"src/other.js": ""}, wants("fails: Runtime.ImportModuleError", "Cannot find module 'app'")},
		{"no such file", node, "", js(`require("./lib")`), wants("fails: Runtime.ImportModuleError")},
		{"no handler", node, "", js(""), wants("fails: Runtime.HandlerNotFound", "app.handler is undefined or not exported")},
		{"import in CommonJS", node, "", js(`export const handler = async () => 1`), wants("fails: Runtime.UserCodeSyntaxError")},
		{"listed package", node, "", files{"src/app.js": `require("@no/such/part")`, "src/package.json": `{"dependencies": {"@no/such": "1"}}`}, wants("set-up: ", "imports @no/such,", "`npm install` in ")},
		{"unlisted package", node, "", files{"src/app.mjs": `import "no-such"`}, wants("set-up: ", "`npm install no-such`", "Runtime.ImportModuleError")},
		{"ES module by package.json", node, "   Handler: lib/app.all.run", files{"src/package.json": `{"type": "module"}`, "src/lib/app.js": `const n = await 8; export const all = { run: async () => n }`}, wants("8")},
		{"package.json that is not deployed", node, "", files{"package.json": `{"type": "module"}`, "src/app.js": `exports.handler = require("./b")`, "src/b.js": "module.exports = async () => 9"}, wants("9")},
		{"inline", node, "   Handler: index.handler\n   InlineCode: 'exports.handler = async () => require(\"@aws-sdk/c\").x'", files{"node_modules/@aws-sdk/c/index.js": "exports.x = 4"}, wants("4")},
		{"layers by require", node, twoLayers + "nodejs22.x}}", layers("src/app.js", `exports.handler = async () => ["a", "/opt/nodejs/b", "c"].map((name) => require(name).x)`), wants("[2,3,4]")},
		{"import from CommonJS", node, "", files{"src/app.js": `exports.handler = async () => (await import("./b.mjs")).x`, "src/b.mjs": "export const x = 6"}, wants("6")},
		{"layers by import", node, twoLayers + "nodejs22.x}}", layers("src/app.mjs", `import a from "a"; import b from "/opt/nodejs/b.js"; export const handler = async () => [a.x, b.x]`), wants("[2,3]")},
	})
}

func TestTypeScriptFunctions(t *testing.T) {
	const esbuild = "  Metadata:\n   BuildMethod: esbuild\n   BuildProperties: "
	named := files{"src/app.ts": `export const handler = async (): Promise<string> => { class OutOfStock {}; return OutOfStock.name.length > 2 ? "kept" : "minified" }`}
	runCases(t, []declaredCase{
		{"defaults", node, esbuild + "{}", named, wants(`"minified"`)},
		{"not minified", node, esbuild + "{Minify: false, Target: es2022, UseNpmCi: true, EntryPoints: [app.ts]}", named, wants(`"kept"`)},
		{"ES module in a folder", node, "   Handler: a/b.run\n" + esbuild + "{Format: esm, OutExtension: [.js=.mjs], External: [c], EntryPoints: [a/b]}",
			files{"src/a/b.ts": `import c from "c"; import { n } from "../n"; export const run = async () => n + c.x`, "src/n.ts": "export const n: number = 1", "src/node_modules/c/index.js": "exports.x = 4"}, wants("5")},
		{"source map", node, esbuild + "{Sourcemap: true}", files{"src/app.ts": "export const handler = async () => {\n\n throw new Error() }"}, wants("fails: Error", "app.ts:3:")},
		{"syntax", node, esbuild + "{}", files{"src/app.ts": "const a: = 1"}, wants("set-up: building ", "app.ts:1:9")},
		{"package", node, esbuild + "{}", files{"src/app.ts": `import "no-such/part"`}, wants("set-up: ", "`npm install no-such`")},
		{"entry point", node, esbuild + "{EntryPoints: [other.ts]}", named, wants("set-up: ", "other.ts does not exist")},
		{"unknown property", node, esbuild + "{Minfy: true}", named, wants("set-up: ", "--minfy")},
	})
}

func TestWhatCannotRunFromATemplateSaysWhy(t *testing.T) {
	runCases(t, []declaredCase{
		{"Java", "java21", "", nil, wants(`set-up: the function "Test" uses the runtime java21`)},
		{"Rust", "provided.al2023", "", files{"src/Cargo.toml": ""}, wants("set-up: ", "neither a Go main package nor an executable named bootstrap")},
		{"S3", python, "   CodeUri: s3://bucket/key.zip", nil, wants("set-up: ", "it is in S3")},
		{"image", python, "   PackageType: Image", nil, wants("set-up: ", "in a container image")},
		{"no folder", python, "", nil, wants("set-up: ", "src, which does not exist")},
	})
}

func TestAMissingInterpreterSaysWhatToInstall(t *testing.T) {
	dirs := map[string]string{"install Python 3.12": newProject(t, python, "", py("pass")), "install Node.js 22": newProject(t, node, "", js(""))}
	t.Setenv("PATH", t.TempDir())
	t.Setenv("VIRTUAL_ENV", "")
	for want, dir := range dirs {
		f := open(t, newHost(t, Options{}), dir)
		if err := Prepare([]Function{f}); err != nil {
			t.Errorf("it failed before any call: %v", err)
		}
		wantSetUpError(t, invokeForError(t, f, order{}), want)
	}
}

func TestGoIsFoundByCodeUri(t *testing.T) {
	add, _ := filepath.Abs("../../../functions/add")
	host := newHost(t, Options{})
	if got, err := declare(t, host, "provided.al2023", "   CodeUri: "+add, nil).Invoke(t.Context(), testARN, []byte("[2,3]")); string(got) != "5" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatSAMBuiltIsUsedUntilTheSourceChanges(t *testing.T) {
	code := func(word string) string { return "import dependency\nhandler = lambda *_: '" + word + "'" }
	dir := newProject(t, python, "", files{"src/app.py": code("source"), ".aws-sam/build/Test/app.py": code("built"), ".aws-sam/build/Test/dependency.py": ""})
	for want, age := range map[string]time.Duration{`"built"`: -time.Hour, `"source"`: time.Hour} {
		changed := time.Now().Add(age)
		if err := os.Chtimes(filepath.Join(dir, "src", "app.py"), changed, changed); err != nil {
			t.Fatal(err)
		}
		if got := outcome(t, open(t, newHost(t, Options{}), dir)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if exists(dir, "src", "__pycache__") {
		t.Error("the run left bytecode in the project")
	}
}

func TestAZipFileIsUnpacked(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(os.DirFS(writeFiles(t, t.TempDir(), py("return 6")))), writer.Close()); err != nil {
		t.Fatal(err)
	}
	const more = "   CodeUri: code.zip\n   Handler: src/app.handler"
	runCases(t, []declaredCase{
		{"whole", python, more, files{"code.zip": archive.String()}, wants("6")},
		{"damaged", python, more, files{"code.zip": "text"}, wants("set-up: ", "code.zip: zip: not a valid zip file")},
	})
}

func TestTheProjectsVirtualEnvironmentIsUsed(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	dir := newProject(t, python, "", py("import sys; return sys.prefix.endswith('.venv')"))
	if output, err := exec.Command("python3", "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).CombinedOutput(); err != nil {
		t.Skipf("this Python cannot make a virtual environment: %s", output)
	}
	if got := outcome(t, open(t, newHost(t, Options{}), dir)); got != "true" {
		t.Errorf("got %s", got)
	}
}

func TestLogsHaveLambdasFormatAndAnotherVersionIsNotedOnce(t *testing.T) {
	const stamp = `\d{4}-\d\d-\d\dT[\d:.]+Z    [\da-f-]{36}    `
	for runtime, c := range map[string]struct {
		files files
		line  string
	}{
		"python3.6":  {py("import logging; logging.info('hidden'); logging.warning('low %s', 2); print('plain')"), `\[WARNING\]    ` + stamp + `low 2\nTest \| plain`},
		"nodejs12.x": {js(`exports.handler = async () => console.log("low %d", 2)`), stamp + "INFO    low 2"},
	} {
		var logs bytes.Buffer
		var warnings []error
		f := declare(t, newHost(t, Options{Logs: &logs, Warn: func(err error) { warnings = append(warnings, err) }}), runtime, "", c.files)
		outcome(t, f)
		outcome(t, f)
		if !lazy.Regexp(`^(Test \| ` + c.line + `\n){2}$`)().Match(logs.Bytes()) {
			t.Errorf("%s logged %q", runtime, logs.String())
		}
		if len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "functions for "+runtime+" run here on ") {
			t.Errorf("%s: the warnings are %v", runtime, warnings)
		}
	}
}

func TestWithoutTheLibraryTheProjectsEsbuildIsUsed(t *testing.T) {
	testenv.Need(t, "esbuild")
	f := declare(t, newHost(t, Options{}), node, "  Metadata: {BuildMethod: esbuild}", files{"src/app.ts": "export const handler = async (): Promise<number> => 1"})
	if got := outcome(t, f); got != "1" {
		t.Errorf("got %s", got)
	}
}

// BenchmarkWarmCall shows what a call adds to the time of a handler that does nothing.
func BenchmarkWarmCall(b *testing.B) {
	for runtime, code := range map[string]files{python: py("return event"), node: js("exports.handler = async (event) => event")} {
		b.Run(runtime, func(b *testing.B) {
			f := declare(b, newHost(b, Options{}), runtime, "", code)
			succeed[order](b, f, order{})
			payload, ctx := order{"echo", "an ordinary small payload", 1}.payload(), b.Context()
			for b.Loop() {
				if _, err := f.Invoke(ctx, testARN, payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
