package iam

// This file holds the calls whose needs depend on their parameters in ways that the table cannot say.

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// isCompound reports whether an operation has no action of its own, but is authorised part by part.
func isCompound(action string) bool {
	return slices.Contains([]string{
		"dynamodb:TransactWriteItems", "dynamodb:TransactGetItems", "dynamodb:ExecuteStatement",
		"dynamodb:BatchExecuteStatement", "dynamodb:ExecuteTransaction", "s3:CopyObject", "s3:DeleteObjects",
	}, action)
}

// specialNeeds returns nil for an action that the table describes.
func (c Call) specialNeeds(action string) []Need {
	switch action {
	case "lambda:InvokeFunction":
		return c.withSuffix(action, "function:{FunctionName}", ":", "Qualifier")
	case "dynamodb:Query", "dynamodb:Scan":
		return c.withSuffix(action, "table/{TableName}", "/index/", "IndexName")
	case "dynamodb:TransactWriteItems", "dynamodb:TransactGetItems":
		return c.transactionNeeds()
	case "dynamodb:ExecuteStatement":
		return c.partiQLNeeds("Statement")
	case "dynamodb:BatchExecuteStatement":
		return c.partiQLNeeds("Statements.Statement")
	case "dynamodb:ExecuteTransaction":
		return c.partiQLNeeds("TransactStatements.Statement")
	case "ecs:RunTask":
		needs := c.on(ToCall, action, "task-definition/{TaskDefinition}")
		for i, need := range needs {
			if !strings.ContainsAny(arn.BaseName(need.Resource), ":$") {
				needs[i].Resource += ":" + Computed // the latest revision
			}
		}
		return needs
	case "s3:ListBucket", "s3:ListBucketVersions":
		needs := c.on(ToCall, action, "{Bucket}/")
		for i := range needs {
			if len(c.given("Prefix")) > 0 {
				needs[i].Context = map[string]string{"s3:prefix": c.one("Prefix")}
			}
		}
		return needs
	case "states:StartExecution", "states:StartSyncExecution":
		needs := c.on(ToCall, action, "{StateMachineArn}")
		for i, need := range needs {
			parsed, _ := arn.Parse(need.Resource)
			if _, _, qualifier := parsed.Split(); qualifier != "" && !strings.Contains(qualifier, "}") {
				needs[i].Resource, needs[i].Qualifier = strings.TrimSuffix(need.Resource, ":"+qualifier), qualifier
			}
		}
		return needs
	case "s3:CopyObject":
		return append(c.on(ToCall, "s3:PutObject", "{Bucket}/{Key}"), c.copySourceNeeds()...)
	case "s3:DeleteObjects":
		if len(c.given("Delete.Objects.VersionId")) > 0 {
			return c.on(ToCall, "s3:DeleteObjectVersion", "{Bucket}/"+Computed)
		}
		needs := c.on(ToCall, "s3:DeleteObject", "{Bucket}/{Delete.Objects.Key}")
		return slices.CompactFunc(needs, func(a, b Need) bool { return a.Resource == b.Resource })
	case "ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter":
		return c.parameterNeeds(action)
	case "ses:SendEmail": // a raw message is authorised as SendRawEmail
		if value.Field(c.Parameters, "Content", "Raw") != nil {
			return c.on(ToCall, "ses:SendRawEmail", Computed)
		}
	case "bedrock:InvokeModel":
		if id := c.one("ModelId"); arn.HasPrefix(id) {
			return []Need{{Action: action, Resource: id}}
		} else if isFoundationModel(id) {
			return []Need{{Action: action, Resource: arn.New("bedrock", arn.DefaultRegion, "", "foundation-model/"+id).String()}}
		}
	}
	if verb, rest, ok := strings.Cut(action, "Object"); ok && strings.HasPrefix(action, "s3:") && len(c.given("VersionId")) > 0 {
		versioned := verb + "ObjectVersion" + rest
		if _, exists := resourceTypes(versioned); exists {
			return c.on(ToCall, versioned, "{Bucket}/{Key}")
		}
	}
	return nil
}

// isFoundationModel reports whether an id is provider.model. That of an inference profile begins with a place, such as "us.".
func isFoundationModel(id string) bool {
	provider, _, ok := strings.Cut(id, ".")
	return ok && len(provider) > len("us") && !strings.Contains(id, "${") && !slices.Contains([]string{"apac", "global", "us-gov"}, provider)
}

// withSuffix is on for a resource whose ARN goes on if the call has a certain parameter.
func (c Call) withSuffix(action, template, separator, parameter string) []Need {
	needs := c.on(ToCall, action, template)
	var suffixed []Need
	for _, suffix := range c.given(parameter) {
		for _, need := range needs {
			need.Resource = strings.TrimSuffix(need.Resource, separator+suffix) + separator + suffix
			suffixed = append(suffixed, need)
		}
	}
	if suffixed == nil {
		return needs
	}
	return suffixed
}

