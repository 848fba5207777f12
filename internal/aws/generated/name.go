package generated

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lockstep-sfn/lockstep/internal/lazy"
)

// CloudFormation names a resource [STACK-]LOGICALID-RANDOM. A logical id from the CDK is the
// construct's path without its slashes, followed by a hash of that path. The name of a
// function or a role has at most 64 characters. To fit, CloudFormation shortens the stack's
// name and the logical id, down to about 24 characters each.
const (
	longestName     = 64
	shortestCutID   = 24
	hashLength      = 8
	shortestRemnant = 4 // fewer characters of a construct's name could belong to any construct
	// functionScope is the construct under which package infra creates a machine's functions.
	functionScope = "Functions"
)

var nameSyntax = lazy.Regexp(`^(?:.+-)?([A-Za-z0-9]+)-([A-Za-z0-9]+)$`)

// Name is what a name that CloudFormation generated shows of its resource's logical id.
type Name struct {
	// id is the logical id without the CDK's hash.
	id, hash string
	// shortened says that the name has the greatest length, so the logical id may lack its end.
	shortened bool
}

// ParseName reports false for a name that a person chose.
func ParseName(text string) (Name, bool) {
	match := nameSyntax().FindStringSubmatch(text)
	if match == nil {
		return Name{}, false
	}
	id, random := match[1], match[2]
	usualLength := len(random) == 12 || len(random) == 13
	n := Name{id: id, shortened: usualLength && len(text) == longestName && len(id) >= shortestCutID}
	// Eight digits may be a date, as in report20260101-eu, so they need more evidence.
	if i := len(id) - hashLength; i > 0 && isHex(id[i:]) && (usualLength || strings.ContainsFunc(id[i:], unicode.IsLetter)) {
		n.id, n.hash = id[:i], id[i:]
		return n, true
	}
	// A word or an account id may be as long as the random part, but has no capital after its first letter.
	return n, usualLength && strings.ContainsFunc(random[1:], unicode.IsUpper)
}

func isHex(text string) bool { return strings.Trim(text, "0123456789ABCDEF") == "" }

// HasLogicalID reports whether the name shows a logical id, or as much of it as there was room for.
func (n Name) HasLogicalID(logicalID string) bool {
	return logicalID == n.id+n.hash || n.shortened && strings.HasPrefix(logicalID, n.id+n.hash)
}

// SameResource reports whether two deployments gave these names to the same resource.
func (n Name) SameResource(other Name) bool {
	return n.HasLogicalID(other.id+other.hash) || other.HasLogicalID(n.id+n.hash)
}

// StandsFor reports whether a local name is the whole of the logical id, or the whole of the
// last construct on its path. An ending is not enough: PartialRefund is not Refund.
func (n Name) StandsFor(local string) bool {
	plain := withoutSeparators(local)
	if strings.EqualFold(plain, n.id) || n.HasLogicalID(plain) || n.shortened && startsAs(n.id+n.hash, plain) {
		return true
	}
	if parents, ok := strings.CutSuffix(n.id, plain); ok && n.hashProves(parents, local) {
		return true
	}
	_, function, ours := strings.Cut(n.id, functionScope)
	return ours && (n.hash != "" && function == plain || n.shortened && startsAs(function+n.hash, plain))
}

// MayEndWith is a looser StandsFor, for a name that does not show where its last construct
// begins. It accepts any ending that starts with a capital letter.
func (n Name) MayEndWith(local string) bool {
	plain, found := withoutSeparators(local), false
	for i, letter := range n.id {
		if !unicode.IsUpper(letter) && i > 0 {
			continue
		}
		if n.hashProves(n.id[:i], n.id[i:]) {
			return false // it does show that, so StandsFor is right
		}
		found = found || n.hash != "" && n.id[i:] == plain || n.shortened && startsAs(n.id[i:]+n.hash, plain)
	}
	return found && !strings.Contains(n.id, functionScope)
}

func withoutSeparators(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(name)
}

// startsAs reports whether the remnant of a shortened id is the start of a construct's name and its hash.
func startsAs(remnant, construct string) bool {
	hash, whole := strings.CutPrefix(remnant, construct)
	return len(remnant) >= shortestRemnant && (strings.HasPrefix(construct, remnant) || whole && len(hash) < hashLength && isHex(hash))
}

// hashProves reports whether the hash is that of a path which ends in a construct. The logical
// id does not show where the slashes between its parents were, so each capital letter is tried.
func (n Name) hashProves(parents, construct string) bool {
	const mostPaths = 1024
	paths := []string{""}
	for i, letter := range parents {
		for j, path := range paths {
			paths[j] += string(letter)
			if i > 0 && unicode.IsUpper(letter) && len(paths) < mostPaths {
				paths = append(paths, path+"/"+string(letter))
			}
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		sum := md5.Sum([]byte(strings.TrimPrefix(path+"/"+construct+"/Resource", "/")))
		return fmt.Sprintf("%X", sum[:hashLength/2]) == n.hash
	})
}

// StandIns describes the local values that a definition holds in place of generated ones.
type StandIns struct {
	Resources []Resource
	// Written is the definition's text with placeholders in place of the stand-ins. So a
	// region that it contains is the author's choice, and does not follow the deployment.
	Written string
}

// Resource is something that a definition may refer to.
type Resource struct {
	// Name is its local name, and Service the service in its ARN.
	Name, Service string
	// LogicalID is empty if there is no template.
	LogicalID string
	// Named says that the template chooses the name, so that no generated name is this resource's.
	Named bool
}

func (r Resource) fits(n Name) bool {
	if r.LogicalID == "" {
		return n.StandsFor(r.Name)
	}
	return !r.Named && n.HasLogicalID(r.LogicalID)
}

// Match reports whether a generated name belongs to the resource with a local name.
// It also returns the names of any other resources that it fits equally well.
func (s StandIns) Match(n Name, local string) (ok bool, others []string) {
	declared := false
	for _, r := range s.Resources {
		if r.Name != local {
			continue
		}
		declared = true
		if !r.fits(n) {
			continue
		}
		for _, other := range s.Resources {
			if other.Name != local && other.Service == r.Service && other.fits(n) {
				others = append(others, other.Name)
			}
		}
		return true, others
	}
	return !declared && n.StandsFor(local), nil
}
