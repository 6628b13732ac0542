// Package cards paints each waiting approval as a message with buttons, and takes it away once it is settled.
package cards

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Ref names a card's own message.
func Ref(id string) string { return "card " + id }

// WholeRef names the file that is attached to a shortened card.
func WholeRef(id string) string { return "whole " + id }

// AskRef names a request for text about a card.
func AskRef(id string) string { return "asking " + id }

// HintRef names what is said of a card to someone who tried to answer it in a way that does not work.
func HintRef(id string) string { return "hint " + id }

// Behind names the approval that a message is the card of, or belongs to.
func Behind(sent journal.Sent) (id string, found bool) {
	for _, ref := range refs("") {
		if id, found := strings.CutPrefix(sent.Ref, ref); found && !strings.Contains(id, " ") {
			return id, true
		}
	}
	return "", false
}

func refs(id string) []string { return []string{Ref(id), WholeRef(id), AskRef(id), HintRef(id)} }

// deskWait is how long a card stays silent that was raised before the user's eyes.
const deskWait = time.Minute

// address is where a card goes, and what is said of it. A step has no place but its run's.
func address(approval model.Approval) journal.Address {
	return journal.Address{Session: cmp.Or(approval.Workflow, approval.Session)}
}

// Track opens and closes cards, for every session. It returns the card that the event closed, if any.
func Track(tx journal.Tx, event model.Event) *journal.Card {
	if event.Type == model.EventApproval {
		var rings time.Time
		if event.AtDesk {
			rings = event.Time.Add(deskWait)
		}
		show(tx, journal.Card{Approval: *event.Approval}, rings)
	}
	if event.Type != model.EventDecision || event.Decision.Approval == "" {
		return nil
	}
	row := event.Decision
	card, open := tx.Card(row.Approval)
	if !open {
		return nil
	}

	Close(tx, card.ID)
	to, subject := address(card.Approval), chat.Code(view.RowSubject(*row))
	switch {
	case row.By.Kind() == chat.Surface: // the operator has just done it, here
	case row.Decision == model.Deny && row.By.IsLapse(): // such as expiry
		denied := chat.Say("⌛ Denied, because %s: %s", chat.Brief(row.Reason, 300), subject)
		chat.Post(tx, to, denied)
	case row.Decision == model.Deny:
		chat.AppendSilentLine(tx, to.Session, fmt.Sprintf("🚫 %s was %s", subject, chat.Prose(view.Outcome(*row))))
	default:
		chat.AppendSilentLine(tx, to.Session, fmt.Sprintf("👍 %s was %s", subject, chat.Prose(view.Outcome(*row))))
	}
	return &card
}

// Show queues an approval's card, unless it has one.
func Show(tx journal.Tx, approval model.Approval) {
	show(tx, journal.Card{Approval: approval}, time.Time{})
}

// ShowAgain puts a card where its session now is, with the answers that it has so far.
func ShowAgain(tx journal.Tx, card journal.Card) {
	Close(tx, card.ID)
	show(tx, card, time.Time{})
}

// show queues a card, which is silent if it is not yet to ring. Only a new message can ring, so a copy then takes its place.
func show(tx journal.Tx, card journal.Card, rings time.Time) {
	if _, open := tx.Card(card.ID); open || !tx.State().Operator.Paired {
		return
	}
	to, shown := address(card.Approval), view.CardOf(card.Approval).CommandOnce()
	message, shortened := cardScreen(shown, FormOf(card))
	card.Shortened = shortened
	if len(tx.CardsOf(to.Session)) == 0 { // before every card of a series, they would take half of the chat's budget
		chat.SendLines(tx, to.Session, journal.RankCard) // they tell what led up to it
	}
	tx.PutCard(card)

	if shortened { // first, so that it is there before anything can be approved
		name := card.ID + ".txt"
		if shown.Diff != "" {
			name = card.ID + ".diff"
		}
		chat.Post(tx, to, chat.Screen{File: chat.Document(name, wholeCard(shown)), Ref: WholeRef(card.ID), Rank: journal.RankCard})
	}
	out := message.Outgoing(tx, to)
	if time.Now().Before(rings) {
		chat.Enqueue(tx.Silently(), out)
		out.Due, out.Supersedes = rings, true
	}
	chat.Enqueue(tx, out)
	offerTogether(tx, to)
}

