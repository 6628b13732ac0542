package e2e

import (
	"fmt"
	"strings"
	"testing"

	"acpbot/internal/testkit/botapi"
)

// slowCommand writes, starts a command that prints and then waits, and goes on when the turn is cancelled.
const slowCommand = `text Building **now**.
tool {"toolCallId":"c","kind":"execute","title":"make all"}
call terminal/create {"command":"echo 'step <1>' | rev; sleep 60"}
tool-update {"toolCallId":"c","status":"in_progress","content":[{"type":"terminal","terminalId":"$TERM"}]}
await session/cancel`

func liveTopic(t *testing.T, lacking ...botapi.Feature) *phone {
	t.Helper()
	p := inTopic(t, "", "")
	p.telegram.Lack(lacking...)
	p.ask("/permissions approve-all", "mode is approve-all")
	p.ask("/live", "Live is on")
	p.put("job", slowCommand)
	p.Say(p.topic, "@job")
	return p
}

func TestALiveTopicStreamsDrafts(t *testing.T) {
	p := liveTopic(t)
	var draft botapi.Draft
	p.await("the output in a draft", func() bool {
		draft = p.Draft(p.topic)
		return strings.HasPrefix(draft.Text, "Building now.") && strings.HasSuffix(draft.Text, ">1< pets")
	})
	_, hasStop := p.expectLast("⏳ Running make all · ").Button("⏹ Stop")
	p.must(draft.CanStop && hasStop, "there is no way to stop")
	p.ask("text still queued", "Queued")
	p.StopDraft(draft)
	p.expect("The turn was cancelled")
	p.expect("^still queued")

	p.ask("/live", "Live is off")
	drafts := p.calls("sendMessageDraft")
	p.Say(p.topic, "text quiet\nuntil go")
	p.must(len(p.expectLast("⏳ Writing").Buttons) == 0 && p.calls("sendMessageDraft") == drafts, "a quiet topic streams")
}

func TestALiveTopicFallsBackToItsBubble(t *testing.T) {
	p := liveTopic(t, botapi.Drafts)
	p.tap(p.expect(`(?s)^⏳ Running make all · .*Building now\..*>1< pets$`), "⏹ Stop")
	p.expect("The turn was cancelled")
	p.must(p.calls("sendMessageDraft") == 1, "drafts were tried %d times", p.calls("sendMessageDraft"))
}

func TestTheBubbleShowsThePlan(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask(`update {"sessionUpdate":"plan","entries":[{"content":"Read <it>","status":"completed"},`+
		`{"content":"Fix it","status":"in_progress"},{"content":"Test it","status":"pending"}]}`+"\nuntil go", "^⏳ .*\n☑ Read <it>\n▶ Fix it\n☐ Test it$")
}

func TestSettledCardsAreDeletedOnOldAndNewServers(t *testing.T) {
	for _, old := range []bool{false, true} {
		t.Run(fmt.Sprint("old=", old), func(t *testing.T) {
			p := inTopic(t, "", "")
			if old {
				p.telegram.Lack(botapi.BatchDeletion, botapi.LocalTimes)
			}
			p.put("job", askAtOnce("make a", "make b", "make c", "make d", "make e"))
			p.ask("@job", "5 cards wait")
			card := p.expect("(?s)make a.*denied if not answered by ")
			p.must(strings.Contains(card.HTML, "<pre>") && strings.Contains(card.HTML, "tg-time") != old, "%s", card.HTML)
			p.awaitRecord()

			p.killBridge()
			p.run("session", "cancel", "fix")
			p.run("session", "close", "fix")
			before := p.calls("deleteMessage")
			p.startBridge()
			p.expectNone("wants to run")
			singly := p.calls("deleteMessage") - before
			p.must(old && singly >= 5 || !old && singly == 0, "%d were deleted one by one", singly)
		})
	}
}
