package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// Match checks that the definition which is deployed as a state machine is this one. Layout
// and the order of members do not matter. The error is a Problem at the first difference.
//
// The partition, the region and the account must be the machine's own. Any other placeholder
// that is not set matches any one text, unless that text names a different resource.
func (d *Definition) Match(deployed string, machine arn.ARN) error {
	remote, err := value.Parse(deployed)
	if err != nil {
		return fmt.Errorf("the deployed definition is not JSON: %w", err)
	}
	pattern, err := d.pattern()
	if err != nil {
		return err
	}
	own := map[string]string{"AWS::Partition": machine.Partition, "AWS::Region": machine.Region, "AWS::AccountId": machine.AccountID}
	m := matcher{machine: machine, standIns: d.StandIns(), values: map[string]string{}, functions: map[string]string{}, resources: map[string]*Resource{}}
	for _, p := range d.Placeholders {
		if own[p.Pseudo] != "" {
			own[p.Name] = own[p.Pseudo]
		}
		m.functions[p.Name] = p.Function
	}
	for _, r := range d.Deployment.Resources {
		m.resources[r.Label()], m.resources[r.Label()+".Arn"] = r, r
	}
	if err := m.local.parse(substitute(pattern, own)); err != nil {
		return err
	}
	return m.match(m.local.Value, remote, nil)
}

type matcher struct {
	local    Definition
	machine  arn.ARN
	standIns generated.StandIns
	// These are by the name of a placeholder: the text that it has matched, and what it stands for.
	values, functions map[string]string
	resources         map[string]*Resource
}

func (m *matcher) match(local, remote value.Value, path document.Path) error {
	switch local := local.(type) {
	case *value.String:
		if difference := m.matchString(local.Text(), remote); difference != "" {
			return m.differs(path, false, "%s", difference)
		}
		return nil
	case *value.Object:
		if remote, ok := remote.(*value.Object); ok {
			return m.matchMembers(local, remote, path)
		}
	case *value.Array:
		if remote, ok := remote.(*value.Array); ok && remote.Len() == local.Len() {
			for i, item := range local.Items() {
				if err := m.match(item, remote.Items()[i], path.Index(i)); err != nil {
					return err
				}
			}
			return nil
		}
	default:
		if value.Text(local) == value.Text(remote) {
			return nil
		}
	}
	return m.differs(path, false, "has %.200s here", value.Text(remote))
}

func (m *matcher) matchMembers(local, remote *value.Object, path document.Path) error {
	paired := map[string]bool{}
	for name, member := range local.All() {
		candidates := []string{name}
		if remote.Get(name) == nil { // A name with a placeholder may be any that no other member has.
			candidates = slices.DeleteFunc(slices.Clone(remote.Names()), func(other string) bool {
				return paired[other] || local.Get(other) != nil || !fits(name, other)
			})
		}
		if len(candidates) == 0 {
			return m.differs(path.Join(name), true, "has no %q", name)
		}
		deployedName, err := m.matchOneOf(member, remote, candidates, path.Join(name))
		if err != nil {
			return err
		}
		paired[deployedName] = true
	}
	for name := range remote.All() {
		if !paired[name] {
			return m.differs(path, true, "also has %q here", name)
		}
	}
	return nil
}

// matchOneOf returns the first of some deployed members that matches a value, or else how the first differs.
func (m *matcher) matchOneOf(local value.Value, remote *value.Object, names []string, path document.Path) (string, error) {
	if len(names) == 1 {
		return names[0], m.match(local, remote.Get(names[0]), path)
	}
	var first error
	before := m.values
	for _, name := range names {
		m.values = maps.Clone(before) // An attempt that fails must not give a placeholder its value.
		err := m.match(local, remote.Get(name), path)
		if err == nil {
			return name, nil
		}
		if first == nil {
			first = err
		}
	}
	return "", first
}

// matchString returns "" if the strings match, and otherwise the end of a sentence about the deployed one.
func (m *matcher) matchString(local string, remote value.Value) string {
	text, differs := value.BareText(remote), fmt.Sprintf("has %.200s here", value.Text(remote))
	if !fits(local, text) || remote.Kind() != value.KindString && !strings.Contains(local, "${") {
		return differs
	}
	found := slices.Collect(placeholdersIn(local))
	if len(found) != 1 {
		return "" // With several placeholders, it is not certain where each one's text ends.
	}
	name, filled := found[0].name, text[found[0].start:len(text)-len(local)+found[0].end]
	if earlier, ok := m.values[name]; ok && earlier != filled {
		return differs
	}
	m.values[name] = filled
	if why := m.checkName(name, filled); why != "" {
		return differs + ", which " + why
	}
	return ""
}

// checkName says why a text is not that of the function or the resource that a placeholder stands for, or returns "".
func (m *matcher) checkName(name, filled string) string {
	local := m.functions[name]
	words := strings.FieldsFunc(filled, func(r rune) bool { return r == ':' || r == '/' })
	if r := m.resources[name]; r != nil {
		local = r.Name()
		deployed, _ := arn.Parse(filled)
		if deployed.AccountID != "" && deployed.AccountID != m.machine.AccountID || deployed.Region != "" && deployed.Region != m.machine.Region {
			return "is not in the machine's own account and region"
		}
		chosen, isLiteral := value.AsString(r.property(namingOf(r.Type).nameProperty).value)
		if isLiteral && !strings.Contains(chosen, "/") && strings.Contains(r.Attribute(""), chosen) && !slices.Contains(words, chosen) {
			return "is not " + chosen
		}
	}
	for _, word := range words {
		n, isGenerated := generated.ParseName(word)
		if !isGenerated || local == "" || word == local {
			continue
		}
		switch ok, others := m.standIns.Match(n, local); {
		case !ok:
			return "is not " + local
		case len(others) > 0:
			return fmt.Sprintf("fits both %s and %s: set the placeholder to the deployed value", local, others[0])
		}
	}
	return ""
}

// fits reports whether s is the pattern with any text for each placeholder.
func fits(pattern, s string) bool {
	done := 0
	for o := range placeholdersIn(pattern) {
		literal := pattern[done:o.start]
		i := strings.Index(s, literal)
		if i < 0 || done == 0 && i > 0 {
			return false
		}
		s, done = s[i+len(literal):], o.end
	}
	return s == pattern || done > 0 && strings.HasSuffix(s, pattern[done:])
}

func (m *matcher) differs(path document.Path, atKey bool, format string, args ...any) error {
	return document.Problem{Position: m.local.locate(path, atKey), Message: "the deployed definition " + fmt.Sprintf(format, args...)}
}
