package wire_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/aws/api"
	"github.com/lockstep-sfn/lockstep/internal/aws/wire"
	"github.com/lockstep-sfn/lockstep/internal/testenv"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// invented returns an operation whose input and output have the same members.
func invented(protocol string, members ...*api.Member) *api.Operation {
	for _, member := range members {
		member.Key = member.Name
	}
	shape := &api.Shape{Type: api.Structure, Name: "Root", Members: members}
	service := &api.Service{ID: "Test", SigningName: "test", TargetPrefix: "Test", APIVersion: "1", Protocols: []string{protocol}}
	return &api.Operation{Service: service, Name: "Do", Method: http.MethodPost, URI: "/", Input: shape, Output: shape}
}

func collection(t api.Type, element *api.Shape, sparse bool) *api.Shape {
	if t == api.List {
		return &api.Shape{Type: t, Sparse: sparse, Element: &api.Member{Name: "member", Shape: element}}
	}
	return &api.Shape{Type: t, Sparse: sparse, Element: &api.Member{Name: "value", Shape: element}, MapKey: &api.Member{Name: "key", Shape: api.Scalar(api.String)}}
}

// convert sends a member of some shape in JSON, and has the endpoint answer with the same text.
// It returns the member as it was sent and as it was read, or else the errors.
func convert(t *testing.T, shape *api.Shape, style wire.Style, text string) (sent, read string) {
	t.Helper()
	const start, end = `{"A":`, `}`
	client := wire.Client{URL: "http://127.0.0.1", Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent = string(body)
		_, _ = io.WriteString(w, start+text+end)
	})}
	request := wire.Request{Operation: invented("json", &api.Member{Name: "A", Shape: shape}), Style: style}
	read = outcome(client.Do(t.Context(), request))
	request.Input, sent = value.MustParse(start+text+end), "refused"
	_, _ = client.Do(t.Context(), request)
	if strings.Contains(read, "does not answer Do") {
		read = "refused"
	}
	bare := func(object string) string {
		if object == "{}" {
			return "absent"
		}
		return strings.TrimSuffix(strings.TrimPrefix(object, start), end)
	}
	return bare(sent), bare(read)
}

func TestScalarsAreConvertedToTheTypeInTheModel(t *testing.T) {
	const iso, seconds = `"2026-09-24T02:36:45Z"`, "1790217405"
	for _, c := range []struct {
		of               api.Type
		text, sent, read string
	}{
		{api.Boolean, `2`, "true", "true"},
		{api.Boolean, `0`, "false", "false"},
		{api.Boolean, `" False "`, "false", "false"},
		{api.Boolean, `" null "`, "absent", "absent"},
		{api.Boolean, `"yes"`, "refused", "refused"},
		{api.String, `""`, `""`, `""`},
		{api.String, `"null"`, `"null"`, `"null"`},
		{api.String, `[1]`, `"[1]"`, `"[1]"`},
		{api.Long, `" 9007199254740993 "`, "9007199254740993", "9007199254740993"},
		{api.Long, `2.0`, "2", "2"},
		{api.Long, `"-2.5"`, "refused", "-2"},
		{api.Long, `"9223372036854775808"`, "refused", "refused"},
		{api.Long, `"-1e19"`, "refused", "refused"},
		{api.Integer, `"two"`, "refused", "refused"},
		{api.Float, `" 1.5 "`, "1.5", "1.5"},
		{api.Double, `2`, "2", "2.0"},
		{api.Double, `"Infinity"`, `"Infinity"`, `"Infinity"`},
		{api.Double, `"two"`, "refused", "refused"},
		{api.Timestamp, seconds, seconds, iso},
		{api.Timestamp, "1.001", "1.001", `"1970-01-01T00:00:01.001Z"`},
		{api.Timestamp, `"2026-09-24T02:36:45.0009Z"`, seconds, iso},
		{api.Timestamp, `"2026-09-24T04:36:45.5+02:00"`, seconds + ".5", `"2026-09-24T02:36:45.500Z"`},
		{api.Timestamp, `"2026-09-24T04:36:45+0200"`, seconds, iso},
		{api.Timestamp, `" 2026-09-24 02:36:45 "`, seconds, iso},
		{api.Timestamp, `"Thu, 24 Sep 2026 02:36:45 GMT"`, seconds, iso},
		{api.Timestamp, `"1970-01-02"`, "86400", `"1970-01-02T00:00:00Z"`},
		{api.Timestamp, `"tomorrow"`, "refused", "refused"},
		{api.Timestamp, `-1e13`, "refused", "refused"},
		{api.Blob, `"aGk="`, `"aGk="`, `"aGk="`},
		{api.Document, `""`, `""`, `""`},
		{api.Structure, `1`, "refused", "refused"},
	} {
		if sent, read := convert(t, api.Scalar(c.of), wire.Plain, c.text); sent != c.sent || read != c.read {
			t.Errorf("the %s %s is sent as %s and read as %s, want %s and %s", c.of, c.text, sent, read, c.sent, c.read)
		}
	}
}

