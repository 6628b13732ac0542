package children

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// maxWakings is how many turns in a row children may start in their parent. It ends an exchange that would go on for ever.
const maxWakings = 10

// inboxes holds what children have said to their parents. A message waits
// there for agent_wait to take it, or else becomes a prompt once the parent is free.
type inboxes struct {
	sessions *session.Manager
	registry *registry.Registry
}

func (in inboxes) add(tx *store.Tx, parent string, message store.ChildMessage) {
	in.registry.Edit(tx, parent, func(s *store.Session) { s.Inbox = append(s.Inbox, message) })
	if s, _ := tx.Session(parent); s.State != model.StateRunning && !s.IsClosed() {
		in.deliver(tx, parent)
	}
}

// take removes the wanted messages, and returns their text.
func (in inboxes) take(parent string, wanted func(store.ChildMessage) bool) (string, error) {
	var texts []string
	err := in.registry.Update(parent, func(s *store.Session) {
		for _, message := range s.Inbox {
			if wanted(message) {
				texts = append(texts, message.Text)
			}
		}
		s.Inbox = slices.DeleteFunc(s.Inbox, wanted)
	})
	return cmp.Or(strings.Join(texts, "\n\n"), "Another call has taken the message."), err
}

// deliver makes one prompt of all that is in a session's inbox.
func (in inboxes) deliver(tx *store.Tx, name string) {
	s, _ := tx.Session(name)
	if s.OneShot && s.Wakings >= maxWakings { // its children may start no more turns, so it ends when they have
		in.sessions.Lifecycle().CloseIf(name, func(tx *store.Tx) bool { return isHeardOut(tx, name) })
	}
	if len(s.Inbox) == 0 || s.Wakings > maxWakings {
		return
	}

	if s.Wakings == maxWakings {
		tx.Notify(name, fmt.Sprintf("its children have started %d turns in a row here; what they say now waits until you have sent a prompt", maxWakings))
	} else {
		if _, err := in.sessions.Queue().Add(tx, s, turnOf(s.Inbox)); err != nil {
			return // with a full queue or a session that is being closed, the messages wait
		}
		s.Inbox = nil
	}
	in.registry.Edit(tx, name, func(now *store.Session) { now.Inbox, now.Wakings = s.Inbox, s.Wakings+1 })
}

func isHeardOut(tx *store.Tx, name string) bool {
	s, _ := tx.Session(name)
	return s.OneShot && s.Queued+s.Awaited == 0 && (!s.IsClosed() || len(openChildren(tx, name)) > 0)
}

// turnOf joins messages into a prompt, which has the narrowest of their terms.
func turnOf(messages []store.ChildMessage) model.Turn {
	var terms store.Terms
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Text)
		terms.Ceiling = model.Narrowest(terms.Ceiling, message.Ceiling)
		terms.DenyAsks = terms.DenyAsks || message.DenyAsks
	}
	return agentTurn(messages[0].From, strings.Join(texts, "\n\n"), terms)
}

// hasMoreToHear reports whether a session's children may yet start a turn in it.
func hasMoreToHear(s store.Session) bool {
	return s.Awaited > 0 || len(s.Inbox) > 0 && s.Wakings < maxWakings
}

// resetWakings starts the count again at a turn of a person's, a schedule's or the parent's.
func resetWakings(turn model.Turn, s *store.Session) {
	byChild := turn.By.IsAgent() && turn.By != model.ByAgent(s.Parent)
	if !byChild && turn.Follows == 0 {
		s.Wakings = 0
	}
}

// summarise sends a child's summary to its parent and the user, if it owes one and has nothing left to do.
func (in inboxes) summarise(tx *store.Tx, name string) {
	s, _ := tx.Session(name)
	if !s.Owes || s.State == model.StateRunning || s.Queued > 0 || s.Awaited > 0 {
		return
	}
	summary := summaryOf(tx, s)
	in.registry.Edit(tx, name, func(s *store.Session) { s.Owes = false })
	tx.Notify(s.Parent, summary.forUser())
	in.add(tx, s.Parent, store.ChildMessage{From: s.Name, Terms: s.Terms, Text: summary.forParent()})
	in.summarise(tx, s.Parent) // if the message started no turn there
}

// summariseAll sends the summaries that an earlier host left unsent.
func (in inboxes) summariseAll() {
	store.LogFailure(in.registry.Store.Write(func(tx *store.Tx) {
		for _, name := range tx.Owing() {
			in.summarise(tx, name)
		}
	}))
}
