package iam

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Need is one permission that a workflow needs.
type Need struct {
	// Action and Resource may have unknown parts. A Resource that is all Computed could be
	// anything, and one that is * is for an action that cannot be limited to a resource.
	Action, Resource string
	Use              Use
	// Qualifier is the version or alias of a state machine, which its unqualified ARN covers.
	Qualifier string
	// Context holds the condition keys that the request is known to have.
	Context map[string]string
	// Uncertainty, if it is set, says why the need itself is not certain. Such a need is never denied
	// for want of an Allow.
	Uncertainty string
}

// IsComputed reports whether any part of the need is known only when the call is made.
func (n Need) IsComputed() bool {
	for _, text := range n.Context {
		if strings.Contains(text, Computed) {
			return true
		}
	}
	return strings.Contains(n.Action+n.Resource, Computed)
}

// Use says what a permission is for, and so what happens without it.
type Use uint8

// The uses. A workflow cannot work without the first three.
const (
	// ToCall is for the Task's own request, which fails without it.
	ToCall Use = iota
	// ToDeploy is checked when the state machine is created or updated.
	ToDeploy
	// ToWait is for polling a job when nothing else says that it has ended.
	ToWait
	// ToPoll is for polling a job whose end is normally announced by an event.
	ToPoll
	// ToStop is for stopping a job when its execution or branch is stopped.
	ToStop
	// ToTrace is for sending traces to X-Ray.
	ToTrace
	// Sometimes is for what AWS's guide grants and only some runs need, as a redrive does.
	Sometimes
)

// IsEssential reports whether a workflow certainly fails without the permission.
func (u Use) IsEssential() bool { return u <= ToWait }

// Call is a request that a state makes.
type Call struct {
	// Service, Action and Pattern are the parts of an integration's resource, such as "states",
	// "startExecution" and ".sync". A function's ARN is lambda:invoke with a FunctionName.
	Service, Action, Pattern string
	// Parameters has Computed in its strings for what is not known yet. An object
	// that is computed as a whole is the string Computed.
	Parameters value.Value
	// Machine is the name of the state machine that makes the call.
	Machine string
}

// Needs returns the permissions that the call needs, the call's own first.
func (c Call) Needs() []Need {
	switch c.Service + ":" + c.Action {
	case "http:invoke":
		return c.httpNeeds()
	case "apigateway:invoke":
		return c.apiGatewayNeeds()
	case "eks:call", "eks:runJob": // the cluster authorises these
		return nil
	}
	action, uncertainty := c.action()
	if action == "" {
		return nil
	}
	needs := c.ownNeeds(action)
	for i := range needs {
		needs[i].Uncertainty = cmp.Or(uncertainty, needs[i].Uncertainty)
	}
	if strings.HasPrefix(c.Pattern, ".sync") {
		needs = append(needs, c.jobNeeds(action)...)
	}
	return needs
}

// action returns the IAM action that is named after the call's operation, or "" if it needs none.
func (c Call) action() (action, uncertainty string) {
	integration := api.Find(c.Service, c.Action)
	if integration == nil || integration.Operation == nil {
		return strings.TrimPrefix(c.Service, api.SDKPrefix) + ":" + c.Action, "the service's API is not known"
	}
	action = integration.Operation.Service.IAMPrefix() + ":" + integration.Operation.Name
	if integration.Operation.Unsigned || action == "sts:GetCallerIdentity" {
		return "", ""
	}
	if integration.Operation.Service.IAMPrefix() == "apigateway" {
		return "apigateway:" + integration.Operation.Method, ""
	}
	action = cmp.Or(otherNames[action], action)
	if _, exists := resourceTypes(action); !exists && !isCompound(action) {
		return action, "IAM has no action of the operation's name"
	}
	return action, ""
}