// Close withdraws a card and all that belongs to it.
func Close(tx journal.Tx, id string) {
	card, open := tx.Card(id)
	tx.RemoveCard(id)
	for _, ref := range refs(id) {
		tx.Withdraw(ref)
	}
	if open {
		offerTogether(tx, address(card.Approval))
	}
}

func cardScreen(card view.Card, form *view.Form) (_ chat.Screen, shortened bool) {
	s := chat.Screen{Ref: Ref(card.ID), Rank: journal.RankCard, Notify: true}
	s.HTML, shortened = cardText(card, form)
	answer := func(label, command, args string, style telegram.Style) chat.Button {
		return chat.Button{Label: label, Action: journal.Action{Command: command, Approval: card.ID, Args: args}, Style: style}
	}
	if form != nil {
		s.Buttons = fieldButtons(card.ID, form)
		return s.With(answer("Decline", "deny", "", telegram.Danger), answer("Decline with a reason", "reason", "", "")), shortened
	}
	if card.YesOrNo {
		return s.With(answer(card.Yes, "approve", "", telegram.Success), answer("No", "deny", "", telegram.Danger)), shortened
	}
	s = s.With(answer(card.Yes, "approve", "", telegram.Success), answer("Deny", "deny", "", telegram.Danger))
	var wider []chat.Button
	for _, reach := range card.Reaches {
		if reach == model.ReachTurn {
			s = s.With(answer("For this turn: "+ruleNames(card.Rules), "approve", string(reach), ""))
			continue
		}
		s = s.With(answer(fmt.Sprintf("Always in this %s: %s", reach, ruleNames(card.Rules)), "approve", string(reach), ""))
		if card.Wider != "" {
			b := answer(fmt.Sprintf("Wider, in this %s", reach), "approve", string(reach), "")
			b.Action.Wider = true
			wider = append(wider, b)
		}
	}
	s = s.With(wider...)
	return s.With(answer("Deny with a reason", "reason", "", "")), shortened
}

// ruleNames fits a button. Of a folder, the end says the most.
func ruleNames(rules []model.Rule) string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Pattern
		if rule.Kind == model.KindRead || rule.Kind == model.KindWrite {
			names[i] = model.Tail(rule.Pattern, 24)
		}
	}
	return strings.Join(names, ", ")
}

// RepliedTo finds the card that a message replies to, and so denies or is too late for.
// A question that waits takes a reply as its answer instead.
func RepliedTo(tx journal.Tx, m *models.Message) (journal.Action, bool) {
	if m.ReplyToMessage == nil {
		return journal.Action{}, false
	}
	sent, known := tx.Sent(m.ReplyToMessage.ID)
	if IsOffer(sent) {
		return journal.Action{Command: "reply-to-offer"}, true
	}
	id, found := Behind(sent)
	if !known { // it has been deleted since, or is a copy that a crash left
		id, found = idInFooter(m.ReplyToMessage)
	}
	card, _ := tx.Card(id)
	return journal.Action{Command: "reply-to-card", Approval: id}, found && FormOf(card) == nil
}

// Redraw stores a form's progress, and edits its card to match.
func Redraw(tx journal.Tx, card journal.Card) {
	if _, open := tx.Card(card.ID); !open {
		return
	}
	tx.PutCard(card)
	tx.Withdraw(AskRef(card.ID))
	tx.DropSuperseding(Ref(card.ID)) // the user has seen it
	message, _ := cardScreen(view.CardOf(card.Approval), FormOf(card))
	out := message.Outgoing(tx, address(card.Approval))
	shown, _ := tx.Showing(message.Ref)
	out.Edit, out.Silent = shown.ID, true
	chat.Enqueue(tx, out)
}
