package server

// This file answers TestState, which runs one state alone. teststate_checks.go checks
// the request, and teststate_inspection.go shows the data at each stage of the state.

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
	"github.com/lockstep-sfn/lockstep/internal/task/s3dir"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// testedName is what AWS calls the state under test, even one that has a name.
const testedName = "StateName"

type testStateInput struct {
	Definition         string
	RoleArn            string
	Input              *string
	InspectionLevel    string
	RevealSecrets      bool
	Variables          *string
	StateName          string
	Mock               *mockInput
	Context            *string
	StateConfiguration stateConfiguration
}

type mockInput struct {
	Result              *string
	ErrorOutput         *failureInput
	FieldValidationMode string
}

type stateConfiguration struct {
	RetrierRetryCount        *int64
	ErrorCausedByState       string
	MapIterationFailureCount *int64
	MapItemReaderData        *string
}

// stateTest is one TestState request, checked and ready to run.
type stateTest struct {
	*testStateInput
	test                   engine.StateTest
	machine                *asl.Machine
	allow                  []string
	input, result, context payload // the result is the mock's
}

func (s *Server) testState(c caller, in *testStateInput) (object, error) {
	t := &stateTest{testStateInput: in, allow: s.options.Allow}
	for _, step := range []func() error{t.findState, t.readMock, t.readConfiguration, t.readContext, t.readVariables} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	var err error
	if t.input, err = parseInput(in.Input); err != nil {
		return nil, err
	}
	result := s.runState(c, t)
	if err := cmp.Or(s.checkOpen(), t.checkFailureCount(t.test.Items)); err != nil {
		return nil, err
	}
	return t.describe(result), nil
}

// findState compiles the whole definition, or a machine made of the lone state.
func (t *stateTest) findState() (err error) {
	definition, diagnostics := parseDefinition(t.Definition)
	lone := t.StateName == ""
	if lone && definition != nil {
		states := new(value.Builder).Set(testedName, definition).Object()
		definition = new(value.Builder).SetString("StartAt", testedName).Set("States", states).Object()
	}
	if diagnostics == nil {
		t.machine, diagnostics = asl.Compile(definition, asl.Options{Excerpt: lone, Allow: t.allow})
	}
	if _, err = accepted(t.machine, diagnostics); err != nil {
		return err
	}
	t.test.State = t.machine.State(cmp.Or(t.StateName, testedName))
	if t.test.State == nil {
		return invalid("State not found in definition")
	}
	t.test.NoRole = t.RoleArn == ""
	if t.test.NoRole {
		return nil
	}
	return checkRole(t.RoleArn)
}

// runState runs the state alone, under the name and in the made-up machine that AWS gives it.
func (s *Server) runState(c caller, t *stateTest) engine.Result {
	router := *s.router
	router.Mocks = map[string]*mock.Mock{testedName: router.Mocks[t.test.State.Name]}
	router.Answers = map[string]task.Answer{testedName: router.Answers[t.test.State.Name]}
	if t.Mock != nil {
		router.Answers[testedName] = func(*engine.Call) (engine.Reply, error) { return t.test.Mock, nil }
	}
	renamed := *t.test.State
	renamed.Name, t.test.State = testedName, &renamed

	config := s.seededConfig()
	config.Storage, config.OnHalt = nil, nil
	if data := t.StateConfiguration.MapItemReaderData; data != nil {
		config.Storage = s3dir.Text(*data)
	}
	ctx, cancel := context.WithCancel(c)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	account := s.options.Account
	// AWS accepts only a role of the caller's own account.
	if role, ok := arn.Parse(t.RoleArn); ok {
		account = role.AccountID
	}
	machine := *t.machine
	machine.TimeoutSeconds = 0
	result := t.test.Run(ctx, engine.Request{
		Machine: &machine, Input: t.input.value, InputText: t.input.text, Tasks: &router,
		Identity: engine.Identity{Region: s.options.Region, Account: account, MachineName: uuid.NewString(), RoleARN: t.RoleArn},
	}, config)
	if result.Err != nil && ctx.Err() == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logf("TestState cannot go on: %v", result.Err)
	}
	return result
}

func (t *stateTest) describe(result engine.Result) object {
	status, failure := "FAILED", result.Failure
	switch {
	case result.Status == engine.Succeeded && t.test.Caught != nil:
		status, failure = "CAUGHT_ERROR", t.test.Caught
	case result.Status == engine.Succeeded:
		status = "SUCCEEDED"
	case t.test.RetryDelay != nil:
		status = "RETRIABLE"
	}
	o := object{"status": status}.with(object{"output": textOf(result.Output, t.input, t.result), "nextState": t.test.Next})
	if failure != nil {
		o.with(object{"error": failure.Name, "cause": failure.Cause})
	}
	if t.InspectionLevel != "" && t.InspectionLevel != "INFO" {
		o["inspectionData"] = t.inspect(result)
	}
	return o
}
