package function

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"go.uber.org/goleak"
)

const testARN = "arn:aws:lambda:us-east-1:123456789012:function:Test"

// TestMain lets the test binary play the other programs that the tests need.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "hold":
		hold(os.Args[2])
	case len(os.Args) > 2 && os.Args[1] == "parent":
		playParent(os.Args[2], os.Args[3])
	case os.Getenv("AWS_LAMBDA_RUNTIME_API") != "":
		playFunction()
	default:
		cache, err := os.MkdirTemp("", "lockstep-cache-")
		if err != nil {
			log.Fatal(err)
		}
		os.Setenv("LOCKSTEP_CACHE", cache)
		goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
			os.RemoveAll(cache)
			os.Exit(code)
		}))
	}
}

// hold connects to a watcher, and blocks until that sends a byte or goes away.
func hold(address string) {
	if conn, err := net.Dial("tcp", address); err == nil {
		_, _ = conn.Read(make([]byte, 1))
	}
}

// playParent binds and invokes a program, with no clean-up and no signal handler.
func playParent(program, payload string) {
	_, err := NewHost(Options{}).Program(context.Background(), "Test", program).Invoke(context.Background(), testARN, []byte(payload))
	log.Fatal(err)
}

func playFunction() {
	switch os.Getenv("ON_INIT") {
	case "exit":
		os.Exit(7)
	case "hang":
		time.Sleep(time.Hour)
	case "report":
		_, err := http.Post("http://"+os.Getenv("AWS_LAMBDA_RUNTIME_API")+"/2018-06-01/runtime/init/error",
			"application/json", strings.NewReader(`{"errorMessage":"no table","errorType":"Runtime.ConfigInvalid"}`))
		log.Fatal(err)
	}
	lambda.Start(testHandler)
}

type NotFound struct{}

func (*NotFound) Error() string { return "no such <order>" }

// order tells testHandler what to do.
type order struct {
	Do, With string
	N        int
}

func (o order) payload() []byte {
	payload, _ := json.Marshal(o)
	return payload
}

// testHandler is the handler under test, in-process and as a process.
func testHandler(ctx context.Context, o order) (any, error) {
	switch o.Do {
	case "echo":
		return strings.Repeat(o.With, o.N), nil
	case "context":
		lc, _ := lambdacontext.FromContext(ctx)
		deadline, _ := ctx.Deadline()
		return seenContext{lc.AwsRequestID, lc.InvokedFunctionArn, ctx.Value("x-amzn-trace-id").(string), deadline}, nil
	case "fail":
		return nil, errors.New("it broke")
	case "fail with":
		return nil, errors.New(o.With)
	case "lack":
		return nil, reportMissingPackage(ctx, o.With)
	case "fail named":
		return nil, &NotFound{}
	case "fail wrapped":
		return nil, fmt.Errorf("looking: %w", &NotFound{})
	case "fail custom":
		return nil, messages.InvokeResponse_Error{Type: "Order.Rejected", Message: "too late"}
	case "fail streaming":
		return struct {
			io.Reader `json:"-"`
		}{io.MultiReader(strings.NewReader("[1,"), iotest.ErrReader(&NotFound{}))}, nil
	case "panic":
		panic("oh no")
	case "panic custom":
		panic(messages.InvokeResponse_Error{Type: "Order.Lost", Message: "gone"})
	case "goexit":
		runtime.Goexit()
	case "wait":
		<-ctx.Done()
		return nil, ctx.Err()
	case "exit":
		os.Exit(o.N)
	case "print":
		fmt.Print(strings.Repeat(o.With, o.N))
	case "getenv":
		return os.Getenv(o.With), nil
	case "call AWS":
		return nil, callLoopbackAWS(ctx)
	case "try AWS":
		_ = callLoopbackAWS(ctx)
	case "spawn and hold", "spawn":
		if err := exec.Command(self(), "hold", o.With).Start(); err != nil || o.Do == "spawn" {
			return os.Getpid(), err
		}
		hold(o.With)
	case "hold":
		hold(o.With)
	}
	return os.Getpid(), nil
}

type seenContext struct {
	RequestID, ARN, TraceID string
	Deadline                time.Time
}

