package cards

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/view"
)

const (
	// maxTogether is how many cards one tap may approve.
	maxTogether = 10
	// togetherWait lets cards that are raised in a row get one offer.
	togetherWait = 500 * time.Millisecond
	togetherRef  = "together "
)

// IsOffer reports whether a message offers to approve several cards.
func IsOffer(sent journal.Sent) bool { return strings.HasPrefix(sent.Ref, togetherRef) }

// offerTogether keeps one message under a session's waiting cards, whose button approves those that it lists.
// Any change to them withdraws it, so that a tap never covers another set than the one that was seen.
func offerTogether(tx journal.Tx, to journal.Address) {
	tx.Withdraw(togetherRef + to.Session)
	all := tx.CardsOf(to.Session)
	listed := slices.DeleteFunc(slices.Clone(all), needsOwnAnswer)
	if len(listed) < 2 {
		return
	}
	listed = listed[:min(len(listed), maxTogether)]

	approve := journal.Action{Command: "approve-together"}
	lines := []string{fmt.Sprintf("<b>%d cards wait</b>, each shown in full above.", len(all))}
	for i, card := range listed {
		approve.Approvals = append(approve.Approvals, card.ID)
		lines = append(lines, fmt.Sprintf("%d. %s %s", i+1, card.Kind, chat.Code(view.Subject(card.Action))))
	}
	if rest := len(all) - len(listed); rest > 0 {
		lines = append(lines, "That leaves "+view.Counted(rest, "card")+" to answer apart.")
	}

	// With any other rank than theirs, it could pass the cards that it lists.
	offer := chat.Screen{HTML: chat.Lines(lines...), Ref: togetherRef + to.Session, Rank: journal.RankCard}.
		With(chat.Button{Label: fmt.Sprint("Approve these ", len(listed)), Action: approve, Style: telegram.Success})
	out := offer.Outgoing(tx, to)
	out.Due = time.Now().Add(togetherWait)
	chat.Enqueue(tx, out)
}

// needsOwnAnswer reports whether a card asks more of its reader than a line in a list can.
func needsOwnAnswer(card journal.Card) bool {
	return card.Question != nil || card.Shortened || card.Outside || card.NeedsPerson
}
