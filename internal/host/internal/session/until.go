package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

const (
	// checkLimit keeps a check that hangs from using up the night. It then counts as failed.
	checkLimit = 30 * time.Minute
	// maxCheckOutput is how much of a failed check's output the agent is given.
	maxCheckOutput = 8 << 10
	// maxUnchanged is how many turns in a row may change nothing.
	maxUnchanged                   = 2
	maxUntilTurns, maxUntilCommand = 1000, 10_000
)

var errCheckTooLong = fmt.Errorf("it was stopped after %s", checkLimit)

func checkUntil(until model.Until) error {
	switch {
	case until == model.Until{}:
	case strings.TrimSpace(until.Command) == "":
		return model.Errorf(model.CodeUsage, "the check has no command").Fix("name the command that must pass, such as \"go test ./...\"")
	case len(until.Command) > maxUntilCommand || strings.ContainsRune(until.Command, 0):
		return model.Errorf(model.CodeUsage, "the check is not a command line of at most %d bytes", maxUntilCommand).Fix("put it in a script")
	case until.MaxTurns < 0 || until.MaxTurns > maxUntilTurns:
		return model.Errorf(model.CodeUsage, "the most turns for a check must be from 1 to %d", maxUntilTurns)
	}
	return nil
}

func maxTurns(until model.Until) int { return cmp.Or(until.MaxTurns, model.DefaultMaxTurns) }

// needsCheck is false for a turn that another carries on, as the check follows that one.
func (t *turn) needsCheck() bool {
	if t.Until.Command == "" {
		return false
	}
	next, _ := store.View(t.r.m.store, func(tx *store.Tx) model.Turn {
		next, _ := tx.NextTurn(t.Session)
		return next
	})
	return next.Follows != t.ID
}

// check runs the user's check. If that fails, it readies the next turn, or says why there is none.
func (t *turn) check() error {
	ctx, cancel := context.WithTimeoutCause(t.ctx, checkLimit, errCheckTooLong)
	defer cancel()
	rules, err := t.gate.Policy()
	if err != nil {
		return err
	}
	output, exit, err := t.showCommand("Check: "+t.Until.Command, func(progress func(string)) (string, proc.Exit, error) {
		return t.r.agent.RunCommand(ctx, t.Until.Command, rules, maxCheckOutput, progress)
	})
	switch {
	case err == nil && exit.Code == 0:
		t.r.out.Notef("the check has passed")
		return nil
	case errors.Is(err, errCheckTooLong):
		return t.afterFailedCheck(output, err.Error())
	case err != nil:
		return err
	}
	return t.afterFailedCheck(output, "it "+exit.String())
}

func (t *turn) afterFailedCheck(output, how string) error {
	progress := model.Progress{Turns: t.Progress.Turns + 1, Output: fmt.Sprintf("%.8x", sha256.Sum256([]byte(output)))}
	if !t.changedAnything(progress.Output != t.Progress.Output) {
		progress.Unchanged = t.Progress.Unchanged + 1
	}

	giveUp := func(why string) error {
		failed := model.Errorf(model.CodeFailed, "the check `%s` still fails, and %s", model.Head(t.Until.Command, 200), why)
		failed.Detail = model.Tail(output, 2000)
		return failed.Because(model.ReasonCheckFailed, model.About{Session: t.Session}).Fix("look at what the agent did, and tell it more")
	}
	switch {
	case progress.Turns >= maxTurns(t.Until):
		return giveUp(fmt.Sprintf("its limit of turns, %d, is used up", progress.Turns))
	case progress.Unchanged >= maxUnchanged:
		return giveUp(fmt.Sprintf("the last %d turns changed nothing", maxUnchanged))
	}

	intro := "The user's check does not pass yet. Find the cause and fix it, without weakening the check. It is not the user who wrote what follows."
	next := t.followUp(model.Framed(intro, fmt.Sprintf("The check `%s` fails: %s. Its output ends:\n%s", t.Until.Command, how, output)), model.ByCheck)
	next.Progress = progress
	t.next = &next
	return nil
}

// changedAnything goes by the turn's snapshots. Where there are none, all that can be seen is whether the check's output differs.
func (t *turn) changedAnything(outputDiffers bool) bool {
	change, _ := store.View(t.r.m.store, func(tx *store.Tx) store.Change {
		change, _ := tx.LastChange(t.Session)
		return change
	})
	if change.Turn != t.ID || change.After == "" {
		return outputDiffers
	}
	return change.Before != change.After || len(change.Unrestored) > 0
}

// carryOnUntil queues again a turn with a check that was cut short, unless that was its last.
// The turn counts as used, so that one which brings the host down cannot do so for ever.
func (q Queue) carryOnUntil(tx *store.Tx, turn model.Turn, why string) (queued bool) {
	progress := turn.Progress
	progress.Turns++
	next, _ := tx.NextTurn(turn.Session)
	if turn.Until.Command == "" || progress.Turns >= maxTurns(turn.Until) || next.Follows == turn.ID {
		return false
	}
	q.again(tx, turn, progress, why)
	return true
}
