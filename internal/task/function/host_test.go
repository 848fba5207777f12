package function

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWarmProcessIsReusedEvenAfterAnError(t *testing.T) {
	f := bind(t, newHost(t, Options{}), self())
	first := succeed[int](t, f, order{})
	wantFailure(t, invokeForError(t, f, order{Do: "fail"}), "errorString", "it broke")
	if second := succeed[int](t, f, order{}); first != second {
		t.Errorf("process %d answered, then %d", first, second)
	}
}

func TestOverlappingInvocationsGetTheirOwnProcessesUpToALimit(t *testing.T) {
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	var calls []func() error
	for range 40 {
		calls = append(calls, inBackground(t.Context(), f, order{Do: "hold", With: w.address()}))
	}
	held := w.await(40)

	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := inBackground(brief, f, order{})(); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("one invocation too many gave %v, want it to wait", err)
	}
	calls = append(calls, inBackground(t.Context(), f, order{}))
	release(held)
	for _, wait := range calls {
		if err := wait(); err != nil {
			t.Error(err)
		}
	}
}

func TestExitIsReportedAndTheNextCallWorks(t *testing.T) {
	f := bind(t, newHost(t, Options{}), self())
	wantFailure(t, invokeForError(t, f, order{Do: "exit", N: 3}), "Runtime.ExitError", " Error: Runtime exited with error: exit status 3")
	wantFailure(t, invokeForError(t, f, order{Do: "exit"}), "Runtime.ExitError", " Error: Runtime exited without providing a reason")
	succeed[int](t, f, order{})
}

func TestKillInMidCallIsAnExitErrorAndTakesDescendants(t *testing.T) {
	skipOnWindows(t)
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	process, _ := os.FindProcess(succeed[int](t, f, order{}))
	wait := inBackground(t.Context(), f, order{Do: "spawn and hold", With: w.address()})
	held := w.await(2)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, wait(), "Runtime.ExitError", "Runtime exited with error: signal: killed")
	w.wantDead(held)
}

func TestFailureToStartIsTheFunctionsFailure(t *testing.T) {
	for onInit, want := range map[string][2]string{
		"report": {"Runtime.ConfigInvalid", "no table"},
		"exit":   {"Runtime.ExitError", "exit status 7"},
		"hang":   {"Sandbox.Timedout", "seconds"},
	} {
		host := newHost(t, Options{Env: []string{"ON_INIT=" + onInit}})
		if onInit == "hang" {
			host.startLimit, host.options.Timeout = 50*time.Millisecond, time.Millisecond
		}
		wantFailure(t, invokeForError(t, bind(t, host, self()), order{}), want[0], want[1])
	}
}

func TestHungProcessIsKilledAtItsTimeout(t *testing.T) {
	f, w := bind(t, newHost(t, Options{Timeout: time.Second}), self()), newWatcher(t)
	wantFailure(t, invokeForError(t, f, order{Do: "hold", With: w.address()}), "Sandbox.Timedout", "1.00 seconds")
	w.wantDead(w.await(1))
}

func TestGoexitInAProcessTimesOut(t *testing.T) {
	f := bind(t, newHost(t, Options{Timeout: 100 * time.Millisecond}), self())
	wantFailure(t, invokeForError(t, f, order{Do: "goexit"}), "Sandbox.Timedout", "seconds")
}

func TestCancellingKillsTheProcessAndItsDescendants(t *testing.T) {
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := inBackground(ctx, f, order{Do: "spawn and hold", With: w.address()})
	held := w.await(2)
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	w.wantDead(held)
}

func TestCloseKillsBusyAndIdleProcesses(t *testing.T) {
	host, w := newHost(t, Options{}), newWatcher(t)
	f := bind(t, host, self())
	wait := inBackground(t.Context(), f, order{Do: "spawn and hold", With: w.address()})
	held := w.await(2)
	succeed[int](t, f, order{Do: "spawn", With: w.address()})
	held = append(held, w.await(1)...)
	host.Close()
	w.wantDead(held)
	wantSetUpError(t, wait(), "closed")
	wantSetUpError(t, invokeForError(t, f, order{}), "closed")
}

func TestNothingOutlivesAParentThatDiesWithoutCleaningUp(t *testing.T) {
	skipOnWindows(t)
	// An interrupt is not among these, because a shell's background job ignores it.
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		t.Run(signal.String()+" in a call", func(t *testing.T) {
			w := newWatcher(t)
			signalParent(t, w, 2, signal, self(), order{Do: "spawn and hold", With: w.address()})
		})
		t.Run(signal.String()+" in a build", func(t *testing.T) {
			signalParent(t, holdCompilers(t), 1, signal, newModule(t), order{})
		})
	}
}

func signalParent(t *testing.T, w watcher, descendants int, signal os.Signal, program string, o order) {
	parent := exec.CommandContext(t.Context(), self(), "parent", program, string(o.payload()))
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	held := w.await(descendants)
	if err := parent.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	w.wantDead(held)
	_ = parent.Process.Kill()
	_ = parent.Wait()
}

func TestLogsAreWholeLinesUnderTheFunctionsNameAndSafeForATerminal(t *testing.T) {
	var logs bytes.Buffer
	host := newHost(t, Options{Logs: &logs})
	f := bind(t, host, self())
	for _, text := range []string{"one\r\ntwo", "\x1b[2Jthree"} {
		succeed[int](t, f, order{"print", text, 1})
	}
	host.Close()
	got := logs.String()
	if !strings.HasPrefix(got, "Test | one\nTest | two\nTest | ") || !strings.HasSuffix(got, "three\n") || strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}

