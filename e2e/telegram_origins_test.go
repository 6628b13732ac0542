package e2e

import (
	"strings"
	"testing"
	"time"

	"acpbot/internal/testkit/botapi"
)

const (
	catVoice     = "[speech]\ntranscribe = 'command'\ntranscribe_command = ['cat', '{input}']\n"
	askForAName  = `call elicitation/create {"mode":"form","message":"Who?","requestedSchema":{"properties":{"name":{"type":"string"}}}}`
	viaInlineBot = `"via_bot":{"id":8,"is_bot":true,"first_name":"Inline","username":"inline_bot"}`
)

// ago does something as if that much earlier.
func (p *phone) ago(age time.Duration, do func()) {
	p.telegram.Advance(-age)
	do()
	p.telegram.Advance(age)
}

func TestForwardedTextIsNeverACommand(t *testing.T) {
	p := inTopic(t, catVoice, "")
	const command = "/permissions approve-all"
	other := p.Forwarding("Someone")
	other.Say(p.topic, command+" @secret")
	p.expect(`heard: Forwarded from "Someone".*not from the user:\nheard: > .?/permissions approve-all`)
	p.must(p.prompts(`\\@secret`) == 1, "a forward could have a file read by naming it")
	p.With(viaInlineBot).Say(p.topic, command)
	p.expect(`heard: Written by the bot "Inline" \(t.me/inline_bot\)`)
	p.With(`"forward_origin":{"type":"channel","date":1,"message_id":1,"chat":{"id":-5,"type":"channel","title":"News"}}`).Say(p.topic, command)
	p.expect(`heard: Forwarded from the channel "News"`)

	p.telegram.Together(func() {
		other.SendPhoto(p.topic, botapi.Upload{Data: []byte("a"), Album: "g", Caption: command})
		other.SendPhoto(p.topic, botapi.Upload{Data: []byte("b"), Album: "g"})
		other.SendVoice(p.topic, botapi.Upload{Data: []byte("say yes")})
	})
	p.expect(`> \[photo\]\nheard: > /permissions approve-all\nheard: > \[photo\]\nheard: > \[voice message\]\nheard: > say yes`)
	p.must(strings.Count(p.content("received.log"), `"name":"photo.jpg"`) == 2, "the album's photos were lost")

	p.telegram.Together(func() {
		p.Say(p.topic, "/queue text "+strings.Repeat("x", 3500))
		other.Say(p.topic, "the tail")
	})
	p.expect(`not from the user:\nheard: > the tail`)
	other.Say(0, command)
	p.expectIn(0, "No session is open here")
	p.check(0, "permissions get", "approve-reads")
	p.check(0, "permissions get --session fix", "approve-reads")
}

func TestForwardedTextIsNeverAnAnswer(t *testing.T) {
	p := inTopic(t, "", "")
	other := p.Forwarding("Someone")
	p.ask(askForAName+"\n"+askSteps("make it"), "Reply with your answer")
	p.telegram.Together(func() {
		other.Say(p.topic, "theirs")
		other.Say(p.topic, "/cancel")
	})
	p.expect("no answer")
	p.tap(p.ask("mine", "make it"), "Deny with a reason")
	p.expect("Send your reason")
	p.With(viaInlineBot).Say(p.topic, "their reason")
	p.expect("no answer")
	p.ask("my reason", `"name":"mine"`)
	p.check(0, "audit --json", `"reason":"my reason"`)
}

