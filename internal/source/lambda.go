package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// These are Lambda's defaults, in seconds and megabytes.
const (
	defaultTimeout    = 3
	defaultMemorySize = 128
)

// A function that is past one of Lambda's limits cannot be deployed.
const (
	maxEnvironmentBytes = 4096 // of the names and values together
	maxTimeout          = 900 * time.Second
	maxLayers           = 5
	minMemorySize       = 128
)

// reservedVariables are set by Lambda, which refuses a function that sets one too.
var reservedVariables = []string{
	"_HANDLER", "_X_AMZN_TRACE_ID", "AWS_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "AWS_DEFAULT_REGION", "AWS_EXECUTION_ENV",
	"AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "AWS_LAMBDA_FUNCTION_NAME", "AWS_LAMBDA_FUNCTION_VERSION", "AWS_LAMBDA_INITIALIZATION_TYPE",
	"AWS_LAMBDA_LOG_GROUP_NAME", "AWS_LAMBDA_LOG_STREAM_NAME", "AWS_LAMBDA_RUNTIME_API", "AWS_REGION", "AWS_SECRET_ACCESS_KEY",
	"AWS_SESSION_TOKEN", "LAMBDA_RUNTIME_DIR", "LAMBDA_TASK_ROOT",
}

// Function is a Lambda function with the settings that its template gives it,
// SAM's Globals included. It is shared, so callers must not change it.
type Function struct {
	Resource *Resource
	// Name is the physical name, which definitions have in the function's ARN.
	Name string
	// Aliases are the logical id, construct name and construct path. Another function may share one.
	Aliases []string
	// Runtime is Lambda's identifier, such as python3.13. It is "" for a container image.
	Runtime string
	Handler string
	Code    Code
	// Layers are in the order in which Lambda unpacks them, so a later one's files win.
	Layers []Layer
	// BuildMethod is how `sam build` builds the code, such as esbuild or go1.x, or "" for the runtime's usual way.
	BuildMethod string
	// BuildProperties are that method's settings, such as esbuild's EntryPoints. It may be nil.
	BuildProperties *value.Object
	// Environment has its references resolved. A value that only a real deployment
	// could know keeps a ${Name} placeholder, and Warnings says so.
	Environment map[string]string
	Timeout     time.Duration
	MemorySize  int // in megabytes
	// Warnings are for whoever runs the function.
	Warnings document.Problems
	// Err says why the settings could not be evaluated. If it is set, only Resource, Name and Aliases are reliable.
	Err error

	settable []string // the names in Options.Set that would affect it
}

// Code is where the code of a function or layer is. One of Path, Inline and Elsewhere is set.
type Code struct {
	// Path is a local folder, or a file such as a .zip, from CodeUri or a CDK asset. It may not exist.
	Path string
	// Inline is code that is written in the template. Lambda saves it in a file named index.
	Inline string
	// Elsewhere says where code is that cannot be read from here: "in S3", "in a container image" or "not in the template".
	Elsewhere string
	// Built is the folder under .aws-sam/build that `sam build` made from Path, or "" if there is none.
	// It has the dependencies too, but may be older than Path.
	Built string
}

// Layer is one of a function's layers.
type Layer struct {
	ARN  string
	Code Code
	// BuildMethod is how `sam build` builds the layer. If it is a runtime, SAM moves the
	// files in Code.Path into that runtime's folder of the layer, such as python/.
	BuildMethod string
}

// Functions returns the Lambda functions of every stack.
func (d *Deployment) Functions() (functions []*Function) {
	for _, r := range d.Resources {
		if r.isFunction() {
			functions = append(functions, r.asFunction())
		}
	}
	return functions
}

// Function returns the function with a physical name, or else the only one that has it as an alias, or nil.
// It evaluates no other function.
func (d *Deployment) Function(name string) *Function {
	if named := d.functionsByName()[name]; named != nil {
		return named[0].asFunction()
	}
	var aliased []*Resource
	for _, r := range d.Resources {
		if r.isFunction() && slices.Contains(r.names(), name) {
			aliased = append(aliased, r)
		}
	}
	if len(aliased) != 1 {
		return nil
	}
	return aliased[0].asFunction()
}

// findNamesThatFunctionsUse evaluates every function, but keeps only the names that they looked up.
func (d *Deployment) findNamesThatFunctionsUse() map[string]bool {
	used := map[string]bool{}
	for _, r := range d.Resources {
		if r.isFunction() {
			for _, name := range readFunction(r).settable {
				used[name] = true
			}
		}
	}
	return used
}

func readFunction(r *Resource) *Function {
	e := r.Deployment.evaluator()
	f := &Function{Resource: r, Name: e.physicalName(r.resource), Aliases: r.names()}
	f.Runtime, f.Handler = e.setting(r.property("Runtime")), e.setting(r.property("Handler"))
	f.Timeout = time.Duration(e.positive(r.property("Timeout"), defaultTimeout)) * time.Second
	if f.Timeout > maxTimeout {
		e.refuseFunction(r.property("Timeout"), "the Timeout of the function %q is above Lambda's limit of %.0f seconds", f.Name, maxTimeout.Seconds())
	}
	f.MemorySize = e.positive(r.property("MemorySize"), defaultMemorySize)
	if f.MemorySize < minMemorySize {
		e.refuseFunction(r.property("MemorySize"), "the MemorySize of the function %q is below Lambda's minimum of %d MB", f.Name, minMemorySize)
	}
	f.Code = e.code(r.resource)
	f.BuildMethod = r.buildMethod()
	if f.BuildMethod != "" {
		f.BuildProperties = members(e.value(r.get("Metadata").get("BuildProperties")))
	}
	globalLayers, ownLayers := r.globalAndOwn("Layers")
	for _, list := range []node{globalLayers, ownLayers} {
		if e.follow(list).value != nil {
			for _, layer := range e.list(list) {
				f.Layers = append(f.Layers, r.Deployment.layer(e, value.BareText(layer)))
			}
			if len(f.Layers) > maxLayers {
				e.refuseFunction(list, "the function %q has more layers than Lambda's limit of %d", f.Name, maxLayers)
			}
		}
	}
	f.readEnvironment(e)
	f.settable = e.lookedUp
	if !e.check(r.Deployment.size.add(r.resource, len(f.Code.Inline)+len(f.Handler)+len(f.Runtime)+workPerCall*(len(f.Layers)+len(f.Environment)))) {
		return &Function{Resource: r, Name: f.Name, Aliases: f.Aliases, settable: f.settable, Err: document.AsProblems(e.err)}
	}
	return f
}