func TestOnlyASparseCollectionKeepsItsNulls(t *testing.T) {
	text := api.Scalar(api.String)
	for _, c := range []struct {
		shape      *api.Shape
		text, want string
	}{
		{collection(api.List, text, false), `[null,"a"]`, `["a"]`},
		{collection(api.List, text, true), `[null,"a"]`, `[null,"a"]`},
		{collection(api.Map, text, false), `{"b":null,"a":"c"}`, `{"a":"c"}`},
		{collection(api.Map, text, true), `{"b":null,"a":"c"}`, `{"b":null,"a":"c"}`},
		{collection(api.Map, text, false), `{"a\n":"b\t","c\n":"d\t"}`, `{"a\n":"b\t","c\n":"d\t"}`},
		{collection(api.List, text, false), `{"a":"b"}`, "refused"},
		{collection(api.Map, text, false), `["a"]`, "refused"},
		{collection(api.List, api.Scalar(api.Long), false), `["a",1]`, "refused"},
		{collection(api.Map, api.Scalar(api.Long), false), `{"a":"b","c":1}`, "refused"},
		{&api.Shape{Type: api.Structure, Name: "AttributeValue", Members: []*api.Member{{Name: "S", Key: "S", Shape: text}}}, `"a"`, "refused"},
	} {
		if sent, read := convert(t, c.shape, wire.SDK, c.text); sent != c.want || read != c.want {
			t.Errorf("%s is sent as %s and read as %s, want %s", c.text, sent, read, c.want)
		}
	}
}

