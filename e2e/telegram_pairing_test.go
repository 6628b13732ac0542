package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/botapi"
)

func TestAStrangerGetsACodeAndNothingElse(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it"), "make it")
	reply, stranger := p.expectIn(0, "is open"), p.telegram.User(200, "Evil\x1b[2J")
	for _, text := range []string{"/sessions", "/new demo x", "hello", "/ping", "/help"} {
		stranger.Say(0, text)
	}
	stranger.SayInGroup("/ping")
	p.SayInGroup("/new demo grouped")
	stranger.TapData(card, card.Buttons[0].Data)
	stranger.TapData(botapi.Message{Chat: stranger.ID, ID: card.ID}, card.Buttons[0].Data)
	stranger.React(card, nil, []botapi.Reaction{botapi.Emoji("👍")})
	stranger.React(botapi.Message{Chat: stranger.ID, ID: card.ID}, nil, []botapi.Reaction{botapi.Emoji("👍")})
	last := p.telegram.User(300, "Last")
	last.Say(0, "hi")
	p.await("the strangers' lane to drain", func() bool { return len(last.Messages()) == 2 })

	told := slices.DeleteFunc(stranger.Messages(), func(m botapi.Message) bool { return !m.FromBot })
	p.must(len(told) == 3 && told[0].Text == told[2].Text && strings.Contains(told[0].Text, "pairing code"), "%+v", told)
	p.must(len(p.telegram.Messages(botapi.Group)) == 2 && reply.Silent, "the bot spoke in a group")
	p.check(0, "session list --json", `^\[\{"name":"fix","title":"(?:[^"\\]|\\.)*"[^}]*"waiting":1,"queued":0[^}]*\}\]`)
	p.check(0, "pair list", `Evil\\x1b\[2J \(id 200\)`)
	p.check(1, "pair approve "+gjson.Get(p.run("pair", "list", "--json"), "#(user_id==200).code").Str, "already the operator")
}

func TestClearingThePairingHasEffectAtOnce(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it")+"text secret reply", "make it")
	p.check(0, "pair status --json", `"paired":true,"user_id":100`, `"running":true`)
	p.check(0, "pair clear", `unpaired from Operator \(id 100\)`)
	p.tap(card, "Run")
	p.ask("text too late", "pairing code")
	p.check(0, "approvals list", "make it")
	p.check(4, "pair approve nosuch", "no pairing code")

	former := p.User
	p.User, p.seen = p.telegram.User(200, "Next"), map[int]string{}
	p.pair()
	p.tap(p.expectIn(0, `(?s)^fix\n.*make it`), "Run")
	p.check(0, "session wait fix")
	p.User = former
	p.must(p.count("secret reply") == 0 && p.prompts("too late") == 0, "the former operator still counts")
}

func TestSetupPairsAPhone(t *testing.T) {
	p := &phone{machine: newcomer(t), telegram: botapi.New(), seen: map[int]string{}}
	t.Cleanup(p.telegram.Close)
	p.User = p.telegram.User(100, "Operator")
	p.put(configFile, "default_agent = 'demo'\n[telegram]\napi_url = '"+p.telegram.URL+"'\n")
	p.telegram.SetTopics(false)
	s := p.startWizard()
	s.answer("approvals from Telegram", "y")
	s.answer("/newbot", botapi.Token+"\r")
	s.answer("Voice in Telegram", "\r")
	s.answer("Other machines", "\r")
	s.answer("Save this", "\r")
	s.answer("t.me/fake_bot", "wrong\r")
	s.expect("Not paired: there is no pairing code")
	p.check(0, "doctor", `ok +telegram bridge: running`, `warning +telegram pairing: there is no operator\n +fix: .*@fake_bot`)
	p.Say(0, "/start")
	s.press(strings.Fields(p.expectIn(0, "code is").Text)[4][:6] + "\r")
	s.expect(`Paired with Operator \(id 100\)`)
	s.exits(0)
	p.check(0, "doctor", `ok +telegram topics: on`, `warning +telegram bridge: not running.*\n +fix: .*service install`, `ok +telegram pairing: the operator is Operator`)
}

func TestSetupSaysWhenItCannotTurnOnTopics(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "")
	p.telegram.SetTopics(false)
	p.telegram.Lack(botapi.Settings)
	p.with("ACPBOT_BOT_TOKEN="+botapi.Token).check(0, "setup --telegram --test-turn=false", "turn on Threaded Mode")
}
