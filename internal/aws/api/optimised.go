package api

import (
	"cmp"
	"slices"
	"strings"
)

// optimisedService is one service's rows in the table of optimised integrations.
type optimisedService struct {
	// name is as in the resource, and model is the Service's Name if it differs.
	name, model string
	// The next four fields are copied to the Integration.
	errorPrefix, genericError  string
	otherErrors, errorFamilies []string
	// unconfirmed says that no recording shows this service's error names or the
	// form of its timestamps, so the checks accept any that are plausible.
	unconfirmed bool
	actions     []optimisedAction
}

// optimisedAction says how one action differs from the operation of its name.
type optimisedAction struct {
	name string
	// model and operation say what is called, if it is not the obvious operation.
	model, operation string
	// A local action calls no AWS API. Its shapes start empty, and its result
	// has no metadata about the response.
	local          bool
	sync, callback bool
	// poll is the operation that .sync polls. The result of .sync is the member
	// pollMember of its response (the first item, if that is a list), or all of
	// the response if pollMember is empty. With syncAnswersFirst it is instead
	// the response of the first call.
	poll, pollMember string
	syncAnswersFirst bool
	// inferred becomes SyncResultIsInferred.
	inferred bool

	parameters, result, syncResult []change
}

func findOptimisedService(name string) optimisedService {
	all := optimisedServices()
	if i := slices.IndexFunc(all, func(s optimisedService) bool { return s.name == name }); i >= 0 {
		return all[i]
	}
	return optimisedService{}
}

func findOptimised(name, action string) *Integration {
	service := findOptimisedService(name)
	index := slices.IndexFunc(service.actions, func(a optimisedAction) bool { return a.name == action })
	if index < 0 {
		return nil
	}
	row := service.actions[index]
	i := &Integration{
		Patterns: []string{""}, ErrorPrefix: service.errorPrefix, genericError: cmp.Or(service.genericError, service.errorPrefix+"Exception"),
		otherErrors: service.otherErrors, errorFamilies: service.errorFamilies, unconfirmed: service.unconfirmed,
	}
	if row.sync {
		i.Patterns = append(i.Patterns, syncPattern)
	}
	if name == "states" {
		i.Patterns = append(i.Patterns, syncJSONPattern)
	}
	if row.callback {
		i.Patterns = append(i.Patterns, callbackPattern)
	}
	if row.local {
		i.Parameters = object(upperFirst(action)+"Request", row.parameters...)
		i.result = object(upperFirst(action)+"Result", row.result...)
		i.syncResult = i.result
		return i
	}

	model := FindService(cmp.Or(row.model, service.model, strings.ReplaceAll(name, "-", "")))
	i.Operation = model.operation(cmp.Or(row.operation, upperFirst(action)), optimisedSpelling)
	i.Parameters = edit(edit(i.Operation.Input, fillsInTokens), row.parameters...)
	i.result = edit(edit(i.Operation.Output, addMetadata), row.result...)
	if !row.sync {
		return i
	}
	i.Poll, i.SyncResultIsInferred = model.operation(row.poll, optimisedSpelling), row.inferred
	description := i.Poll.Output
	switch {
	case row.syncAnswersFirst:
		description = i.result
	case row.pollMember != "":
		description = description.mustHave(row.pollMember).Shape
		if description.Type == List {
			description = description.Element.Shape
		}
	}
	i.syncResult = edit(description, row.syncResult...)
	return i
}

// fillsInTokens makes idempotency tokens optional, as they are in the examples
// that AWS's guide gives for the optimised integrations.
func fillsInTokens(s *Shape) {
	for _, member := range s.Members {
		member.Required = member.Required && !member.IdempotencyToken
	}
}

// addMetadata adds what version 1 of the SDK says about the HTTP response.
func addMetadata(s *Shape) {
	allowMetadata(s)
	require("SdkHttpMetadata", "SdkResponseMetadata")(s)
}

// allowMetadata is for results in which the metadata has not been confirmed.
func allowMetadata(s *Shape) {
	setShape("SdkHttpMetadata", object("SdkHttpMetadata",
		setShape("AllHttpHeaders", headerLists()),
		setShape("HttpHeaders", container(Map, newShape(String))),
		set("HttpStatusCode", Integer),
		require("AllHttpHeaders", "HttpHeaders", "HttpStatusCode")))(s)
	setShape("SdkResponseMetadata", object("SdkResponseMetadata", texts("RequestId"), require("RequestId")))(s)
}

func headerLists() *Shape { return container(Map, container(List, newShape(String))) }
