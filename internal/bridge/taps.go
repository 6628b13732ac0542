package bridge

import (
	"context"
	"sync"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/command"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
)

const (
	// tapWait is how long a tap's spinner may turn while its outcome is awaited.
	tapWait = 300 * time.Millisecond
	// cardTapWait is that for a card's button, where the toast alone may say that the tap did nothing.
	cardTapWait   = 10 * time.Second
	tapAnswerers  = 2
	maxTapAnswers = 64
	maxToast      = 190
)

// taps runs the action behind a tapped button, and ends the button's spinner.
type taps struct {
	bot      *telegram.Bot
	journal  *journal.Journal
	commands *command.Runner
	answers  chan tapAnswer
}

// tapAnswer ends a tap's spinner. Nothing depends on its getting through.
type tapAnswer struct{ id, toast string }

func (t *taps) answerAll(ctx context.Context) {
	for {
		select {
		case answer := <-t.answers:
			_ = t.bot.Acknowledge(ctx, answer.id, chat.OneLine(answer.toast, maxToast))
		case <-ctx.Done():
			return
		}
	}
}

func (t *taps) handle(ctx context.Context, u *inbox.Update) error {
	var once sync.Once
	acknowledge := func(toast string) {
		once.Do(func() {
			select {
			case t.answers <- tapAnswer{u.CallbackQuery.ID, toast}:
			default:
			}
		})
	}

	r := &command.Request{Update: u}
	var live bool
	err := t.journal.Write(func(tx journal.Tx) {
		r.Action, live = tx.Button(u.CallbackQuery.Data)
		if r.Command == "acp" {
			r.Session = tx.SessionAt(u.Thread())
		}
		if sent, known := tx.Sent(u.Target.ID); known {
			r.Tapped = &sent
		}
	})
	if err != nil {
		return err
	}
	if !live {
		acknowledge("That has expired, or has been answered.")
		return u.Finish(t.journal, func(tx journal.Tx) {
			if r.Tapped == nil && u.CallbackQuery.Message.Message != nil {
				tx.DeleteDuplicate(u.Target.ID)
			}
		})
	}

	wait := tapWait
	if r.Approval != "" {
		wait = cardTapWait
	}
	defer time.AfterFunc(wait, func() { acknowledge("") }).Stop()
	if u.Stale() { // it needs no offer: the button is still there
		notice := chat.Say("🕰 A tap of yours is %s old, so nothing was done. Tap again if you still mean it.", u.Age())
		acknowledge("")
		return u.Reply(t.journal, notice)
	}
	onAcknowledgement := r.Command == "remove" && !r.Confirmed
	if r.Tapped == nil && r.Approval == "" && r.Held == nil && !onAcknowledgement { // a menu whose sending is not on record yet
		r.Tapped = &journal.Sent{ID: u.Target.ID}
	}
	err = t.commands.Perform(ctx, r)
	acknowledge(r.Toast)
	return err
}

// stopDraft handles the stop button of a draft, whose id is its turn's.
func (t *taps) stopDraft(ctx context.Context, u *inbox.Update) error {
	session, err := journal.Read(t.journal, func(tx journal.Tx) string { return tx.SessionAt(u.Thread()) })
	if err != nil {
		return err
	}
	turn := int64(u.StoppedMessageGeneration.DraftID)
	if session == "" || turn <= 0 {
		return u.Finish(t.journal, nil)
	}
	return t.commands.Perform(ctx, &command.Request{Update: u, Action: journal.Action{Command: "stop-turn", Session: session, Turn: turn}})
}
