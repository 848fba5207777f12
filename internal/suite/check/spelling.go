package check

// A misspelled member of the input shows if another path spells it differently. Only the
// differences that are seldom meant count: case, two letters swapped, or one letter left out.

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/suite/dataflow"
)

// spelling is one name that is used in an object.
type spelling struct {
	name string
	// first is the first lookup of it. It is nil if a state stores the name.
	first *lookup
	// storedBy is the visit that stores it.
	storedBy *dataflow.Visit
	reads    int
	// isTested says that some path only asks whether it is there, as a machine does that accepts both spellings.
	isTested bool
}

func (s *search) findSimilarNames(warn warnAt) {
	type key struct {
		holder place
		name   string
	}
	spellings, alike := map[key]*spelling{}, map[key][]*spelling{}
	var order []key
	use := func(holder place, name string) *spelling {
		k := key{holder, name}
		if spellings[k] == nil {
			spellings[k], order = &spelling{name: name}, append(order, k)
			alike[key{holder, folded(name)}] = append(alike[key{holder, folded(name)}], spellings[k])
		}
		return spellings[k]
	}
	for i, l := range s.lookups {
		if !l.isAssumed() {
			continue
		}
		holder := placeOf(l.holder)
		used := use(holder, l.name())
		if used.reads == 0 {
			used.first = &s.lookups[i]
			for name, member := range l.storedMembers {
				use(holder, name).storedBy = member.By
			}
		}
		used.reads, used.isTested = used.reads+1, used.isTested || (l.OnlyTests && l.depth == len(l.Read.Steps)-1)
	}
	for _, k := range order {
		for _, variant := range slips(k.name) {
			for _, other := range alike[key{k.holder, variant}] {
				s.compareSpellings(spellings[k], other, warn)
			}
		}
	}
}

// compareSpellings warns at the one of two names that is less likely to be right.
func (s *search) compareSpellings(doubted, other *spelling, warn warnAt) {
	if doubted.isLikelierThan(other) {
		doubted, other = other, doubted
	}
	if doubted == other || doubted.storedBy != nil || doubted.first == nil || doubted.isTested || other.isTested {
		return
	}
	var elsewhere string
	switch {
	case other.first != nil && other.first.Read.Field == doubted.first.Read.Field: // One expression accepts both.
		return
	case other.first != nil:
		elsewhere = fmt.Sprintf("%q reads %q from the same object (line %d).", other.first.visit().State.Name, other.name, s.line(other.first.Read.Field))
	case other.storedBy != nil:
		elsewhere = fmt.Sprintf("%q stores %q in the same object (line %d).", other.storedBy.State.Name, other.name, s.line(other.storedBy.State.Syntax))
	default:
		return
	}
	l := *doubted.first
	message := fmt.Sprintf("%q reads %s, but %q is spelled %q elsewhere", l.visit().State.Name, l.Read.Path(), doubted.name, other.name)
	warn(l, codeSimilarNames, message, elsewhere+" Is one of the two misspelled?")
}

// isLikelierThan prefers the name that a state stores, then the one that is read more, and then the first in the alphabet.
func (a *spelling) isLikelierThan(b *spelling) bool {
	switch {
	case (a.first == nil) != (b.first == nil):
		return a.first == nil
	case a.reads != b.reads:
		return a.reads > b.reads
	}
	return a.name < b.name
}

// folded returns a name without its case and the separators between its words. One at the start is meant, as in _id.
func folded(name string) string {
	first := min(len(name), 1)
	return strings.ToLower(name[:first] + strings.ReplaceAll(strings.ReplaceAll(name[first:], "_", ""), "-", ""))
}

// wordsWithNeighbours are common in data beside a word that is one slip away: contact, county and trail.
var wordsWithNeighbours = lazy.Regexp(`(?i)contract|country|trial|trail`)

// slips returns a name, and each that it becomes if two letters are swapped or one is left out, all folded.
// It omits what are usually other words: the slips of a short name, and those that differ in a digit
// (line1, line), a capital (sizeX, size), the first letter (email, mail) or a word's ending (httpsPort, httpPort).
func slips(name string) []string {
	const shortest, longest = 5, 64
	all, letters := []string{folded(name)}, []rune(name)
	if len(letters) < shortest || len(letters) > longest || wordsWithNeighbours().MatchString(name) {
		return all
	}
	for i := 1; i < len(letters); i++ {
		if !unicode.IsLetter(letters[i]) || !unicode.IsLetter(letters[i-1]) {
			continue
		}
		if i > 1 {
			all = append(all, folded(string(letters[:i-1])+string(letters[i])+string(letters[i-1])+string(letters[i+1:])))
		}
		isEnding := (i == len(letters)-1 || !unicode.IsLower(letters[i+1])) && strings.ContainsRune("sdrey", letters[i])
		if unicode.IsLower(letters[i]) && !isEnding {
			all = append(all, folded(string(letters[:i])+string(letters[i+1:])))
		}
	}
	return all
}
