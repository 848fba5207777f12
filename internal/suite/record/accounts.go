package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

const accountLength = 12

// beforeAccount matches the text that leads up to an account id: the start of an ARN or
// of a queue's URL, or a word that says what follows.
var beforeAccount = lazy.Regexp(`(?i)(?:arn(?::|%3A)aws[a-z-]*(?:(?::|%3A)[a-z0-9-]*){2}(?::|%3A)` +
	`|amazonaws\.com(?:\.cn)?(?:\\*/|%2F)` +
	`|(?:account|owner)(?:[_ -]?id)?[\\"\s:=]*)$`)

// findAccounts finds the account ids in the text of a member. It looks for twelve digits
// first, because a regular expression is too slow for all the text of a large history.
func (s *scrubber) findAccounts(name, text string) {
	const longestLead = 100
	digits := 0
	for i := range len(text) + 1 {
		if i < len(text) && text[i] >= '0' && text[i] <= '9' {
			digits++
			continue
		}
		if digits >= accountLength {
			start := i - accountLength
			before := text[max(start-longestLead, 0):start]
			if start == 0 {
				before = name
			}
			if beforeAccount().MatchString(before) || strings.HasPrefix(text[i:], ".dkr.ecr.") {
				s.addAccount(text[start:i], false)
			}
		}
		digits = 0
	}
}

// addAccount chooses an account's stand-in. The execution's own gets the id that local runs have.
func (s *scrubber) addAccount(id string, own bool) {
	const firstOther = 100_000_000_001
	switch {
	case id == "" || id == arn.DefaultAccount || s.accounts[id] != "":
	case own:
		s.accounts[id] = arn.DefaultAccount
	default:
		s.accounts[id] = fmt.Sprint(firstOther + s.otherAccounts)
		s.otherAccounts++
	}
}

// accountDigests is the value of history.ReplacedAccountsMember. A history that was scrubbed before has earlier ones.
func (s *scrubber) accountDigests(earlier *value.Object) *value.Object {
	var digests value.Builder
	for standIn, digest := range earlier.All() {
		digests.Set(standIn, digest)
	}
	for _, id := range slices.Sorted(maps.Keys(s.accounts)) {
		if earlier.Get(id) == nil {
			digests.SetString(s.accounts[id], history.AccountDigest(id))
		}
	}
	return digests.Object()
}