func TestFloodedOutputIsBounded(t *testing.T) {
	for _, text := range []string{"0123456789", "012345678\n"} {
		var logs bytes.Buffer
		host := newHost(t, Options{Logs: &logs})
		succeed[int](t, bind(t, host, self()), order{"print", text, 5_000_000})
		host.Close()
		if logs.Len() > 2*maxLogBytes || strings.Count(logs.String(), "is dropped]\n") != 1 {
			t.Errorf("got %d bytes, ending %q", logs.Len(), logs.Bytes()[max(0, logs.Len()-80):])
		}
	}
}

func TestAnInvocationsOutputIsCompleteWhenItReturns(t *testing.T) {
	var shared bytes.Buffer
	host := newHost(t, Options{Logs: &shared})
	f := bind(t, host, self())
	for n := range 50 {
		var own bytes.Buffer
		if _, err := f.Invoke(WithLogs(t.Context(), &own), testARN, order{"print", "line\n", n}.payload()); err != nil {
			t.Fatal(err)
		}
		if own.String() != strings.Repeat("Test | line\n", n) {
			t.Fatalf("got %q, want %d lines", own.String(), n)
		}
	}
	succeed[int](t, f, order{"print", "for everyone", 1})
	if shared.String() != "Test | for everyone\n" {
		t.Errorf("the Host's own logs got %q", shared.String())
	}
}

func TestRuntimeAPIHasAPlainAddressAndKeepsWebPagesOut(t *testing.T) {
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	address := succeed[string](t, f, order{Do: "getenv", With: "AWS_LAMBDA_RUNTIME_API"})
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		t.Fatalf("the Runtime API is at %s", address)
	}
	wait := inBackground(t.Context(), f, order{Do: "hold", With: w.address()})
	held := w.await(1)

	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	const another = runtimePath + "/invocation/another/error"
	for _, c := range []struct {
		path, header, text string
		want               int
	}{
		{another, "Accept", "*/*", http.StatusBadRequest},
		{another, "Origin", "http://page.test", http.StatusForbidden},
		{another, "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
		{another, "User-Agent", "Mozilla/5.0", http.StatusForbidden},
		{another, "Host", "page.test", http.StatusForbidden},
		{runtimePath + "/init/error", "Accept", "*/*", http.StatusForbidden},
		{"/2020-01-01/extension/register", "Accept", "*/*", http.StatusNotFound},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+c.path, nil)
		request.Header.Set(c.header, c.text)
		request.Host = request.Header.Get("Host")
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("%s with %s: got %s, want %d", c.path, c.header, response.Status, c.want)
		}
	}
	release(held)
	if err := wait(); err != nil {
		t.Errorf("the invocation was disturbed: %v", err)
	}
}

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix signals and file modes")
	}
}

func BenchmarkProcess(b *testing.B) {
	const program = "../../../functions/add"
	b.Run("warm", func(b *testing.B) { benchmarkAdd(b, bind(b, newHost(b, Options{}), program)) })
	b.Run("bind two built packages and call each", func(b *testing.B) {
		for b.Loop() {
			host := NewHost(Options{})
			functions := []Function{host.Program(b.Context(), "Add", program), host.Program(b.Context(), "Subtract", "../../../functions/subtract")}
			err := Prepare(functions)
			for _, f := range functions {
				_, invokeErr := f.Invoke(b.Context(), testARN, []byte(`[2,3]`))
				err = errors.Join(err, invokeErr)
			}
			if host.Close(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestAProcessOutlivesAFailedStreamAndMayClaimAMissingPackage(t *testing.T) {
	f := bind(t, newHost(t, Options{}), self())
	first := succeed[int](t, f, order{})
	wantFailure(t, invokeForError(t, f, order{Do: "fail streaming"}), "NotFound", "")
	if second := succeed[int](t, f, order{}); first != second {
		t.Errorf("process %d answered, then %d", first, second)
	}
	// Only for our own runtime clients does that claim make a set-up error.
	if _, failed := errors.AsType[*Error](invokeForError(t, f, order{Do: "lack", With: "a"})); !failed {
		t.Error("an executable's failure is not its own")
	}
}

func TestAnIdleProcessThatEndsTakesItsDescendants(t *testing.T) {
	skipOnWindows(t)
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	process, _ := os.FindProcess(succeed[int](t, f, order{Do: "spawn", With: w.address()}))
	held := w.await(1)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	w.wantDead(held)
}

func TestAnIdleProcessInAnotherRegionThanTheNextCallIsStopped(t *testing.T) {
	skipOnWindows(t)
	f, w := bind(t, newHost(t, Options{}), self()), newWatcher(t)
	succeed[int](t, f, order{Do: "spawn", With: w.address()})
	held := w.await(1)
	if _, err := f.Invoke(t.Context(), strings.Replace(testARN, "us-east-1", "eu-west-1", 1), order{}.payload()); err != nil {
		t.Fatal(err)
	}
	w.wantDead(held)
}

func TestCloseReturnsOnceEveryProcessHasGone(t *testing.T) {
	skipOnWindows(t)
	host := newHost(t, Options{})
	process, _ := os.FindProcess(succeed[int](t, bind(t, host, self()), order{}))
	if host.Close(); process.Signal(syscall.Signal(0)) == nil {
		t.Error("the process is still there")
	}
}
