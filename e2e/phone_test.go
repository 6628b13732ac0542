package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/testkit/botapi"
)

// phone is a machine with a bridge, the fake Bot API, and a person at the other end of that.
type phone struct {
	machine
	*botapi.User
	telegram *botapi.Server
	// restarting guards bridge, which a fault may restart.
	restarting sync.Mutex
	bridge     *exec.Cmd
	// topic is the thread that say and the rest use; seen holds the messages that have been matched.
	topic int
	seen  map[int]string
	// refusals is how many calls the test expects Telegram to refuse as malformed.
	refusals int
	// hasty is how many calls may come before a retry_after is over, because the bridge was killed as it heard of it.
	hasty int
}

// newPhone starts an unpaired bridge. More config follows its [telegram] keys.
func newPhone(t *testing.T, config string) *phone {
	t.Helper()
	return newMachine(t).addPhone(config)
}

func (m machine) addPhone(config string) *phone {
	m.Helper()
	t := m.T
	p := &phone{machine: m, telegram: botapi.New(), seen: map[int]string{}}
	p.User = p.telegram.User(100, "Operator")
	if !strings.Contains(config, "pace =") {
		config = "pace = '0'\n" + config
	}
	p.put("config.toml", fmt.Sprintf("%s[repos]\ndemo = '%s/w'\n[telegram]\napi_url = %q\n%s", p.content("config.toml"), p.dir, p.telegram.URL, config))
	p.put("telegram-token", botapi.Token+"\n")
	t.Cleanup(func() {
		p.restarting.Lock()
		p.killBridge()
		p.restarting.Unlock()
		p.telegram.Close()
		if refused := p.telegram.Refusals(); len(refused) != p.refusals {
			t.Errorf("Telegram refused: %+v", refused)
		}
		if early := p.telegram.Violations(); len(early) > p.hasty {
			t.Errorf("these calls came too soon: %+v", early)
		}
		log := p.content("bridge.log")
		if _, secret, _ := strings.Cut(botapi.Token, ":"); strings.Contains(log+p.content("state/host.log")+p.content("state/bridge.json")+p.chat(), secret) {
			t.Error("the token has leaked")
		}
		if t.Failed() {
			t.Logf("the chat:\n%s\nthe bridge's log:\n%s", model.Tail(p.chat(), 20_000), model.Tail(log, 5000))
		}
	})
	p.startBridge()
	return p
}

// pairedPhone is newPhone with its user as the operator.
func pairedPhone(t *testing.T, config string) *phone {
	t.Helper()
	t.Parallel()
	p := newPhone(t, config)
	p.pair()
	return p
}

// inTopic is pairedPhone in the topic of a session named fix, whose agent has these answers.
func inTopic(t *testing.T, config, answers string) *phone {
	t.Helper()
	p := pairedPhone(t, config)
	p.put("setup", answers)
	p.open("fix")
	return p
}

func (p *phone) startBridge() {
	p.Helper()
	log, err := os.OpenFile(filepath.Join(p.dir, "bridge.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		p.Fatal(err)
	}
	defer log.Close()
	p.bridge = p.command("bridge", "telegram")
	p.bridge.Stderr = log
	if err := p.bridge.Start(); err != nil {
		p.Fatal(err)
	}
}

func (p *phone) killBridge() {
	_ = p.bridge.Process.Kill()
	_ = p.bridge.Wait()
}

func (p *phone) restartBridge() {
	p.restarting.Lock()
	defer p.restarting.Unlock()
	if p.Context().Err() != nil {
		return
	}
	p.killBridge()
	p.startBridge()
}

func (p *phone) pair() {
	p.Helper()
	p.Say(0, "hello")
	p.run("pair", "approve", regexp.MustCompile(`code is (\w+)`).FindStringSubmatch(p.expectIn(0, "code is").Text)[1])
	p.expectIn(0, "Paired")
}

// open starts a session in the repo demo, and moves to its topic.
func (p *phone) open(name string) {
	p.Helper()
	p.Say(0, "/new demo "+name)
	p.enter(name)
}

func (p *phone) enter(name string) {
	p.Helper()
	p.topic = p.expectIn(anywhere, `^\w+/`+name+`\n(?s:.*)Write here`).Thread
}

func (p *phone) await(what string, done func() bool) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), patience)
	defer cancel()
	if p.telegram.Wait(ctx, done) != nil {
		p.Fatalf("gave up waiting for %s", what)
	}
}

