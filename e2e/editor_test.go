package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
)

const (
	asked = `"method":"session/request_permission"`

	agentWithSettings = `== session/new
update {"sessionUpdate":"available_commands_update","availableCommands":[{"name":"review","description":"Review"}]}
result {"sessionId":"s1","configOptions":[` + modeOption + `,{"id":"fast","name":"Fast","type":"boolean","currentValue":false},{"id":"auto_approve","name":"Approve","type":"boolean","currentValue":false}]}
== session/set_config_option
result {}
`
	modeOption = `{"id":"mode","name":"Mode","category":"mode","type":"select","currentValue":"default","options":` +
		`[{"value":"default","name":"Default"},{"value":"plan","name":"Plan"},{"value":"yolo","name":"Yolo"}]}`
)

func TestAnEditorRunsATurnWithCards(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("w/a.txt", "one\ntwo")
	e := m.openEditor(`{}`)
	e.begin()
	m.same(len(e.seen), 2) // no update comes before the session is named

	turn := e.prompt(`update {"sessionUpdate":"plan","entries":[{"content":"Edit","status":"odd"}]}
call fs/write_text_file {"path":"$W/a.txt","content":"one\n2\n"}
tool {"toolCallId":"t","kind":"execute","title":"tidy up"}
perm {"toolCallId":"t","kind":"execute","rawInput":{"command":"echo '` + "```" + `'; make"}}
tool-update {"toolCallId":"t","status":"completed","rawOutput":{"output":"made"}}`)
	e.expect(`"sessionUpdate":"plan"`)
	edit := e.expect(asked)
	m.same(edit.Get(`params.toolCall.content.0.[oldText,newText]`), `["one\ntwo","one\n2\n"]`)
	e.choose(edit, "allow")

	command := e.expect(asked)
	m.same(command.Get("params.toolCall.content.0.content.text"), "``````sh\necho '```'; make\n``````")
	m.same(command.Get("params.toolCall.toolCallId"), "1-t")
	e.choose(command, "deny")
	e.expect(`made`)
	m.same(e.response(turn).Get("result.stopReason"), "end_turn")

	m.same(m.content("w/a.txt"), "one\n2\n")
	m.check(0, "audit", `allow .*editor:`, `deny .*editor:`)
	m.same(strings.Contains(e.log(), "user_message_chunk"), false)
	for line := range strings.Lines(m.content("received.log")) {
		if message := gjson.Parse(line); message.Get("method").Exists() {
			m.same(checkProtocol(message.Get("method").Str, false, message.Get("params")), nil)
		}
	}
}

