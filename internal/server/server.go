// Package server answers the Step Functions API, from memory, on the same engine
// as everything else.
//
// One mutex guards the machines, executions and activities. The engine's hooks
// take it on an execution's loop, so nothing may wait for a loop while holding it.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/source"
	"github.com/lockstep-sfn/lockstep/internal/suite/coverage"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/mock"
)

// The limits on a connection.
const (
	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = time.Minute // counted from when the answer is ready
	idleTimeout    = 2 * time.Minute
	shutdownTime   = 2 * time.Second
)

// stoppedAtOnce bounds the goroutines of a shutdown, as each execution wakes on its own to stop.
const stoppedAtOnce = 256

// Options configures a Server. The zero value is ready to use.
type Options struct {
	// Region and Account are those of every ARN, whatever a request is signed for, as in Step Functions Local.
	Region, Account string

	RealClock bool
	WaitScale *float64
	// Router answers the Tasks of machines that are created through the API.
	// The server fills in its Host and Tokens.
	Router  task.Router
	Storage engine.Storage
	// MockConfig is read again, if it has changed, whenever an execution names a test case.
	MockConfig *mock.ConfigFile
	// Coverage, if set, counts every machine and execution.
	Coverage *coverage.Suite
	// Allow applies to the definitions that arrive through the API. See asl.Options.
	Allow []string

	// AllowedHosts are the host names to answer to, besides addresses and localhost.
	AllowedHosts []string
	// MaxMemory bounds the process's live heap, in bytes. Zero means no limit, which
	// suits a server that shares its process. MemorySetting is what messages call it.
	MaxMemory     uint64
	MemorySetting string
	// PaceCollector lets the server set the whole process's GC percentage, so that a large heap does not double.
	PaceCollector bool
	// Logf is told of set-up errors and of what is dropped to save memory. It is not called after Close.
	Logf func(format string, args ...any)

	gauge *gauge // for tests
}

// Server is an http.Handler for the Step Functions API and the pages that show what it holds.
type Server struct {
	options  Options
	prefix   string // of its ARNs
	config   engine.Config
	router   *task.Router
	tokens   task.Tokens
	lifetime context.Context // ends with Close
	end      context.CancelFunc
	endWork  context.CancelFunc // cancels the running functions
	pollTime time.Duration      // how long an idle GetActivityTask waits

	mockConfig atomic.Pointer[mock.ConfigFile] // as it was last read
	covered    covered

	mu         sync.Mutex
	machines   map[string]*machine // each of these four by ARN
	executions map[string]*execution
	mapRuns    map[string]*mapRun
	activities map[string]*activity
	sequence   uint64 // orders all that is listed newest first
	memory     memory
}

// New returns an empty server, which must be closed.
func New(options Options) *Server {
	options.Region = cmp.Or(options.Region, arn.DefaultRegion)
	options.Account = cmp.Or(options.Account, arn.DefaultAccount)
	s := &Server{
		options: options, prefix: statesPrefix(options.Region, options.Account),
		machines: map[string]*machine{}, executions: map[string]*execution{},
		mapRuns: map[string]*mapRun{}, activities: map[string]*activity{}, pollTime: time.Minute,
	}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.router = s.withServer(options.Router)
	s.config = engine.Config{
		RealClock: options.RealClock, WaitScale: options.WaitScale, KeepOrder: true, Storage: options.Storage,
		OnMapRun: s.mapRunStarted, OnMapChild: s.mapChildStarted, OnHalt: s.halted,
	}
	s.config.Lifetime, s.endWork = context.WithCancel(context.Background())
	s.mockConfig.Store(options.MockConfig)
	if options.Coverage != nil {
		s.config.Observer = options.Coverage.Observer()
		s.covered.byText, s.covered.versions = map[string]*source.Definition{}, map[string]int{}
	}
	s.watchMemory()
	return s
}

// withServer returns a copy of a router that reaches this server's machines, activities and tokens.
func (s *Server) withServer(router task.Router) *task.Router {
	return router.WithHost(host{Server: s}, &s.tokens)
}

// Serve answers connections until ctx ends, then closes the server and the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- web.Serve(listener) }()
	select {
	case err := <-stopped:
		s.Close()
		return errors.Join(err, web.Close())
	case <-ctx.Done():
	}
	s.Close()
	grace, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	_ = web.Shutdown(grace) // Close cuts whoever is still connected
	if err := <-stopped; !errors.Is(err, http.ErrServerClosed) {
		return errors.Join(err, web.Close())
	}
	return web.Close()
}

// Close aborts the running executions, cancels their handlers, and ends the long polls.
func (s *Server) Close() {
	defer s.endWork() // last, so that no execution takes a cancelled handler for a set-up error
	s.mu.Lock()
	s.end()
	var running []*execution
	for _, e := range s.executions {
		if e.running {
			running = append(running, e)
		}
	}
	s.mu.Unlock()

	cause := "The server was shut down."
	grace, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	for batch := range slices.Chunk(running, stoppedAtOnce) {
		for _, e := range batch {
			e.Stop(nil, &cause)
		}
		for _, e := range batch {
			_, _ = e.await(grace) // one that is stuck is left behind
		}
	}
}

func (s *Server) checkOpen() error {
	if s.lifetime.Err() != nil {
		return refuse("ServiceUnavailable", "The server is shutting down")
	}
	return nil
}

func (s *Server) next() uint64 {
	s.sequence++
	return s.sequence
}

// logf writes one line, which may hold users' text. The caller holds s.mu.
func (s *Server) logf(format string, args ...any) {
	if s.options.Logf != nil && s.lifetime.Err() == nil {
		s.options.Logf("%s", document.Printable(fmt.Sprintf(format, args...)))
	}
}
