package diff

import (
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/generated"
	"github.com/lockstep-sfn/lockstep/internal/history"
	"github.com/lockstep-sfn/lockstep/internal/lazy"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

// A string may hold values that are allowed to differ: an ARN within a cause, for example, or a
// request id within JSON that was turned into text. This file looks for them inside two unequal strings.

// scalars handles two unequal values, of which a is neither an array nor an object. It reports
// whether it has accounted for them, by ignoring them or by finding the changes inside them.
func (w *valueWalker) scalars(a, b value.Value) bool {
	if what := w.rules.recall(a, b); what != "" {
		return w.ignore(what)
	}
	x, isText := value.AsString(a)
	y, alsoText := value.AsString(b)
	switch {
	case !isText || !alsoText || w.member == "name" || w.member == "state":
		return false
	case w.namesResource() && w.rules.sameName(x, y):
		w.rules.remember(a, b, generatedName(x, y))
		return w.ignore(generatedName(x, y))
	case w.rules.areHashes(x, y):
		return w.ignore(hashes)
	}
	return w.embeddedJSON(x, y) || w.texts(x, y)
}

// namesResource reports whether the walk is at a parameter such as FunctionName or TableName.
func (w *valueWalker) namesResource() bool {
	return w.event != nil && w.event.Type == history.TaskScheduled && len(w.path) == 1 &&
		w.path[0].name != "Name" && strings.HasSuffix(w.path[0].name, "Name")
}

// embeddedJSON compares strings that hold JSON by their values. Where those are equal,
// the spelling still counts, except in a cause, which Lambda's runtimes write.
func (w *valueWalker) embeddedJSON(a, b string) bool {
	if !strings.HasPrefix(a, "{") && !strings.HasPrefix(a, "[") {
		return false
	}
	x, errA := value.Parse(a)
	y, errB := value.Parse(b)
	if errA != nil || errB != nil || x.Kind() != y.Kind() {
		return false
	}
	before := len(w.changes) + w.ignored
	w.walk(x, y, nil)
	if len(w.changes)+w.ignored > before {
		return true
	}
	isCause := w.member == "cause" || len(w.path) > 0 && w.path[len(w.path)-1].name == "Cause"
	return isCause && w.ignore("the spacing and order of JSON in causes")
}

// The parts of a text that may differ. Each is a group of partSyntax, in the order of these constants.
const (
	partARN = iota + 1
	partQueueURL
	partEventID
	partRequestID
	partAttemptCount
	partRemembered
)

var partSyntax = lazy.Regexp(strings.Join([]string{
	`(arn:aws[a-z-]*:[a-z0-9-]+:[a-z0-9-]*:\d*:[\w.:/$+=@-]*[\w$])`,
	`((?:https://sqs\.[a-z0-9-]+\.amazonaws\.com|http://(?:127\.0\.0\.1|localhost):\d+)/\d{12}/[\w-]+)`,
	`(` + generated.EventIDPattern + `)`,
	`(Status Code: \d+[;,] (?:Error Code: [^;]*; )?Request ID: [^\s;,)]+(?:[;,] (?:S3 )?Extended Request ID: [^\s;,)]+)?` +
		`|RequestId: ` + generated.UUIDPattern + `|[\d:.T-]+Z ` + generated.UUIDPattern + ` Task timed out)`,
	`( \(SDK Attempt Count: \d+\))`,
	`(` + generated.Base64Pattern + `|` + generated.UUIDPattern + `)`,
}, "|"))

// texts reports whether two texts are the same apart from the parts that may differ.
func (w *valueWalker) texts(a, b string) bool {
	reasons, known := w.rules.texts[[2]string{a, b}]
	if !known {
		reasons = w.rules.reasonsForTexts(a, b)
		w.rules.texts[[2]string{a, b}] = reasons
		if len(reasons) > 0 {
			w.rules.ignoredTexts = append(w.rules.ignoredTexts, [2]string{a, b})
		}
	}
	for _, what := range reasons {
		w.ignore(what)
	}
	return len(reasons) > 0
}

// reasonsForTexts returns the reasons why two unequal texts may differ, or none if they may not.
// Both texts are split into parts that may differ and the text between them, which must be equal.
func (r *rules) reasonsForTexts(a, b string) (reasons []string) {
	if len(r.pairs) == 0 && !strings.ContainsAny(a, ":#") { // every part but a remembered one contains one of these
		return nil
	}
	partsA, partsB := partSyntax().FindAllStringSubmatchIndex(a, -1), partSyntax().FindAllStringSubmatchIndex(b, -1)
	if len(partsA) != len(partsB) {
		return nil
	}
	endA, endB := 0, 0
	for i, p := range partsA {
		q := partsB[i]
		if a[endA:p[0]] != b[endB:q[0]] || partOf(p) != partOf(q) {
			return nil
		}
		if x, y := a[p[0]:p[1]], b[q[0]:q[1]]; x != y {
			what := r.reasonsForParts(partOf(p), x, y)
			if len(what) == 0 {
				return nil
			}
			reasons = append(reasons, what...)
		}
		endA, endB = p[1], q[1]
	}
	if a[endA:] != b[endB:] {
		return nil
	}
	return reasons
}

// partOf says which group of partSyntax matched.
func partOf(match []int) int {
	part := partARN
	for match[2*part] < 0 {
		part++
	}
	return part
}

// reasonsForParts returns the reasons why two unequal parts may differ, or none.
func (r *rules) reasonsForParts(part int, a, b string) []string {
	switch part {
	case partARN:
		return r.reasonsForARNs(a, b)
	case partQueueURL:
		return r.reasonsForQueueURLs(a, b)
	case partEventID:
		return []string{eventIDs}
	case partRequestID:
		x, _, _ := strings.Cut(a, "Request ID: ")
		y, _, _ := strings.Cut(b, "Request ID: ")
		if x == y || x == a && y == b { // the status and the code count
			return []string{requestIDs}
		}
	case partAttemptCount:
		return []string{sdkMetadata}
	case partRemembered:
		if what := r.recall(value.NewString(a), value.NewString(b)); what != "" {
			return []string{what}
		}
	}
	return nil
}
