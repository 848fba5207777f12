package service_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/task/function"
	"github.com/lockstep-sfn/lockstep/internal/task/service"
)

func TestInvokingAFunctionAtAnEndpoint(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if signature := r.Header.Get("Authorization"); !strings.Contains(signature, "/eu-west-1/lambda/") {
			t.Errorf("the request is signed with %s", signature)
		}
		switch r.URL.RequestURI() {
		case "/2015-03-31/functions/echo/invocations?Qualifier=live":
			_, _ = io.Copy(w, r.Body)
		case "/2015-03-31/functions/fails/invocations":
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			_, _ = io.WriteString(w, `{"errorType":"Boom"}`)
		case "/2015-03-31/functions/busy/invocations":
			w.Header().Set("X-Amzn-Errortype", "TooManyRequestsException:http://internal/")
			http.Error(w, `{"Message":"Rate Exceeded."}`, http.StatusTooManyRequests)
		default:
			http.Redirect(w, r, "/2015-03-31/functions/fails/invocations", http.StatusTemporaryRedirect)
		}
	}))
	defer endpoint.Close()
	invoke := func(name string) ([]byte, error) {
		return service.Lambda{Endpoint: endpoint.URL, Region: "eu-west-1"}.Invoke(t.Context(), "arn:aws:lambda:r:1:function:"+name, []byte("[1]"))
	}

	if response, err := invoke("echo:live"); string(response) != "[1]" {
		t.Errorf("got %q, %v", response, err)
	}
	_, err := invoke("fails")
	if failure, ok := errors.AsType[*function.Error](err); !ok || failure.Type != "Boom" {
		t.Errorf("got %v", err)
	}
	_, err = invoke("busy")
	failure := service.Failure(&asl.Resource{Form: asl.Function}, err)
	if failure == nil || !strings.HasPrefix(failure.Error(), "Lambda.TooManyRequestsException: Rate Exceeded. (Service: Lambda, Status Code: 429,") {
		t.Errorf("got %v from %v", failure, err)
	}
	if _, err = invoke("../elsewhere"); err == nil || !strings.Contains(err.Error(), "does not answer Invoke as Lambda does: status 307") {
		t.Errorf("a redirect should not be followed: %v", err)
	}
}