// ownNeeds returns what the request itself needs.
func (c Call) ownNeeds(action string) []Need {
	needs := c.specialNeeds(action)
	if needs == nil {
		needs = c.on(ToCall, action, c.resourcesOf(action))
	}
	for _, extra := range extras[action] {
		if extra.when == "" || len(c.given(extra.when)) > 0 {
			needs = append(needs, c.on(extra.use, extra.actions, cmp.Or(extra.resources, c.resourcesOf(action)))...)
		}
	}
	if strings.HasPrefix(action, "s3:") && !isOrdinaryBucket(c.one("Bucket")) {
		for i := range needs {
			needs[i].Uncertainty = "access points and directory buckets have permissions of their own"
		}
	}
	passed := passedRoles[action]
	for path := range strings.FieldsSeq(passed.parameters) {
		for _, role := range c.given(path) {
			needs = append(needs, passRole(c.locate("iam", "role/", role), passed.service))
		}
	}
	return needs
}

func isOrdinaryBucket(name string) bool {
	return !arn.HasPrefix(name) && !strings.HasSuffix(name, "-s3alias") && !strings.HasSuffix(name, "--x-s3")
}

func passRole(role, service string) Need {
	return Need{Action: "iam:PassRole", Resource: role, Context: map[string]string{"iam:PassedToService": service + ".amazonaws.com"}}
}

// resourcesOf returns the templates of the resources that an action is about.
func (c Call) resourcesOf(action string) string {
	if templates, ok := resourcesByAction[action]; ok {
		return templates
	}
	types, _ := resourceTypes(action)
	service, _, _ := strings.Cut(action, ":")
	for _, rule := range resourcesByType[service] {
		if slices.Contains(types, rule.resourceType) && c.fills(rule.template) {
			return rule.template
		}
	}
	return Computed
}

// jobNeeds returns what .sync adds to an action.
func (c Call) jobNeeds(action string) []Need {
	job := jobs[action]
	resources := cmp.Or(job.resources, c.resourcesOf(action))
	polling := ToPoll
	if job.rule == "" && !job.pollIsOptional {
		polling = ToWait
	}
	needs := slices.Concat(c.on(polling, job.poll, resources), c.on(ToStop, job.stop, resources), c.on(Sometimes, job.others, resources))
	if job.rule != "" {
		needs = append(needs, c.on(ToDeploy, "events:PutRule events:PutTargets events:DescribeRule", "rule/"+job.rule)...)
	}
	return needs
}

// on returns a need for each of some actions on each of some resources. Both are separated by spaces.
func (c Call) on(use Use, actions, templates string) (needs []Need) {
	for action := range strings.FieldsSeq(actions) {
		service, _, _ := strings.Cut(action, ":")
		for template := range strings.FieldsSeq(templates) {
			for _, resource := range c.expand(service, template) {
				needs = append(needs, Need{Action: action, Resource: resource, Use: use})
			}
		}
	}
	return needs
}

// MachineARN returns the stand-in ARN of a state machine.
func MachineARN(name string) string { return local("states", "stateMachine:"+name) }

// MapRunNeeds returns what a Distributed Map needs to run its child executions.
func MapRunNeeds(machine, label string) []Need {
	executions := "execution:" + machine + ":" + Computed
	children := "execution:" + machine + "/" + cmp.Or(label, Computed) + ":" + Computed
	return []Need{
		{Action: "states:StartExecution", Resource: MachineARN(machine)},
		{Action: "states:DescribeExecution", Resource: local("states", executions), Use: ToPoll},
		{Action: "states:StopExecution", Resource: local("states", executions), Use: Sometimes},
		{Action: "states:DescribeExecution", Resource: local("states", children), Use: Sometimes},
		{Action: "states:StopExecution", Resource: local("states", children), Use: Sometimes},
		{Action: "states:RedriveExecution", Resource: local("states", children), Use: Sometimes},
	}
}

// Reader describes what an ItemReader reads.
type Reader struct {
	// Lists is true for a listing, and false for one object.
	Lists bool
	// ReadsMore says that the listing or object leads to other objects, which are read too.
	ReadsMore bool
}