// ErrFunctionRefused is the Cause of a Function's Err if Lambda would refuse to create the function.
var ErrFunctionRefused = errors.New("the function cannot be deployed")

func (e *evaluator) refuseFunction(n node, format string, args ...any) {
	problem := n.problem(fmt.Sprintf(format, args...), "")
	problem.Cause = ErrFunctionRefused
	e.check(problem)
}

// setting evaluates text that must be known. It is "" if the node is absent.
func (e *evaluator) setting(n node) string {
	if e.follow(n).value == nil {
		return ""
	}
	return e.knownText(n)
}

// positive evaluates a whole number above zero, which CloudFormation also takes as a string.
func (e *evaluator) positive(n node, byDefault int) int {
	s := e.setting(n)
	if s == "" {
		return byDefault
	}
	number, err := strconv.ParseInt(s, 10, 32)
	if err != nil || number < 1 {
		e.fail(n, "a whole number above 0 is needed here, not %q", s)
	}
	return int(number)
}

func (f *Function) readEnvironment(e *evaluator) {
	variables := map[string]node{}
	global, own := f.Resource.globalAndOwn("Environment")
	for _, environment := range []node{global, own} {
		maps.Insert(variables, e.follow(e.follow(environment).get("Variables")).members())
	}
	f.Environment = map[string]string{}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		n := e.follow(variables[name])
		if n.value == nil || n.value.Kind() == value.KindNull {
			continue
		}
		if slices.Contains(reservedVariables, name) {
			e.refuseFunction(n, "the function %q sets %s, which Lambda reserves and sets itself, so it cannot be deployed", f.Name, name)
			return
		}
		f.Environment[name] = e.withoutDynamicReferences(e.text(n), unchanged).string
		size += len(name) + len(f.Environment[name])
		if size > maxEnvironmentBytes {
			e.refuseFunction(n, "the environment of the function %q is larger than Lambda's limit of %d bytes", f.Name, maxEnvironmentBytes)
			return
		}
		f.Warnings = append(f.Warnings, e.warnOfUnknowns(n, f.Environment[name], fmt.Sprintf("%s of the function %q", name, f.Name))...)
	}
}

func (d *Deployment) layer(e *evaluator, arn string) Layer {
	for _, r := range d.Referenced(arn) {
		if plainType(r.Type) == lambdaLayer {
			return Layer{ARN: arn, Code: e.code(r.resource), BuildMethod: r.buildMethod()}
		}
	}
	return Layer{ARN: arn, Code: Code{Elsewhere: "not in the template"}}
}

// code finds the code of a function or layer.
func (e *evaluator) code(r *resource) Code {
	if e.setting(r.property("PackageType")) == "Image" {
		return Code{Elsewhere: "in a container image"}
	}
	location := e.follow(r.property(map[string]string{
		lambdaFunction: "Code", samFunction: "CodeUri", lambdaLayer: "Content", samLayer: "ContentUri",
	}[r.typeName]))
	for _, inline := range []node{r.property("InlineCode"), location.get("ZipFile")} {
		if e.follow(inline).value != nil {
			return Code{Inline: e.text(inline).string}
		}
	}
	var path string
	switch key := location.get("S3Key"); {
	case location.value == nil && r.typeName == samFunction: // `sam build` then takes the template's folder
		path = filepath.Dir(r.document.File)
	case key.value != nil:
		path = r.stack.stage.asset(e.text(key).string)
	default:
		path = e.localFile(location)
	}
	if asset := stringAt(r.value, "Metadata", "aws:asset:path"); asset != "" {
		path = cmp.Or(path, relativeTo(r.document.File, asset))
	}
	if path == "" {
		return Code{Elsewhere: "in S3"}
	}
	return Code{Path: path, Built: r.builtFolder()}
}

// builtFolder returns what `sam build` made of the resource, or "". The resources of
// a nested stack are in a folder named for its logical id.
func (r *resource) builtFolder() string {
	folder, top := r.id, r.stack
	for ; top.parent != nil; top = top.parent.stack {
		folder = filepath.Join(top.parent.id, folder)
	}
	folder = filepath.Join(filepath.Dir(top.document.File), ".aws-sam", "build", folder)
	if !isFolder(folder) {
		return ""
	}
	return folder
}

// buildMethod is "" in a template that `sam build` wrote, which keeps the Metadata although the code is built.
func (r *resource) buildMethod() string {
	if strings.Contains(filepath.ToSlash(absolute(r.document.File)), "/.aws-sam/build/") {
		return ""
	}
	return stringAt(r.value, "Metadata", "BuildMethod")
}
