package bridge

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/command"
	"acpbot/internal/bridge/follow"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/outbox"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// dispatcher lets only the operator's updates through to their handlers, and offers strangers a pairing code.
type dispatcher struct {
	fleet    *client.Fleet
	bot      *telegram.Bot
	journal  *journal.Journal
	hosts    *follow.Hosts
	sender   *outbox.Sender
	workers  *sync.WaitGroup
	messages *messages
	taps     *taps
	// refusals limits the log lines that strangers cause.
	refusals rate.Sometimes
}

// handle deals with one update, or with the parts of one prompt. After an error it is called again.
func (d *dispatcher) handle(ctx context.Context, u *inbox.Update) error {
	operator, err := d.hosts.CheckOperator(ctx)
	switch {
	case err != nil && u.From.ID == d.hosts.Operator().UserID:
		return err
	case err != nil: // a stranger must not fill the inbox while the host is away
		return u.Finish(d.journal, nil)
	}
	d.hosts.LocalIsUp.Raise()

	// What an account sent while it was a stranger does not run once it is paired.
	if !operator.Paired || u.From.ID != operator.UserID || u.Arrived.Before(operator.Since) {
		if u.Message != nil && u.From.ID != operator.UserID {
			d.giveCode(ctx, u)
		}
		return u.Finish(d.journal, nil)
	}

	ctx = client.As(ctx, cmp.Or(operator.Username, strconv.FormatInt(operator.UserID, 10)))
	if u.CallbackQuery != nil {
		return d.taps.handle(ctx, u)
	}
	if u.StoppedMessageGeneration != nil {
		return d.taps.stopDraft(ctx, u)
	}
	d.sender.AwaitReceipt(ctx)
	switch {
	case u.MessageReaction != nil:
		return d.messages.onReaction(ctx, u)
	case u.EditedMessage != nil:
		return d.messages.onEdit(ctx, u)
	}
	return d.messages.onMessage(ctx, u)
}

// giveCode answers a stranger, unless the host says not to. It is the only message that skips the outbox.
func (d *dispatcher) giveCode(ctx context.Context, u *inbox.Update) {
	const tries, longestWait = 3, 30 * time.Second
	request, err := d.fleet.Pairing().Request(ctx, model.Account{
		UserID: u.From.ID, Name: strings.TrimSpace(u.From.FirstName + " " + u.From.LastName), Username: u.From.Username,
	})
	if err != nil {
		d.refusals.Do(func() { slog.Warn("a stranger got no pairing code", "error", err, "fix", model.AsError(err).Hint) })
		return
	}

	slog.Info("gave out a pairing code: `acpbot pair list` shows it", "user_id", request.UserID)
	text := fmt.Sprintf("Your pairing code is %s. If this bot is yours, run this on its machine within %.0f minutes:\n%s",
		chat.Code(request.Code), max(1, time.Until(request.Expires).Minutes()), chat.Pre("", "acpbot pair approve "+request.Code))
	for try := 1; try <= tries; try++ {
		_, err := d.bot.Send(ctx, u.From.ID, u.Thread(), telegram.Message{Text: text})
		fault, wait := telegram.FaultOf(err), telegram.Backoff(err, try)
		if fault != telegram.Flood && fault != telegram.Outage || wait > longestWait || !wake.Pause(ctx, wait) {
			return
		}
	}
}

// cancelEarly stops a turn at once if /cancel is stuck behind a download. It still runs in its turn, for what is ahead of it.
func (d *dispatcher) cancelEarly(ctx context.Context, u *inbox.Update) {
	if !command.Stops(u.CommandName()) || u.HasFile() || u.Stale() || u.From.ID != d.hosts.Operator().UserID {
		return
	}
	done := make(chan struct{})
	d.workers.Go(func() {
		defer close(done)
		operator, err := d.hosts.CheckOperator(ctx)
		session, _ := journal.Read(d.journal, func(tx journal.Tx) string {
			session, _ := addressee(tx, u)
			return session
		})
		if err == nil && operator.UserID == u.From.ID && session != "" {
			_, _ = d.fleet.Sessions().Cancel(ctx, session, 0) // its run in turn reports any failure
		}
	})
	select { // what the operator sends next must not be cancelled too
	case <-done:
	case <-time.After(time.Second):
	}
}
