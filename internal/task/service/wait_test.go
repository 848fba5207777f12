package service_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// jobCase is one kind of job. Its answer and result have a ? in place of the status.
type jobCase struct {
	resource, parameters, submitted string
	poll, answer, result            string
	running, succeeded, failed      string
	cancel                          string
}

const abortCause = `"The Task state in AWS Step Functions execution [EXECUTION] which was managing this resource was aborted"`

func jobCases() []jobCase {
	cases := []jobCase{
		{
			"ecs:runTask", `{"Cluster":"c"}`, `{"Tasks":[{"TaskArn":"t"}]}`,
			`DescribeTasks {"cluster":"c","tasks":["t"]}`, `{"tasks":[{"lastStatus":?}]}`,
			`{"Attachments":[],"Attributes":[],"Containers":[],"InferenceAccelerators":[],"LastStatus":?,"Tags":[]}`,
			"STOPPING", "STOPPED", "", `StopTask {"cluster":"c","task":"t","reason":` + abortCause + `}`,
		},
		{
			"batch:submitJob", `{}`, `{"JobId":"j"}`, `/v1/describejobs application/json {"jobs":["j"]}`, `{"jobs":[{"status":?}]}`, `{"Status":?}`,
			"RUNNING", "SUCCEEDED", "FAILED", `/v1/terminatejob application/json {"jobId":"j","reason":` + abortCause + `}`,
		},
		{
			"glue:startJobRun", `{"JobName":"j","JobRunId":"earlier"}`, `{"JobRunId":"r"}`, `GetJobRun {"JobName":"j","RunId":"r"}`, `{"JobRun":{"JobRunState":?}}`, `{"JobRunState":?}`,
			"STOPPING", "SUCCEEDED", "FAILED TIMEOUT ERROR STOPPED EXPIRED", `BatchStopJobRun {"JobName":"j","JobRunIds":["r"]}`,
		},
		{
			"athena:startQueryExecution", `{}`, `{"QueryExecutionId":"q"}`, `GetQueryExecution {"QueryExecutionId":"q"}`,
			`{"QueryExecution":{"Status":{"State":?}}}`, `{"QueryExecution":{"Status":{"State":?}}}`,
			"QUEUED", "SUCCEEDED", "FAILED CANCELLED", `StopQueryExecution {"QueryExecutionId":"q"}`,
		},
		{
			"elasticmapreduce:createCluster", `{}`, `{"ClusterId":"j"}`, `DescribeCluster {"ClusterId":"j"}`,
			`{"Cluster":{"Status":{"State":?}}}`, `{"Cluster":{"Status":{"State":?}},"ClusterId":"j"}`, "RUNNING", "WAITING TERMINATED", "TERMINATED_WITH_ERRORS", "",
		},
		{
			"elasticmapreduce:terminateCluster", `{"ClusterId":"j"}`, `{}`, `DescribeCluster {"ClusterId":"j"}`,
			`{"Cluster":{"Status":{"State":?}}}`, `{"Cluster":{"Status":{"State":?}},"ClusterId":"j"}`, "WAITING", "TERMINATED", "TERMINATED_WITH_ERRORS", "",
		},
		{
			"elasticmapreduce:addStep", `{"ClusterId":"j"}`, `{"StepId":"s"}`, `DescribeStep {"ClusterId":"j","StepId":"s"}`,
			`{"Step":{"Status":{"State":?}}}`, `{"Step":{"Status":{"State":?}},"StepId":"s"}`,
			"CANCEL_PENDING", "COMPLETED", "FAILED CANCELLED INTERRUPTED", `CancelSteps {"ClusterId":"j","StepIds":["s"]}`,
		},
	}
	for _, verb := range []string{"start", "retry"} {
		cases = append(cases, jobCase{
			"codebuild:" + verb + "Build", `{}`, `{"Build":{"Id":"b"},"Kept":1}`, `BatchGetBuilds {"ids":["b"]}`,
			`{"builds":[{"buildStatus":?}]}`, `{"Build":{"BuildStatus":?},"Kept":1}`,
			"IN_PROGRESS", "SUCCEEDED", "FAILED FAULT TIMED_OUT STOPPED", `StopBuild {"id":"b"}`,
		}, jobCase{
			"codebuild:" + verb + "BuildBatch", `{}`, `{"BuildBatch":{"Id":"b"}}`, `BatchGetBuildBatches {"ids":["b"]}`,
			`{"buildBatches":[{"buildBatchStatus":?}]}`, `{"BuildBatch":{"BuildBatchStatus":?}}`,
			"IN_PROGRESS", "SUCCEEDED", "FAILED", `StopBuildBatch {"id":"b"}`,
		})
	}
	for kind := range strings.FieldsSeq("HyperParameterTuningJob LabelingJob ProcessingJob TrainingJob TransformJob") {
		name, status := `{"`+kind+`Name":"j"}`, `{"`+kind+`Status":?}`
		cases = append(cases, jobCase{
			"sagemaker:create" + kind, name, `{}`, "Describe" + kind + " " + name, status, status, "Stopping", "Completed", "Failed Stopped", "Stop" + kind + " " + name,
		})
	}
	return cases
}