// reportMissingPackage fails the invocation as our own runtime clients do when an import fails.
func reportMissingPackage(ctx context.Context, name string) error {
	lc, _ := lambdacontext.FromContext(ctx)
	request, _ := http.NewRequest(http.MethodPost, "http://"+os.Getenv("AWS_LAMBDA_RUNTIME_API")+runtimePath+"/invocation/"+lc.AwsRequestID+"/error", nil)
	request.Header.Set(missingPackageHeader, name)
	_, err := http.DefaultClient.Do(request)
	return err
}

func callLoopbackAWS(ctx context.Context) error {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(aws.ToString(cfg.BaseEndpoint), "http://127.0.0.1:") || os.Getenv("AWS_ACCESS_KEY_ID") == "" {
		return errors.New("the call would have left this machine")
	}
	_, err = sfn.NewFromConfig(cfg).ListStateMachines(ctx, nil)
	return err
}

func self() string {
	path, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return path
}

func newHost(t testing.TB, options Options) *Host {
	host := NewHost(options)
	t.Cleanup(host.Close)
	return host
}

func bind(t testing.TB, host *Host, program string) Function {
	t.Helper()
	f := host.Program(t.Context(), "Test", program)
	if err := Prepare([]Function{f}); err != nil {
		t.Fatal(err)
	}
	return f
}

func bindInProcess(t testing.TB, handler any, timeout time.Duration) Function {
	t.Helper()
	f, err := InProcess(handler, timeout)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// succeed returns the decoded response to an order.
func succeed[T any](t testing.TB, f Function, o order) (response T) {
	t.Helper()
	payload, err := f.Invoke(t.Context(), testARN, o.payload())
	if err == nil {
		err = json.Unmarshal(payload, &response)
	}
	if err != nil {
		t.Fatalf("%s: %v", o.Do, err)
	}
	return response
}

// inBackground invokes f, and returns a function that waits for the error.
func inBackground(ctx context.Context, f Function, o order) func() error {
	done := make(chan error, 1)
	go func() {
		_, err := f.Invoke(ctx, testARN, o.payload())
		done <- err
	}()
	return func() error { return <-done }
}

func invokeForError(t testing.TB, f Function, o order) error {
	_, err := f.Invoke(t.Context(), testARN, o.payload())
	return err
}

func wantFailure(t testing.TB, err error, errorType, messageEnd string) []*messages.InvokeResponse_Error_StackFrame {
	t.Helper()
	var report messages.InvokeResponse_Error
	failure, ok := errors.AsType[*Error](err)
	if !ok || json.Unmarshal(failure.Payload, &report) != nil {
		t.Fatalf("got %v, want the function to fail with %s", err, errorType)
	}
	if failure.Type != errorType || report.Type != errorType || !strings.HasSuffix(report.Message, messageEnd) {
		t.Errorf("got %s: %s\nwant %s: ...%s", failure.Type, failure.Payload, errorType, messageEnd)
	}
	return report.StackTrace
}

func wantSetUpError(t testing.TB, err error, text string) {
	t.Helper()
	if _, isFailure := errors.AsType[*Error](err); err == nil || isFailure || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a set-up error that mentions %q", err, text)
	}
}

// watcher sees processes call hold, and sees them die: their connections close.
type watcher struct {
	t        *testing.T
	listener net.Listener
}

func newWatcher(t *testing.T) watcher {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	_ = listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute))
	return watcher{t, listener}
}

func (w watcher) address() string { return w.listener.Addr().String() }

func (w watcher) await(n int) (held []net.Conn) {
	w.t.Helper()
	for range n {
		conn, err := w.listener.Accept()
		if err != nil {
			w.t.Fatal(err)
		}
		w.t.Cleanup(func() { conn.Close() })
		held = append(held, conn)
	}
	return held
}

func (w watcher) wantDead(held []net.Conn) {
	w.t.Helper()
	for _, conn := range held {
		_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
		if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
			w.t.Error("a process is still running")
		}
	}
}

func release(held []net.Conn) {
	for _, conn := range held {
		conn.Close()
	}
}
