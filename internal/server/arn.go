package server

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
)

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	// A qualifier is a version's number or an alias's name.
	qualifierCharacters = digits + lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-."
)

// The kinds of resource that an ARN can name.
const (
	machineKind   = "stateMachine"
	executionKind = "execution"
	expressKind   = "express"
	mapRunKind    = "mapRun"
	activityKind  = "activity"
)

func madeOf(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }

// IsRegion reports whether text can stand as the region of an ARN.
func IsRegion(text string) bool {
	return len(text) <= 32 && madeOf(strings.ToLower(text), lowerCase+digits+"-_")
}

// IsAccount reports whether text can stand as the account of an ARN.
func IsAccount(text string) bool { return len(text) <= 12 && madeOf(text, digits) }

func checkName(name string) error {
	if !asl.IsName(name) {
		return refuse("InvalidName", "Invalid Name: '%s'", name)
	}
	return nil
}

func invalidARN(why string) error { return refuse("InvalidArn", "Invalid Arn: '%s'", why) }

// parseARN checks that an ARN is in the server's region, and names a resource of one of the kinds.
func (s *Server) parseARN(text string, kinds ...string) (parsed arn.ARN, err error) {
	parsed, _ = arn.Parse(text)
	switch kind, name, _ := parsed.Split(); {
	case !arn.HasPrefix(text):
		err = invalidARN("Invalid ARN prefix: " + text)
	case name == "":
		err = invalidARN("Arn missing resource component: " + text)
	case parsed.Service != "states":
		err = invalidARN("Service not valid in this context: " + parsed.Service)
	case !slices.Contains(kinds, kind):
		err = invalidARN("Resource type not valid in this context: " + kind)
	case parsed.Region != s.options.Region:
		err = invalidARN("Expected the ARN " + text + " to be within region (" + s.options.Region + ").")
	}
	return parsed, err
}

// machineARN is the ARN of a machine, or of a version, an alias or a Distributed Map in it.
type machineARN struct {
	whole, machine   string
	qualifier, label string
}

func (s *Server) parseMachineARN(text string) (machineARN, error) {
	parsed, err := s.parseARN(text, machineKind)
	if err != nil {
		return machineARN{}, err
	}
	_, labelled, qualifier := parsed.Split()
	name, label, hasLabel := strings.Cut(labelled, "/")
	hasQualifier := qualifier != "" || strings.HasSuffix(text, ":")
	if !asl.IsName(name) || (hasLabel && label == "") || (hasQualifier && !madeOf(qualifier, qualifierCharacters)) {
		return machineARN{}, invalidARN("Invalid resource name: " + strings.TrimPrefix(parsed.Resource, machineKind+":"))
	}
	return machineARN{text, parsed.With(machineKind + ":" + name).String(), qualifier, label}, nil
}

// parseUnlabelled is parseMachineARN for the operations that a Distributed Map has no part in.
func (s *Server) parseUnlabelled(arn string) (machineARN, error) {
	a, err := s.parseMachineARN(arn)
	if a.label != "" {
		return a, invalid("This API does not support labeled ARNs: '%s'", arn).because("API_DOES_NOT_SUPPORT_LABELED_ARNS")
	}
	return a, err
}

// parseUnqualified is parseMachineARN for the operations that take only the machine itself.
func (s *Server) parseUnqualified(arn string) (machineARN, error) {
	a, err := s.parseUnlabelled(arn)
	if err == nil && a.qualifier != "" {
		err = invalid("This API does not support version or alias ARNs: '%s'", arn)
	}
	return a, err
}

func (a machineARN) isVersion() bool { return madeOf(a.qualifier, digits) }

func (a machineARN) isAlias() bool { return a.qualifier != "" && !a.isVersion() }

func checkRole(text string) error {
	role, _ := arn.Parse(text)
	name, isRole := strings.CutPrefix(role.Resource, "role/")
	if role.Service != "iam" || !isRole || name == "" {
		return refuse("InvalidArn", "Invalid Role Arn: '%s'", text)
	}
	return nil
}
