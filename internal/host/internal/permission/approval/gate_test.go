package approval

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/terminal"
	"acpbot/internal/sys/workspace"
)

const someone = model.Actor("cli:test")

// lab is a gate on a real store, whose rules the test sets.
type lab struct {
	*testing.T
	engine *Engine
	gate   *Gate
	dir    string

	mode       model.Mode
	broken     error
	patience   time.Duration
	maxDenials int
}

func newLab(t *testing.T) *lab {
	t.Helper()
	db, err := store.Open(t.TempDir() + "/db")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	l := &lab{T: t, dir: workspace.Resolve(t.TempDir()), mode: model.ApproveReads}
	l.engine, err = NewEngine(db)
	if err != nil {
		t.Fatal(err)
	}
	l.gate = l.engine.Gate(Scope{Session: "s", Dir: l.dir, Repo: l.dir, Turn: 1, Warned: new(atomic.Bool)}, l)
	return l
}

func (l *lab) Policy() (*policy.Policy, error) {
	remembered, _ := store.View(l.engine.store, (*store.Tx).Rules)
	here := policy.List{Entries: []string{l.dir}}
	return policy.New(policy.Settings{Mode: l.mode, Dir: l.dir, Home: "/home/none", Read: here, Write: here, Remembered: remembered}), l.broken
}

func (l *lab) Patience() time.Duration                        { return l.patience }
func (l *lab) RuleToSave(rule model.Rule) (model.Rule, error) { return rule, nil }
func (l *lab) Denied(_ model.Outcome, count int) bool         { return count == l.maxDenials }

func command(line string) model.Request {
	return model.Request{ToolCall: line, Action: model.Action{Kind: model.KindExecute, Command: line}}
}

// ask makes a request that must raise a card, and returns the card's id and the wait for the outcome.
func (l *lab) ask(request model.Request) (string, func() model.Outcome) {
	l.Helper()
	wait := l.gate.Permit(request)
	cards := l.waiting()
	if len(cards) == 0 {
		l.Fatalf("no card for %s", request.Subject())
	}
	return cards[len(cards)-1].ID, func() model.Outcome { return wait(l.Context()) }
}

func (l *lab) waiting() []model.Approval {
	cards, _ := store.View(l.engine.store, func(tx *store.Tx) model.List[model.Approval] { return tx.PendingApprovals("") })
	return cards
}

func (l *lab) answer(id string, answer model.Answer) {
	l.Helper()
	if _, err := l.engine.Answer(id, answer, someone); err != nil {
		l.Fatal(err)
	}
}

// expect checks a request's outcome, and who the audit log says decided it.
func (l *lab) expect(got model.Outcome, state model.ApprovalState, by model.Actor) {
	l.Helper()
	if last := l.lastRow(); got.State != state || last.By != by {
		l.Errorf("%s by %s (%s), want %s by %s", got.State, last.By, got.Reason, state, by)
	}
}

func (l *lab) lastRow() model.AuditRow {
	l.Helper()
	var rows []model.AuditRow
	var err error
	for rows, err = range l.engine.store.Audit(model.AuditFilter{Limit: 1}) {
		break
	}
	if err != nil || len(rows) == 0 {
		l.Fatalf("nothing is on record: %v", err)
	}
	return rows[0]
}

// runsUnasked reports whether the agent gets a terminal for a line with no further card.
func (l *lab) runsUnasked(line string) bool {
	gone, leave := context.WithCancel(l.Context())
	leave()
	return l.gate.Execute(gone, terminal.Command{Argv: strings.Fields(line), Dir: l.dir}) == nil
}

func TestTheFirstAnswerWins(t *testing.T) {
	l := newLab(t)
	id, outcome := l.ask(command("make"))
	l.answer(id, model.Answer{})
	if _, err := l.engine.Answer(id, model.Answer{Allow: true}, "tui:test"); !model.HasReason(err, model.ReasonSettled) {
		t.Errorf("the second answer: %v", err)
	}
	l.expect(outcome(), model.Denied, someone)
}

func TestAYesCoversThatCommandOnce(t *testing.T) {
	l := newLab(t)
	id, _ := l.ask(command("make test"))
	l.answer(id, model.Answer{Allow: true})
	if other, first, second := l.runsUnasked("make deploy"), l.runsUnasked("make test"), l.runsUnasked("make test"); other || !first || second {
		t.Errorf("another command: %t; that one: %t; that one again: %t", other, first, second)
	}
}

func TestAGrantEndsWithItsTurnOrItsMode(t *testing.T) {
	for name, end := range map[string]func(*lab){
		"turn": func(l *lab) { l.gate.Close("the turn ended") },
		"mode": func(l *lab) { l.mode = model.DenyAll },
	} {
		l := newLab(t)
		id, _ := l.ask(command("make"))
		l.answer(id, model.Answer{Allow: true})
		end(l)
		if l.runsUnasked("make") {
			t.Errorf("the grant outlived its %s", name)
		}
	}
}

