package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/botapi"
)

// askAtOnce raises a card for each line without waiting, and then says each answer.
func askAtOnce(lines ...string) (steps string) {
	var awaits string
	for i, line := range lines {
		steps += fmt.Sprintf(`ask r%d {"toolCallId":"c%[1]d","kind":"execute","rawInput":{"command":%q}}`+"\n", i, line)
		awaits += fmt.Sprintf("await r%d\n", i)
	}
	return steps + awaits
}

func TestACardExplainsItselfAndAReplyDeniesIt(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask("text The <cache> is stale.\n"+askSteps("make clean"), `(?s)make clean\n.*💬 The <cache> is stale\.`)
	p.must(strings.Contains(card.HTML, `<tg-time unix="`), "the expiry is not in the reader's zone: %s", card.HTML)
	p.ask("/ping", "1 approval waiting")
	p.React(card, nil, []botapi.Reaction{botapi.Emoji("👍")})
	hint := p.expect("A reaction does not answer")

	p.Reply(card, "keep it, it is <slow>")
	p.expect("Denied, with your reply as the reason: make clean")
	p.expect("heard: My reason: keep it, it is <slow>")
	p.expectDeleted(card)
	p.expectDeleted(hint)
	p.check(0, "audit --json", `"decision":"deny","by":"telegram:100","reason":"keep it, it is <slow>"`)
	p.must(p.prompts("telegram_reaction") == 0, "a reaction on a card became a prompt")
}

func TestAReplyToASettledCardIsToldThatItIsTooLate(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it"), "make it")
	p.killBridge()
	p.Reply(card, "do not")
	p.run("approve", p.nextApproval())
	p.run("session", "wait", "fix")
	p.startBridge()
	p.expect(`^Too late: this was \w+ \(cli:.*not used`)
	p.must(p.prompts("do not") == 0, "a denial became a prompt")
}

func TestAReplyDeniesEitherCopyOfACard(t *testing.T) {
	p := inTopic(t, "", "")
	var repeated atomic.Bool
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if strings.Contains(call.Text, "wants to run") && !repeated.Swap(true) {
			return botapi.ResetAfter()
		}
		return botapi.Fault{}
	})
	unrecorded := p.ask(askSteps("make it"), "make it")
	p.expect("make it")
	p.Reply(unrecorded, "do not")
	p.expect("heard: My reason: do not")
}

func TestAForwardedReplyDeniesNothing(t *testing.T) {
	p := inTopic(t, "", "")
	p.Forwarding("Someone").Reply(p.ask(askSteps("make it"), "make it"), "no")
	p.expect("no answer")
	p.check(0, "approvals list", "make it")
}

func TestCardsAreApprovedTogether(t *testing.T) {
	p := inTopic(t, "", "")
	p.put("job", askAtOnce("make one", "make two", "make three", "make "+strings.Repeat("long ", 1000)))
	first := p.ask("@job", `(?s)^4 cards wait.*3\. execute make \w+\nThat leaves 1 card`)
	p.tap(p.expect("wants to run a command\nmake two"), "Deny")
	offer := p.expect(`^3 cards wait.*\n1\. execute make (one|three)\n2\. execute make (one|three)\n`)
	p.must(strings.Contains(p.toast(p.tap(first, "Approve these 3")), "expired"), "an offer outlived one of its cards")

	p.Reply(offer, "none of these")
	p.expect("answers no card")
	p.tap(offer, "Approve these 2")
	p.expectDeleted(offer)
	p.eventually("only the long one to wait", func() bool { return gjson.Get(p.run("approvals", "list", "--json"), "#").Int() == 1 })
	p.tap(p.expect("Shortened"), "Deny")
	p.expect("^r0: once\nr1: no\nr2: once\nr3: no$")
}

func TestARuleForThisTurnEndsWithIt(t *testing.T) {
	p := inTopic(t, "", "")
	p.tap(p.ask(askSteps("go test ./a")+askSteps("go test ./b"), "go test ./a"), "For this turn: go test")
	p.expect("^once\n+once$")
	p.tap(p.ask(askSteps("go test ./c"), "(?s)wants to run.*go test ./c"), "Always in this session")
	p.expect("^once$")
	p.press(p.ask("/rules", "^1. Allows commands that start with go test\nIn the session fix$"), "Revoke 1", "No rule is remembered")
	p.ask(askSteps("go test ./d"), "(?s)wants to run.*go test ./d")
}

func TestACardIsMeasuredInCharacters(t *testing.T) {
	p := inTopic(t, "", "")
	line := strings.Repeat("語😀", 1600)
	p.put("job", `call fs/write_text_file {"path":"$W/a.txt","content":"`+line+`"}`)
	card := p.ask("@job", "wants to change")
	p.must(strings.Contains(card.Text, line) && !strings.Contains(card.Text, "Shortened"), "a card that fits was shortened")
}

func TestAFailedCommandGetsNoTick(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask(commandSteps("make -f missing")+"text over", "make -f missing")
	p.run("approve", p.nextApproval())
	p.expect(`^✖️ make -f missing: exit [1-9]`)
	p.expect("over$")
	p.ask("/permissions approve-all", "mode is approve-all")
	p.ask(commandSteps("sh -c 'exit 3'"), `▶️ Allowed: execute sh -c 'exit 3'\n✖️ sh -c 'exit 3': exit 3$`)
	p.must(p.count("✔️") == 0, "there is a tick")
}
