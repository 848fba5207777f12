package iam

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
)

// Account is what a template says about the account that it is deployed to.
//
// A local run knows each resource by a stand-in ARN, but policies must be judged by the
// names that a deployment would give. So requests are translated before they are matched.
type Account struct {
	// Region and ID are empty if the template could be deployed anywhere.
	Region, ID string
	// Elsewhere holds the template's policies for resources that are not in it.
	Elsewhere Policy
	// Names holds the deployed name of each resource whose stand-in name is not its real one.
	Names map[string]string

	resources  map[string]*Resource // by their stand-in ARNs, after place
	withPolicy []*Resource
	// base is the account that With added this one's resource to.
	base *Account
}

// Add adds a resource under its stand-in ARN. The resource's Policy must already be set.
func (a *Account) Add(standIn string, r *Resource) {
	if a.resources == nil {
		a.resources = map[string]*Resource{}
	}
	a.resources[a.place(standIn)] = r
	if len(r.Policy) > 0 {
		a.withPolicy = append(a.withPolicy, r)
	}
}

// With returns a copy of the account that has one more resource.
func (a *Account) With(standIn string, r *Resource) *Account {
	copied := *a
	copied.resources, copied.base = map[string]*Resource{a.place(standIn): r}, a
	return &copied
}

// Resource is what matters to IAM about one resource.
type Resource struct {
	// ARN is the ARN once it is deployed, in which a generated name has unknown parts.
	ARN string
	// Reference is how the template can write the ARN in Fn::Sub, such as ${Orders.Arn}.
	Reference string
	// External says that the template only names the resource, and so does not show its policy.
	External bool
	// Uncertainty, if it is set, says why the resource may not be what its stand-in says.
	Uncertainty string
	// Policy is the resource's own policy. For a role it is the trust policy.
	Policy Policy
	// Key is the stand-in ARN of the template's KMS key that encrypts the resource, or "".
	Key string
	// Passes holds the roles that whoever runs this task definition passes to it.
	Passes []string
	// Role is set if the resource is a role.
	Role *Role
}

// Find returns the resource that an ARN names or is part of, such as the bucket of an
// object, along with the rest of the ARN. The resource is nil if there is none.
func (a *Account) Find(name string) (r *Resource, rest string) {
	placed := a.place(name)
	if parsed, _ := arn.Parse(name); parsed.Service == "secretsmanager" {
		// A need allows for the random ending of a secret's ARN, which the template's own secret already has.
		placed = strings.TrimSuffix(Pattern(placed), "*")
	}
	for end := len(placed); end > 0; end = strings.LastIndexAny(placed[:end], ":/") {
		for layer := a; layer != nil; layer = layer.base {
			if r := layer.resources[placed[:end]]; r != nil {
				return r, afterSeparators(name, strings.Count(placed[:end], ":")+strings.Count(placed[:end], "/"))
			}
		}
	}
	return nil, name
}

// afterSeparators returns the rest of an ARN from the colon or slash that follows the first n of them.
func afterSeparators(name string, n int) string {
	for i := range len(name) {
		if name[i] != ':' && name[i] != '/' {
			continue
		}
		if n == 0 {
			return name[i:]
		}
		n--
	}
	return ""
}

// deployed returns an ARN as it will be once deployed, and its resource if the template has it.
func (a *Account) deployed(name string) (string, *Resource) {
	r, rest := a.Find(name)
	if r == nil {
		return a.place(name), nil
	}
	return a.place(r.ARN + rest), r
}

// withDeployedNames replaces the stand-in names within a deployed ARN, after its own resource's name.
func (a *Account) withDeployedNames(name string, r *Resource) string {
	parsed, _ := arn.Parse(name)
	rest := parsed.Resource
	if r != nil {
		rest = strings.TrimPrefix(name, a.place(r.ARN))
	}
	// Longer names go first, because one may begin with another.
	standIns := slices.SortedFunc(maps.Keys(a.Names), func(x, y string) int { return cmp.Or(len(y)-len(x), cmp.Compare(x, y)) })
	var pairs []string
	for _, standIn := range standIns {
		if strings.Contains(rest, standIn) {
			pairs = append(pairs, standIn, a.Names[standIn])
		}
	}
	return strings.TrimSuffix(name, rest) + strings.NewReplacer(pairs...).Replace(rest)
}

// Indirect returns the needs that follow from one because of how its resource is set up.
func (a *Account) Indirect(need Need) (needs []Need) {
	r, _ := a.Find(need.Resource)
	if r == nil {
		return nil
	}
	if r.Key != "" {
		for _, action := range need.KeyActions() {
			needs = append(needs, Need{Action: action, Resource: r.Key, Use: need.Use})
		}
	}
	for _, role := range r.Passes {
		if need.Action == "ecs:RunTask" {
			needs = append(needs, passRole(role, "ecs-tasks"))
		}
	}
	return needs
}

func (a *Account) id() string { return cmp.Or(a.ID, unknownAccount) }

// place replaces the stand-in region and account with the real ones, or with unknown parts.
// A template works in one partition, so all partitions are taken as the same.
func (a *Account) place(text string) string {
	text = strings.ReplaceAll(text, arn.DefaultRegion, cmp.Or(a.Region, unknownRegion))
	text = strings.ReplaceAll(text, arn.DefaultAccount, a.id())
	if strings.HasPrefix(text, "arn:aws-") {
		if parsed, ok := arn.Parse(text); ok {
			parsed.Partition = arn.DefaultPartition
			return parsed.String()
		}
	}
	return text
}
