package asl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/document"
)

// sdkNames maps names that a service has elsewhere, such as in the AWS CLI or in
// an optimised integration, to its name in aws-sdk.
var sdkNames = map[string]string{
	"states": "sfn", "stepfunctions": "sfn", "events": "eventbridge", "logs": "cloudwatchlogs", "monitoring": "cloudwatch",
	"elasticmapreduce": "emr", "elb": "elasticloadbalancing", "elbv2": "elasticloadbalancingv2", "es": "elasticsearch",
	"cognitoidp": "cognitoidentityprovider", "s3api": "s3", "ce": "costexplorer", "dms": "databasemigration", "ds": "directory",
	"elasticfilesystem": "efs", "configservice": "config", "deploy": "codedeploy", "email": "ses", "iotdata": "iotdataplane",
}

// suggestResource returns advice about an integration's resource that AWS would refuse.
func (c *compiler) suggestResource(r Resource) string {
	if r.Form != Integration || len(c.diagnostics) > maxSuggestions {
		return ""
	}
	name := r.Service + ":" + r.Action
	service, isSDK := strings.CutPrefix(r.Service, api.SDKPrefix)
	if known := api.Find(r.Service, r.Action); known != nil {
		if len(known.Patterns) == 1 {
			return name + " takes no suffix"
		}
		return fmt.Sprintf("%s takes only the suffix %s", name, strings.Join(known.Patterns[1:], " or "))
	}
	if isSDK && r.Action != "" && api.FindService(service) != nil && api.Unsupported(service, strings.ToUpper(r.Action[:1])+r.Action[1:]) {
		return api.SuggestAllowing("AWS has this action, but Step Functions does not offer it", name)
	}

	sdkService := api.SDKPrefix + sdkName(service)
	actions := api.Actions(r.Service)
	switch near := document.DidYouMean(r.Action, actions); {
	case api.Find(sdkService, r.Action) != nil && !isSDK:
		return fmt.Sprintf("there is no such optimised integration: use arn:aws:states:::%s:%s", sdkService, r.Action)
	case near != "":
		return api.SuggestAllowing(near, name)
	case len(actions) > 0 && isSDK:
		return api.SuggestAllowing(fmt.Sprintf("%s has no action %q", service, r.Action), name)
	case !isSDK:
		if len(actions) == 0 { // Otherwise the service is spelled right.
			near = document.DidYouMean(r.Service, api.Services())
		}
		return api.SuggestAllowing(cmp.Or(near, "for an action with no optimised integration, use arn:aws:states:::aws-sdk:SERVICE:ACTION"), name)
	}
	return api.SuggestAllowing(document.DidYouMean(sdkName(service), api.ServiceNames()), r.Service)
}

// sdkName returns the name in aws-sdk of a service that may be spelled some other way.
func sdkName(service string) string {
	service = strings.ToLower(strings.ReplaceAll(service, "-", ""))
	if name, ok := sdkNames[service]; ok {
		return name
	}
	return service
}
