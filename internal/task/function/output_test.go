package function

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachInvocationHasItsOwnAllowanceOfOutput(t *testing.T) {
	const limit, dropped = 256 << 10, "F | [output past 256 KiB in one invocation is dropped]\n"
	var logs strings.Builder
	o, err := newOutput(newHost(t, Options{Logs: &logs}), "F")
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("x", limit-len("\nb\n"))
	for _, c := range []struct{ printed, want string }{
		{long + "\nb\n", "F | " + long + "\nF | b\n"},
		{long + "\nb\nc", "F | " + long + "\nF | b\nF | c\n" + dropped},
		{long + "\nbb\nc\n", "F | " + long + "\nF | bb\n" + dropped},
		{"a\tb\n\nc", "F | a    b\nF | \nF | c\n"},
	} {
		logs.Reset()
		o.attach(t.Context())
		fmt.Fprint(o.writer, c.printed)
		o.detach()
		if got := logs.String(); got != c.want {
			t.Errorf("got %d bytes that end in %q, want %d", len(got), got[max(0, len(got)-80):], len(c.want))
		}
	}
	// Between invocations the mark's byte is only text, and a last line needs no end.
	logs.Reset()
	fmt.Fprint(o.writer, "a\xffb")
	o.close()
	wantText(t, "the last line", logs.String(), "F | a…b\n")
	if strings.Count(logs.String(), "\n") != 1 {
		t.Errorf("got %q", logs.String())
	}
}
