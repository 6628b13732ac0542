package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/botapi"
)

// TestTheWholeFlow pairs, opens a topic, and has a config edit approved on the phone and a restart at the machine.
func TestTheWholeFlow(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"none", "killed after each step", "killed in each call", "429s"} {
		t.Run(trouble, func(t *testing.T) {
			t.Parallel()
			p := newPhone(t, "")
			p.put("w/app.conf", "port = 80\n")
			p.put("job", `call fs/write_text_file {"path":"$W/app.conf","content":"port = 8080\n"}`+"\n"+
				commandSteps("echo restarted | tee -a restarts")+`text "**All** done."`)
			step := p.inflict(trouble)

			p.Say(0, "hello")
			step()
			p.expectIn(0, "code is")
			p.run("pair", "approve", gjson.Get(p.run("pair", "list", "--json"), "0.code").Str)
			step()
			p.expectIn(0, "Paired")
			p.Say(0, "/new demo fix")
			step()
			p.enter("fix")
			p.Say(p.topic, "@job")
			step()
			edit := p.expect(`(?s)wants to change files.*-port = 80\n\+port = 8080.*app\.conf`)
			step()
			p.must(p.content("w/app.conf") == "port = 80\n" && !edit.Silent, "before the tap: %+v", edit)
			p.tap(edit, "Approve")
			step()
			restart := p.expect(`(?s)wants to run a command\necho restarted \| tee -a restarts\nIn: ` + regexp.QuoteMeta(p.dir))
			step()
			p.run("approve", gjson.Get(p.run("approvals", "list", "--json"), "0.id").Str)
			step()
			reply := p.expect("All done.$")
			step()
			if trouble == "killed after each step" { // a kill may have left a copy, which goes when it is tapped
				p.tap(edit, "Deny")
				p.tap(restart, "Deny")
			}
			p.expectDeleted(edit)
			p.expectDeleted(restart)
			result := p.expect(`restarts: exit 0\nrestarted`)
			p.ask("/status", "idle")

			p.must(!reply.Silent && strings.Contains(reply.HTML, "<b>All</b>") && result.Silent && strings.Contains(result.HTML, "expandable"), "%+v\n%+v", reply, result)
			p.must(p.content("w/app.conf") == "port = 8080\n" && p.content("w/restarts") == "restarted\n" && p.prompts("@job") == 1, "the turn did not run once")
			audit := gjson.Get(p.run("audit", "--json"), "#.by").String()
			p.must(regexp.MustCompile(`^\["telegram:100","cli:\w+"\]$`).MatchString(audit), "audit: %s", audit)
			if trouble != "killed after each step" { // which may fall between a send and its record
				p.must(p.count("All done") == 1 && p.count("wants to") == 2 && len(p.Topics()) == 1, "something was repeated")
				p.expectTopicName("fix: @job")
			}
		})
	}
}

// inflict starts a kind of trouble, and returns what to do after each step of a flow.
func (p *phone) inflict(trouble string) (step func()) {
	var calls atomic.Int64
	switch trouble {
	case "killed after each step":
		return p.restartBridge
	case "killed in each call": // every second one for the chat, before Telegram acts on it
		p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
			if call.Chat == 0 || strings.Contains(call.Text, "pairing code") || calls.Add(1)%2 == 0 {
				return botapi.Fault{}
			}
			p.restartBridge()
			return botapi.Reset()
		})
	case "429s":
		p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
			if call.Chat != 0 && calls.Add(1)%4 == 1 {
				return botapi.TooManyRequests(1)
			}
			return botapi.Fault{}
		})
	}
	return func() {}
}

func TestWhatHappensWhileTheBridgeIsDownIsDelivered(t *testing.T) {
	p := inTopic(t, "", "")
	p.put("w/report.txt", "all green")
	p.ask("until go\n"+askSteps("make one")+`mcp acpbot/telegram_send_file {"path":"report.txt"}`+"\ntext first reply", "⏳")
	p.ask("text second reply\n"+askSteps("make two"), "Queued")
	p.killBridge()
	p.put("go", "")
	p.run("approve", gjson.Get(p.run("approvals", "wait", "--json"), "id").Str)
	p.eventually("the second turn's card", func() bool { return strings.Contains(p.run("approvals", "list"), "make two") })
	p.Say(p.topic, "text third reply")
	p.startBridge()

	p.expect("first reply")
	file, card := p.expect("^report.txt"), p.expect("(?s)wants to run.*make two")
	p.must(string(file.File.Data) == "all green" && p.count("wants to run") == 1, "the file is lost, or the settled card was sent")
	p.restartBridge()
	p.tap(card, "Run")
	p.expect("second reply")
	p.expect("third reply")
}

func TestFloodControlIsOneBudgetForTheChat(t *testing.T) {
	p := pairedPhone(t, "pace = '60ms'")
	p.telegram.LimitRate(50e6, 4)
	var topics []int
	for i := range 3 {
		p.open(fmt.Sprint("s", i))
		topics = append(topics, p.topic)
	}
	var edits atomic.Int64
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if call.Method == "editMessageText" && edits.Add(1) == 2 {
			p.put("go", "")
			return botapi.TooManyRequests(2)
		}
		return botapi.Fault{}
	})
	var busy string
	for i := range 40 {
		busy += fmt.Sprintf("tool {\"toolCallId\":\"t%d\",\"title\":\"step %[1]d\",\"kind\":\"think\"}\nsleep 25ms\n", i)
	}
	began := time.Now()
	for i, topic := range topics {
		p.Say(topic, fmt.Sprintf("%suntil go\ntext **reply** %d", busy, i))
	}
	for i, topic := range topics {
		reply := p.expectIn(topic, fmt.Sprint("reply ", i))
		p.must(strings.Contains(reply.HTML, "<b>") && p.count(fmt.Sprint("^reply ", i)) == 1, "%+v", reply)
	}
	// Each of the three bubbles waits for three paces between edits, and none is edited during the 429.
	most := 3 * (2 + int64((time.Since(began)-2*time.Second)/(3*60*time.Millisecond)))
	p.must(edits.Load() <= most, "%d edits were sent for 120 steps, and the time allowed %d", edits.Load(), most)
}

