package e2e

import (
	"context"
	"fmt"
	"testing"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// A parent and its child start turns in each other for as long as they can, so a close meets the exchange at any point.
func TestClosingEndsAnExchangeWithAChild(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("config.toml", defaultConfig+"[sessions]\nundo = false\n[agents.quiet]\ncommand = [\"scripted-agent\", \"quiet\"]\n")
	m.put("quiet", "== session/prompt\ntext done\n")
	m.put("setup", `== session/prompt
mcp acpbot/agent_spawn {"name":"c","prompt":"hello","agent":"quiet"}
mcp acpbot/agent_send {"name":"c","message":"again"}
`)
	m.git("init", "-q")
	m.git("commit", "-q", "--allow-empty", "-m", "start")
	m.run("audit")
	host := m.client("closer")

	for round := range 20 {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		name := fmt.Sprint("p", round)
		spec := model.SessionSpec{Name: name, Cwd: m.dir + "/w", Permissions: "approve-all"}
		if _, err := host.Sessions().Submit(ctx, model.Submission{Session: spec, Prompt: model.Prompt{Text: "go"}}); err != nil {
			t.Fatal(err)
		}
		turns := 0
		for event, err := range host.Events(ctx, api.EventQuery{Session: name, Follow: true}) {
			if err != nil {
				t.Fatal(err)
			}
			if event.Type == []model.EventType{model.EventStarted, model.EventTurnEnded}[round%2] {
				turns++
			}
			if turns == 2 {
				break
			}
		}

		closed, err := host.Sessions().Close(ctx, name)
		cancel()
		if open := m.json("session", "list", "--open").Array(); err != nil || len(open) > 0 {
			t.Fatalf("round %d: %v; %s; still open: %v", round, err, closed.Kept, open)
		}
	}
}
