package narrate

import (
	"cmp"
	"fmt"
	"slices"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// These tell of sessions that were begun at the desk, and so have no topic.

// maxWords is how much is shown of such a session's last message. Twice that is kept, for the Markdown around it.
const maxWords = 2000

// tellLobby tells of an event of a session that the chat does not follow. settled is the card that it closed, if any.
func tellLobby(tx journal.Tx, event model.Event, settled *journal.Card, fetched Fetched) {
	kept := tx.Unfollowed(event.Session)
	lines := audit{cmp.Or(kept.Workflow, event.Session), kept.Turn, lobbyLinesWait}
	switch event.Type {
	case model.EventNotice, model.EventWarning:
		if event.Session == "" || event.By.IsSchedule() { // nobody may be at a terminal to see it
			postNotice(tx, event)
		}
		return
	case model.EventSession:
		kept.Workflow = ""
		if event.Info.IsStep() && event.Info.State != model.StateClosed {
			kept.Workflow = event.Info.Workflow
		}
	case model.EventRemoved:
		kept = journal.Unfollowed{Session: event.Session}
	case model.EventStarted:
		kept.Turn, kept.Words = &journal.Turn{ID: event.Turn, Began: event.Time}, ""
	case model.EventText:
		keepWords(&kept, event)
	case model.EventDecision:
		if event.Decision.By.Kind() != chat.Surface { // whoever answered at the desk sees the result there
			settled = nil
		}
		lines.decision(tx, *event.Decision, settled)
	case model.EventTool:
		lines.commandEnd(tx, *event.Tool)
	case model.EventTurnEnded:
		endUnfollowedTurn(tx, &kept, event, fetched)
	default:
		return
	}
	tx.PutUnfollowed(kept)
}

func keepWords(kept *journal.Unfollowed, event model.Event) {
	if event.Turn == 0 {
		return
	}
	kept.Turn = cmp.Or(kept.Turn, &journal.Turn{ID: event.Turn, Began: event.Time})
	if event.Message != kept.Turn.Message {
		kept.Turn.Message, kept.Words = event.Message, ""
	}
	kept.Words = model.Tail(kept.Words+event.Text, 2*maxWords)
}

// endUnfollowedTurn sends the lines that were being collected and, if nobody saw the turn end, how it came out.
func endUnfollowedTurn(tx journal.Tx, kept *journal.Unfollowed, event model.Event, fetched Fetched) {
	if kept.Turn != nil && kept.Turn.ID != event.Turn { // a prompt has left the queue
		return
	}
	words := kept.Words
	kept.Turn, kept.Words = nil, ""
	if kept.Workflow == "" { // a run's steps share a message
		chat.SendLines(tx, event.Session, journal.RankChat)
	}
	if !event.Unattended {
		return
	}

	heading := "🏁 <b>Finished while you were away.</b>"
	switch ended := view.EntryOf(event).Ending; {
	case ended.Error != nil:
		heading = "⚠️ <b>Failed while you were away:</b> " + chat.Sentence(chat.OneLine(ended.Error.WithHint(), 500))
	case ended.Early():
		heading = "⏹ <b>Stopped while you were away:</b> " + chat.Brief(string(ended.Reason), 50) + "."
	}
	to, s := journal.Address{Session: event.Session}, changesScreen(event.Session, fetched)
	s.HTML, s.Notify = chat.Paragraphs(heading, chat.EndOf(words, maxWords), s.HTML), true
	open := journal.Action{Command: "open", Session: event.Session, Aside: true}
	chat.Post(tx, to, s.With(chat.Button{Label: "Continue here", Action: open}))
	postImagesOrPostpone(tx, to, fetched)
}

// takeOver gives a session that is handed to the phone a topic, with where it stands and the cards that wait.
func takeOver(tx journal.Tx, event model.Event, fetched Fetched) {
	s, waiting := *event.Info, tx.CardsOf(event.Session)
	if !tx.State().Operator.Paired {
		return
	}
	if !s.IsRun() {
		followHandedOver(tx, event, waiting)
	}

	standing := fmt.Sprintf("📲 <b>Handed over from the desk.</b>\n%s · %s", chat.Bold(chat.Title(s)), chat.Prose(view.Standing(s)))
	standing = chat.Lines(standing, chat.Brief(s.Title, 200), chat.Place(s))
	if s.Step != nil {
		standing += "\nNow: " + chat.Prose(view.StepOf(*s.Step))
	}
	var lastReply string
	if words := chat.EndOf(event.Text, maxWords); words != "" {
		lastReply = "<b>Its last reply:</b>\n" + words
	}
	next := "Write here to prompt it."
	if len(waiting) > 0 {
		next = "It waits for your answer to " + view.Counted(len(waiting), "card") + ", below."
	}

	summary := changesScreen(s.Name, fetched)
	summary.HTML = chat.Paragraphs(standing, lastReply, summary.HTML, next)
	summary.Notify, summary.Rank = true, journal.RankCard // it stands above the cards
	to := journal.Address{Session: s.Name}
	chat.Post(tx, to, summary)
	postImagesOrPostpone(tx, to, fetched)
	for _, card := range waiting {
		cards.ShowAgain(tx.Silently(), card)
	}
}

// followHandedOver follows a session from a handover on. Of a running turn it has only the message that is being written.
func followHandedOver(tx journal.Tx, event model.Event, waiting []journal.Card) {
	s := *event.Info
	tx.EditState(func(state *journal.State) { state.Current = s.Name })
	if topic, followed := tx.Topic(s.Name); followed && topic.Guest == nil {
		return
	}

	kept := tx.Unfollowed(s.Name)
	tx.PutUnfollowed(journal.Unfollowed{Session: s.Name})
	guest, _ := tx.Topic(s.Name)
	topic := journal.Topic{Session: s.Name, Title: chat.TopicName(s), Since: event.Seq, Turn: cmp.Or(guest.Turn, kept.Turn)}
	holdsTurn := func(card journal.Card) bool { return card.Kind != model.KindNetwork } // that kind can outlive its turn
	if topic.Turn == nil && (s.State == model.StateRunning || slices.ContainsFunc(waiting, holdsTurn)) {
		topic.Turn = &journal.Turn{Began: event.Time}
	}
	if kept.Turn != nil {
		AddToReply(tx, topic, model.Event{Text: kept.Words, Message: kept.Turn.Message})
	}
	tx.PutTopic(topic)
}
