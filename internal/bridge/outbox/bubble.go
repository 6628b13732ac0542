package outbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
)

// bubbleGap is how many times the chat's pace must pass between edits of one bubble.
const bubbleGap = 3

// queueBubble queues the most overdue change to a bubble, or else says when one will be due.
// A bubble is worked out only when nothing else waits, so none is ever sent stale.
func (s *Sender) queueBubble(tx journal.Tx, state journal.State, now time.Time) (due time.Time) {
	var next journal.Outgoing
	for _, topic := range tx.Running() {
		change := s.bubble
		if topic.Run != nil {
			change = s.runStatus
		} else if !state.Topics && topic.Session != state.Current { // two in one place would leapfrog for ever
			continue
		}
		if out, at := change(tx, topic, now); due.IsZero() || at.Before(due) {
			next, due = out, at
		}
	}
	if due.IsZero() || due.After(now) {
		return due
	}
	if spare := s.Pacer.Spare(); !spare.IsZero() {
		return spare
	}
	if next.Rank != journal.RankBubble {
		tx.EditTopic(next.To.Session, func(topic *journal.Topic) { topic.Run.Changed = false })
		chat.Enqueue(tx, next)
		return now
	}
	if next.Edit == 0 {
		tx.Withdraw(next.Ref)
	}
	tx.Post(next)
	return now
}

// runStatus returns a run's message as it should now be, and when it is due. It stays where it is in the chat.
// It does not have a bubble's rank, since one of those is dropped if it fails, and no later change may come to make up for that.
func (s *Sender) runStatus(tx journal.Tx, topic journal.Topic, _ time.Time) (journal.Outgoing, time.Time) {
	out := journal.Outgoing{To: journal.Address{Session: topic.Session}, Ref: chat.BubbleRef(topic.Session), Message: chat.RunStatus(*topic.Run)}
	shown, showing := tx.Showing(out.Ref)
	if !showing {
		return out, time.Unix(1, 0)
	}
	out.Edit = shown.ID
	return out, shown.Time.Add(bubbleGap * s.Pacer.Gap())
}

// bubble returns the next change to a running topic's bubble, and when it is due.
func (s *Sender) bubble(tx journal.Tx, topic journal.Topic, now time.Time) (journal.Outgoing, time.Time) {
	step, waits := "⏳ "+chat.Brief(cmp.Or(topic.Turn.Status, topic.Turn.Step, "Working"), 150), awaitsAnswer(tx, topic)
	if waits {
		step = "❓ Waiting for your answer"
	}
	if _, host := model.SplitHost(topic.Session); s.HostLost(host) {
		step = "⏳ Waiting for " + chat.Prose(cmp.Or(host, "the host")) + ", which does not answer"
	}
	var below string
	gap := bubbleGap * s.Pacer.Gap()
	if !waits { // or it would push the card off the screen
		below = chat.Plan(topic.Turn.Plan)
	}
	if topic.Live && s.drafts.unsupported && !waits {
		below, gap = chat.Lines(below, chat.Live(tx, topic)), s.Pacer.Gap()
	}

	elapsed := now.Sub(topic.Turn.Began).Truncate(time.Second)
	out := journal.Outgoing{
		To: journal.Address{Session: topic.Session}, Ref: chat.BubbleRef(topic.Session), Rank: journal.RankBubble,
		Message: telegram.Message{Text: chat.Lines(step+" · "+max(elapsed, 0).String(), below), Silent: true, Buttons: stopButton(tx, topic)},
		Digest:  fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, step, below, topic.Live))),
	}
	shown, showing := tx.Showing(out.Ref)
	if !showing || topic.LastIncoming > shown.ID || tx.HasNewer(shown) {
		return out, time.Unix(1, 0) // before any edit
	}
	out.Edit = shown.ID
	if shown.Digest != out.Digest {
		return out, shown.Time.Add(gap)
	}
	// Only the time has changed, which matters less the longer it is.
	return out, shown.Time.Add(min(max(shown.Time.Sub(topic.Turn.Began)/4, 10*time.Second), 2*time.Minute))
}

// awaitsAnswer reports whether a card holds up a topic's running turn. One for a connection may be left from an earlier turn.
func awaitsAnswer(tx journal.Tx, topic journal.Topic) bool {
	return slices.ContainsFunc(tx.Cards(topic.Session), func(card journal.Card) bool {
		return card.Kind != model.KindNetwork || card.Turn == topic.Turn.ID
	})
}

// stopButton returns that of a live topic's turn. It is made once, and outlasts each move of the bubble.
func stopButton(tx journal.Tx, topic journal.Topic) [][]telegram.Button {
	if !topic.Live {
		return nil
	}
	if topic.Turn.Stop == nil {
		stop := chat.Button{Label: "⏹ Stop", Action: journal.Action{Command: "stop-turn", Session: topic.Session, Turn: topic.Turn.ID}}
		topic.Turn.Stop = chat.Screen{Ref: chat.StopRef(topic.Session)}.With(stop).Outgoing(tx, journal.Address{}).Buttons
		tx.PutTopic(topic)
	}
	return topic.Turn.Stop
}