func TestEachTraitOfAMemberShowsOnTheWire(t *testing.T) {
	text := api.Scalar(api.String)
	timeIn := func(format string) *api.Shape { return &api.Shape{Type: api.Timestamp, TimestampFormat: format} }
	named := collection(api.List, text, false)
	named.Element.WireName = "Item"
	withPayload := func(protocol string, shape *api.Shape) *api.Operation {
		operation := invented(protocol, &api.Member{Name: "A", Shape: shape})
		operation.Input.Payload = "A"
		return operation
	}
	withRoot := func(ofOperation, ofShape string) *api.Operation {
		operation := invented("rest-xml", &api.Member{Name: "A", Shape: text}, &api.Member{Name: "B", Shape: text, Location: "uri"})
		operation.URI, operation.InputName, operation.Input.XMLName = "/{B}", ofOperation, ofShape
		return operation
	}
	for name, c := range map[string]struct {
		operation    *api.Operation
		input        string
		answer       answer
		sent, output string
	}{
		"formats of time": {
			invented("json", &api.Member{Name: "A", Shape: timeIn("iso8601")}, &api.Member{Name: "B", Shape: timeIn("rfc822")}),
			`{"A":"1970-01-01T01:00:01+01:00","B":1}`, answer{}, `{"A":"1970-01-01T00:00:01Z","B":"Thu, 01 Jan 1970 00:00:01 GMT"}`, `{}`,
		},
		"seconds in a query": {
			invented("query", &api.Member{Name: "A", Shape: timeIn("unixTimestamp")}), `{"A":1}`, answer{}, "\nA=1&Action", `{}`,
		},
		"a location outside REST": {
			invented("json", &api.Member{Name: "A", Shape: text, Location: "header"}), `{"A":"a"}`, answer{body: `{"A":"b"}`}, `{"A":"a"}`, `{"A":"b"}`,
		},
		"a map in the query, and JSON in a header": {
			invented("rest-json", &api.Member{Name: "A", Shape: collection(api.Map, text, false), Location: "querystring"},
				&api.Member{Name: "B", Shape: text, Location: "header", WireName: "X-B", JSONValue: true}, &api.Member{Name: "C", Shape: text, Location: "querystring"}),
			`{"A":{"k":"v"},"B":"{}","C":"c"}`, answer{headers: []string{"X-B", "W10="}}, "POST /?C=c&k=v\n…X-B: e30=", `{"B":"[]"}`,
		},
		"headers with a prefix": {
			invented("rest-json", &api.Member{Name: "A", Shape: collection(api.Map, text, false), Location: "headers", WireName: "X-A-"}),
			`{}`, answer{headers: []string{"X-A-D", "4", "X-A-B", "2", "X-A-C", "3", "X-A-A", "1"}}, "", `{"A":{"a":"1","b":"2","c":"3","d":"4"}}`,
		},
		"XML's names, namespaces and attributes": {
			invented("rest-xml", &api.Member{Name: "A", Shape: &api.Shape{Type: api.String, XMLName: "Shape", Namespace: api.Namespace{URI: "s"}}},
				&api.Member{Name: "B", WireName: "Own", Shape: text, Namespace: api.Namespace{URI: "u", Prefix: "p"}},
				&api.Member{Name: "C", Shape: named, Flattened: true}, &api.Member{Name: "D", WireName: "E", Shape: collection(api.List, text, false), Flattened: true},
				&api.Member{Name: "F", Shape: named}, &api.Member{Name: "G", Shape: text, XMLAttribute: true}),
			`{"A":"a","B":"b","C":["c"],"D":["d"],"F":["f"],"G":"g"}`, answer{},
			`<Root G="g"><Shape xmlns="s">a</Shape><Own xmlns:p="u">b</Own><Item>c</Item><E>d</E><F><Item>f</Item></F></Root>`, `{}`,
		},
		"the operation's name for the root": {withRoot("One", "Two"), `{"A":"a","B":"b"}`, answer{}, "POST /b\n…<One><A>a</A></One>", `{}`},
		"the shape's name for the root":     {withRoot("", "Two"), `{"A":"a","B":"b"}`, answer{}, "<Two><A>a</A></Two>", `{}`},
		"a structure as the payload": {
			withPayload("rest-xml", &api.Shape{Type: api.Structure, Name: "Own"}), `{"A":{}}`, answer{}, "<Own>", `{}`,
		},
		"text as the payload":       {withPayload("rest-json", text), `{"A":"a"}`, answer{body: "b"}, "\na", `{"A":"b"}`},
		"a document as the payload": {withPayload("rest-json", api.Scalar(api.Document)), `{"A":[1]}`, answer{body: "[2]"}, "\n[1]", `{"A":[2]}`},
		"a payload outside REST":    {withPayload("json", api.Scalar(api.Blob)), `{"A":"aGk="}`, answer{body: `{"A":"aGk="}`}, `{"A":"aGk="}`, `{"A":"aGk="}`},
		"JSON text in the body": {
			invented("rest-json", &api.Member{Name: "A", Shape: text, JSONValue: true}), `{"A":"{}"}`, answer{}, `{"A":"{}"}`, `{}`,
		},
		"CBOR's numbers": {
			invented("smithy-rpc-v2-cbor", &api.Member{Name: "A", Shape: api.Scalar(api.Long)}, &api.Member{Name: "B", Shape: api.Scalar(api.Float)}), `{}`,
			answer{headers: []string{"Smithy-Protocol", "rpc-v2-cbor"}, body: "\xa2\x61A\x01\x61B\xfa\x3f\xc0\x00\x00"}, "", `{"A":1,"B":1.5}`,
		},
		"EC2's own names": {
			invented("ec2", &api.Member{Name: "A", WireName: "b", QueryName: "C", Shape: text}), `{"A":"a"}`, answer{}, "&C=a", `{}`,
		},
	} {
		sent, response, err := exchange(t, wire.Request{Operation: c.operation, Input: value.MustParse(c.input)}, c.answer)
		if !testenv.Matches(sent, c.sent) {
			t.Errorf("%s: sent %s\nwant %s", name, sent, c.sent)
		}
		if got := outcome(response, err); got != c.output {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.output)
		}
	}
}

func TestCBORHasNoFreeFormMembers(t *testing.T) {
	operation := invented("smithy-rpc-v2-cbor", &api.Member{Name: "A", Shape: api.Scalar(api.Document)})
	for _, input := range []string{`{"A":1}`, `{}`} {
		sent, _, err := exchange(t, wire.Request{Operation: operation, Input: value.MustParse(input)}, answer{headers: []string{"Smithy-Protocol", "rpc-v2-cbor"}, body: "\xa1\x61A\x01"})
		if !strings.Contains(fmt.Sprint(err), "free-form member is not supported") || (sent != "") != (input == "{}") {
			t.Errorf("%s: got %v", input, err)
		}
	}
}

func TestANumberThatJSONLacksStaysAString(t *testing.T) {
	for _, text := range []string{"NaN", "Infinity", "-Infinity"} {
		request := wire.Request{Operation: invented("json", &api.Member{Name: "A", Shape: api.Scalar(api.Double)})}
		_, response, err := exchange(t, request, answer{body: `{"A":"` + text + `"}`})
		if err != nil || response.Output.Get("A").Kind() != value.KindString {
			t.Errorf("%s: got %s", text, outcome(response, err))
		}
	}
}
