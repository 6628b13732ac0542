package e2e

import (
	"strings"
	"testing"
	"time"

	"acpbot/internal/testkit/botapi"
)

func TestATapIsBoundToItsOneRequest(t *testing.T) {
	p := inTopic(t, "", "")
	first := p.ask(askSteps("make one")+askSteps("make two")+askSteps("go test ./...")+askSteps("go test -v"), "make one")
	p.telegram.Intercept(botapi.Script("answerCallbackQuery", botapi.Hang()))
	p.tap(first, "Run")
	p.await("its answer to hang", func() bool { return p.calls("answerCallbackQuery") == 1 })
	second := p.expect("make two")
	p.expectDeleted(first)
	p.must(strings.Contains(p.toast(p.tap(first, "Run")), "expired"), "a second tap is told")
	p.check(0, "approvals list", "make two")
	p.must(p.toast(p.tap(second, "Deny")) == "Denied", "a tap is acknowledged")
	p.tap(p.expect(`(?s)go test \./\.\.\..*Always would allow commands that start with go test`), "Always in this repo: go test")
	p.expect("^once\n+no\n+once\n+once$")
	p.check(0, "permissions rules list", "go test.*telegram:100")
	p.expect(`Allowed: execute go test -v \(rule`)
}

func TestAReasonReachesTheAgent(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it"), "make it")
	p.tap(card, "Deny with a reason")
	p.tap(p.expect("Send your reason"), "Cancel")
	p.expectNone("Send your")
	p.tap(card, "Deny with a reason")
	asked := p.expect("Send your reason")
	p.ask("use <staging> instead", "heard: My reason: use <staging> instead")
	p.expectDeleted(asked)
	p.check(0, "audit --json", `"decision":"deny","by":"telegram:100","reason":"use <staging> instead"`)
}

func TestAReasonMayComeWithAPhoto(t *testing.T) {
	p := inTopic(t, "", "")
	p.tap(p.ask(askSteps("make it"), "make it"), "Deny with a reason")
	p.expect("Send your reason")
	p.SendPhoto(p.topic, botapi.Upload{Data: []byte("a"), Caption: "this broke it"})
	p.expect("Denied, with your reply as the reason: make it")
	p.eventually("the photo", func() bool { return p.prompts(`"name":"photo.jpg"`) == 1 })
	p.check(0, "audit --json", `"decision":"deny","by":"telegram:100","reason":"this broke it"`)
}

func TestALongCardArrivesWithTheWholeAttached(t *testing.T) {
	p := inTopic(t, "", "")
	line := "cat > list.html <<'END'\n" + strings.Repeat("<li>a & b</li>\n", 400) + "END\ntouch \u202ethe-end"
	p.put("job", askSteps(line)+"text ```go\n"+strings.Repeat(`text "\nif a < b { s += \"😀\" }"`+"\n", 300))
	card := p.ask("@job", `(?s)cat > list.*⋮.*u202ethe-end.*Shortened`)
	whole := p.expect(`\.txt$`)
	p.must(strings.Count(string(whole.File.Data), "<li>a & b</li>\n") == 400, "%s", whole.File.Data)
	p.tap(card, "Deny")
	p.expectDeleted(whole)
	var shown int
	for shown < 300 {
		part := p.expect("😀")
		p.must(part.Silent == (shown > 0), "only the first part rings")
		shown += strings.Count(part.Text, `if a < b { s += "😀" }`)
	}
}

func TestExpiryAndCancellingCloseACard(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it"), "make it")
	p.ask("/cancel", "Stopping the turn")
	p.expect("The turn was cancelled")
	p.expectDeleted(card)
	p.put("config.toml", strings.Replace(p.content("config.toml"), "[permissions]", "[permissions]\ntimeout = '50ms'", 1))
	p.ask(askSteps("make late"), "Denied, because nobody answered within 50ms: make late")
}

