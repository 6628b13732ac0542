package outbox

import (
	"cmp"
	"log/slog"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
)

const (
	// topicTries is how often a topic must be reported gone before it is believed: Telegram has said so of live ones.
	topicTries = 3
	// uploadTries is how often a file may fail before other messages are let past it.
	uploadTries = 3
)

// recover decides what becomes of a job whose call failed. Nothing but a bubble is dropped for a fault that may pass.
func (s *Sender) recover(tx journal.Tx, j *job, err error) {
	out, fault := j.out, telegram.FaultOf(err)
	final := fault == telegram.Refused || fault == telegram.Unsupported
	noTopic := fault == telegram.TopicGone || fault == telegram.NoTopics
	switch {
	case j.draft != nil && (final || noTopic):
		s.drafts.unsupported = final
		return
	case j.toDelete != nil && (final || noTopic):
		s.deletions.refused(tx, j.toDelete, fault)
		return
	case (out.Title != "" || out.DeleteTopic) && (final || noTopic):
		tx.Take(out.ID)
		if out.DeleteTopic && final {
			chat.Post(tx, out.To, chat.Say("Telegram did not let the bot delete this topic. You can, from the topic's own menu."))
		}
		return
	case fault == telegram.Unsupported && !j.lacksTimes:
		s.lacksTimes = true
		return
	case j.newTopic != nil && fault == telegram.Refused:
		slog.Warn("Telegram refuses to make a topic, so a message goes to the lobby", "session", j.newTopic.Session, "error", err)
		out.To.TopicRefused = true
		tx.PutOutgoing(out)
		return
	case fault == telegram.NoTopics:
		if j.state.Topics {
			chat.Post(tx, journal.Address{}, chat.Say(chat.EnableTopics))
		}
		tx.EditState(func(state *journal.State) { state.Topics, state.Current = false, cmp.Or(state.Current, out.To.Session) })
		if out.To.Thread != 0 {
			out.To.Thread = 0
			tx.PutOutgoing(out)
		}
		return
	case final:
		simplify(tx, j, err)
		return
	case fault != telegram.TopicGone:
		s.Health.Sent(err)
	}

	s.failures++
	wait := telegram.Backoff(err, s.failures)
	tx.EditState(func(state *journal.State) { state.Hold = time.Now().Add(wait) })
	switch {
	case j.toDelete != nil || j.draft != nil:
	case out.Rank == journal.RankBubble && out.Title == "" && fault != telegram.TopicGone: // it would be stale by then
		tx.Take(out.ID)
	case fault == telegram.TopicGone:
		out.Failures++
		if out.Failures >= topicTries {
			out.Failures, out.To.Thread, out.Edit = 0, 0, 0
			loseThread(tx, j.thread)
		}
		tx.PutOutgoing(out)
	case fault == telegram.Outage && out.File != nil:
		out.Failures++
		if out.Failures >= uploadTries {
			out.Due = time.Now().Add(time.Minute)
		}
		tx.PutOutgoing(out)
	}
}

// simplify tries a plainer form of a message that Telegram refused.
func simplify(tx journal.Tx, j *job, err error) {
	out := j.out
	switch {
	case out.File != nil && out.File.Kind != telegram.Document:
		out.File.Kind = telegram.Document
	case !out.Plain:
		out.Text, out.Plain = cmp.Or(out.Unformatted, chat.Unformat(out.Text)), true
	case out.Edit != 0: // the message has been deleted
		tx.RemoveSent(out.Edit)
		out.Edit = 0
	case out.File == nil && out.Rank != journal.RankBubble && out.Text != "":
		out.File, out.Text = chat.Document("message.txt", out.Text), ""
	default:
		slog.Error("Telegram refuses a message in every form, so it is dropped", "session", out.To.Session, "error", err)
		tx.Take(out.ID)
		if out.Rank == journal.RankBubble {
			tx.EditState(func(state *journal.State) { state.Hold = time.Now().Add(time.Second) })
		} else if out.Ref != refusedRef {
			notice := chat.Say("⚠️ Telegram refused a message or file: %s\n<code>acpbot session log</code> has all that was said.",
				chat.Brief(err.Error(), 300))
			notice.Ref, notice.Notify = refusedRef, true
			chat.Post(tx, out.To, notice)
		}
		return
	}
	tx.PutOutgoing(out)
}

// refusedRef marks the notice of a refused message, whose own refusal gets no notice.
const refusedRef = "refused"

// loseThread has a deleted topic made again, with the cards that were in it.
func loseThread(tx journal.Tx, thread int) {
	topic, found := tx.TopicAt(thread)
	if !found {
		return
	}
	topic.Thread = 0
	tx.PutTopic(topic)
	tx.Withdraw(chat.BubbleRef(topic.Session))
	for _, card := range tx.AllCards() {
		if shown, showing := tx.Showing(cards.Ref(card.ID)); showing && shown.Thread == thread {
			cards.ShowAgain(tx, card)
		}
	}
}
