package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"syscall"
	"testing"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/testkit/botapi"
)

var (
	chaosFaults = flag.Int("chaos.faults", 30, "how many faults TestChaos inflicts")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "the seed of its choices; the timing of the processes is not seeded")
)

const chaosSessions = 20

// chaos keeps 20 sessions at work from the phone, the API and an editor, and runs errands beside them, while things break.
type chaos struct {
	*phone
	random *rand.Rand
	host   *client.Fleet
	topics []int
	// editor is attached to the first session. owed holds the ids of its prompts that have had no response.
	editor *editor
	owed   map[int64]bool

	// sent counts the prompts, and acknowledged holds the numbers of those that must run.
	sent         int
	acknowledged []int
	// tapped holds when each card was last tapped.
	tapped    map[int]time.Time
	armed     chan botapi.Fault
	stalled   []net.Conn
	inflicted map[string]int
}

func TestChaos(t *testing.T) {
	c := &chaos{
		phone: pairedPhone(t, ""), random: rand.New(rand.NewPCG(*chaosSeed, 0)),
		tapped: map[int]time.Time{}, armed: make(chan botapi.Fault, *chaosFaults), inflicted: map[string]int{},
	}
	c.host = c.client("chaos")
	for i := range chaosSessions {
		c.open(fmt.Sprint("s", i))
		c.topics = append(c.topics, c.topic)
	}
	c.telegram.Intercept(func(botapi.Call) (fault botapi.Fault) {
		select {
		case fault = <-c.armed:
		default:
		}
		return fault
	})

	c.attachEditor()
	errands := c.startErrands()

	for i := range *chaosFaults {
		c.prompt()
		c.prompt()
		c.work(c.random.IntN(16))
		// At the end the host and the bridge are spared, or their leaks would die with them.
		c.strike(i < *chaosFaults*4/5)
	}
	for _, conn := range c.stalled {
		conn.Close()
	}
	errands.finish(c.answerCards)
	c.eventually("the editor's prompts to end", func() bool {
		c.answerCards()
		return len(c.owed) == 0
	})
	turns := c.settle()
	c.editor.kill()
	c.hasty = c.inflicted["kill the bridge"]
	c.checkPrompts(turns)
	c.checkActions()
	c.checkLeftovers()
	t.Logf("seed %d: %v", *chaosSeed, c.inflicted)
}

// prompt asks for one action, in one of the three ways that an agent can.
func (c *chaos) prompt() {
	c.sent++
	line := fmt.Sprintf("echo act-%d. >> actions", c.sent)
	script := []string{
		fmt.Sprintf(`call terminal/create {"command":%q}`+"\n"+`call terminal/wait_for_exit {"terminalId":"$TERM"}`+"\n", line),
		fmt.Sprintf(`call fs/write_text_file {"path":"$W/act-%d.","content":"x"}`+"\n", c.sent),
		askSteps(line) + "if-allowed sh " + line + "\n",
	}[c.random.IntN(3)] + fmt.Sprintf("text reply-%d.", c.sent)
	session := c.random.IntN(chaosSessions+2) % chaosSessions
	if session == 0 {
		c.owed[int64(c.editor.prompt(script))] = true
		return // the editor hears nothing until the turn ends, so settle finds it in the log
	}
	if c.random.IntN(3) > 0 {
		c.Say(c.topics[session], script)
	} else if _, err := c.host.Sessions().Submit(c.Context(), model.Submission{Session: model.SessionSpec{Name: fmt.Sprint("s", session)}, Prompt: model.Prompt{Text: script}}); err != nil {
		return
	}
	c.acknowledged = append(c.acknowledged, c.sent)
}

// work answers cards until the bridge has made so many more calls, or has gone quiet.
func (c *chaos) work(calls int) {
	ctx, cancel := context.WithTimeout(c.Context(), 1500*time.Millisecond)
	defer cancel()
	target := c.telegram.CallCount() + calls
	_ = c.telegram.Wait(ctx, func() bool {
		c.answerCards()
		return c.telegram.CallCount() >= target
	})
}

// attachEditor takes the place of any earlier one.
func (c *chaos) attachEditor() {
	if c.editor != nil {
		c.editor.kill()
	}
	c.editor, c.owed = c.openEditor("{}"), map[int64]bool{}
	c.editor.session = "s0"
	c.eventually("the editor to load its session", func() bool {
		return c.editor.call("session/load", `{$S,"cwd":"$W","mcpServers":[]}`).Get("result").Exists()
	})
}

