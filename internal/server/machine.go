package server

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
)

// The types of machine.
const (
	standard = "STANDARD"
	express  = "EXPRESS"
)

// metadataOnly is the includedData that leaves out definitions and payloads.
const metadataOnly = "METADATA_ONLY"

type machine struct {
	syncSizes engine.Sizes // of the last history that StartSyncExecution made
	// answered holds the executions whose results StartSyncExecution has returned, oldest first.
	answered []*execution

	arn, name, kind string
	created         time.Time
	router          *task.Router
	tags            tags
	// firstPublication is what CreateStateMachine was asked to publish, for its idempotency.
	firstPublication publication

	current     *revision
	versions    []*version // oldest first, as are the aliases
	lastVersion uint64
	aliases     []*alias

	executions executionList
	running    int
	deleting   bool
	removal    *time.Timer // set once it is deleting and idle
}

// revision is a machine's definition and settings at one time. It never changes.
type revision struct {
	id               string // empty until the machine is first updated
	date             time.Time
	definition, role string
	compiled         *asl.Machine
	settings
}

func (r *revision) sameBesidesRole(other *revision) bool {
	return r.definition == other.definition && reflect.DeepEqual(r.settings, other.settings)
}

// describe gives the members that DescribeStateMachine shares with DescribeStateMachineForExecution.
// With a Distributed Map state, it describes the machine that the Map's children run.
func (r *revision) describe(mapState *asl.State, includedData string) object {
	o := object{
		"definition": r.definition, "roleArn": r.role, "loggingConfiguration": r.LoggingConfiguration,
		"tracingConfiguration": r.TracingConfiguration, "encryptionConfiguration": r.EncryptionConfiguration,
	}.with(object{"revisionId": r.id})
	if mapState != nil {
		o["definition"] = processorText(r.definition, mapState)
	} else if includedData == metadataOnly {
		return o.with(object{"definition": "{}"})
	}
	return o.with(object{"variableReferences": variableReferences(r.compiled, mapState)})
}

func machineDoesNotExist(arn string) error {
	return refuse("StateMachineDoesNotExist", "State Machine Does Not Exist: '%s'", arn)
}

func typeNotSupported() error {
	return refuse("StateMachineTypeNotSupported", "This operation is not supported by this type of state machine")
}

// findMachine returns the machine in an ARN. The parser says which forms of ARN the operation takes.
func (s *Server) findMachine(arn string, parse func(string) (machineARN, error)) (*machine, machineARN, error) {
	a, err := parse(arn)
	m := s.machines[a.machine]
	if err == nil && m == nil {
		err = machineDoesNotExist(arn)
	}
	return m, a, err
}

// findActiveMachine takes an unqualified ARN, and refuses a machine that is being deleted.
func (s *Server) findActiveMachine(arn string) (*machine, error) {
	m, _, err := s.findMachine(arn, s.parseUnqualified)
	if err != nil {
		return nil, err
	}
	return m, m.checkActive()
}

func (m *machine) checkActive() error {
	if m.deleting {
		return refuse("StateMachineDeleting", "State Machine is being deleted: '%s'", m.arn)
	}
	return nil
}

// version returns the version with that ARN, or nil. So it does for a nil machine.
func (m *machine) version(arn string) *version {
	if m == nil {
		return nil
	}
	return first(m.versions, func(v *version) bool { return v.arn == arn })
}

// alias returns the alias with that ARN, or nil. So it does for a nil machine.
func (m *machine) alias(arn string) *alias {
	if m == nil {
		return nil
	}
	return first(m.aliases, func(a *alias) bool { return a.arn == arn })
}

func first[T any](entries []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(entries, matches); i >= 0 {
		return entries[i]
	}
	return nil
}

// route picks the version that an alias sends one execution to.
func (m *machine) route(a *alias) *version {
	chosen := a.routes[0]
	if rand.Int64N(totalWeight) >= chosen.Weight {
		chosen = a.routes[1]
	}
	return m.version(chosen.StateMachineVersionArn)
}
