package iam

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
)

// Denial is a request that IAM refuses.
type Denial struct {
	Role *Role
	Need Need
	Decision
}

// Message returns IAM's sentence about the denial. Step Functions names its session with 32 letters.
func (d Denial) Message(session string) string {
	user, _ := arn.Parse(d.Role.ARN)
	user.Service, user.Resource = "sts", "assumed-role/"+d.Role.Name()+"/"+session
	action, resource := d.Need.Action, Pattern(d.Need.Resource)
	switch service, name, _ := strings.Cut(action, ":"); service {
	case "sqs":
		action = strings.ToLower(action)
	case "sns":
		action = "SNS:" + name
	case "s3":
		resource = `"` + resource + `"`
	}
	return fmt.Sprintf("User: %s is not authorized to perform: %s on resource: %s %s",
		user, action, resource, strings.Replace(d.Reason, d.Need.Action, action, 1))
}

// Response returns the error code and HTTP status with which a service reports the denial.
func (d Denial) Response(service *api.Service) (code string, status int) {
	byKey := strings.HasPrefix(d.Need.Action, "kms:")
	switch {
	case service.Name == "sns" && byKey:
		return "KMSAccessDenied", http.StatusBadRequest
	case service.Name == "sqs" && byKey:
		return "KMS.AccessDeniedException", http.StatusBadRequest
	case service.Name == "sns":
		return "AuthorizationError", http.StatusForbidden
	case service.Name == "ec2":
		return "UnauthorizedOperation", http.StatusForbidden
	case service.Name == "sqs", slices.Contains(service.Protocols, "query"), slices.Contains(service.Protocols, "rest-xml"):
		return "AccessDenied", http.StatusForbidden
	case slices.Contains(service.Protocols, "json"):
		return "AccessDeniedException", http.StatusBadRequest
	}
	return "AccessDeniedException", http.StatusForbidden
}

// OwnError returns the error and cause of the denials that Step Functions words itself.
// It reports false for the others, which are the called service's errors.
func (d Denial) OwnError(session string) (name, cause string, ok bool) {
	switch d.Need.Action {
	case "states:InvokeHTTPEndpoint":
		return "States.Http.AccessDenied", fmt.Sprintf("AWS Step Functions is not authorized to perform states:InvokeHTTPEndpoint on API Endpoint %s. "+
			"Ensure that the StateMachine role contains the states:InvokeHTTPEndpoint permission for the given API Endpoint",
			d.Need.Context["states:HTTPEndpoint"]), true
	case "events:RetrieveConnectionCredentials":
		return "Events.ConnectionResource.AccessDenied", d.Message(session), true
	case "execute-api:Invoke":
		return "ApiGateway.403", fmt.Sprintf(`{"Message":%q}`, d.Message(session)), true
	case "sts:AssumeRole":
		return "States.TaskFailed", fmt.Sprintf("The role %s is not authorized to assume the task state's role, %s.", d.Role.ARN, d.Need.Resource), true
	}
	if secret, _ := arn.Parse(d.Need.Resource); strings.HasPrefix(secret.Resource, connectionSecrets) {
		return "Events.ConnectionResource.AccessDenied", d.Message(session), true
	}
	return "", "", false
}

// UntrustedCause returns the cause of the States.TaskFailed with which every Task fails if the role does not trust Step Functions.
func (r *Role) UntrustedCause() string {
	return "The principal states.amazonaws.com is not authorized to assume the provided role. (role: " + r.ARN + ")"
}
