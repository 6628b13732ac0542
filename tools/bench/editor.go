package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// editor is the least client of `acpbot acp`. It allows whatever it is asked.
type editor struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	session string
}

func (l *lab) openEditor() *editor {
	e := &editor{process: l.command("acpbot", "acp")}
	e.in, e.out = must(e.process.StdinPipe()), bufio.NewReader(must(e.process.StdoutPipe()))
	check(e.process.Start())
	e.call("initialize", `{"protocolVersion":1}`)
	result, _ := e.call("session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, l.work()))
	e.session = result.Get("sessionId").Str
	return e
}

func (e *editor) close() {
	check(e.in.Close())
	check(e.process.Wait())
}

// call returns a request's result, and what the agent said meanwhile.
func (e *editor) call(method, params string) (result gjson.Result, said string) {
	must(fmt.Fprintf(e.in, `{"jsonrpc":"2.0","id":0,"method":%q,"params":%s}`+"\n", method, params))
	var text strings.Builder
	for {
		switch message := gjson.Parse(must(e.out.ReadString('\n'))); message.Get("method").Str {
		case "":
			if failure := message.Get("error"); failure.Exists() {
				check(fmt.Errorf("%s: %s", method, failure))
			}
			return message.Get("result"), text.String()
		case "session/request_permission":
			must(fmt.Fprintf(e.in, `{"jsonrpc":"2.0","id":%s,"result":{"outcome":{"outcome":"selected","optionId":%s}}}`+"\n",
				message.Get("id").Raw, message.Get(`params.options.#(kind=="allow_once").optionId`).Raw))
		default:
			text.WriteString(message.Get("params.update.content.text").Str)
		}
	}
}

func (e *editor) prompt(text string) string {
	_, said := e.call("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":%s}]}`, e.session, must(json.Marshal(text))))
	return said
}

// promptAndAllow is editor.prompt for a client of the host's own API.
func (l *lab) promptAndAllow(session, text string) string {
	receipt := must(l.host.Sessions().Submit(l.ctx, model.Submission{
		Session: model.SessionSpec{Name: session, Repo: "work"}, Prompt: model.Prompt{Text: text},
	}))
	var said strings.Builder
	for event, err := range l.host.Events(l.ctx, api.EventQuery{Session: receipt.Session, After: receipt.After, Follow: true}) {
		check(err)
		switch event.Type {
		case model.EventTurnEnded:
			return said.String()
		case model.EventApproval:
			must(l.host.Approvals().Answer(l.ctx, event.Approval.ID, model.Answer{Allow: true}))
		case model.EventText:
			said.WriteString(event.Text)
		default:
		}
	}
	return said.String()
}

func measureEditor(l *lab) {
	const chunks, size = 50_000, 6
	l.startHost()
	e := l.openEditor()
	defer e.close()

	roundTrip := func(prompt func(string) string) func() time.Duration {
		return func() time.Duration { // as the agent times it, after a moment's quiet
			var asked, heard int64
			must(fmt.Sscanf(prompt("sleep 20ms\ntimed "+askToMake), "once\n%d %d", &asked, &heard))
			return time.Duration(heard - asked)
		}
	}
	took := alternate(200, roundTrip(e.prompt), roundTrip(func(text string) string { return l.promptAndAllow("direct", text) }))
	added := took[0].median() - took[1].median()
	row("a request's round trip through `acpbot acp`", "under 1 ms more than through the API", added < time.Millisecond,
		"%s, %.2f ms more than its %s", took[0], added.Seconds()*1000, took[1])

	burst := fmt.Sprint("burst ", chunks)
	took = alternate(9, func() time.Duration {
		began := time.Now()
		fresh := l.openEditor()
		defer fresh.close()
		if said := fresh.prompt(burst); len(said) != chunks*size {
			check(fmt.Errorf("the editor got %d bytes", len(said)))
		}
		return time.Since(began)
	}, l.turn(burst, chunks*size-1))
	row("50,000 chunks through it, from its start", "at most twice what `run` takes", took[0].times(took[1]) <= 2,
		"%s, %.1f times its %s", took[0], took[0].times(took[1]), took[1])
}
