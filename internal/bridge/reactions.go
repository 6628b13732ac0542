package bridge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
)

// onReaction tells an agent of a reaction to a message of its session's. The update names no topic, so the journal must.
func (m *messages) onReaction(ctx context.Context, u *inbox.Update) error {
	var sent journal.Sent
	var session string
	err := m.journal.Write(func(tx journal.Tx) {
		var known bool
		sent, known = tx.Sent(u.Target.ID)
		if !known || time.Since(sent.Time) > journal.Memory {
			return
		}
		if topic, followed := tx.Topic(sent.Session); followed && topic.Guest == nil {
			session = topic.Session
		} else if sent.Session == "" || sent.Thread != 0 {
			session = tx.SessionAt(sent.Thread)
		}
	})
	if err != nil {
		return err
	}

	if card, onCard := cards.Behind(sent); onCard || cards.IsOffer(sent) {
		return u.Finish(m.journal, func(tx journal.Tx) { explainReaction(tx, u, card) })
	}
	if u.Late != nil {
		session = u.Late.Session
	}
	change := inbox.ReactionChange(u.MessageReaction)
	if session == "" || change == "" {
		return u.Finish(m.journal, nil)
	}
	u.Target.MessageThreadID, u.Target.IsTopicMessage = sent.Thread, sent.Thread != 0
	if u.Stale() {
		return u.Offer(m.journal, journal.Late{Session: session})
	}
	text := fmt.Sprintf("[telegram_reaction]\n%s\nmessage: %s", change, model.Inert(chat.OneLine(sent.Preview, chat.MaxPreview)))
	return m.submit(ctx, u, journal.Draft{Session: session, Parts: []journal.Part{{Message: sent.ID, Text: text}}}, nil)
}

// explainReaction keeps the operator from taking a thumbs-up on a card for a yes.
func explainReaction(tx journal.Tx, u *inbox.Update, id string) {
	card, open := tx.Card(id)
	if !open || len(u.MessageReaction.NewReaction) == 0 {
		return
	}
	hint := chat.Say("A reaction does not answer a card, so this one still waits. Use its buttons.")
	hint.Ref = cards.HintRef(id)
	tx.Withdraw(hint.Ref)
	chat.Post(tx, journal.Address{Session: cmp.Or(card.Workflow, card.Session)}, hint)
}
