package service

// This file judges the result that a mock gives a .sync Task by the table that polling uses.

import (
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// ecsUnfinished lists the statuses of an ECS task before it stops. ECS's model has no
// enumeration of them, so any other text passes, as a made-up id does.
const ecsUnfinished = "PROVISIONING PENDING ACTIVATING RUNNING DEACTIVATING STOPPING DEPROVISIONING"

// describedJob returns a .sync Task's row of the table, and the job's description in its
// result. The row is empty for any other Task, and for a job that the table lacks.
func describedJob(resource *asl.Resource, result value.Value) (job, value.Value) {
	switch row := jobs[resource.Service+":"+resource.Action]; {
	case resource.Pattern != asl.Sync && resource.Pattern != asl.SyncJSON:
		return job{}, nil
	case resource.Service == "states":
		return job{status: "Status", succeeded: "SUCCEEDED", failed: "FAILED TIMED_OUT ABORTED"}, result
	default:
		return row, at(result, row.replaces)
	}
}

// CheckJobResult returns the failure of a .sync Task whose result describes a job or an
// execution that failed, or nil. A real job never gives such a result, but a mock may.
func CheckJobResult(resource *asl.Resource, result value.Value) *engine.Failure {
	if row, description := describedJob(resource, result); row.isFailure(description) {
		return engine.Fail(engine.ErrorTaskFailed, value.Text(result))
	}
	return nil
}

// UnfinishedStatus returns the status in a .sync Task's result if the Task would
// still be waiting for such a job, or else "". It also returns the final statuses.
func UnfinishedStatus(resource *asl.Resource, result value.Value) (status string, final []string) {
	row, description := describedJob(resource, result)
	status, final = stringAt(description, row.status), strings.Fields(row.succeeded+" "+row.failed)
	isMadeUp := resource.Service == "ecs" && !slices.Contains(strings.Fields(ecsUnfinished), status)
	if len(final) == 0 || slices.Contains(final, status) || isMadeUp {
		return "", final
	}
	return status, final
}

// isFailure reports whether the description of a job that has ended shows that it failed.
func (row job) isFailure(description value.Value) bool {
	return slices.Contains(strings.Fields(row.failed), stringAt(description, row.status)) || (row.hasFailed != nil && row.hasFailed(description))
}