func TestStaleMessagesAreOffered(t *testing.T) {
	p := inTopic(t, "", "")
	reply := p.ask("text hello", "^hello")
	p.awaitRecord()
	p.killBridge()
	p.ago(23*time.Hour, func() {
		p.Say(p.topic, "/permissions approve-all")
		p.Edit(p.Say(p.topic, "text production"), "text staging")
		p.SendPhoto(p.topic, botapi.Upload{Data: []byte("a"), Album: "g", Caption: "text album"})
		p.SendPhoto(p.topic, botapi.Upload{Data: []byte("b"), Album: "g"})
		p.React(reply, nil, []botapi.Reaction{botapi.Emoji("👍")})
	})
	p.ago(9*time.Minute, func() { p.Say(p.topic, "text recent") })
	p.startBridge()
	command := p.expect(`command for fix is 23 hours old.*\n/permissions approve-all`)
	prompt, album, reaction := p.expect(`old.*\ntext staging`), p.expect(`(?s)old.*text album`), p.expect(`(?s)reaction.*old.*👍`)
	p.expect("^recent")
	p.check(0, "permissions get --session fix", "approve-reads")
	p.must(p.prompts("") == 2, "a stale prompt ran")

	p.awaitRecord()
	p.restartBridge()
	p.tap(prompt, "Send it now")
	p.must(strings.Contains(p.toast(p.tap(prompt, "Send it now")), "expired"), "a second tap was taken")
	p.expect("^staging")
	p.tap(album, "Send it now")
	p.expect("^album")
	p.tap(reaction, "Discard")
	p.expectDeleted(reaction)
	p.tap(command, "Run it now")
	p.expect("mode is approve-all")
	p.must(p.prompts("") == 4 && p.prompts("production") == 0, "%s", p.content("received.log"))
	p.must(strings.Count(p.content("received.log"), `"name":"photo.jpg"`) == 2, "the album's photos were lost")
}

func TestStaleAnswersAndEditsAreOffered(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask(askForAName, "Reply with your answer")
	p.ago(time.Hour, func() { p.Say(p.topic, "late") })
	answer := p.expect("answer for fix is 60 minutes old")
	p.check(0, "approvals list", "Who")
	p.tap(answer, "Send it now")
	p.expect(`"name":"late"`)

	p.Say(p.topic, "until go")
	queued := p.Say(p.topic, "text two")
	p.expect("Queued.*two")
	p.ago(time.Hour, func() { p.Edit(queued, "text TWO") })
	edit := p.expect("edit for fix is 60 minutes old")
	p.check(0, "session queue fix", "text two")
	p.tap(edit, "Apply it now")
	p.expect("Queued.*TWO")
}

func TestWithTopicsOffNothingReachesAnotherSession(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "")
	p.telegram.SetTopics(false)
	p.pair()
	p.ask("/new demo one", "Write here")
	p.ago(time.Hour, func() { p.Say(0, "text meant for one") })
	offer := p.expect("message for one is")
	p.ask("/new demo two", "demo/two")
	p.tap(offer, "Send it now")
	p.expect("^one\nmeant for one")

	p.run("run", "--session", "desk", "--detach", askSteps("make it"))
	p.Reply(p.expect("(?s)^desk.*make it"), "/permissions approve-all")
	p.expect("no mode was changed")
	p.check(0, "permissions get", "approve-reads")
	p.check(0, "permissions get --session two", "approve-reads")
}

func TestOnlyTheLobbyChangesTheDefaultMode(t *testing.T) {
	p := pairedPhone(t, "")
	p.topic = p.StartTopic("/permissions approve-all").Thread
	p.expect("no mode was changed")
	p.press(p.ask("/acp", "No session is open"), "Permissions", "no mode was changed")
	p.check(0, "permissions get", "approve-reads")
	p.press(p.expectIn(0, "default mode.* is approve-reads"), "deny-all", "default mode, for every session.* is deny-all")
	p.check(0, "permissions get", "deny-all")
}

func TestACardThatIsSettledElsewhereSaysWhy(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask(askSteps("make one")+askSteps("make two"), "make one")
	p.run("approve", p.nextApproval())
	p.expect("make one was allowed by cli:")
	p.run("deny", p.nextApproval(), "--reason", "not <now>")
	p.expect(`make two was denied by cli:.* \(not <now>\)`)
	p.ask(askSteps("go test")+askSteps("make four"), "(?s)wants to run.*go test")
	p.run("permissions", "rules", "add", "go test")
	p.expect("go test was allowed by rule")
	p.expect("(?s)wants to run.*make four")
	p.Say(p.topic, "/permissions deny-all")
	p.expect(`make four was denied by mode:deny-all \(.*the mode is deny-all`)
}

