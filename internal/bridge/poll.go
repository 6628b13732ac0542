package bridge

import (
	"context"
	"encoding/json"
	"log/slog"
	"strconv"
	"time"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
)

const (
	// maxUnhandled is where the bridge leaves further updates with Telegram.
	maxUnhandled = 1000
	// lastingConflict is how many 409s close together are more than a restart's old poll.
	lastingConflict = 3
	conflictWindow  = 5 * time.Minute
)

// poll stores updates and wakes their lanes, until ctx ends or the token is refused.
func (b *bridge) poll(ctx context.Context) error {
	poller := telegram.Poller{Bot: b.bot}
	var failures, conflicts int
	var conflictAt time.Time
	for {
		err := poller.Poll(ctx, func(updates []telegram.Update) error { return b.keep(ctx, updates) })
		if ctx.Err() != nil {
			return nil
		}
		if failures++; err == nil {
			failures = 0
		}
		if time.Since(conflictAt) > conflictWindow {
			conflicts = 0
		}
		switch fault := telegram.FaultOf(err); fault {
		case telegram.BadToken:
			b.health.polled(err)
			return telegram.Advice(err)
		case telegram.Conflict:
			if conflicts, conflictAt = conflicts+1, time.Now(); conflicts >= lastingConflict {
				b.health.polled(err)
			}
			if conflicts == lastingConflict {
				logFailure(b.write(func(tx journal.Tx) { post(tx, journal.Address{}, failure(telegram.Advice(err))) }))
			}
		default:
			b.health.polled(err)
		}
		if err != nil {
			pause(ctx, telegram.Backoff(err, failures))
		}
	}
}

func (b *bridge) keep(ctx context.Context, updates []telegram.Update) error {
	if len(updates) == 0 {
		return nil
	}
	var kept, lone []*update
	var lanes []string // worked out once, as the operator may change meanwhile
	var unhandled int
	err := b.journal.Write(func(tx journal.Tx) {
		for _, raw := range updates {
			u := decode(journal.Received{Body: raw.Body})
			if u.from == nil {
				continue
			}
			lane := b.laneOf(u)
			if received, isNew := tx.Receive(raw.ID, lane, raw.Body); isNew {
				u.Received, kept, lanes = received, append(kept, u), append(lanes, lane)
			}
			// Only the poller starts lanes, so one that is idle now cannot find the tap by itself.
			if len(updates) == 1 && u.CallbackQuery != nil && !b.lanes.busy(lane) {
				lone = kept
			}
		}
		b.pruning.Do(func() { tx.Prune(time.Now()) })
		unhandled = tx.Unhandled()
	})
	if err != nil {
		return err
	}
	for i, u := range kept {
		b.hurryCancel(ctx, u)
		b.wake(ctx, lanes[i], lone)
	}
	for unhandled >= maxUnhandled && err == nil && pause(ctx, time.Second) {
		unhandled, err = journal.Read(b.journal, journal.Tx.Unhandled)
	}
	return err
}

// update is a stored update, decoded.
type update struct {
	journal.Received
	models.Update
	// from is nil unless a person did this in their own private chat with the bot.
	from *models.User
	// message is the one that was sent, edited or tapped. Telegram may withhold all but the id of an old one.
	message *models.Message
}

func decode(received journal.Received) *update {
	u := &update{Received: received, message: &models.Message{}}
	if err := json.Unmarshal(received.Body, &u.Update); err != nil {
		slog.Warn("skipped an update that could not be read", "error", err)
		return u
	}
	switch {
	case u.Message != nil:
		u.message, u.from = u.Message, u.Message.From
	case u.EditedMessage != nil:
		u.message, u.from = u.EditedMessage, u.EditedMessage.From
	case u.MessageReaction != nil:
		u.message, u.from = &models.Message{ID: u.MessageReaction.MessageID, Chat: u.MessageReaction.Chat}, u.MessageReaction.User
	case u.CallbackQuery == nil:
	case u.CallbackQuery.Message.Message != nil:
		u.message, u.from = u.CallbackQuery.Message.Message, &u.CallbackQuery.From
	case u.CallbackQuery.Message.InaccessibleMessage != nil:
		old := u.CallbackQuery.Message.InaccessibleMessage
		u.message, u.from = &models.Message{ID: old.MessageID, Chat: old.Chat}, &u.CallbackQuery.From
	}
	if u.from != nil && (u.from.IsBot || u.message.Chat.Type != models.ChatTypePrivate || u.message.Chat.ID != u.from.ID) {
		u.from = nil
	}
	return u
}

// thread is the topic that the update happened in, or 0.
func (u *update) thread() int {
	if !u.message.IsTopicMessage {
		return 0
	}
	return u.message.MessageThreadID
}

// laneOf names the updates that one must wait behind. A tap waits only for taps on the same message.
func (b *bridge) laneOf(u *update) string {
	switch {
	case u.from.ID != b.operator.Load().UserID:
		return "strangers"
	case u.CallbackQuery != nil:
		return "taps on " + strconv.Itoa(u.message.ID)
	case u.MessageReaction != nil:
		return "reactions"
	}
	return "thread " + strconv.Itoa(u.thread())
}

// logFailure is for a write that nobody waits on.
func logFailure(err error) {
	if err != nil {
		slog.Error("could not store a change", "error", err)
	}
}