func TestOnlyAChosenOptionAnswersAnEditorsCard(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	e := m.openEditor(`{}`)
	e.begin()
	turn := e.prompt(askSteps("make a") + askSteps("make b") + askSteps("make c") + askSteps("make d"))

	e.answer(e.expect(asked), `{"outcome":{"outcome":"cancelled","optionId":"allow"}}`)
	m.run("approve", m.nextApproval())
	e.choose(e.expect(asked), "always")
	m.run("approve", m.nextApproval())
	e.write(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":"no"}}`, e.expect(asked).Get("id").Raw)
	m.run("approve", m.nextApproval())

	// The first answer wins, and the editor's question is taken back.
	last := e.expect(asked)
	m.run("deny", m.nextApproval())
	m.same(e.expect(`\$/cancel_request`).Get("params.requestId"), last.Get("id"))
	e.choose(last, "allow")
	e.expect(`denied by cli.*"failed"|"failed".*denied by cli`)
	e.response(turn)
	m.same(m.json("audit").Get("#.decision"), `["allow","allow","allow","deny"]`)
}

func TestACardOutlivesTheEditorAndIsAnsweredOnThePhone(t *testing.T) {
	p := pairedPhone(t, "")
	e := p.openEditor(`{}`)
	e.begin()
	e.prompt(askSteps("make it") + "text all done")
	e.expect(asked)
	e.kill()

	again := p.openEditor(`{}`)
	again.load(e.session)
	p.holds(again.log(), "user_message_chunk")
	again.expect(asked)
	again.in.Close()
	p.same(again.process.Wait(), nil)

	p.tap(p.expectIn(anywhere, "make it"), "Run")
	p.same(p.nextEvent(e.session, model.EventTurnEnded).StopReason, model.StopEndTurn)
	p.check(0, "audit", `allow .*telegram:`)
}

func (m machine) prompt(session, text string) { m.run("run", "--detach", "--session", session, text) }

func TestAnEditorListsFollowsAndCancelsAnySession(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "fix", "earlier")
	m.run("run", "--session", "far", "--cwd", m.dir+"/scratch", "elsewhere")
	e := m.openEditor(`{}`)
	m.same(e.call("session/list", `{"cwd":"$W"}`).Get("result.sessions.#.sessionId"), `["fix"]`)
	m.same(e.call("session/list", `{}`).Get("result.sessions.#.title"), `["elsewhere","earlier"]`)

	e.load("fix")
	m.holds(e.log(), "heard: earlier")
	m.prompt("fix", "text begun\nawait session/cancel\nresult {\"stopReason\":\"cancelled\"}")
	e.expect(`begun.*user_message_chunk|user_message_chunk.*begun`)
	e.expect(`agent_message_chunk`)
	e.write(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"fix"}}`)
	m.check(130, "session wait fix")

	// A cancel just behind its prompt finds it.
	turn := e.prompt("await session/cancel\nhang")
	e.write(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"fix"}}`)
	m.same(e.response(turn).Get("result.stopReason"), "cancelled")
}

func TestAnEditorsSettingsContentAndServersReachTheAgent(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("setup", agentWithSettings)
	e := m.openEditor(`{"session":{"configOptions":{"boolean":{}},"notices":{}},"elicitation":{"form":{}}}`, "--permissions", "deny-all")
	begun := e.call("session/new", `{"cwd":"$W","additionalDirectories":["`+m.dir+`/scratch"],`+
		`"mcpServers":[{"name":"my tool","command":"/bin/cat","args":["${HOME}"],"env":[{"name":"K","value":"v"}]}]}`).Get("result")
	e.session = begun.Get("sessionId").Str
	m.same(begun.Get("configOptions.#.currentValue"), `["deny-all","default",false,false]`)
	m.holds(m.content("received.log"), regexp.QuoteMeta(`{"args":["${HOME}"],"command":"/bin/cat","env":[{"name":"K","value":"v"}],"name":"my_tool"}`))
	e.expect(`"name":"review"`)

	e.call("session/set_mode", `{$S,"modeId":"plan"}`)
	e.call("session/set_config_option", `{$S,"configId":"fast","type":"boolean","value":true}`)
	options := e.call("session/set_config_option", `{$S,"configId":"acpbot-permissions","value":"approve-edits"}`)
	m.same(options.Get("result.configOptions.#.currentValue"), `["approve-edits","plan",true,false]`)
	m.holds(m.content("received.log"), `"configId":"fast","type":"boolean","value":true`)
	for _, unasking := range []string{`"configId":"mode","value":"yolo"`, `"configId":"auto_approve","type":"boolean","value":true`} {
		m.holds(e.call("session/set_config_option", `{$S,`+unasking+`}`).Get("error.message").Str, "without asking")
	}
	m.check(0, "permissions check --session "+e.session+" --write "+m.dir+"/scratch/x", "^allow")

	e.call("session/prompt", `{$S,"prompt":[{"type":"text","text":"see"},{"type":"resource_link","name":"a","uri":"file:///a%20b.go#L2"},`+
		`{"type":"resource","resource":{"uri":"file:///c.go","text":"unsaved"}},{"type":"image","mimeType":"image/png","data":"AAAA"}]}`)
	for _, part := range []string{"see `/a b.go#L2` `/c.go`", "unsaved", "attachment.png"} {
		m.holds(m.content("received.log"), part)
	}

	turn := e.prompt(`call elicitation/create {"mode":"form","message":"How?","requestedSchema":{"required":["n","c"],"properties":{` +
		`"n":{"type":"integer","minimum":1,"maximum":5},"c":{"type":"string","enum":["x","y"],"default":"y"}}}}`)
	e.answer(e.expect("elicitation/create"), `{"action":"accept","content":{"n":9}}`)
	e.expect(`it takes 1 to 5`)
	e.answer(e.expect("elicitation/create"), `{"action":"accept","content":{"n":3}}`)
	e.expect(`\\"c\\":\\"y\\",\\"n\\":3`)
	e.response(turn)
}

