package e2e

import (
	"context"
	"io"
	"strings"
	"testing"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// nextEvent waits for a session's first event of a type.
func (m machine) nextEvent(session string, kind model.EventType) model.Event {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), patience)
	defer cancel()
	for event, err := range m.client("test").Events(ctx, api.EventQuery{Session: session, Follow: true}) {
		if err != nil {
			m.Fatal(err)
		}
		if event.Type == kind {
			return event
		}
	}
	m.Fatalf("%s had no event %s", session, kind)
	return model.Event{}
}

func TestTheEndOfWorkThatNobodySawIsMarked(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "scripted", "hello")
	m.same(m.nextEvent("scripted", model.EventTurnEnded).Unattended, false)
	m.same(m.json("session", "show", "scripted").Get("unread").Bool(), false)

	m.run("run", "--session", "left", "--detach", "hello")
	m.same(m.nextEvent("left", model.EventTurnEnded).Unattended, true)
	m.same(m.json("session", "show", "left").Get("unread").Bool(), true)

	m.same(m.client("tui").Sessions().Present(t.Context(), "left"), nil)
	m.same(m.json("session", "show", "left").Get("unread").Bool(), false)
	m.run("run", "--session", "watched", "--detach", askSteps("make"))
	card := m.nextEvent("watched", model.EventApproval)
	m.same(card.AtDesk, true)
	m.run("deny", card.Approval.ID)
	m.same(m.nextEvent("watched", model.EventTurnEnded).Unattended, false)

	m.check(1, "session handoff left", "no phone is paired")
}

func TestARunningCommandShowsItsLastLinesAndLeavesNoneInTheLog(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "s", "--detach", "--permissions", "approve-all", `call terminal/create {"command":"echo compiling; sleep 600"}
tool {"toolCallId":"t","kind":"execute","title":"make","status":"in_progress","content":[{"type":"terminal","terminalId":"$TERM"}]}
hang`)
	m.same(m.nextEvent("s", model.EventOutput).Tool.Output, "compiling\n")
	m.same(m.json("session", "show", "s").Get("step.title").Str, "make")

	m.run("session", "cancel", "s")
	m.nextEvent("s", model.EventTurnEnded)
	m.same(strings.Contains(m.run("events", "--json"), `"tool_output"`), false)
}

func TestTheUserRunsCommandsAndReadsFilesInASession(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.run("run", "--session", "s", "--permissions", "approve-all", "hello")
	sessions := m.client("tui").Sessions()

	result, err := sessions.Shell(t.Context(), "s", "echo hi | tee a.txt .env; exit 3", func(string) {})
	m.same(err, nil)
	m.same(result, model.ShellResult{Output: "hi\n", ExitCode: 3})
	m.holds(m.run("audit"), "tee a.txt")

	file, err := sessions.OpenFile(t.Context(), "s", " a.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	content, _ := io.ReadAll(file)
	m.same(string(content), "hi\n")
	for _, path := range []string{".env", "/etc/passwd", "../state/acpbot.db"} {
		_, err = sessions.OpenFile(t.Context(), "s", path)
		m.same(model.HasCode(err, model.CodeDenied), true)
	}
}

func TestOneFileIsRevertedAndThatCanBeUndone(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.git("init", "-q")
	m.run("run", "--session", "s", "sh echo 1 >a; echo 1 >b")
	m.run("run", "--session", "s", "sh echo 2 >a; echo 2 >b")
	sessions := m.client("tui").Sessions()
	revert := func(turn int64, path string) error {
		_, err := sessions.RevertFile(t.Context(), "s", api.RevertRequest{Turn: turn, Path: path})
		return err
	}

	m.same(model.HasCode(revert(1, "a"), model.CodeConflict), true) // it has changed since
	m.same(model.HasCode(revert(2, "c"), model.CodeNotFound), true)
	m.same(revert(2, "a"), nil)
	m.same(m.content("w/a")+m.content("w/b"), "1\n2\n")

	m.same(revert(0, "b"), nil)
	m.same(m.json("session", "diff", "s").Get("stat.#.path"), `["a"]`)
	m.holds(m.run("session", "undo", "s", "--yes"), "b")
	m.same(m.content("w/a")+m.content("w/b"), "1\n2\n")
}