// answerCards does so in the editor and on the phone, which both have the first session's.
func (c *chaos) answerCards() {
	for len(c.editor.incoming) > 0 {
		switch message := c.editor.expect(""); {
		case message.Get("method").Str == "session/request_permission":
			c.editor.choose(message, message.Get(`params.options.#(kind=="allow_once").optionId`).Str)
		case !message.Get("method").Exists():
			delete(c.owed, message.Get("id").Int())
		}
		c.editor.seen = nil
	}
	for _, m := range c.Latest(400) {
		if _, isCard := m.Button("Deny"); isCard && !m.Deleted && time.Since(c.tapped[m.ID]) > 5*time.Second {
			c.tapped[m.ID] = time.Now()
			c.TapData(m, m.Buttons[m.ID%4/3].Data) // one in four is denied
		}
	}
}

func (c *chaos) strike(mayKill bool) {
	arm := func(fault botapi.Fault) func() { return func() { c.armed <- fault } }
	faults := []struct {
		name    string
		inflict func()
	}{
		{"kill an agent", func() { c.kill("scripted-agent") }},
		{"429", arm(botapi.TooManyRequests(1))},
		{"502", arm(botapi.BadGateway())},
		{"reset", arm(botapi.Reset())},
		{"reset after handling", arm(botapi.ResetAfter())},
		{"stall a client", c.stall},
		{"kill the editor", c.attachEditor},
		{"kill the host", func() { c.kill("acpbot host") }},
		{"kill the bridge", c.restartBridge},
	}
	if !mayKill {
		faults = faults[:len(faults)-2]
	}
	fault := faults[c.random.IntN(len(faults))]
	c.inflicted[fault.name]++
	fault.inflict()
}

// kill ends one of this test's processes that run a program, as soon as there is one.
func (c *chaos) kill(program string) {
	choice := c.random.Int()
	c.eventually(program+" to be running", func() bool {
		if c.answerCards(); program == "scripted-agent" && len(c.processes(program)) == 0 {
			_, _ = c.host.Sessions().Resume(c.Context(), "s0", api.ResumeRequest{})
		}
		pids := c.processes(program)
		return len(pids) > 0 && syscall.Kill(pids[choice%len(pids)], syscall.SIGKILL) == nil
	})
}

// stall follows the whole log without ever reading it, or sends half a request.
func (c *chaos) stall() {
	request := []string{"GET /v1/events?follow=true HTTP/1.1\r\nHost: a\r\n\r\n", "POST /v1/prompts HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{"}[c.random.IntN(2)]
	c.eventually("a host to stall at", func() bool {
		conn, err := new(net.Dialer).DialContext(c.Context(), "unix", c.socket())
		if err == nil {
			c.stalled = append(c.stalled, conn)
			_, err = conn.Write([]byte(request))
		}
		return err == nil
	})
}

// settle waits for every prompt to end, for as long as any do, and returns the end of each by its number.
func (c *chaos) settle() map[int][]model.Event {
	numbers, ends, after := map[int64]int{}, map[int][]model.Event{}, int64(0)
	unended := func() int {
		return len(slices.DeleteFunc(slices.Clone(c.acknowledged), func(n int) bool { return len(ends[n]) > 0 }))
	}
	for left := max(1, unended()); left > 0; left = unended() {
		ended := len(ends)
		c.eventually(fmt.Sprint(left, " prompts to end"), func() bool {
			c.answerCards()
			for event, err := range c.host.Events(c.Context(), api.EventQuery{After: after}) {
				if err != nil {
					break
				}
				switch after = event.Seq; event.Type {
				case model.EventQueued:
					if marked := marks("reply", event.Text); len(marked) > 0 { // the others are errands
						numbers[event.Turn] = marked[0]
						c.acknowledged = append(c.acknowledged, marked[0])
					}
				case model.EventTurnEnded:
					if n, marked := numbers[event.Turn]; marked {
						ends[n] = append(ends[n], event)
					}
				default:
				}
			}
			return len(ends) > ended || unended() == 0
		})
	}
	return ends
}