func TestAQuestionIsAskedFieldByField(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask(`call elicitation/create {"mode":"form","message":"Set up","requestedSchema":{"required":["name","port","tags"],"properties":{`+
		`"name":{"type":"string"},"port":{"type":"integer"},"debug":{"type":"boolean"},"store":{"type":"string","enum":["SQLite","Files"]},`+
		`"tags":{"type":"array","items":{"enum":["a","b","c"]}},"note":{"type":"string"}}}}`, `name \(1 of 6\)`)
	p.ask("demo", `port \(2 of 6\)`)
	p.ask("eighty", "takes a whole number")
	card := p.ask("80", `debug \(3 of 6\)`)
	stale := card
	card = p.press(card, "Yes", `store \(4 of 6\)`)
	p.must(p.toast(p.tap(stale, "No")) == "That has been answered.", "a button of an earlier field is dead")
	p.restartBridge()
	card = p.press(card, "Files", `tags \(5 of 6\)`)
	p.must(p.toast(p.tap(card, "Done")) == "Choose at least one.", "a required field")
	for _, label := range []string{"☐ a", "☐ b", "☑ a", "☐ c"} {
		card = p.press(card, label, `tags \(5 of 6\)`)
	}
	p.tap(p.press(card, "Done", `note \(6 of 6\)`), "Skip")
	p.expect(`"content":\{"debug":true,"name":"demo","port":80,"store":"Files","tags":\["b","c"\]\}`)

	card = p.ask(`call _x.ai/ask_user_question {"questions":[{"question":"Which store?","options":[{"label":"SQLite"}]}]}`, "Which store")
	p.tap(card, "Type an answer")
	p.expect("Send your answer")
	p.ask("Postgres, please", `answers.*Postgres, please`)
	card = p.ask(`call _x.ai/exit_plan_mode {"planContent":"# Plan\n1. Split **the** parser"}`, "Plan\n\n1. Split the parser")
	p.must(!card.Silent && strings.Contains(card.HTML, "<b>the</b>"), "a plan that is ready rings, and is rendered: %+v", card)
}

func TestAnAnswerMayOvertakeTheReceiptForItsQuestion(t *testing.T) {
	p := inTopic(t, "", "")
	p.telegram.Intercept(func(botapi.Call) botapi.Fault { return botapi.Late(200 * time.Millisecond) })
	p.ask(`call elicitation/create {"mode":"form","message":"Who?","requestedSchema":{"properties":{"name":{"type":"string"}}}}`, "Reply with your answer")
	p.ask("demo", `"name":"demo"`)
}

func TestApproveAllLeavesAnAuditLine(t *testing.T) {
	p := inTopic(t, "", "")
	p.press(p.ask("/permissions", "mode is approve-reads"), "approve-all", "mode is approve-all")
	p.put("job", `call fs/write_text_file {"path":"$W/a.txt","content":"a"}`+"\n"+`call fs/read_text_file {"path":"$W/a.txt"}`+"\n"+
		commandSteps("echo payload | rev")+`call fs/write_text_file {"path":"/etc/x","content":"a"}`+"\ntext done")
	reply := p.ask("@job", "done$")
	audit := p.expect(`(?m)^✔️ Allowed: write a.txt\n▶️ Allowed: execute echo payload \| rev\n🚫 Denied: write (/private)?/etc/x.*$`)
	p.must(audit.Silent && audit.ID < reply.ID && p.count("daolyap") == 0, "%+v", audit)
}

func TestATerminalSessionReachesThePhone(t *testing.T) {
	p := pairedPhone(t, "")
	p.run("run", "--session", "desk", "--detach", "text before \n"+askSteps("make it")+"text after")
	card := p.expectIn(0, `(?s)^desk\n.*make it`)
	p.press(p.ask("/sessions", `demo/desk · waiting\nmock · `), "▶ desk", "is open")
	p.enter("desk")
	p.expect("❓ Waiting")
	p.tap(card, "Run")
	p.expect(`(?s)before.*after`)
	p.run("run", "--session", "desk", "text from the desk")
	p.expect(`From cli:\ntext from the desk`)
}

func TestAStalledUploadHoldsUpNoCardAndHidesNoCommand(t *testing.T) {
	p := inTopic(t, "", "")
	arrive := make(chan struct{})
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if call.Method == "sendDocument" {
			select {
			case <-arrive:
			case <-t.Context().Done():
			}
		}
		return botapi.Fault{}
	})
	p.put("job", askSteps("echo "+strings.Repeat("long ", 1000)))
	card := p.ask("@job", "Shortened")
	p.toast(p.tap(card, "Run"))
	close(arrive)
	p.expect("has not reached you, so it still waits")
	p.expect(`\.txt$`)
	p.ask("/status", "1 approval waiting")
	p.tap(card, "Run")
	p.expect("^once$")
}
