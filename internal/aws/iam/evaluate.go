// Package iam says which permissions a Task needs, and whether a role has them.
//
// Call.Needs is the one table of needs. The construct grants from it, check compares it
// with the role, and a local run enforces it.
//
// Role.Decide has three answers, because a template does not say everything: a role may be
// imported, a name may be generated, a condition may test something that only AWS knows.
// Only Denied is certain to fail on AWS, so only Denied may fail anything here. An
// organization's policies are outside every template, and Allowed takes no account of them.
package iam

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
)

// Answer is the result of evaluating a request.
type Answer uint8

// The answers, from worst to best.
const (
	Denied Answer = iota
	Unknown
	Allowed
)

func (a Answer) String() string { return [...]string{"denied", "unknown", "allowed"}[a] }

// Decision is an Answer and its reason.
type Decision struct {
	Answer Answer
	// Reason says what is not known, or for Denied ends AWS's sentence about the denial.
	Reason string
	// NeedsAllow is set for a denial that an Allow statement in the role's policy would lift.
	NeedsAllow bool
}

// Role is an IAM role with all of its policies.
type Role struct {
	// ARN is the role's stand-in ARN, or whatever the template says if the role is not in it.
	ARN string
	// Policy holds the inline and managed policies, and Boundary the permissions boundary, if any.
	Policy, Boundary Policy
	// Public says that a policy outside the template could name the role,
	// because the role's name is fixed or is handed to other stacks.
	Public  bool
	Account *Account
}

// Name returns the role's name without its path.
func (r *Role) Name() string { return arn.BaseName(r.ARN) }

// Assume returns the role that a Task's Credentials name.
func (r *Role) Assume(roleARN string) *Role {
	if resource, _ := r.Account.Find(roleARN); resource != nil && resource.Role != nil {
		return resource.Role
	}
	return &Role{ARN: roleARN, Policy: UnknownPolicy("the role in Credentials is not in the template"), Account: r.Account}
}

// FirstDenial returns the first of some needs that the role certainly lacks, or nil. It looks
// only at what a request itself needs, which includes the use of its resource's key.
func (r *Role) FirstDenial(needs []Need) *Denial {
	for _, direct := range needs {
		if direct.Use != ToCall {
			continue
		}
		for _, need := range append([]Need{direct}, r.Account.Indirect(direct)...) {
			if decision := r.Decide(need); decision.Answer == Denied {
				return &Denial{r, need, decision}
			}
		}
	}
	return nil
}

// request is a Need with its names as they will be deployed.
type request struct {
	Need
	lowerAction string
	account     *Account
	principal   string
	// byService says that the principal is an AWS service, and not a role.
	byService bool
}

func newRequest(need Need, account *Account) *request {
	return &request{Need: need, lowerAction: strings.ToLower(need.Action), account: account}
}

// placed applies a comparison to text in which the region and account have been filled.
func (r *request) placed(matches func(pattern, text string) truth) func(pattern, text string) truth {
	return func(pattern, text string) truth { return matches(r.account.place(pattern), r.account.place(text)) }
}

// Decide says whether the role may make a request, by AWS's rules: any Deny wins, and
// otherwise the role's policy or the resource's must allow it, within the role's boundary.
func (r *Role) Decide(need Need) Decision {
	deployed, resource := r.Account.deployed(need.Resource)
	if resource != nil {
		need.Uncertainty = cmp.Or(need.Uncertainty, resource.Uncertainty)
	}
	decision := r.decide(need, deployed, resource)
	if !decision.NeedsAllow {
		return decision
	}
	if need.Qualifier != "" && r.decide(need, deployed+":"+need.Qualifier, resource).Answer != Denied {
		return Decision{Answer: Unknown, Reason: "the role names only a version or alias of the machine"}
	}
	// The name may be built from a stand-in, as the log group /aws/lambda/Charge is.
	// Or it may only look so, which is why this is the second thing to try.
	if renamed := r.Account.withDeployedNames(deployed, resource); renamed != deployed {
		if other := r.decide(need, renamed, resource); other.Answer != Denied {
			return other
		}
	}
	return decision
}

func (r *Role) decide(need Need, deployed string, resource *Resource) Decision {
	req := newRequest(need, r.Account)
	req.Resource = deployed
	req.principal, _ = r.Account.deployed(r.ARN)
	theirs := r.resourcePolicy(resource, req)

	denials := []struct {
		finding
		where string
	}{
		{r.Policy.search(req, true, nil), "an identity-based policy"},
		{r.Boundary.search(req, true, nil), "a permissions boundary"},
		{theirs.search(req, true, func(s *Statement) truth { return max(s.namesPrincipal(req), s.namesAccount(req)) }), "a resource-based policy"},
	}
	notDenied := finding{truth: yes}
	for _, denial := range denials {
		if denial.truth == yes {
			return Decision{Answer: Denied, Reason: "with an explicit deny in " + denial.where}
		}
		notDenied = notDenied.and(finding{denial.not(), denial.uncertainty})
	}

	byRole := r.Policy.search(req, false, nil)
	byResource := theirs.search(req, false, func(s *Statement) truth { return s.namesPrincipal(req) })
	if resource != nil && mustConsent(need.Action) {
		delegated := theirs.search(req, false, func(s *Statement) truth { return s.namesAccount(req) })
		if delegated.truth == no && byResource.truth == no {
			return refusal("resource-based policy", need)
		}
		byRole = byRole.and(delegated)
	}
	allowed := byRole.or(byResource)
	if allowed.truth == no && need.Uncertainty == "" {
		decision := refusal("identity-based policy", need)
		decision.NeedsAllow = true
		return decision
	}
	if r.Boundary != nil {
		within := r.Boundary.search(req, false, nil)
		if within.truth == no && byResource.truth == no && need.Uncertainty == "" {
			return refusal("permissions boundary", need)
		}
		allowed = allowed.and(within.or(finding{min(byResource.truth, maybe), "the role has a permissions boundary"}))
	}
	allowed = allowed.and(notDenied)
	if allowed.truth == yes {
		return Decision{Answer: Allowed}
	}
	return Decision{Answer: Unknown, Reason: cmp.Or(need.Uncertainty, allowed.uncertainty)}
}

