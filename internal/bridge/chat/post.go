package chat

import (
	"strings"
	"time"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
)

// Post queues a screen as a new message.
func Post(tx journal.Tx, to journal.Address, s Screen) { Enqueue(tx, s.Outgoing(tx, to)) }

// Enqueue queues a message. One that is to stay goes behind any lines that its session has been collecting.
// With no operator, it does nothing.
func Enqueue(tx journal.Tx, out journal.Outgoing) {
	if !tx.State().Operator.Paired {
		return
	}
	if out.Rank == journal.RankChat && out.Ref == "" {
		SendLines(tx, out.To.Session, journal.RankChat)
	}
	if topic, _ := tx.Topic(out.To.Session); topic.Guest != nil {
		out.To.Visiting = topic.Guest.Of
	}
	tx.Post(out)
}

// SendLines ends the wait of the lines that a session has been collecting, and gives them a rank.
func SendLines(tx journal.Tx, session string, rank journal.Rank) {
	if batch, open := tx.OpenBatch(session); open {
		batch.Batch, batch.Due, batch.Rank = false, time.Time{}, rank
		tx.PutOutgoing(batch)
	}
}

// AppendSilentLine adds a line to a silent message, which waits a moment for more.
func AppendSilentLine(tx journal.Tx, session, line string) {
	CollectLine(tx, session, line, 2*time.Second)
}

// CollectLine is AppendSilentLine for a line that may wait so long.
func CollectLine(tx journal.Tx, session, line string, wait time.Duration) {
	const maxLines = 20
	due := time.Now().Add(wait)
	batch, open := tx.OpenBatch(session)
	if open && !batch.Plain && Size(Unformat(batch.Text+line)) < MaxText && strings.Count(batch.Text, "\n") < maxLines {
		batch.Text += "\n" + line
		if due.Before(batch.Due) {
			batch.Due = due
		}
		tx.PutOutgoing(batch)
		return
	}
	Enqueue(tx, journal.Outgoing{
		To: journal.Address{Session: session}, Message: telegram.Message{Text: line, Silent: true}, Batch: true, Due: due,
	})
}

// AddLateText collects what an agent says between turns, which becomes a message of its own once it pauses.
func AddLateText(tx journal.Tx, event model.Event) {
	const quiet, maxLate = time.Second, 256 << 10
	late, open := tx.Unfinished(event.Session)
	late.To, late.Markdown = journal.Address{Session: event.Session}, true
	late.Text, late.Due = late.Text+event.Text, time.Now().Add(quiet)
	switch {
	case len(late.Text) > maxLate:
		FinishLateText(tx, late)
	case open:
		tx.PutOutgoing(late)
	default:
		Enqueue(tx, late)
	}
}

// FinishLateText queues what AddLateText has collected.
func FinishLateText(tx journal.Tx, late journal.Outgoing) {
	tx.Take(late.ID)
	PostMarkdown(tx, late.To, late.Text, !late.Silent)
}

// PostSpeech queues Markdown to be spoken. That is slow, so it is done aside from the sender.
func PostSpeech(tx journal.Tx, to journal.Address, text string) {
	Enqueue(tx, journal.Outgoing{To: to, Rank: journal.RankUnspoken, Message: telegram.Message{Text: text}})
}
