package server

import (
	"errors"
	"fmt"
	"net/http"
)

// refusal is an error of the API.
type refusal struct {
	code, message string
	more          object // the members that some errors add
}

func (r *refusal) Error() string { return r.message }

func refuse(code, format string, args ...any) *refusal {
	return &refusal{code: code, message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *refusal {
	return refuse("ValidationException", format, args...)
}

// because gives a ValidationException its reason.
func (r *refusal) because(reason string) *refusal {
	r.more = object{"reason": reason}
	return r
}

func notFound(arn string) *refusal {
	r := refuse("ResourceNotFound", "Resource not found: '%s'", arn)
	r.more = object{"resourceName": arn}
	return r
}

func asRefusal(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return refuse("ServiceUnavailable", "%v", err)
}

// status is what AWS sends. For ConflictException that is 400, although its model says 409.
func (r *refusal) status() int {
	switch r.code {
	case "ServiceQuotaExceededException":
		return http.StatusPaymentRequired
	case "AccessDeniedException":
		return http.StatusForbidden
	case "ResourceNotFound":
		return http.StatusNotFound
	case "RequestEntityTooLarge":
		return http.StatusRequestEntityTooLarge
	case "ServiceUnavailable":
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func (r *refusal) body() object {
	namespace, message := "com.amazonaws.swf.service.v2.model#", "message"
	switch r.code {
	case "ValidationException":
		namespace = "com.amazon.coral.validate#"
	case "AccessDeniedException":
		namespace, message = "com.amazon.coral.service#", "Message"
	case "UnknownOperationException", "SerializationException":
		namespace = "com.amazon.coral.service#"
	}
	return object{"__type": namespace + r.code, message: r.message}.with(r.more)
}
