package function

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
)

const (
	runtimePath      = "/2018-06-01/runtime"
	errorTypeHeader  = "Lambda-Runtime-Function-Error-Type"
	errorBodyTrailer = "Lambda-Runtime-Function-Error-Body"
	// Our own runtime clients send this header with an error that a missing package caused.
	missingPackageHeader = "Lockstep-Missing-Package"
	// With this one the Node.js client lists what the function has imported from outside its own folder and layers.
	outsidePackagesHeader = "Lockstep-Outside-Packages"
)

// runtimeAPI serves the Lambda Runtime API to one process, and hands its other
// requests to a gateway. The official runtime clients accept only a plain host and
// port, so the address can hold no secret, and web pages are known by their headers.
type runtimeAPI struct {
	address  string
	close    func()
	imported func(name string) // is called for each package in an outsidePackagesHeader

	ready       chan struct{} // the runtime asks for work; the receiver must then send to invocations
	invocations chan *invocation
	results     chan result
	started     atomic.Bool // the runtime has asked for work, or reported that it never will
	unanswered  atomic.Pointer[invocation]
}

type invocation struct {
	request  uuid.UUID
	arn      string
	payload  []byte
	deadline time.Time
}

func listen(gateway http.Handler, imported func(name string)) (*runtimeAPI, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	a := &runtimeAPI{
		address:     listener.Addr().String(),
		imported:    imported,
		ready:       make(chan struct{}),
		invocations: make(chan *invocation),
		results:     make(chan result, 1),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+runtimePath+"/invocation/next", a.next)
	mux.HandleFunc("POST "+runtimePath+"/invocation/{request}/response", a.answer(false))
	mux.HandleFunc("POST "+runtimePath+"/invocation/{request}/error", a.answer(true))
	mux.HandleFunc("POST "+runtimePath+"/init/error", a.initError)

	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case sentByPage(r):
			refuse(w, http.StatusForbidden, "AccessDenied", "Lockstep does not answer requests that a web page makes")
		case strings.HasPrefix(r.URL.Path, runtimePath+"/"):
			mux.ServeHTTP(w, r)
		case extensionPath().MatchString(r.URL.Path):
			refuse(w, http.StatusNotFound, "NotFound", "Lockstep serves only the Runtime API, without extensions or telemetry")
		default:
			gateway.ServeHTTP(w, r)
		}
	})
	// The clients connect before they load a handler, so no timeout limits the wait for a request.
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	a.close = func() {
		_ = server.Close()
		serving.Wait()
	}
	return a, nil
}

var extensionPath = lazy.Regexp(`^/20\d\d-\d\d-\d\d/(extension/|logs$|telemetry$)`)

// sentByPage reports whether a browser sent the request. A page cannot remove these
// headers. If a hostile name was pointed at this machine, the Host header shows it.
// A page cannot make a proxy request, whose Host is another server's.
func sentByPage(r *http.Request) bool {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		return false
	}
	host, _, _ := strings.Cut(r.Host, ":")
	return host != "127.0.0.1" || r.Header.Get("Origin") != "" ||
		r.Header.Get("Sec-Fetch-Site") != "" || strings.HasPrefix(r.UserAgent(), "Mozilla/")
}

func (a *runtimeAPI) next(w http.ResponseWriter, r *http.Request) {
	a.started.Store(true)
	for name := range strings.FieldsSeq(r.Header.Get(outsidePackagesHeader)) {
		a.imported(name)
	}
	select {
	case a.ready <- struct{}{}:
	case <-r.Context().Done():
		return
	}
	call := <-a.invocations
	a.unanswered.Store(call)
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(call.payload)))
	header.Set("Lambda-Runtime-Aws-Request-Id", call.request.String())
	header.Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(call.deadline.UnixMilli(), 10))
	header.Set("Lambda-Runtime-Invoked-Function-Arn", call.arn)
	header.Set("Lambda-Runtime-Trace-Id", traceID(call.request))
	_, _ = w.Write(call.payload) // If this fails, the runtime's exit or timeout is the result.
}

func (a *runtimeAPI) answer(failed bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := a.unanswered.Load()
		if call == nil || r.PathValue("request") != call.request.String() || !a.unanswered.CompareAndSwap(call, nil) {
			refuse(w, http.StatusBadRequest, "InvalidRequestID", "Invalid request ID")
			return
		}
		a.accept(w, r, func(body []byte) result {
			if failed {
				return result{err: parseError(body, r.Header.Get(errorTypeHeader)), healthy: true}
			}
			if errorType := r.Trailer.Get(errorTypeHeader); errorType != "" { // A streamed response failed midway.
				payload, _ := base64.StdEncoding.DecodeString(r.Trailer.Get(errorBodyTrailer))
				return result{err: parseError(payload, errorType), healthy: true}
			}
			return result{response: body, healthy: true}
		})
	}
}

func (a *runtimeAPI) initError(w http.ResponseWriter, r *http.Request) {
	if a.started.Swap(true) {
		refuse(w, http.StatusForbidden, "InvalidStateTransition", "The runtime has already started")
		return
	}
	a.accept(w, r, func(body []byte) result { return result{err: parseError(body, r.Header.Get(errorTypeHeader))} })
}

// accept reads what the runtime posted and reports it as the invocation's result.
func (a *runtimeAPI) accept(w http.ResponseWriter, r *http.Request, interpret func(body []byte) result) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxResponse+1))
	if err != nil {
		return // The runtime's exit or timeout is the result.
	}
	outcome, status := result{err: tooLargeError()}, http.StatusRequestEntityTooLarge
	if len(body) <= maxResponse {
		outcome, status = interpret(body), http.StatusAccepted
		outcome.missing = r.Header.Get(missingPackageHeader)
	}
	select {
	case a.results <- outcome:
	default: // A result is waiting already, so the runtime has broken the protocol.
	}
	w.WriteHeader(status)
}

func refuse(w http.ResponseWriter, status int, errorType, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"errorType": errorType, "errorMessage": message})
}
