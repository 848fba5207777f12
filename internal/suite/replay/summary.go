package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/history/diff"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
)

// Summary adds up the replays of many histories. One edit changes them all in the same
// way, so each divergence is described once, with the histories that have it.
// The zero value is ready to use. It keeps no history in memory.
type Summary struct {
	Same, Different, Partial int
	// NotReplayed counts the histories that could not be read or replayed.
	NotReplayed int

	divergences, gaps groups
}

// group is one finding, as its first history shows it.
type group struct {
	text      string
	histories []string
}

type groups struct {
	list  []*group
	byKey map[string]*group
}

func (g *groups) add(key, history string, describe func() string) {
	if g.byKey == nil {
		g.byKey = map[string]*group{}
	}
	if g.byKey[key] == nil {
		g.byKey[key] = &group{text: describe()}
		g.list = append(g.list, g.byKey[key])
	}
	if found := g.byKey[key]; len(found.histories) == 0 || found.histories[len(found.histories)-1] != history {
		found.histories = append(found.histories, history)
	}
}

// Add counts the result of the history with a name.
func (s *Summary) Add(name string, result *diff.Result) {
	switch {
	case result.Differs():
		s.Different++
	case result.Same():
		s.Same++
	default:
		s.Partial++
	}
	for _, d := range result.Divergences {
		s.divergences.add(kindOf(d), name, func() string { return result.Describe(d) })
	}
	for _, sentence := range result.Unchecked {
		s.gaps.add(withoutNumbers(sentence), name, func() string { return "Could not be checked: " + document.Printable(sentence) + "\n" })
	}
}

// kindOf is what equal divergences have in common: the state, the message and the paths
// that changed. They may differ in their values, their iteration and their measured times.
func kindOf(d *diff.Divergence) string {
	var paths []string
	for _, change := range d.Changes {
		paths = append(paths, change.Member+change.WildcardPath())
	}
	slices.Sort(paths)
	place := slices.DeleteFunc(slices.Clone(d.Place), numberedStep().MatchString)
	return fmt.Sprintf("%q %q %q", place, withoutNumbers(d.Message), slices.Compact(paths))
}

func withoutNumbers(message string) string { return quotedOrNumber().ReplaceAllString(message, "$1") }

var (
	numberedStep = lazy.Regexp(`^(?:iteration|item|attempt) \d+$`)
	// A state's name is quoted, and may have a number that matters.
	quotedOrNumber = lazy.Regexp(`("(?:[^"\\]|\\.)*")|\b\d[\d.hms]*`)
)

// Text describes the findings for a terminal, the most frequent first.
func (s *Summary) Text() string {
	const shownGroups, shownHistories = 20, 3
	var b strings.Builder
	for _, list := range [][]*group{s.divergences.list, s.gaps.list} {
		slices.SortStableFunc(list, func(x, y *group) int { return len(y.histories) - len(x.histories) })
		for _, g := range list[:min(len(list), shownGroups)] {
			names := strings.Join(g.histories[:min(len(g.histories), shownHistories)], ", ")
			if more := len(g.histories) - shownHistories; more > 0 {
				names += fmt.Sprintf(" and %d more", more)
			}
			if len(g.histories) > 1 {
				names = fmt.Sprintf("%d histories, shown for the first: %s", len(g.histories), names)
			}
			fmt.Fprintf(&b, "%s  in %s\n\n", g.text, document.Printable(names))
		}
		if more := len(list) - shownGroups; more > 0 {
			fmt.Fprintf(&b, "… and %s\n\n", document.Count(more, "more finding"))
		}
	}
	var counts []string
	for i, n := range []int{s.Same, s.Different, s.Partial, s.NotReplayed} {
		if n > 0 {
			counts = append(counts, fmt.Sprint(n, []string{" the same", " different", " partly checked", " not replayed"}[i]))
		}
	}
	return b.String() + strings.Join(counts, ", ") + "\n"
}
