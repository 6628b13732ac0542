package outbox

import (
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
)

const (
	// patience is how long a message gives way to every card and deletion.
	patience = time.Second
	// maxPassing is how many such messages may then go before a card has its turn again.
	maxPassing = 3
)

// turns shares the chat's budget between cards, with their deletions, and other messages.
type turns struct {
	// passed counts the messages since the last card or deletion.
	passed int
}

// mayPass reports whether a message has waited long enough to go before a card.
func (t turns) mayPass(out journal.Outgoing, now time.Time) bool {
	return t.passed < maxPassing && now.Sub(out.Queued) >= patience && now.Sub(out.Due) >= patience
}

// choose returns the next job, or else the time at which there may be one, if there is such a time.
func (s *Sender) choose(tx journal.Tx, now time.Time) (*job, time.Time) {
	state := tx.State()
	switch {
	case !state.Operator.Paired:
		return nil, time.Time{}
	case now.Before(state.Hold):
		return nil, state.Hold
	}

	later := s.Pacer.Ready()
	if later.IsZero() {
		var next *job
		if next, later = s.chooseCall(tx, state, now); next != nil {
			return next, time.Time{}
		}
	}
	draft, due := s.drafts.next(tx, state, now)
	return draft, earliest(later, due)
}

// chooseCall is choose for the calls that count towards the chat's pace.
func (s *Sender) chooseCall(tx journal.Tx, state journal.State, now time.Time) (*job, time.Time) {
	card, hasCard := tx.Next(now, journal.RankCard, s.uploading)
	message, hasMessage := tx.Next(now, journal.RankChat, s.uploading)
	passes := hasMessage && s.turns.mayPass(message, now)
	if !passes {
		if ids := s.deletions.next(tx, now, s.Pacer.Gap(), hasCard, hasMessage); ids != nil {
			s.turns.passed = 0
			return &job{state: state, toDelete: ids}, time.Time{}
		}
	}

	switch {
	case hasCard && !passes:
		s.turns.passed = 0
		return s.jobFor(tx, state, card, now)
	case hasMessage:
		s.turns.passed++
		return s.jobFor(tx, state, message, now)
	case s.uploading:
		return nil, tx.NextDue(now)
	}

	s.turns.passed = 0
	if bubble, found := tx.Next(now, journal.RankBubble, false); found {
		return s.jobFor(tx, state, bubble, now)
	}
	return nil, earliest(s.queueBubble(tx, state, now), tx.NextDue(now))
}

// jobFor readies a message to be sent. Late text only becomes messages, after which there is a new choice to make.
func (s *Sender) jobFor(tx journal.Tx, state journal.State, out journal.Outgoing, now time.Time) (*job, time.Time) {
	if out.Markdown {
		chat.FinishLateText(tx, out)
		return nil, now
	}
	if out.Batch {
		out.Batch = false
		tx.PutOutgoing(out)
	}
	tx.EndTurn(out)
	tx.LoadFile(out)
	if out.LinksTo != "" {
		if linked, followed := tx.Topic(out.LinksTo); followed && state.Topics && linked.Thread == 0 && !out.To.TopicRefused {
			return &job{state: state, out: out, newTopic: &linked}, time.Time{}
		}
		out.Text, out.LinksTo = chat.TopicLink(tx, out.LinksTo, out.Text), ""
	}

	next := &job{state: state, out: out, lacksTimes: s.lacksTimes}
	next.place(tx, now)
	s.uploading = s.uploading || next.upload()
	return next, time.Time{}
}

// earliest ignores a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