// Needs returns what the reader needs, given its parameters.
func (r Reader) Needs(parameters value.Value) []Need {
	c := Call{Parameters: parameters}
	needs := c.ownNeeds("s3:GetObject")
	others := "{Bucket}/" + Computed
	if r.Lists {
		needs, others = c.ownNeeds("s3:ListBucket"), "{Bucket}/{Prefix=}"+Computed
	}
	switch {
	case r.ReadsMore && r.Lists:
		return append(needs, c.on(ToCall, "s3:GetObject", others)...)
	case r.ReadsMore: // a manifest's files are usually, but not always, in its own bucket
		return append(needs, c.on(Sometimes, "s3:GetObject", others)...)
	}
	return needs
}

// WriterNeeds returns what a ResultWriter needs, given its parameters.
func WriterNeeds(parameters value.Value) []Need {
	c := Call{Parameters: parameters}
	files := "{Bucket}/{Prefix=}" + Computed
	if prefix := c.one("Prefix"); !strings.HasSuffix(prefix, "/") && !strings.HasSuffix(prefix, Computed) && prefix != "" {
		files = "{Bucket}/{Prefix}/" + Computed // The results go in a folder below the prefix.
	}
	return append(c.on(ToCall, "s3:PutObject", files), c.on(Sometimes, "s3:GetObject s3:ListMultipartUploadParts s3:AbortMultipartUpload", files)...)
}

// AssumeRoleNeed returns what the machine's role needs for a Task's Credentials.
func AssumeRoleNeed(roleARN string) Need { return Need{Action: "sts:AssumeRole", Resource: roleARN} }

// LoggingNeeds returns what a machine needs to log its executions.
func LoggingNeeds() []Need {
	return Call{}.on(ToDeploy, "logs:CreateLogDelivery logs:GetLogDelivery logs:UpdateLogDelivery logs:DeleteLogDelivery "+
		"logs:ListLogDeliveries logs:PutResourcePolicy logs:DescribeResourcePolicies logs:DescribeLogGroups", "*")
}

// TracingNeeds returns what a machine needs to send traces to X-Ray.
func TracingNeeds() []Need {
	return Call{}.on(ToTrace, "xray:PutTraceSegments xray:PutTelemetryRecords xray:GetSamplingRules xray:GetSamplingTargets", "*")
}

// EncryptionNeeds returns what a machine needs of the customer managed key that encrypts its executions.
func EncryptionNeeds(key string) []Need {
	return []Need{{Action: "kms:Decrypt", Resource: key}, {Action: "kms:GenerateDataKey", Resource: key}}
}

// KeyActions returns what the need takes of a KMS key that encrypts its resource.
func (n Need) KeyActions() []string {
	action := n.Action
	service, name, _ := strings.Cut(action, ":")
	switch {
	case action == "s3:AbortMultipartUpload" && n.Use == Sometimes: // AWS's guide lists this for a ResultWriter
		return []string{"kms:Encrypt"}
	case slices.Contains([]string{"sqs:SendMessage", "sns:Publish", "secretsmanager:PutSecretValue"}, action):
		return []string{"kms:GenerateDataKey", "kms:Decrypt"}
	case slices.Contains([]string{"s3:PutObject", "kinesis:PutRecord", "kinesis:PutRecords"}, action):
		return []string{"kms:GenerateDataKey"}
	case slices.Contains([]string{"sqs:ReceiveMessage", "s3:GetObject", "s3:GetObjectVersion", "states:StartSyncExecution", "secretsmanager:GetSecretValue"}, action),
		service == "dynamodb" && (strings.HasSuffix(name, "Item") || strings.HasPrefix(name, "PartiQL") || name == "Query" || name == "Scan"):
		return []string{"kms:Decrypt"}
	}
	return nil
}

// local returns the ARN of a resource in the machine's own region and account.
func local(service, resource string) string {
	switch service {
	case "s3":
		return arn.New(service, "", "", resource).String()
	case "iam":
		return arn.New(service, "", arn.DefaultAccount, resource).String()
	}
	return arn.New(service, arn.DefaultRegion, arn.DefaultAccount, resource).String()
}
