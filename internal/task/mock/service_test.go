package mock

import (
	"strings"
	"testing"

	"github.com/lockstep-sfn/lockstep/internal/asl"
	"github.com/lockstep-sfn/lockstep/internal/value"
)

func TestAnImpossibleReplyIsRefusedOrWarnedOfAccordingToItsEvidence(t *testing.T) {
	const glue, codeBuild = `glue:startJobRun.sync","Parameters":{"JobName":"j"}`, `codebuild:startBuild.sync","Parameters":{"ProjectName":"p"}`
	wrong := value.MustParse(`{"Wrong":1}`)
	for _, c := range []struct {
		name, task      string
		reply           Reply
		change          func(*Mock)
		refused, warned bool
	}{
		{name: "a result", task: glue, reply: Reply{Return: wrong}, refused: true},
		{name: "an error", task: glue, reply: Reply{Error: new("Wrong")}, refused: true},
		{name: "a failed job", task: glue, reply: Reply{Error: new("States.TaskFailed")}},
		{name: "a first response", task: glue, reply: Reply{Typical: true, Submitted: wrong}, warned: true},
		{name: "a result whose shape is inferred", task: codeBuild, reply: Reply{Return: wrong}, warned: true},
		{name: "a first response before such a result", task: codeBuild, reply: Reply{Typical: true, Submitted: wrong}, warned: true},
		{name: "the same action without .sync", task: strings.Replace(codeBuild, ".sync", "", 1), reply: Reply{Return: wrong}, refused: true},
		{name: "a MockConfigFile", task: glue, reply: Reply{Result: wrong}, change: func(m *Mock) { m.Response = "r" }, warned: true},
		{name: "a recording", task: glue, reply: Reply{Result: wrong}, change: func(m *Mock) { m.Recorded = true }},
	} {
		machine, _ := asl.Compile(value.MustParse(`{"StartAt":"S","States":{"S":{"Type":"Task","End":true,"Resource":"arn:aws:states:::`+c.task+`}}}`), asl.Options{})
		m, state := New("S", c.reply), machine.State("S")
		if c.change != nil {
			c.change(m)
		}
		if err := m.Check(state); (err != nil) != c.refused {
			t.Errorf("%s: Check gave %v", c.name, err)
		}
		if c.refused {
			continue
		}
		if first, second := m.Warning(state), m.Warning(state); (first != nil) != c.warned || second != nil {
			t.Errorf("%s: the warnings were %v and %v", c.name, first, second)
		}
	}
}