func (c jobCase) job(e *endpoint) service.Job {
	return service.Job{Request: e.request(c.resource+".sync", c.parameters), Submitted: value.MustParse(c.submitted).(*value.Object)}
}

func withStatus(text, status string) string { return strings.Replace(text, "?", `"`+status+`"`, 1) }

func TestEachJobIsPolledUntilItEnds(t *testing.T) {
	for _, c := range jobCases() {
		for status := range strings.FieldsSeq(c.succeeded + " " + c.failed) {
			synctest.Test(t, func(t *testing.T) {
				e := &endpoint{answers: []string{withStatus(c.answer, c.running), withStatus(c.answer, status)}}
				want, wantOfMock := withStatus(c.result, status), "<nil>"
				mocked := service.CheckJobResult(resourceOf(c.resource+".sync"), value.MustParse(want))
				if slices.Contains(strings.Fields(c.failed), status) {
					want = "States.TaskFailed: " + want
					wantOfMock = want
				}
				if got := outcome(c.job(e).Wait(t.Context())); got != want {
					t.Errorf("%s: got %s, want %s", c.resource, got, want)
				}
				if fmt.Sprint(mocked) != wantOfMock {
					t.Errorf("%s: a mock of %s gives %v", c.resource, status, mocked)
				}
				checkRequests(t, e, c.poll, c.poll)
			})
		}
	}
}

func TestEachJobIsCancelledAsAWSCancelsIt(t *testing.T) {
	for _, c := range jobCases() {
		e := &endpoint{}
		c.job(e).Cancel()
		checkRequests(t, e, c.cancel)
	}
}

func TestAJobIsPolledEverLessOftenUntilItsTaskIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := jobCases()[1]
		e := &endpoint{answers: slices.Repeat([]string{withStatus(c.answer, c.running)}, 20)}
		job, last := c.job(e), time.Now()
		var delays []int64
		job.Client.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			delays, last = append(delays, time.Since(last).Milliseconds()), time.Now()
			e.ServeHTTP(w, r)
		})
		stopped := errors.New("stopped")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 10*time.Second, stopped)
		defer cancel()
		if _, err := job.Wait(ctx); !errors.Is(err, stopped) {
			t.Errorf("got %v", err)
		}
		if want := []int64{0, 20, 30, 45, 67, 101, 151, 227, 341, 512, 768, 1153, 1729, 2000, 2000}; !slices.Equal(delays, want) {
			t.Errorf("the delays are %v, want %v", delays, want)
		}
	})
}

func TestAJobThatTheEndpointDoesNotKnowIsAnError(t *testing.T) {
	job := jobCases()[1].job(&endpoint{answers: []string{`{"jobs":[]}`}})
	for _, want := range []string{
		`http://127.0.0.1 does not give the status of the job that it started: DescribeJobs answered {"Jobs":[]}`,
		"batch:submitJob: Unexpected: ",
	} {
		if got := outcome(job.Wait(t.Context())); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhichMockedResultsDescribeAFailure(t *testing.T) {
	for _, c := range []struct {
		resource, result string
		fails            bool
	}{
		{"ecs:runTask.sync", `{"Containers":[{"ExitCode":0},{}],"StopCode":"EssentialContainerExited"}`, false},
		{"ecs:runTask.sync", `{"Containers":[{"ExitCode":0},{"ExitCode":1}]}`, true},
		{"ecs:runTask.sync", `{"Containers":[{"ExitCode":-1}]}`, true},
		{"ecs:runTask.sync", `{"StopCode":"TaskFailedToStart"}`, true},
		{"ecs:runTask.waitForTaskToken", `{"StopCode":"TaskFailedToStart"}`, false},
		{"batch:submitJob", `{"Status":"FAILED"}`, false},
		{"databrew:startJobRun.sync", `{"Status":"FAILED"}`, false},
		{"states:startExecution.sync", `{"Status":"SUCCEEDED"}`, false},
		{"states:startExecution.sync", `{"Status":"FAILED"}`, true},
		{"states:startExecution.sync", `{"Status":"ABORTED"}`, true},
		{"states:startExecution.sync:2", `{"Status":"TIMED_OUT"}`, true},
	} {
		if failure := service.CheckJobResult(resourceOf(c.resource), value.MustParse(c.result)); (failure != nil) != c.fails {
			t.Errorf("%s with %s: got %v", c.resource, c.result, failure)
		}
	}
}
