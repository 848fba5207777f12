package service_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// endpoint gives its answers in turn, and notes each request's operation and body.
type endpoint struct {
	answers, requests []string
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, operation, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	if !isJSON {
		operation = r.URL.Path
	}
	for _, name := range []string{"Accept", "Content-Type"} {
		if text := r.Header.Get(name); text != "" && !isJSON {
			operation += " " + text
		}
	}
	e.requests = append(e.requests, operation+" "+string(body))
	if len(e.answers) == 0 {
		http.Error(w, `{"__type":"Unexpected"}`, http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, e.answers[0])
	e.answers = e.answers[1:]
}

// resourceOf takes a resource without its ARN prefix.
func resourceOf(text string) *asl.Resource {
	name, _, _ := strings.Cut(text, ".")
	split := strings.LastIndexByte(name, ':')
	return &asl.Resource{Form: asl.Integration, Service: name[:split], Action: name[split+1:], Pattern: asl.Pattern(text[len(name):])}
}

func newRequest(resource, parameters string, client wire.Client) service.Request {
	r := resourceOf(resource)
	return service.Request{
		Client: client, Integration: api.Find(r.Service, r.Action), Parameters: value.MustParse(parameters).(*value.Object),
		Sync: r.Pattern == asl.Sync, MachineARN: "MACHINE", ExecutionARN: "EXECUTION",
	}
}

func (e *endpoint) request(resource, parameters string) service.Request {
	return newRequest(resource, parameters, wire.Client{URL: "http://127.0.0.1", Handler: e})
}

// outcome writes an error, or a result without its metadata.
func outcome(result value.Value, err error) string {
	if err != nil {
		return fmt.Sprint(err)
	}
	return value.Text(result.(*value.Object).Without("SdkHttpMetadata").Without("SdkResponseMetadata"))
}

func checkRequests(t *testing.T, e *endpoint, want ...string) {
	t.Helper()
	if got := strings.Join(e.requests, "\n"); got != strings.Join(want, "\n") {
		t.Errorf("sent\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}