func TestSendsOutlastEveryFault(t *testing.T) {
	p := inTopic(t, "", "")
	faults := botapi.Script("sendMessage", botapi.BadGateway(), botapi.Reset(), botapi.Refuse(http.StatusForbidden, botapi.Blocked),
		botapi.Refuse(http.StatusBadRequest, botapi.ThreadNotFound), botapi.Refuse(http.StatusBadRequest, botapi.BadEntities))
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if strings.Contains(call.Text, "docs") {
			return faults(call)
		}
		return botapi.Fault{}
	})
	reply := p.ask("text See **the** [docs](https://example.com/d).", "docs")
	p.must(reply.HTML == "" && strings.Contains(reply.Text, "https://example.com/d") && p.count("docs") == 1 && len(p.Topics()) == 1, "%+v", reply)
}

func TestADeletedTopicIsMadeAgain(t *testing.T) {
	for _, strays := range []bool{false, true} {
		t.Run(fmt.Sprint("strays=", strays), func(t *testing.T) {
			p := inTopic(t, "", "")
			p.telegram.SetStrayToMain(strays)
			p.ask(askSteps("make it")+"text the reply", "make it")
			p.await("the bubble", func() bool { return p.count("❓ Waiting") > 0 })
			p.DeleteTopic(p.topic)
			p.run("run", "--session", "fix", "--detach", "text more")
			card := p.expectIn(anywhere, "make it")
			p.tap(card, "Run")
			topics := p.Topics()
			p.expectIn(card.Thread, "the reply")
			p.must(len(topics) == 2 && strings.HasPrefix(topics[1].Name, "fix: ") && card.Thread == topics[1].ID, "%+v", topics)
		})
	}
}

func TestPollingRecoversAndRepeatsNothing(t *testing.T) {
	p := inTopic(t, "poll_timeout = '1s'", "")
	conflict := botapi.Refuse(http.StatusConflict, botapi.OtherPoller)
	p.killBridge()
	p.telegram.Intercept(botapi.Script("getUpdates", conflict, botapi.Hang(), botapi.Reset(), botapi.BadGateway()))
	p.startBridge()
	sent := p.Say(p.topic, "text run the tests")
	p.expect("^run the tests")
	p.restartBridge()
	p.telegram.Redeliver(sent.Update)
	p.ask("text again", "^again")
	p.must(p.prompts("run the tests") == 1, "it ran twice")
	p.must(strings.Join(p.telegram.AllowedUpdates(), " ") == "message edited_message callback_query message_reaction stopped_message_generation", "%v", p.telegram.AllowedUpdates())
	p.check(0, "pair status", `running, pid \d+; Telegram last answered for @fake_bot`)

	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if call.Method == "getUpdates" {
			return conflict
		}
		return botapi.Fault{}
	})
	p.expectIn(0, "second program is polling")
	p.check(0, "pair status", "problem +a second program")
	p.check(1, "doctor", "failed +telegram bridge: a second program")
	p.check(1, "worker", "already running")
}

func TestAStoppedHostStaysStoppedUntilAMessageComes(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("make it"), "make it")
	p.run("host", "stop")
	p.expect("host was stopped during this turn")
	p.expectDeleted(card)
	p.check(1, "host status", "no host is running")
	p.ask("text back again", "^back again")

	card = p.ask(askSteps("make more"), "make more")
	p.ask("text still queued", "Queued")
	p.crash()
	p.expect("Denied, because the host ended before anyone answered: make more")
	p.expect("host died during this turn")
	p.expect("^still queued")
	p.must(strings.Contains(p.toast(p.tap(card, "Run")), "expired"), "a late tap is told")
}

func TestAMessageWaitsForAHostThatMayNotBeStarted(t *testing.T) {
	p := inTopic(t, "", "")
	p.killBridge()
	p.run("host", "stop")
	p.put("config.toml", p.content("config.toml")+"\n[host]\nautostart = false\n")
	p.startBridge()
	p.ask("text at last", "kept, and will be tried.*no host is running")
	host := p.command("host")
	p.must(host.Start() == nil, "the host did not start")
	p.expect("^at last")
	p.run("host", "stop")
	p.must(host.Wait() == nil, "the host did not stop")
}

func TestTheBridgeNeedsAGoodToken(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "")
	p.killBridge()
	p.put("telegram-token", "1:hush")
	p.check(1, "bridge telegram", "does not accept this bot token", "BotFather")
	p.check(0, "pair status", "not running", "problem +Telegram does not accept")
	p.put("config.toml", defaultConfig+"[telegram]\ntoken_file = 'missing'\n")
	p.check(1, "bridge telegram", "there is no bot token", "acpbot setup")
}

func TestTheBridgeGoesThroughAProxy(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "")
	p.killBridge()
	config := strings.Replace(p.content("config.toml"), p.telegram.URL, "http://bots.invalid/", 1)
	p.put("config.toml", config+"proxy = '"+p.telegram.URL+"'\n")
	p.startBridge()
	p.pair()
	p.killBridge()
	p.put("config.toml", config)
	p.machine = p.with("HTTP_PROXY=" + p.telegram.URL)
	p.startBridge()
	p.ask("/ping", "The host answered")
}
