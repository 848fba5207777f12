package s3dir

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
)

func TestASilentEndpointIsGivenUp(t *testing.T) {
	ended := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/half") {
			fmt.Fprint(w, "[1,")
			w.(http.Flusher).Flush()
		}
		<-ended
	}))
	defer server.Close()
	defer close(ended)
	e, at := endpoint{wire.Client{URL: server.URL}, 50 * time.Millisecond}, location{bucket: "b", key: "k"}

	errs := map[string]error{"remove": e.remove(t.Context(), at)}
	_, errs["open"] = e.open(t.Context(), at)
	_, errs["open, in the middle of the object"] = e.open(t.Context(), at.withKey("half"))
	_, _, errs["list"] = e.list(t.Context(), at, "")
	upload, err := e.create(at)
	if err != nil {
		t.Fatal(err)
	}
	defer upload.discard()
	fmt.Fprint(upload, "[]")
	errs["commit"] = upload.commit(t.Context())
	for name, err := range errs {
		if err == nil || !strings.Contains(err.Error(), "silent for longer than the limit of 50ms") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATransferThatKeepsMovingIsNotSilent(t *testing.T) {
	file, err := newTemporaryFile()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	moves := 0
	transfer := watchedFile{file, func() { moves++ }}
	fmt.Fprint(transfer, "ab")
	if _, err := transfer.ReadAt(make([]byte, 1), 1); err != nil || moves != 2 {
		t.Errorf("a write and a read made %d moves: %v", moves, err)
	}
}