func refusal(policy string, need Need) Decision {
	return Decision{Answer: Denied, Reason: "because no " + policy + " allows the " + need.Action + " action"}
}

// mustConsent reports whether the resource's own policy must allow the action or
// leave the choice to the account, as a key's policy and a role's trust policy must.
func mustConsent(action string) bool {
	return strings.HasPrefix(action, "kms:") || action == "sts:AssumeRole"
}

// servicesWithPolicies lists the IAM prefixes whose resources can have a policy of their own.
var servicesWithPolicies = []string{
	"dynamodb", "ecr", "events", "execute-api", "glue", "kinesis", "kms", "lambda", "s3", "secretsmanager", "sns", "sqs", "sts",
}

// resourcePolicy returns the statements that the resource of a request has, or might have.
func (r *Role) resourcePolicy(resource *Resource, req *request) (p Policy) {
	if resource != nil && !resource.External {
		return resource.Policy
	}
	p = slices.Clone(r.Account.Elsewhere)
	if strings.Contains(req.Resource, "${") {
		// The request could be for any of the template's resources that it does not rule out.
		for _, candidate := range r.Account.withPolicy {
			if req.placed(like)(candidate.ARN+"*", req.Resource) != no {
				p = append(p, candidate.Policy.Uncertain("a resource's own policy may apply")...)
			}
		}
	}
	service, _, _ := strings.Cut(req.Action, ":")
	if r.Public && req.Use != ToDeploy && slices.Contains(servicesWithPolicies, service) && !r.Account.isForeign(req.Resource) {
		p = append(p, UnknownPolicy("the resource is not in the template, and its own policy may name the role")...)
	}
	return p
}

// isForeign reports whether a resource is certainly in another account, where its own policy is not enough.
func (a *Account) isForeign(resource string) bool {
	parsed, _ := arn.Parse(a.place(resource))
	return parsed.AccountID != "" && equal(a.id(), parsed.AccountID) == no
}

// TrustsStepFunctions reports whether Step Functions may be able to assume the role.
func (r *Role) TrustsStepFunctions() bool {
	resource, _ := r.Account.Find(r.ARN)
	if resource == nil || len(resource.Policy) == 0 {
		return true
	}
	req := newRequest(AssumeRoleNeed(resource.ARN), r.Account)
	req.byService = true
	namesService := func(s *Statement) truth {
		return s.principals.selects("states.amazonaws.com", func(principal, global string) truth {
			// A regional principal, or one of another partition, also begins so.
			return max(like(principal, global), truthOf(strings.HasPrefix(principal, "states.")))
		})
	}
	return resource.Policy.search(req, false, namesService).truth != no && resource.Policy.search(req, true, namesService).truth != yes
}

// finding is the result of a test, with the reason if it is maybe.
type finding struct {
	truth
	uncertainty string
}

func (f finding) and(other finding) finding {
	if other.truth < f.truth {
		return other
	}
	return f
}

func (f finding) or(other finding) finding {
	if other.truth > f.truth {
		return other
	}
	return f
}

// search looks for an Allow or a Deny statement that applies. For a resource's
// policy, isFor says whether a statement is about whoever makes the request.
func (p Policy) search(r *request, deny bool, isFor func(*Statement) truth) (best finding) {
	for i := 0; i < len(p) && best.truth != yes; i++ {
		if p[i].deny != deny {
			continue
		}
		found := p[i].applies(r)
		if found.truth != no && isFor != nil {
			found = found.and(finding{isFor(&p[i]), "a resource's own policy may name the role"})
		}
		best = best.or(found)
	}
	return best
}

func (s *Statement) applies(r *request) finding {
	f := finding{s.actions.selects(r.lowerAction, like), "the action is not fully known"}
	if f.truth == no {
		return f
	}
	if s.Uncertainty != "" {
		f = finding{maybe, s.Uncertainty}
	}
	matches := like
	if strings.HasPrefix(r.Action, "sagemaker:") { // it lowers the names in some of its ARNs
		matches = likeAnyCase
	}
	uncertainty := "a name is known only once it is deployed"
	if strings.Contains(r.Resource, Computed) {
		uncertainty = "the exact resource is not known in advance"
	}
	f = f.and(finding{s.resources.selects(r.Resource, r.placed(matches)), uncertainty})
	for _, c := range s.conditions {
		f = f.and(finding{c.holds(r), "a condition tests " + c.key})
	}
	return f
}

func (s *Statement) namesPrincipal(r *request) truth {
	if s.principals.negated { // what NotPrincipal must list depends on the service
		return maybe
	}
	return s.principals.selects(r.principal, r.placed(like))
}

func (s *Statement) namesAccount(r *request) truth {
	if s.principals.negated {
		return maybe
	}
	root := arn.New("iam", "", arn.DefaultAccount, "root").String()
	return anyOf(s.principals.patterns, root, func(principal, root string) truth {
		if strings.Trim(principal, "0123456789") == "" {
			principal = arn.New("iam", "", principal, "root").String()
		}
		return r.placed(like)(principal, root)
	})
}
