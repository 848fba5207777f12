package report

// This file writes a page's data and a drawing as plain text, so that tests can compare them whole without a browser.

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/report/diagram"
	"github.com/lockstep-sfn/lockstep/internal/report/page"
)

// expectFile compares a text with the file in testdata that is named after the test.
func expectFile(t *testing.T, got string) {
	t.Helper()
	path := filepath.Join("testdata", strings.TrimPrefix(filepath.Base(t.Name()), "Test")+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, got, strings.ReplaceAll(string(want), "\r\n", "\n"))
}

// pageData is what a page gives its scripts.
type pageData struct {
	Views       []page.View
	Pieces      []any
	Differences []page.Difference
	Failures    []string
	Links       []Link
	Live        bool

	pictures []string
	text     strings.Builder
}

func readPage(t *testing.T, p Page) *pageData {
	t.Helper()
	markup, rest, _ := strings.Cut(string(HTML(p)), `<script id="data" type="application/json">`)
	text, _, _ := strings.Cut(rest, "</script>")
	data := &pageData{pictures: strings.Split(markup, "<template>")[1:]}
	if err := json.Unmarshal([]byte(text), data); err != nil {
		t.Fatal(err)
	}
	return data
}

func (p *pageData) piece(index int) (text string) {
	parts, isList := p.Pieces[index].([]any)
	if !isList {
		return p.Pieces[index].(string)
	}
	for _, part := range parts {
		text += p.piece(int(part.(float64)))
	}
	return text
}

func (p *pageData) optionalPiece(index *int) string {
	if index == nil {
		return ""
	}
	return p.piece(*index)
}

func (p *pageData) line(depth int, parts ...string) {
	p.text.WriteString(strings.Repeat("  ", depth) + strings.ReplaceAll(join(" | ", parts...), "\n", `\n`) + "\n")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

var stateInPicture = regexp.MustCompile(`data-state="(\d+)"><title>(.*)</title>\n<rect .* fill="(.*?)"`)

// state returns the title that a picture has for a data-state, and says whether it is coloured as a difference.
func (p *pageData) state(picture int, id *int) string {
	for _, match := range stateInPicture.FindAllStringSubmatch(p.pictures[picture], -1) {
		if id != nil && match[1] == fmt.Sprint(*id) {
			return match[2] + when(match[3] == "#eedcff", " differs")
		}
	}
	return ""
}

func (p *pageData) String() string {
	p.line(0, "page", strings.Join(p.Failures, " "), when(p.Links != nil, fmt.Sprint(p.Links)), when(p.Live, "live"))
	for _, v := range p.Views {
		p.line(0, "view "+v.Name, v.Group, v.Outcome, v.Summary, when(v.IsSide, "a side"), when(v.Started != 0, fmt.Sprint("started ", v.Started)))
		for _, note := range v.Notes {
			p.line(1, "note", note)
		}
		for i, picture := range v.Pictures {
			parts := []string{join(" of ", fmt.Sprint("picture ", i), append([]string{""}, v.Nested...)[i])}
			for id := 0; p.state(picture, &id) != ""; id++ {
				parts = append(parts, p.state(picture, &id))
			}
			p.line(1, parts...)
		}
		for i, row := range v.Rows {
			p.row(i, row, v.Pictures[row.Graph])
		}
		for _, finding := range v.Findings {
			p.finding(&v, finding)
		}
	}
	return p.text.String()
}

func (p *pageData) row(index int, r *page.Row, picture int) {
	state, _, _ := strings.Cut(p.state(picture, r.State), " (")
	p.line(r.Depth+1, fmt.Sprintf("row %d: %s", index, r.Title), r.Kind, r.Outcome, r.Remark,
		when(r.Lane, "lane"), when(r.Child, "child"), when(r.Differs, "differs"), r.Link,
		fmt.Sprintf("%d-%dms", r.Start, r.End), r.Took, fmt.Sprintf("events %d-%d", r.First, r.Last),
		when(state != "" || r.Graph > 0, join(" ", state, fmt.Sprint("in picture ", r.Graph))))
	p.fields(r.Depth+3, r.Fields)
	p.steps(r.Depth+3, "step", r.Steps)
	p.rules(r.Depth+3, r.Rules)
}

// fields writes a text after a colon, and a payload after an equals sign.
func (p *pageData) fields(depth int, fields []page.Field) {
	var parts []string
	for _, f := range fields {
		parts = append(parts, f.Name+when(f.Plain, ": ")+when(!f.Plain, " = ")+clip(p.piece(f.Piece), 60))
	}
	if parts != nil {
		p.line(depth, parts...)
	}
}

func (p *pageData) steps(depth int, kind string, steps []page.Step) {
	for _, s := range steps {
		p.line(depth, join(" ", kind, s.Name), when(s.Source != nil, "from "+p.optionalPiece(s.Source)), p.optionalPiece(s.Value), s.Problem)
	}
}

func (p *pageData) rules(depth int, rules []page.Rule) {
	for _, r := range rules {
		p.line(depth, "rule "+p.piece(r.Condition), r.Next, r.Verdict, r.Problem)
		p.steps(depth+1, "operand", r.Operands)
		p.rules(depth+1, r.Parts)
	}
}

func (p *pageData) finding(v *page.View, f page.Finding) {
	row := ""
	if f.Row != nil {
		row = fmt.Sprint("row ", *f.Row)
	}
	p.line(1, v.FindingsTitle, f.Title, f.Text, row, p.state(v.Pictures[0], f.State))
	if f.Difference == nil {
		return
	}
	d := p.Differences[*f.Difference]
	p.line(2, d.Message)
	for _, side := range d.Sides {
		p.line(2, side.Name, side.Event)
		p.fields(3, side.Fields)
	}
	for _, change := range d.Changes {
		p.line(2, change.Path, "from "+p.optionalPiece(change.Values[0]), "to "+p.optionalPiece(change.Values[1]))
	}
}

var markNames = [...]string{
	diagram.Succeeded: "green", diagram.Failed: "red", diagram.Caught: "orange", diagram.Aborted: "grey", diagram.TimedOut: "clock",
	diagram.Running: "blue", diagram.NotReached: "not reached", diagram.Covered: "covered", diagram.NotCovered: "not covered", diagram.Differs: "differs",
}

// describeGraph lists the states, each with the graphs inside it, and then the edges.
func describeGraph(g *diagram.Graph, indent string) (text string) {
	for _, n := range g.Nodes {
		text += indent + join(" | ", n.Name, n.Kind, markNames[n.Mark], n.Note) + "\n"
		for _, inner := range n.Graphs {
			text += indent + "  graph\n" + describeGraph(inner, indent+"    ")
		}
	}
	for _, e := range g.Edges {
		parts := []string{e.From.Name + " -> the end", when(e.Catch, "catch"), when(e.Faint, "faint")}
		if e.To != nil {
			parts[0] = e.From.Name + " -> " + e.To.Name
		}
		for _, label := range e.Labels {
			parts = append(parts, label.Text+when(label.Missed, " (missed)"))
		}
		text += indent + join(" | ", parts...) + "\n"
	}
	return text
}