// parameterNeeds is for one parameter of Systems Manager, whose ARN has one slash before its name, however that begins.
// It returns nil for a name whose start is not known, or that selects a version or another service's value.
func (c Call) parameterNeeds(action string) []Need {
	name := c.one("Name")
	if strings.HasPrefix(name, "${") || strings.Contains(name, ":") || strings.HasPrefix(name, "/aws/") {
		return nil
	}
	return []Need{{Action: action, Resource: local("ssm", "parameter/"+strings.TrimPrefix(name, "/"))}}
}

func (c Call) copySourceNeeds() []Need {
	source, _, isVersion := strings.Cut(strings.TrimPrefix(c.one("CopySource"), "/"), "?versionId=")
	if bucket, key, _ := strings.Cut(source, "/"); strings.ContainsAny(key, "%+") {
		source = bucket + "/" + Computed // the key is URL-encoded
	}
	need := Need{Action: "s3:GetObject", Resource: c.locate("s3", "", source)}
	if isVersion {
		need.Action = "s3:GetObjectVersion"
	}
	return []Need{need}
}

func (c Call) transactionNeeds() (needs []Need) {
	for _, item := range oneOrMany(value.Field(c.Parameters, "TransactItems")) {
		parts, ok := item.(*value.Object)
		if !ok {
			needs = append(needs, Need{Action: "dynamodb:" + Computed + "Item", Resource: Computed})
		}
		for kind, part := range parts.All() {
			needs = append(needs, Call{Parameters: part}.on(ToCall, "dynamodb:"+kind+"Item", "table/{TableName}")...)
		}
	}
	return needs
}

// partiQLName matches a name with or without quotation marks.
const partiQLName = `(?:"([^"]+)"|([\w${}-]+))`

// partiQLStart finds a statement's verb, its table and any index.
var partiQLStart = lazy.Regexp(`(?is)^\s*(select\b.*?\bfrom|insert\s+into|update|delete\s+from)\s+` + partiQLName + `(?:\.` + partiQLName + `)?`)

func (c Call) partiQLNeeds(path string) (needs []Need) {
	for _, statement := range c.texts(path, Computed) {
		need := Need{Action: "dynamodb:PartiQL" + Computed, Resource: Computed}
		if parts := partiQLStart().FindStringSubmatch(statement); parts != nil && !strings.Contains(parts[0], Computed) && parts[3] != "${" {
			verb := parts[1][:len("select")] // each verb has six letters
			need.Action = "dynamodb:PartiQL" + strings.ToUpper(verb[:1]) + strings.ToLower(verb[1:])
			need.Resource = c.locate("dynamodb", "table/", parts[2]+parts[3])
			if index := parts[4] + parts[5]; index != "" {
				need.Resource += "/index/" + index
			}
		} else if strings.HasPrefix(strings.ToUpper(strings.TrimSpace(statement)), "EXISTS") {
			need.Action = "dynamodb:" + Computed
		}
		needs = append(needs, need)
	}
	return needs
}

// connectionSecrets begins the resource of each secret that EventBridge keeps for a connection.
const connectionSecrets = "secret:events!connection/"

func (c Call) httpNeeds() []Need {
	needs := []Need{{
		Action: "states:InvokeHTTPEndpoint", Resource: MachineARN(c.Machine),
		Context: map[string]string{"states:HTTPEndpoint": c.one("ApiEndpoint"), "states:HTTPMethod": c.one("Method")},
	}}
	connection := Computed
	for _, given := range slices.Concat(c.given("Authentication.ConnectionArn"), c.given("InvocationConfig.ConnectionArn")) {
		connection = given
	}
	needs = append(needs, Need{Action: "events:RetrieveConnectionCredentials", Resource: connection})
	return append(needs, c.on(ToCall, "secretsmanager:GetSecretValue secretsmanager:DescribeSecret", connectionSecrets+Computed)...)
}

func (c Call) apiGatewayNeeds() []Need {
	if !slices.Contains(c.given("AuthType"), "IAM_ROLE") {
		return nil
	}
	// An endpoint is ID.execute-api.REGION.amazonaws.com, and an HTTP API's default stage is not written.
	id, rest, ok := strings.Cut(c.one("ApiEndpoint"), ".execute-api.")
	region, _, _ := strings.Cut(rest, ".")
	if !ok {
		id, region = Computed, Computed
	}
	path := c.one("Path")
	if !strings.HasPrefix(path, "/") { // policies differ on whether a slash is added
		path = Computed + path
	}
	route := id + "/" + c.one("Stage") + "/" + c.one("Method") + path
	return []Need{{Action: "execute-api:Invoke", Resource: arn.New("execute-api", region, arn.DefaultAccount, route).String()}}
}
