package diagram

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the pictures in testdata")

// expectPicture compares a picture with a saved one. Look at a picture before you save it anew.
func expectPicture(t *testing.T, name string, svg []byte) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, svg, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(path)
	if difference := cmp.Diff(strings.ReplaceAll(string(saved), "\r\n", "\n"), string(svg)); err != nil || difference != "" {
		t.Errorf("%s is out of date (%v): run go test ./internal/report/diagram -update\n%s", path, err, difference)
	}
}

func draw(t *testing.T, g *Graph, legend ...Mark) []byte {
	t.Helper()
	svg, err := SVG(g, legend...)
	if err != nil {
		t.Fatal(err)
	}
	return svg
}

func labels(texts ...string) (list []Label) {
	for _, text := range texts {
		list = append(list, Label{Text: strings.TrimPrefix(text, "!"), Missed: text[0] == '!'})
	}
	return list
}

func TestAPictureWithEveryMarkAndEveryKindOfEdge(t *testing.T) {
	var nodes []*Node
	node := func(name, kind string, mark Mark, graphs ...*Graph) *Node {
		nodes = append(nodes, &Node{ID: len(nodes), Name: name, Kind: kind, Mark: mark, Graphs: graphs})
		return nodes[len(nodes)-1]
	}
	branch := func(n *Node) *Graph { return &Graph{Nodes: []*Node{n}, Edges: []*Edge{{From: n}}} }
	pick, poll := node("Pick", "Choice", Succeeded), node("Poll", "Task", Caught)
	poll.Note = "1 caught, 12 succeeded, retried ×3"
	box := node("Both", "Parallel", Failed, branch(node("Late, and taller than the other branches are", "Wait", TimedOut)), &Graph{}, branch(node("Idle", "Pass", NotReached)), branch(node("Untested", "Pass", NotCovered)))
	wide := node("A box whose name is wider than the state inside", "Map", Aborted, branch(node("In", "Pass", Running)))
	long := node(strings.Repeat("Send the parcel to the buyer ", 6), "Task", Unmarked)
	changed, done := node("Changed", "Pass", Differs), node("Done", "Succeed", Covered)
	expectPicture(t, "everything.svg", draw(t, &Graph{
		Nodes: []*Node{pick, poll, box, wide, long, changed, done},
		Edges: []*Edge{
			{From: pick, To: poll, Labels: labels("$.a < 1", "!$.b is null")},
			{From: pick, To: box, Labels: labels("one", "two", "three", "!four", "five")},
			{From: pick, To: wide, Labels: labels(strings.Repeat("a long rule ", 20)), Faint: true},
			{From: pick, To: long, Labels: labels("one", "two", "three", "four")},
			{From: pick, To: changed},
			{From: pick, To: done, Labels: labels("Default")},
			{From: poll, To: poll, Catch: true, Labels: labels("Catch Busy")},
			{From: poll, To: pick},
			{From: poll, To: done, Catch: true, Faint: true},
			{From: box, To: done},
			{From: wide, To: changed},
			{From: long},
			{From: changed, To: done},
			{From: done},
		},
	}))
}

func TestSmallPictures(t *testing.T) {
	only := &Node{Name: "Only", Kind: "Pass"}
	g := &Graph{Nodes: []*Node{only}, Edges: []*Edge{{From: only}}}
	expectPicture(t, "plain.svg", draw(t, g))
	expectPicture(t, "legend.svg", draw(t, g, Failed))
	expectPicture(t, "long-legend.svg", draw(t, g, Succeeded, Failed, Caught, Aborted, TimedOut, Running, NotReached, Covered, NotCovered, Differs))
	only.Mark = NotReached
	g.Edges = append(slices.Repeat([]*Edge{{From: only, To: only, Catch: true}}, 4), g.Edges...)
	expectPicture(t, "loops.svg", draw(t, g))
	expectPicture(t, "empty.svg", draw(t, &Graph{}))
	expectPicture(t, "notice.svg", Notice(strings.Repeat("There is no picture, and this sentence says why. ", 20)))
}