func TestAnEditIsRefusedOnceItsFileHasChanged(t *testing.T) {
	l := newLab(t)
	file := l.dir + "/a.txt"
	id, outcome := l.ask(model.Request{Action: model.Action{Kind: model.KindWrite}, Edits: []model.Edit{{Path: file, New: "the agent's"}}})
	if err := workspace.Put(file, "the user's"); err != nil {
		t.Fatal(err)
	}
	if _, err := l.engine.Answer(id, model.Answer{Allow: true}, someone); err == nil {
		t.Error("the yes was taken")
	}
	l.expect(outcome(), model.Denied, model.ByFileChange)
}

func TestRulesThatCannotBeHadDeny(t *testing.T) {
	l := newLab(t)
	l.mode, l.broken = model.ApproveAll, errors.New("the disk has gone")
	l.expect(l.gate.Permit(command("make"))(t.Context()), model.Denied, model.ByHost)
}

func TestWhatCannotBeRecordedIsDenied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t)
		id, outcome := l.ask(command("make"))
		l.engine.store.Close()
		if _, err := l.engine.Answer(id, model.Answer{Allow: true}, someone); err == nil || outcome().State != model.Denied {
			t.Errorf("%v, %+v", err, outcome())
		}
	})
}

func TestACardExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t)
		l.patience = time.Hour
		_, outcome := l.ask(command("make"))
		l.expect(outcome(), model.Expired, model.ByTimeout)
	})
}

func TestANewModeSettlesWhatWaits(t *testing.T) {
	l := newLab(t)
	_, outcome := l.ask(command("make"))
	l.mode = model.DenyAll
	l.engine.Rejudge()
	l.expect(outcome(), model.Denied, model.ByMode(model.DenyAll))
}

func TestARememberedRuleAnswersTheOtherCards(t *testing.T) {
	l := newLab(t)
	id, _ := l.ask(command("go test ./a"))
	_, outcome := l.ask(command("go test ./b"))
	l.answer(id, model.Answer{Allow: true, Remember: model.ReachSession})
	l.expect(outcome(), model.Allowed, "rule:go test")
}

func TestOneActionRaisesOneCard(t *testing.T) {
	l := newLab(t)
	id, first := l.ask(command("make"))
	again, second := l.ask(command("make"))
	l.answer(id, model.Answer{Allow: true})
	if again != id || first().State != model.Allowed || second().State != model.Allowed {
		t.Errorf("cards %s and %s: %+v, %+v", id, again, first(), second())
	}
}

func TestNothingIsAskedOnceTheTurnIsGivenUp(t *testing.T) {
	l := newLab(t)
	l.maxDenials = 1
	id, _ := l.ask(command("make"))
	l.answer(id, model.Answer{})
	l.expect(l.gate.Permit(command("make again"))(t.Context()), model.Cancelled, model.ByCancel)
}

func TestARequestThatOvertakesAReasonIsRefused(t *testing.T) {
	l := newLab(t)
	id, _ := l.ask(command("make"))
	l.answer(id, model.Answer{Reason: "use just"})
	l.mode = model.ApproveAll
	l.expect(l.gate.Permit(command("make again"))(t.Context()), model.Cancelled, model.ByCancel)

	text, by := l.gate.Reasons().Take()
	if !strings.HasSuffix(text, "My reason: use just") || by != someone || l.gate.Reasons().Delivered() {
		t.Errorf("%q by %s, or the turn may go on", text, by)
	}
}

func TestARequestJustAfterAReasonIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLab(t)
		id, _ := l.ask(command("make"))
		l.answer(id, model.Answer{Reason: "use just"})
		l.gate.Reasons().Take()
		l.gate.Reasons().Delivered()
		l.mode = model.ApproveAll

		withdrawing, cancel := context.WithTimeout(t.Context(), steerLag/2)
		defer cancel()
		l.expect(l.gate.Permit(command("make again"))(withdrawing), model.Cancelled, someone)
		l.expect(l.gate.Permit(command("just"))(t.Context()), model.Allowed, model.ByMode(model.ApproveAll))
	})
}

func TestWhatRanUnaskedIsOnRecord(t *testing.T) {
	l := newLab(t)
	id, _ := l.ask(command("make"))
	l.answer(id, model.Answer{Allow: true})
	for _, c := range []struct {
		line string
		want model.Decision
	}{{"make", model.Allow}, {"make deploy", model.Unasked}} {
		if err := l.gate.ToolDone(command(c.line), model.Completed); err != nil || l.lastRow().Decision != c.want {
			t.Errorf("%s: %+v, %v", c.line, l.lastRow(), err)
		}
	}
}

func TestTheNextHostExpiresWhatWaited(t *testing.T) {
	l := newLab(t)
	l.ask(command("make"))
	if _, err := NewEngine(l.engine.store); err != nil || len(l.waiting()) > 0 || l.lastRow().By != model.ByRestart {
		t.Errorf("%v, %d still wait, %+v", err, len(l.waiting()), l.lastRow())
	}
}

func (*lab) Sandbox() Sandbox { return nil }

func (*lab) Restarts() bool { return false }
