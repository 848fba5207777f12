package s3dir

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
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

func TestAnUploadMayPauseForLessThanThirtySeconds(t *testing.T) {
	for pause, isSent := range map[time.Duration]bool{29 * time.Second: true, 31 * time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			e := Endpoint("http://127.0.0.1").(storage).store.(endpoint)
			e.client.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				for range 3 {
					_, _ = r.Body.Read(make([]byte, 1))
					time.Sleep(pause)
				}
				if (r.Context().Err() == nil) != isSent {
					t.Errorf("after pauses of %s, the request's error is %v", pause, r.Context().Err())
				}
			})
			upload, _ := e.create(location{bucket: "b", key: "k"})
			defer upload.discard()
			fmt.Fprint(upload, "[1,2]")
			if err := upload.commit(t.Context()); isSent && err != nil {
				t.Error(err)
			}
		})
	}
}