func TestLabelsPastTheFourthAreCounted(t *testing.T) {
	for want, given := range map[string][]Label{
		"a|b|c|d":                       labels("a", "b", "c", "d"),
		"a|b|c|and 2 more":              labels("a", "b", "c", "d", "e"),
		"a|b|c|Not covered: and 3 more": labels("a", "b", "c", "d", "!e", "f"),
		"a|b|Not covered: c|and 2 more": labels("a", "b", "!c", "d", "e"),
	} {
		r := &route{edge: &Edge{Labels: given}}
		r.measureLabels()
		var got []string
		for _, line := range r.label {
			got = append(got, line.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestCharactersHaveFourWidths(t *testing.T) {
	for characters, want := range map[string]float64{"注": 130, "mwMW@%…": 100, "AZé": 76, "az09~": 60, " iljtfrI.,:;'!|()[]/-": 36} {
		for _, r := range characters {
			if got := math.Round(runeWidth(r, 100)); got != want {
				t.Errorf("%q is %v wide, want %v", r, got, want)
			}
		}
	}
}

func TestABreakIsNotMadeInTheFirstThirdOfALine(t *testing.T) {
	// Nine of these characters fit in a line.
	for text, want := range map[string][]string{
		"aaaaaaaaa":      {"aaaaaaaaa"},
		"aa_aaaaaaaa":    {"aa_aaaaaa", "aa"},
		"aaa_aaaaaaa":    {"aaa_", "aaaaaaa"},
		"aaaa-aaaaaaa":   {"aaaa-", "aaaaaaa"},
		"aaaa a_aaaaa":   {"aaaa", "a_aaaaa"},
		"aaaa_aaBaaaaa":  {"aaaa_", "aaBaaaaa"},
		"aaaaBaaaaaaaa":  {"aaaa", "Baaaaaaa…"},
		"aaaa0Baaaaaaaa": {"aaaa0Baa", "aaaaaa"},
	} {
		if got := wrap(text, 10, 54, 2); !slices.Equal(got, want) {
			t.Errorf("%q is broken as %q, want %q", text, got, want)
		}
	}
}

// row has states one after another. The edge from the start is a transition too.
func row(states int) *Graph {
	g := &Graph{}
	for i := range states {
		g.Nodes = append(g.Nodes, &Node{})
		if i > 0 {
			g.Edges = append(g.Edges, &Edge{From: g.Nodes[i-1], To: g.Nodes[i]})
		}
	}
	return g
}

func TestEachLimitOnSizeIsExact(t *testing.T) {
	with := func(g *Graph, edges, from, to int) *Graph {
		g.Edges = append(g.Edges, slices.Repeat([]*Edge{{From: g.Nodes[from], To: g.Nodes[to]}}, edges)...)
		return g
	}
	for want, graph := range map[string]func(extra int) *Graph{
		"too large to draw: it has 2001 states, and the limit is 2000": func(extra int) *Graph {
			return &Graph{Nodes: []*Node{{Graphs: []*Graph{row(1000), row(999 + extra)}}}}
		},
		"too large to draw: it has 4001 transitions, and the limit is 4000": func(extra int) *Graph {
			return &Graph{Nodes: []*Node{{Graphs: []*Graph{with(row(2), 3998+extra, 0, 1)}}}}
		},
		// The row crosses 501, and each edge along it 500, whichever way it goes.
		"too tangled to draw: its transitions cross 50001 rows in all, and the limit is 50000": func(extra int) *Graph {
			return with(with(with(row(501), 49, 0, 500), 49, 500, 0), 1, 0, 499+extra)
		},
	} {
		if err := plan(graph(0), true).checkSize(); err != nil {
			t.Error(err)
		}
		if _, err := SVG(graph(1)); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAStateIsInTheRowBelowTheLongestWayToIt(t *testing.T) {
	// The short way to 3 is by 4, which is listed on either side of the long way.
	for _, edges := range [][][2]int{{{0, 4}, {4, 3}, {0, 1}, {1, 2}, {2, 3}, {3, 0}}, {{0, 1}, {1, 2}, {2, 3}, {3, 3}, {0, 4}, {4, 3}}} {
		l := &layout{shapes: make([]*shape, 5)}
		for _, e := range edges {
			l.routes = append(l.routes, &route{from: e[0], to: e[1]})
		}
		if got := l.estimateRows(); !slices.Equal(got, []int{0, 1, 2, 3, 1}) {
			t.Errorf("%v: got %v", edges, got)
		}
	}
}
