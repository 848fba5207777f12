package task_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/function"
	"github.com/lockstep-sfn/lockstep/internal/testenv"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// TestMain lets the test binary play a Lambda function whose handler is callServices.
func TestMain(m *testing.M) {
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		lambda.Start(callServices)
	}
	cache, err := os.MkdirTemp("", "lockstep-cache-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("LOCKSTEP_CACHE", cache)
	m.Run()
}

// sdkCalls is the event of callServices. Each request is "SERVICE OPERATION BODY", where
// the operation may be a path. In the body, the word TOKEN stands for the Token,
// and LONG for almost the longest text that a Task may return, with every character escaped.
type sdkCalls struct {
	Token    string
	Requests []string
}

// callServices makes requests of the function's own endpoint, as an SDK would.
// It returns the status, the content type and the body of the last response.
func callServices(calls sdkCalls) (last string, _ error) {
	endpoint := os.Getenv("AWS_ENDPOINT_URL")
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		return "", fmt.Errorf("the endpoint %q is not on this machine", endpoint)
	}
	words := strings.NewReplacer("TOKEN", calls.Token, "LONG", strings.Repeat(`\u0061`, 260_000))
	for _, text := range calls.Requests {
		parts := strings.SplitN(words.Replace(text), " ", 3)
		request, _ := http.NewRequest(http.MethodPost, endpoint, strings.NewReader(parts[2]))
		if strings.HasPrefix(parts[1], "/") {
			request.URL.Path = parts[1]
		}
		request.Header.Set("X-Amz-Target", "AWSStepFunctions."+parts[1])
		request.Header.Set("Authorization", "Credential=key/20260101/us-east-1/"+parts[0]+"/aws4_request")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		last = fmt.Sprint(response.StatusCode, " ", response.Header.Get("Content-Type"), " ", string(body))
	}
	return last, nil
}

func newHost(t *testing.T) *function.Host {
	host := function.NewHost(function.Options{})
	t.Cleanup(host.Close)
	return host
}

func inProcess(t *testing.T, handler any) function.Function {
	t.Helper()
	f, err := function.InProcess(handler, 0)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// startTime is when runMachine starts. It is 1767225600.25 seconds after the epoch.
var startTime = time.Date(2026, 1, 1, 0, 0, 0, 250e6, time.UTC)

// runMachine runs the execution e of the machine m, in a region and an account that are not the defaults.
func runMachine(t *testing.T, router *task.Router, m *asl.Machine) engine.Snapshot {
	identity := engine.Identity{Region: "eu-west-1", Account: "111122223333", MachineName: "m", Name: "e"}
	request := engine.Request{Machine: m, Input: value.EmptyObject, Tasks: router, Identity: identity}
	return engine.Run(t.Context(), request, engine.Config{Start: startTime}).Snapshot
}

// runSteps runs states, given by their fields, one after another.
func runSteps(t *testing.T, router *task.Router, steps ...string) engine.Snapshot {
	t.Helper()
	states, name := "", "T"
	for _, step := range steps {
		states += `"` + name + `":{` + step + `,"Next":"` + name + `+"},`
		name += "+"
	}
	return runMachine(t, router, compileStates(t, states+`"`+name+`":{"Type":"Succeed"}`, asl.Options{}))
}

// outcome returns the output, with a string unquoted, or the failure as "NAME: CAUSE".
func outcome(s engine.Snapshot) string {
	if s.Status == engine.Succeeded {
		return value.BareText(s.Output)
	}
	return fmt.Sprint(s.Failure)
}

// wantText compares a whole text with a pattern in which "…" stands for anything.
func wantText(t *testing.T, what, got, pattern string) {
	t.Helper()
	if !testenv.Matches("\x00"+got+"\x00", "\x00"+pattern+"\x00") {
		t.Errorf("%.200s:\ngot  %.1500s\nwant %s", what, got, pattern)
	}
}
