package server

// Each file in testdata is a session with a new server, on a clock that moves only when everything waits.
// Its indented lines are the answers, which were derived from the API reference and not recorded on AWS.
//
//	Operation BODY [| MEMBER...]   sends a request, and shows the answer or some of its members
//	repeat N Operation BODY        does so with $i from 1 to N, and shows the last answer
//	GET PATH                       shows the text and links of a page
//	sleep DURATION
//	let NAME TEXT                  makes $NAME stand for the text
//
// A body is YAML, and YAML in backquotes becomes a string of JSON. "@" stands for the start of an ARN,
// and $member for the first string of that name in the latest answer that had one.

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

func TestTranscripts(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txt")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, want := newSession(t, Options{RealClock: true}), must(document.ReadFile(path))
				want = strings.ReplaceAll(want, "\r\n", "\n")
				var got strings.Builder
				for line := range strings.Lines(want) {
					if !strings.HasPrefix(line, " ") {
						got.WriteString(line + indented(s.do(strings.TrimSpace(line))))
					}
				}
				if *update {
					s.equal(os.WriteFile(path, []byte(got.String()), 0o666), nil)
				} else if got.String() != want {
					s.equal(got.String(), want)
				}
			})
		})
	}
}

func indented(text string) (lines string) {
	for line := range strings.Lines(text) {
		lines += "  " + strings.TrimSpace(line) + "\n"
	}
	return lines
}

// session is a server with no listener, so that it can run in a synctest bubble.
type session struct {
	*rig
	began     time.Time
	variables map[string]string
	uuids     []string
}

func newSession(t *testing.T, options Options) *session {
	s := &session{rig: &rig{t: t, ctx: t.Context()}, began: time.Now(), variables: map[string]string{"role": role}}
	options.Logf = func(format string, args ...any) { fmt.Fprintf(&s.logged, "\nlog: "+format, args...) }
	s.server = New(options)
	t.Cleanup(s.server.Close)
	return s
}

var (
	variablePattern = regexp.MustCompile(`\$[a-zA-Z]+`)
	arnPattern      = regexp.MustCompile(`@([a-zA-Z]+:)`)
	jsonPattern     = regexp.MustCompile("`[^`]*`")
	uuidPattern     = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// do carries out one line, waits until the executions can go no further, and returns what is to be shown.
func (s *session) do(line string) (shown string) {
	command, rest, _ := strings.Cut(line, " ")
	first, more, _ := strings.Cut(rest, " ")
	switch command {
	case "", "#":
	case "let":
		s.variables[first] = s.expand(more)
	case "sleep":
		time.Sleep(must(time.ParseDuration(rest)))
	case "repeat":
		for i := range must(strconv.Atoi(first)) {
			s.variables["i"] = strconv.Itoa(i + 1)
			shown = s.do(more)
		}
	case "GET":
		shown = s.readPage(s.expand(rest))
	default:
		body, members, _ := strings.Cut(s.expand(rest), " | ")
		shown = s.call(command, body, strings.Fields(members))
	}
	synctest.Wait()
	shown = strings.ReplaceAll(shown+s.logged.String(), arnStart, "@")
	s.logged.Reset()
	return strings.TrimSpace(uuidPattern.ReplaceAllStringFunc(shown, func(id string) string {
		if !slices.Contains(s.uuids, id) {
			s.uuids = append(s.uuids, id)
		}
		return fmt.Sprintf("<uuid%d>", slices.Index(s.uuids, id)+1)
	}))
}

func (s *session) expand(text string) string {
	text = variablePattern.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(s.variables[name[1:]], name) })
	return arnPattern.ReplaceAllString(text, arnStart+"$1")
}

func yamlAsJSON(text string) string { return value.Text(must(document.Parse("line.yaml", text)).Value) }

func (s *session) call(operation, body string, members []string) (shown string) {
	body = jsonPattern.ReplaceAllStringFunc(body, func(quoted string) string { return strconv.Quote(yamlAsJSON(strings.Trim(quoted, "`"))) })
	asked := time.Now()
	response := s.record(apiRequest(operation, strings.NewReader(yamlAsJSON(body))))
	if waited := time.Since(asked); waited > 0 {
		shown = fmt.Sprintf("after %s: ", waited)
	}
	answer := value.MustParse(response.Body.String()).(*value.Object)
	if response.Code == http.StatusOK {
		return shown + s.format("", answer, members, map[string]bool{})
	}
	_, code, _ := strings.Cut(value.BareText(answer.Get("__type")), "#")
	shown += fmt.Sprintf("%d %s: %s", response.Code, code, value.BareText(answer.Get("message")))
	if more := answer.Without("__type").Without("message"); more.Len() > 0 {
		shown += " " + s.format("", more, nil, map[string]bool{})
	}
	return shown
}

// format writes a member's value briefly, and remembers its strings. If members are named,
// it leaves out the others, apart from the lists at the top, whose items it treats alike.
func (s *session) format(name string, v value.Value, members []string, seen map[string]bool) string {
	var parts []string
	switch v := v.(type) {
	case *value.Object:
		for member, inner := range v.All() {
			if len(members) == 0 || slices.Contains(members, member) {
				parts = append(parts, member+": "+s.format(member, inner, nil, seen))
			} else if name == "" && inner.Kind() == value.KindArray {
				parts = append(parts, member+": "+s.format(member, inner, members, seen))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case *value.Array:
		for _, item := range v.Items() {
			parts = append(parts, s.format(name, item, members, seen))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *value.String:
		if !seen[name] {
			s.variables[name], seen[name] = v.Text(), true
		}
		if strings.HasSuffix(name, "Token") {
			return "TOKEN"
		}
		return "'" + strings.ReplaceAll(v.Text(), "\n", `\n`) + "'"
	}
	if seconds, ok := value.AsFloat(v); ok && strings.HasSuffix(name, "Date") {
		return "+" + time.UnixMilli(int64(seconds*1000)).Sub(s.began).String()
	}
	return value.Text(v)
}

var (
	linkPattern = regexp.MustCompile(`<a href="([^"]*)"( aria-current)?[^>]*>([^<]*)</a>`)
	tagPattern  = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)
)

func (s *session) readPage(path string) string {
	response := s.page(path)
	_, body, isPage := strings.Cut(response.Body.String(), "<main>")
	if !isPage {
		return fmt.Sprint(response.Code, " ", response.Body)
	}
	body = strings.NewReplacer("\n", "", "<section>", "¶", "<tr>", "¶", "<p", "¶<p").Replace(linkPattern.ReplaceAllString(body, "[$3$2]($1)"))
	return must(url.QueryUnescape(html.UnescapeString(strings.ReplaceAll(tagPattern.ReplaceAllString(body, " "), "¶", "\n"))))
}
