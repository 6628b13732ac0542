package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/testkit/botapi"
)

// phone is a lab with a paired bridge.
type phone struct {
	*lab
	*botapi.User
	telegram *botapi.Server
	bridge   *exec.Cmd
}

// withPhone turns pacing off: it would measure Telegram's limit, not acpbot.
func (l *lab) withPhone(use func(*phone)) {
	p := &phone{lab: l, telegram: botapi.New(), bridge: l.command("acpbot", "bridge", "telegram")}
	defer p.telegram.Close()
	l.configure(fmt.Sprintf("telegram.api_url = %q\ntelegram.pace = '0'\n", p.telegram.URL))
	p.User, p.bridge.Env = p.telegram.User(100, "Operator"), append(p.bridge.Env, config.EnvBotToken+"="+botapi.Token)
	l.startHost()
	must(l.host.Pairing().Approve(l.ctx, must(l.host.Pairing().Request(l.ctx, model.Account{UserID: p.ID})).Code))
	check(p.bridge.Start())
	defer p.bridge.Wait()         //nolint:errcheck // it was killed
	defer p.bridge.Process.Kill() //nolint:errcheck // it may have gone
	p.await("Paired")
	use(p)
}

// await waits for a text among the bot's latest messages.
func (p *phone) await(text string) (found botapi.Message) {
	ctx, cancel := context.WithTimeoutCause(p.ctx, time.Minute, fmt.Errorf("no message came with %q", text))
	defer cancel()
	check(p.telegram.Wait(ctx, func() bool {
		return slices.ContainsFunc(p.Latest(5), func(m botapi.Message) bool {
			found = m
			return m.FromBot && strings.Contains(m.Text, text)
		})
	}))
	return found
}

// approvals has agents ask in turn, and taps each card. The agent and the fake take the times, from the one clock.
func (p *phone) approvals(count int, session func(i int) string) (toCard, toAgent samples) {
	// The bridge needs this long to finish with the last card, which a person would always give it.
	const rest = 20 * time.Millisecond
	for i := range count {
		line := fmt.Sprintf("make part-%d-of-it", i)
		request := fmt.Sprintf(`{"toolCallId":"t","kind":"execute","rawInput":{"command":%q}}`, line)
		receipt := must(p.host.Sessions().Submit(p.ctx, model.Submission{
			Session: model.SessionSpec{Name: session(i)},
			Prompt:  model.Prompt{Text: fmt.Sprintf("sleep %s\ntimed perm %s", rest, request)},
		}))

		card := p.await(line + "\nIn: ")
		time.Sleep(rest)
		tapped := time.Now()
		must(p.Tap(card, "Run"))
		time.Sleep(rest) // asking the host any sooner would take a core from what is being timed
		var reply strings.Builder
		turn := api.EventQuery{Session: receipt.Session, After: receipt.After, Follow: true}
		for event, err := range p.host.Events(p.ctx, turn) {
			check(err)
			if event.Type == model.EventTurnEnded {
				break
			} else if event.Type == model.EventText {
				reply.WriteString(event.Text)
			}
		}

		var asked, heard int64
		must(fmt.Sscanf(reply.String(), "once\n%d %d", &asked, &heard))
		toCard, toAgent = append(toCard, card.Time.Sub(time.Unix(0, asked))), append(toAgent, time.Unix(0, heard).Sub(tapped))
	}
	return toCard, toAgent
}

func measurePhone(l *lab) {
	const sessions, idle = 20, time.Minute
	l.withPhone(func(p *phone) {
		name := func(i int) string { return fmt.Sprint("s", i%sessions) }
		for i := range sessions {
			p.Say(0, "/new work "+name(i))
			p.await("work/" + name(i) + " is open")
			output(l.command("acpbot", "run", "--session", name(i), "mcp-tools acpbot")) // real agents connect to their tools
		}

		toCard, toAgent := p.approvals(100, name)
		row("request to card, durably", "under 3 ms", toCard.median() < 3*time.Millisecond, "%s", toCard)
		row("tap to agent, durably", "under 3 ms", toAgent.median() < 3*time.Millisecond, "%s", toAgent)

		pids := []int{must(l.host.Status(l.ctx)).PID, p.bridge.Process.Pid}
		memory := mebibytes("smaps_rollup", "Pss", pids...)
		row("host and bridge with 20 live sessions, just after 100 approvals", "under 40 MiB", memory < 40,
			"%.1f MiB PSS", memory)

		time.Sleep(idle / 4) // the last turn's work is not idling
		before := cpuTime(pids...)
		time.Sleep(idle)
		used := cpuTime(pids...) - before
		row("their CPU in an idle minute", "none: under 0.1% of a core", used < idle/1000, "%s", ms(used))
	})
}