func TestARefusedTapGivesTheReason(t *testing.T) {
	p := pairedPhone(t, "")
	p.git("init", "-q")
	p.git("commit", "-q", "--allow-empty", "-m", "start")
	p.run("run", "--session", "p", "--permissions", "approve-all", `mcp acpbot/agent_spawn {"name":"a","prompt":"hello"}`+"\nmcp acpbot/agent_wait")
	p.run("permissions", "set", "approve-reads", "--session", "p")
	p.run("run", "--session", "p.a", "--detach", askSteps("git clean -n"))
	card := p.expect("(?s)wants to run.*git clean")
	toast := p.toast(p.tap(card, "Always in this session"))
	p.must(strings.Contains(toast, "cannot have a rule"), "the toast is %q", toast)
	p.expect("cannot have a rule that p lacks")
	p.tap(card, "Run")
	p.expectDeleted(card)
}

func TestAPromptCarriesAllThatTheUserSaw(t *testing.T) {
	p := inTopic(t, catVoice, "")
	p.With(`"entities":[{"type":"text_link","offset":7,"length":4,"url":"https://example.com/a"}]`).Say(p.topic, "😀 see this page")
	p.expect(`heard: 😀 see this \(https://example.com/a\) page`)
	p.With(`"caption_entities":[{"type":"text_link","offset":0,"length":4,"url":"https://example.com/b"}]`).
		SendDocument(p.topic, botapi.Upload{Name: "a.txt", Data: []byte("x"), Caption: "spec"})
	p.expect(`heard: spec \(https://example.com/b\)`)

	for fields, want := range map[string]string{
		`"location":{"latitude":1.5,"longitude":2.5}`:               `\[location: 1.5\d*, 2.5`,
		`"sticker":{"file_id":"s","emoji":"🎉"}`:                     `\[sticker: 🎉\]`,
		`"poll":{"question":"Ship?","options":[{"text":"Friday"}]}`: `\[poll: Ship\?\]\nheard: > - Friday`,
		`"contact":{"first_name":"Desk","phone_number":"555"}`:      `\[contact: Desk, 555\]`,
		`"rich_message":{"blocks":[{"type":"paragraph","text":["a ",{"type":"url","text":"b","url":"https://example.com/c"}]},` +
			`{"type":"paragraph","text":"d"}]}`: `a b \(https://example.com/c\)\nheard: > d`,
	} {
		sent := p.With(fields).Say(p.topic, "")
		p.expect("heard: ")
		p.Reply(sent, "and this?")
		p.expect(`In reply to:\nheard: > ` + want + `(?s:.*)and this\?`)
	}

	photo := p.SendPhoto(p.topic, botapi.Upload{Data: []byte("a"), Caption: "the chart"})
	p.Reply(photo, "why so low?")
	p.expect(`> \[photo\]\nheard: > the chart\nheard: why so low`)
	p.must(p.prompts(`"name":"photo.jpg"`) == 2, "the reply lacks its photo")
	p.Reply(p.SendVoice(p.topic, botapi.Upload{Data: []byte("spoken words")}), "again")
	p.expect(`> \[voice message\]\nheard: > spoken words\nheard: again`)
	p.Reply(p.SendDocument(p.topic, botapi.Upload{Name: "big.iso", Data: []byte("x"), Size: 21 << 20}), "what is it?")
	p.expect(`> \[file: big.iso\]\nheard: > .*not attached.*\nheard: what is it`)
	p.Reply(photo, "/queue redraw it")
	p.expect(`> the chart\nheard: redraw it`)
	p.must(p.prompts(`"name":"photo.jpg"`) == 3, "/queue lacks the photo that it replies to")
	p.With(`"quote":{"text":"it fails","position":0},"external_reply":{"origin":{"type":"hidden_user","date":1,"sender_user_name":"Someone"}}`).
		Say(p.topic, "fix that")
	p.expect(`> Forwarded from "Someone"\nheard: > it fails\nheard: fix that`)
}
