package narrate

import (
	"cmp"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
)

// followChildOrRun starts following a session that another began: a child of a followed session, or a schedule's run.
func followChildOrRun(tx journal.Tx, event model.Event) {
	s := event.Info
	if s == nil || s.Parent == "" && s.Schedule == "" || s.State == model.StateClosed || !tx.State().Operator.Paired {
		return
	}
	if _, followed := tx.Topic(s.Name); followed || s.Workflow != "" { // a workflow has one message for all its steps
		return
	}
	starter, followed := tx.Topic(cmp.Or(s.Parent, s.Origin))
	topic := journal.Topic{Session: s.Name, Title: chat.TopicName(*s), Since: event.Seq}
	switch {
	case s.Parent != "" && !followed:
	case s.Parent != "" && !s.Headless:
		tx.PutTopic(topic)
		intro := chat.Say("%s\n%s\nA child of %s, on the branch %s.",
			chat.Bold(chat.Title(*s)), chat.Summary(*s), chat.Bold(s.Parent), chat.Code(s.Branch))
		chat.Post(tx, journal.Address{Session: s.Name}, intro)
	default:
		topic.Guest = &journal.Guest{Of: starter.Session, Headless: s.Parent != ""}
		if starter.Guest != nil {
			topic.Guest.Of = starter.Guest.Of
		}
		tx.PutTopic(topic)
	}
}

// isHidden reports whether an event of a headless child's is left out. Its parent is told how it did, in a notice.
func isHidden(topic journal.Topic, event model.Event) bool {
	return topic.Guest != nil && topic.Guest.Headless && event.Type != model.EventDecision && event.Type != model.EventWarning &&
		event.Type != model.EventNotice && event.Type != model.EventSession && event.Type != model.EventRemoved
}

// guestIsDone reports whether a guest's session is over, and all of it has been told.
func guestIsDone(topic *journal.Topic, event model.Event) bool {
	if topic.Guest == nil {
		return false
	}
	if event.Info != nil {
		topic.Guest.Closed = event.Info.State == model.StateClosed
	}
	return event.Type == model.EventRemoved || topic.Guest.Closed && topic.Turn == nil
}
