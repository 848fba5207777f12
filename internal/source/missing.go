package source

import (
	"fmt"
	"slices"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/document"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// resourceMember matches the names of the Task parameters that say which resource to call.
var resourceMember = lazy.Regexp(`(Name|Arn|ARN|Url|Bucket|SecretId)$`)

// MissingSubstitutions returns an error for each placeholder that a template plainly means
// to fill but does not. AWS would deploy such a machine with ${Name} in it as text, and
// it would then fail, or pass on the wrong data, whatever a mock answers here.
//
// Some text is meant to keep its ${Name}, such as a shell command or a prompt. So a placeholder
// counts only if it is a whole string, is in the name of a resource, or looks like a misspelling
// of one of the machine's substitutions.
func (d *Definition) MissingSubstitutions() document.Problems {
	if !d.InTemplate || len(d.unfilled) == 0 {
		return nil
	}
	var problems document.Problems
	reported := map[string]bool{}
	visitStrings(d.Value, "", func(member, s string) {
		for o := range placeholdersIn(s) {
			if !d.unfilled[o.name] || d.deploymentFills(o.name) || reported[o.name] || member == "Comment" || len(problems) == document.MaxProblems {
				continue
			}
			nearest := document.DidYouMean(o.name, d.substituted)
			if !isPlaceholder(s) && nearest == "" && !arn.HasPrefix(s) && !resourceMember().MatchString(member) {
				continue
			}
			reported[o.name] = true
			first := d.Placeholders[slices.IndexFunc(d.Placeholders, func(p Placeholder) bool { return p.Name == o.name })]
			p := d.noValue(o.name, first.Position, fmt.Sprintf("AWS would use that text as it is for %q", member))
			if nearest != "" {
				p.Suggestion = nearest
			}
			problems = append(problems, p)
		}
	})
	return problems
}

// visitStrings calls visit for each string in v, with the name of the member that holds it or its list.
func visitStrings(v value.Value, member string, visit func(member, s string)) {
	if s, ok := value.AsString(v); ok {
		visit(member, s)
	}
	for _, item := range items(v) {
		visitStrings(item, member, visit)
	}
	for name, inner := range members(v).All() {
		visitStrings(inner, name, visit)
	}
}
