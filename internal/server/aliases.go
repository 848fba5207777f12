package server

import (
	"slices"
	"time"
)

const (
	maxAliases  = 100
	totalWeight = 100
)

type alias struct {
	arn, name, description string
	sequence               uint64
	created, updated       time.Time
	routes                 []route // replaced, never changed
}

type route struct {
	StateMachineVersionArn string `json:"stateMachineVersionArn"`
	Weight                 int64  `json:"weight"`
}

func (a *alias) routesTo(versionARN string) bool {
	return slices.ContainsFunc(a.routes, func(r route) bool { return r.StateMachineVersionArn == versionARN })
}

func (a *alias) summary() object {
	return object{"stateMachineAliasArn": a.arn, "creationDate": a.created}
}

func invalidRouting(message string) error {
	return invalid("%s", message).because("INVALID_ROUTING_CONFIGURATION")
}

// routedMachine checks one or two routes, and returns the machine whose versions they lead to.
func (s *Server) routedMachine(routes []route) (*machine, error) {
	var machineARN string
	var weight int64
	for i, r := range routes {
		switch a, err := s.parseUnlabelled(r.StateMachineVersionArn); {
		case err != nil:
			return nil, err
		case !a.isVersion():
			return nil, invalidRouting("Routing configuration must contain state machine version ARNs. Received: [" + a.whole + "]")
		case i > 0 && a.whole == routes[0].StateMachineVersionArn:
			return nil, invalidRouting("Routing configuration must contain distinct state machine version ARNs.")
		case i > 0 && a.machine != machineARN:
			return nil, invalidRouting("Routing configuration must contain versions of the same state machine.")
		default:
			machineARN, weight = a.machine, weight+r.Weight
		}
	}
	if weight != totalWeight {
		return nil, invalidRouting("Sum of routing configuration weights must equal 100.")
	}
	m := s.machines[machineARN]
	for _, r := range routes {
		if m.version(r.StateMachineVersionArn) == nil {
			return nil, notFound(r.StateMachineVersionArn)
		}
	}
	return m, m.checkActive()
}

type createAliasInput struct {
	Name                 string
	Description          string
	RoutingConfiguration []route
}

func (s *Server) createAlias(_ caller, in *createAliasInput) (object, error) {
	m, err := s.routedMachine(in.RoutingConfiguration)
	if err != nil {
		return nil, err
	}
	arn, now := m.arn+":"+in.Name, time.Now()
	switch existing := m.alias(arn); {
	case existing != nil && existing.description == in.Description && slices.Equal(existing.routes, in.RoutingConfiguration):
		return existing.summary(), nil
	case existing != nil:
		return nil, refuse("ConflictException",
			"Failed to create alias because an alias with the same name and a different description or routing configuration already exists.")
	case len(m.aliases) >= maxAliases:
		return nil, refuse("ServiceQuotaExceededException", "The state machine has reached the limit of %d aliases: '%s'", maxAliases, m.arn)
	}
	a := &alias{arn, in.Name, in.Description, s.next(), now, now, in.RoutingConfiguration}
	m.aliases = append(m.aliases, a)
	return a.summary(), nil
}

func (s *Server) findAlias(arn string) (*machine, *alias, error) {
	a, err := s.parseUnlabelled(arn)
	if err != nil {
		return nil, nil, err
	}
	if !a.isAlias() {
		return nil, nil, invalid("The ARN is not that of a state machine alias: '%s'", arn)
	}
	m := s.machines[a.machine]
	if found := m.alias(arn); found != nil {
		return m, found, nil
	}
	return nil, nil, notFound(arn)
}

type aliasInput struct {
	StateMachineAliasArn string
}

func (s *Server) describeAlias(_ caller, in *aliasInput) (object, error) {
	_, a, err := s.findAlias(in.StateMachineAliasArn)
	if err != nil {
		return nil, err
	}
	return a.summary().with(object{"name": a.name, "description": a.description, "routingConfiguration": a.routes, "updateDate": a.updated}), nil
}

type updateAliasInput struct {
	StateMachineAliasArn string
	Description          *string
	RoutingConfiguration []route
}

func (s *Server) updateAlias(_ caller, in *updateAliasInput) (object, error) {
	if in.Description == nil && in.RoutingConfiguration == nil {
		return nil, invalid("Either the description or the routing configuration must be specified").because("MISSING_REQUIRED_PARAMETER")
	}
	m, a, err := s.findAlias(in.StateMachineAliasArn)
	if err != nil {
		return nil, err
	}
	description, routes := a.description, a.routes
	if in.Description != nil {
		description = *in.Description
	}
	if in.RoutingConfiguration != nil {
		routes = in.RoutingConfiguration
	}
	if routed, err := s.routedMachine(routes); err != nil {
		return nil, err
	} else if routed != m {
		return nil, invalidRouting("Routing configuration must contain versions of the alias's own state machine.")
	}
	if description != a.description || !slices.Equal(routes, a.routes) {
		a.description, a.routes, a.updated = description, routes, time.Now()
	}
	return object{"updateDate": a.updated}, nil
}

func (s *Server) deleteAlias(_ caller, in *aliasInput) (object, error) {
	m, a, err := s.findAlias(in.StateMachineAliasArn)
	if err != nil {
		return nil, err
	}
	m.aliases = slices.DeleteFunc(m.aliases, func(other *alias) bool { return other == a })
	return object{}, nil
}

func (s *Server) listAliases(_ caller, in *machinePageInput) (object, error) {
	m, a, err := s.findMachine(in.StateMachineArn, s.parseUnlabelled)
	switch {
	case err != nil:
		return nil, err
	case m.deleting:
		return nil, m.checkActive()
	case a.qualifier != "" && m.version(a.whole) == nil:
		return nil, notFound(a.whole)
	}
	l, at := newestFirst("aliases "+a.whole, m.aliases, func(entry *alias) uint64 { return entry.sequence },
		func(entry *alias) bool { return a.qualifier == "" || entry.routesTo(a.whole) })
	return in.list("stateMachineAliases", l, func(i int) object { return at(i).summary() })
}
