package e2e

import (
	"strings"
	"testing"
)

func TestWhatIsAllowedAtTheDeskIsVisible(t *testing.T) {
	p := pairedPhone(t, "")
	p.run("run", "--session", "desk", "--permissions", "approve-all",
		`call fs/write_text_file {"path":"$W/a.txt","content":"a"}`+"\n"+commandSteps("touch b")+"text a private reply")
	lines := p.expect("^desk\n✔️ Allowed: write a.txt\n▶️ Allowed: execute touch b$")
	p.ask("/ping", "answered")
	p.must(lines.Silent && p.count("private reply") == 0 && len(p.Topics()) == 0, "%+v", lines)
}

func TestADeskSessionThatEndsUnattendedTellsThePhone(t *testing.T) {
	p := pairedPhone(t, "")
	p.git("init", "-q")
	p.run("run", "--session", "desk", "--detach", "until go\nsh echo new > made.txt\ntext It is **done**.")
	p.put("go", "")
	end := p.expect(`(?s)^desk\n🏁 Finished while you were away.*It is done\.`)
	p.must(!end.Silent, "it did not ring")
	p.tap(p.expectChanges(end, `1 file changed, \+1 −0\nmade.txt`), "Diff")
	p.expect(`\+new`)
	p.tap(end, "Continue here")
	p.enter("desk")
	p.ask("text from the phone", "^from the phone")
}

func TestAHandoffGivesASessionATopicAndASummary(t *testing.T) {
	p := pairedPhone(t, "")
	p.git("init", "-q")
	p.run("run", "--session", "desk", "sh echo new > made.txt\ntext The first part is in.")
	p.run("run", "--session", "desk", "--detach", "text Now the rest.\n"+askSteps("make it")+"text All in.")
	inLobby := p.expect("(?s)^desk.*make it")
	p.run("session", "handoff", "desk")

	summary := p.expectIn(anywhere, `(?s)Handed over.*demo/desk · 1 waiting.*Its last reply:.*1 card, below`)
	p.expectChanges(summary, `made.txt \+1 −0`)
	p.topic = summary.Thread
	card := p.expect("wants to run a command\nmake it")
	p.expectDeleted(inLobby)
	p.must(p.topic != 0 && !summary.Silent && summary.ID < card.ID, "%+v", summary)
	p.tap(card, "Run")
	p.must(!p.expect(`(?s)^Now the rest.*All in\.$`).Silent, "the reply did not ring")
}

func TestThePhoneIsSilentWhileTheUserIsAtTheDesk(t *testing.T) {
	p := inTopic(t, "", "")
	p.must(p.client("tui").Sessions().Present(t.Context(), "") == nil, "the host refused")
	card := p.ask(askSteps("make it")+"text the reply", "make it")
	p.tap(card, "Run")
	p.must(card.Silent && p.expect("the reply$").Silent, "the phone rang")
}

func TestTheTUIKeepsThePhoneSilentUntilItsKeyHandsOver(t *testing.T) {
	p := pairedPhone(t, "")
	d := p.openTUI("NO_COLOR=1")
	d.shows("Write a prompt below")
	d.does("text Begun at the desk.\r", "idle · mock.*Begun at the desk")
	name := p.json("session", "list").Get("0.name").Str
	p.run("run", "--session", name, "--detach", askSteps("make it"))
	card := p.expect("(?s)wants to run.*make it")
	p.must(card.Silent, "a card rang while the user was in the TUI")
	p.tap(card, "Run")
	p.run("session", "wait", name)

	d.does("\x1bh", "is on your phone now")
	summary := p.expectIn(anywhere, `(?s)Handed over.*Its last reply:\nonce`)
	p.topic = summary.Thread
	p.must(p.topic != 0 && !summary.Silent, "%+v", summary)
	p.must(!p.ask("text From the phone.", "^From the phone").Silent, "the user still counts as being at the desk")
	d.shows("From the phone")
	d.press("\x11")
	d.exits(0)
}

func TestMute(t *testing.T) {
	p := inTopic(t, "", "")
	rings := func() bool { return !p.ask("text a reply", "^a reply").Silent }
	muted := p.topic
	p.ask("/mute soon", "not a length of time")
	p.ask("/mute", "This session is muted until you send /unmute")
	p.restartBridge()
	card := p.ask(askSteps("make it"), "make it")
	p.tap(card, "Run")
	p.must(card.Silent && !rings(), "a muted topic rang")

	p.open("other")
	p.must(rings(), "another topic was muted too")
	timed := p.ask("/mute All 2 hours", "The whole chat is muted until")
	p.must(strings.Contains(timed.HTML, "<tg-time") && !rings(), "a muted chat rang")
	p.ask("/mute all 1ms", "muted until")
	p.eventually("the mute to end", rings)
	p.Say(0, "/unmute")
	p.expectIn(0, "ring again")
	p.topic = muted
	p.must(rings(), "it stayed muted")
}