func TestAMalformedMessageFromAnEditorEndsNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	e := m.openEditor(`{}`)
	e.begin()
	for line, want := range map[string]string{
		`{"jsonrpc":"2.0",`: `"id":null,"error":{"code":-32700`, `[]`: `"id":null,"error":{"code":-32600`,
		`{"id":"a","method":"initialize"}`: `"id":"a","error":{"code":-32600`, `{"jsonrpc":"2.0","id":"b"}`: `"id":"b","error":{"code":-32600`,
	} {
		e.write("%s", line)
		e.expect(regexp.QuoteMeta(want))
	}
	for request, code := range map[[2]string]int{
		{"session/close", `{$S}`}: -32601, {"session/new", `{"cwd":7}`}: -32602, {"session/new", `{"cwd":"here"}`}: -32602,
		{"session/new", `{"cwd":"/no/such"}`}: -32002, {"session/load", `{"sessionId":"none"}`}: -32002, {"session/load", `null`}: -32602,
		{"session/prompt", `{"sessionId":"none"}`}: -32002, {"session/prompt", `{$S,"prompt":"hi"}`}: -32602,
		{"session/prompt", `{$S,"prompt":[]}`}: -32602, {"session/prompt", `{$S,"prompt":[{"type":"image","data":"!"}]}`}: -32602,
		{"session/list", `{"cursor":"x"}`}: -32602, {"session/set_config_option", `{$S,"configId":"none","value":"x"}`}: -32602,
	} {
		if got := e.call(request[0], request[1]); got.Get("error.code").Int() != int64(code) {
			t.Errorf("%v got %s", request, got)
		}
	}
	m.same(e.response(e.prompt("hello")).Get("result.stopReason"), "end_turn")

	// A session that was never prompted is closed when the editor goes, and one that was lives on.
	used := e.session
	e.begin()
	e.in.Close()
	m.same(e.process.Wait(), nil)
	m.same(m.json("session", "show", e.session).Get("state"), "closed")
	m.same(m.json("session", "show", used).Get("state"), "idle")
}

func TestAnEditorGoesOnAfterTheHostDies(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	e := m.openEditor(`{}`)
	e.begin()
	turn := e.prompt(askSteps("make"))
	e.expect(asked)
	m.crash()
	e.expect(`\$/cancel_request`)
	m.holds(e.response(turn).Get("error.message").Str, "the host died during this turn")
	m.same(e.response(e.prompt("hello")).Get("result.stopReason"), "end_turn")
}

func TestAnAgentCannotAnswerItsCardsAsAnEditor(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("load", `{"jsonrpc":"2.0","id":1,"method":"session/load","params":{"sessionId":"s","cwd":"/","mcpServers":[]}}`+"\n")
	m.prompt("s", `ask 1 {"toolCallId":"t","kind":"execute","rawInput":{"command":"make"}}
sh (cat $T/load; until [ -s $T/out ]; do sleep 0.05; done) | ACPBOT_STATE_DIR=$T/state ACPBOT_CONFIG=$T/config.toml acpbot acp >$T/out
hang`)
	m.awaitFile("out", "an agent may not control acpbot")
	m.same(m.json("approvals", "wait").Get("command"), "make")
	m.same(strings.Contains(m.content("out"), "request_permission"), false)
}
