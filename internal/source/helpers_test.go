package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/testenv"
	"github.com/lockstep-sfn/lockstep/internal/value"
	"github.com/rogpeppe/go-internal/txtar"
)

const functionARN = "arn:aws:lambda:us-east-1:123456789012:function:"

// inFolder moves the test to a new folder that holds an archive's files.
func inFolder(t testing.TB, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, f := range txtar.Parse([]byte(archive)).Files {
		writeFile(t, f.Name, string(f.Data))
	}
}

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func mustLoad(t testing.TB, path string, o Options) *Definition {
	t.Helper()
	d, err := Load(path, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// wantStates checks values under States, by their paths with slashes.
func wantStates(t *testing.T, d *Definition, want map[string]string) {
	t.Helper()
	for path, expected := range want {
		v := d.parsed.Get(strings.Split("States/"+path, "/"))
		if v == nil {
			t.Errorf("%s is absent", path)
		} else if got := value.BareText(v); got != expected {
			t.Errorf("%s = %s, want %s", path, value.Text(v), expected)
		}
	}
}

// wantProblems checks that there is one problem for each wanted text, in order. See testenv.Matches.
func wantProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	problems := document.AsProblems(err)
	if len(problems) != len(want) {
		t.Fatalf("got %d problems, want %q:\n%v", len(problems), want, err)
	}
	for i, p := range problems {
		if !testenv.Matches(filepath.ToSlash(p.Error()), want[i]) {
			t.Errorf("got\n%v\nwant %s", p, want[i])
		}
	}
}