// eventually is await for what Telegram does not see.
func (p *phone) eventually(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

const anywhere = -1

var turnBubble = regexp.MustCompile(`^⏳ .* · \d[\dhm]*s(\n|$)`)

// expectIn waits for a message of the bot's that matches, and that has not been matched as it now stands.
// A file's name follows its caption. A turn's bubble counts only for a pattern with a ⏳, as timing decides which steps it names.
func (p *phone) expectIn(thread int, pattern string) (found botapi.Message) {
	p.Helper()
	wanted := regexp.MustCompile(pattern)
	p.await(pattern, func() bool {
		for _, m := range p.Messages() {
			if turnBubble.MatchString(m.Text) && !strings.Contains(pattern, "⏳") {
				continue
			}
			if m.FromBot && !m.Deleted && (thread == anywhere || m.Thread == thread) && p.seen[m.ID] != look(m) && wanted.MatchString(m.Text+m.File.Name) {
				found, p.seen[m.ID] = m, look(m)
				return true
			}
		}
		return false
	})
	return found
}

func look(m botapi.Message) string { return fmt.Sprint(m.Edits, m.Text) }

func (p *phone) expect(pattern string) botapi.Message {
	p.Helper()
	return p.expectIn(p.topic, pattern)
}

// ask says something in the topic, and waits for an answer.
func (p *phone) ask(text, answer string) botapi.Message {
	p.Helper()
	p.Say(p.topic, text)
	return p.expect(answer)
}

func (p *phone) tap(m botapi.Message, label string) string {
	p.Helper()
	id, err := p.Tap(m, label)
	if err != nil {
		p.Fatal(err)
	}
	return id
}

// press taps a button, and waits for its message to be edited to match.
func (p *phone) press(m botapi.Message, label, answer string) botapi.Message {
	p.Helper()
	p.tap(m, label)
	edited := p.expectIn(m.Thread, answer)
	if edited.ID != m.ID {
		p.Fatalf("%q was answered with a new message", label)
	}
	return edited
}

func (p *phone) toast(tap string) (text string) {
	p.Helper()
	p.await("the answer to a tap", func() bool {
		return slices.ContainsFunc(p.telegram.Answers(), func(a botapi.Answer) bool {
			text = a.Text
			return a.Callback == tap
		})
	})
	return text
}

func (p *phone) expectDeleted(m botapi.Message) {
	p.Helper()
	p.await("the deletion of "+m.Text, func() bool {
		return slices.ContainsFunc(p.Messages(), func(now botapi.Message) bool { return now.ID == m.ID && now.Deleted })
	})
}

// expectNone waits until the topic shows no message of the bot's that matches.
func (p *phone) expectNone(pattern string) {
	p.Helper()
	unwanted := regexp.MustCompile(pattern)
	p.await(pattern+" to go", func() bool {
		return !slices.ContainsFunc(p.Sees(p.topic), func(m botapi.Message) bool { return m.FromBot && unwanted.MatchString(m.Text) })
	})
}

// expectChanges finds a turn's changes: in the message that they go with or, if they were slow to count, in their own.
func (p *phone) expectChanges(with botapi.Message, pattern string) botapi.Message {
	p.Helper()
	if regexp.MustCompile(pattern).MatchString(with.Text) {
		return with
	}
	return p.expectIn(with.Thread, pattern)
}

// awaitRecord waits until the bridge has a record of what it has sent so far, so that killing it repeats none of that.
func (p *phone) awaitRecord() {
	p.Helper()
	p.ask("/ping", "The host answered")
}

func (p *phone) expectTopicName(name string) {
	p.Helper()
	p.await("the topic to be called "+name, func() bool { return slices.Contains(p.Topics(), botapi.Topic{ID: p.topic, Name: name}) })
}

// calls is how often the bot has called a method.
func (p *phone) calls(method string) int {
	return len(slices.DeleteFunc(p.telegram.Calls(), func(call botapi.Call) bool { return call.Method != method }))
}

// count is how many of the bot's messages match, deleted ones included.
func (p *phone) count(pattern string) (n int) {
	wanted := regexp.MustCompile(pattern)
	for _, m := range p.Messages() {
		if m.FromBot && wanted.MatchString(m.Text) {
			n++
		}
	}
	return n
}

// prompts is how many of the agent's prompts hold a text.
func (p *phone) prompts(text string) (n int) {
	for line := range strings.Lines(p.content("received.log")) {
		if strings.Contains(line, `"session/prompt"`) && strings.Contains(line, text) {
			n++
		}
	}
	return n
}

func (p *phone) chat() (text string) {
	for _, m := range p.Messages() {
		who := map[bool]string{true: "bot", false: "user"}[m.FromBot]
		if m.FromBot && !m.Silent {
			who += ", rings"
		}
		if m.Deleted {
			who += ", deleted"
		}
		var labels string
		for _, button := range m.Buttons {
			labels += " [" + button.Label + "]"
		}
		text += fmt.Sprintf("#%d in %d (%s) %.900s%s\n", m.ID, m.Thread, who, cmp.Or(m.Text, m.File.Name), labels)
	}
	return text
}

func (p *phone) must(holds bool, format string, args ...any) {
	p.Helper()
	if !holds {
		p.Fatalf(format, args...)
	}
}

// commandSteps asks to run a line, and then runs it in acpbot's terminal.
func commandSteps(line string) string {
	return fmt.Sprintf(`tool {"toolCallId":"c","kind":"execute","title":"Shell","rawInput":{"command":%q}}
perm {"toolCallId":"c"}
call terminal/create {"command":%[1]q}
tool-update {"toolCallId":"c","status":"in_progress","content":[{"type":"terminal","terminalId":"$TERM"}]}
call terminal/wait_for_exit {"terminalId":"$TERM"}
tool-update {"toolCallId":"c","status":"completed"}
`, line)
}

func askSteps(line string) string {
	return fmt.Sprintf(`perm {"toolCallId":"c","kind":"execute","rawInput":{"command":%q}}`+"\n", line)
}

// crash kills the host.
func (m machine) crash() {
	m.Helper()
	if err := syscall.Kill(int(gjson.Get(m.run("host", "status", "--json"), "pid").Int()), syscall.SIGKILL); err != nil {
		m.Fatal(err)
	}
}
