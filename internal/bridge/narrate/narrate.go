// Package narrate turns a host's events into messages in the outbox.
package narrate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Fetched is what an event leaves out, and the chat is to be sent.
type Fetched struct {
	// File is the one that an agent sent, and Result is what a run returned.
	File   []byte
	Result json.RawMessage
	// Changes are those of a turn that has ended, or of a session that is handed over. In a Worktree they can be merged.
	Changes  model.Changes
	Worktree bool
	// Images are the files that a turn's reply shows.
	Images []telegram.File
	// Postponed is set, in place of changes and images, if they were too slow to wait for.
	Postponed *journal.Extras
}

// Event queues an event's messages.
func Event(tx journal.Tx, event model.Event, fetched Fetched, voice config.Speech) {
	followChildOrRun(tx, event)
	followRun(tx, event)
	settled := cards.Track(tx, event)
	if event.AtDesk {
		tx = tx.Silently()
	}
	if event.Sent != nil {
		deliverSent(tx, event, fetched.File, voice)
	}

	switch topic, followed := tx.Topic(event.Session); {
	case event.Type == model.EventHandoff:
		takeOver(tx, event, fetched)
	case !followed:
		tellLobby(tx, event, settled, fetched)
	case event.Seq <= topic.Since || isHidden(topic, event):
	case topic.Run != nil:
		tellRun(tx, topic, event, fetched.Result)
	default:
		tellTopic(tx, topic, event, settled, fetched, voice)
	}
}

// tellTopic tells a topic of one of its session's events. settled is the card that the event closed, if any.
func tellTopic(tx journal.Tx, topic journal.Topic, event model.Event, settled *journal.Card, fetched Fetched, voice config.Speech) {
	to := journal.Address{Session: topic.Session}
	entry := view.EntryOf(event)
	switch entry.Kind {
	case view.EntryQueued:
		if !entry.Repeats && event.By != model.ByCheck && (topic.Turn != nil || len(topic.Queued) > 0) {
			acknowledgeQueued(tx, event, placeInLine(topic, len(topic.Queued)))
		}
		topic.Queued = append(topic.Queued, event.Turn)
	case view.EntryEdited:
		tx.Withdraw(queuedRef(event))
		acknowledgeQueued(tx, event, placeInLine(topic, slices.Index(topic.Queued, event.Turn)))
	case view.EntryPrompt:
		if late, open := tx.Unfinished(topic.Session); open {
			chat.FinishLateText(tx, late)
		}
		dequeue(tx, &topic, event)
		topic.Turn = &journal.Turn{ID: event.Turn, Began: event.Time}
		if !entry.Repeats {
			quotePrompt(tx, to, event)
		}
	case view.EntryEnding:
		neverRan := dequeue(tx, &topic, event)
		if !neverRan {
			endTurn(tx, &topic, entry.Ending, fetched, voice)
		}
	case view.EntryMessage:
		if event.Turn == 0 {
			chat.AddLateText(tx, event)
		} else {
			AddToReply(tx, topic, event)
		}
	case view.EntryDecision:
		if !entry.Child { // the child's own topic tells of it
			auditOf(topic).decision(tx, *entry.Decision, settled)
			offerRetry(tx, topic, *entry.Decision)
		}
	case view.EntryTool:
		auditOf(topic).commandEnd(tx, *entry.Tool)
	case view.EntryNotice, view.EntryWarning:
		postNotice(tx, event)
	default:
	}

	if guestIsDone(&topic, event) {
		tx.RemoveTopic(topic.Session)
		return
	}
	if event.Type == model.EventRemoved {
		tellRemoved(tx, topic)
		return
	}
	if event.Info != nil && topic.Guest == nil {
		chat.RenameTopic(tx, &topic, chat.TopicName(*event.Info))
	}
	if topic.Turn != nil {
		trackProgress(topic.Turn, entry, topic.Live)
	}
	tx.PutTopic(topic)
}

// tellRemoved stops following a session, and offers to delete its topic.
func tellRemoved(tx journal.Tx, topic journal.Topic) {
	withdrawBubble(tx, topic.Session)
	notice := chat.Say("Session %s has been removed. /new starts another.", chat.Code(topic.Session))
	if topic.Thread != 0 {
		notice = notice.With(chat.Button{Label: "Delete this topic", Action: journal.Action{Command: "delete-topic"}, Style: telegram.Danger})
	}
	chat.Post(tx, journal.Address{Thread: topic.Thread}, notice)
	tx.RemoveTopic(topic.Session)
}

// postNotice passes on a notice or a warning. Past its first line it may be an agent's words, which must not pass for acpbot's.
func postNotice(tx journal.Tx, event model.Event) {
	mark := "ℹ️ "
	if event.Type == model.EventWarning {
		mark = "⚠️ "
	}
	first, rest, _ := strings.Cut(strings.TrimSpace(event.Text), "\n")
	if strings.TrimSpace(rest) == "" {
		chat.AppendSilentLine(tx, event.Session, mark+chat.Sentence(first))
		return
	}
	to, room := journal.Address{Session: event.Session}, chat.MaxText-len(model.Head(first, chat.MaxSentence))-len(mark)-10
	chat.Post(tx, to, chat.Say("%s%s\n%s", mark, chat.Sentence(first), chat.Collapsed(model.Head(rest, room))))
	if len(rest) > room {
		chat.Post(tx, to, chat.Screen{File: chat.Document("message.md", rest)})
	}
}

func queuedRef(event model.Event) string {
	return fmt.Sprintf("queued %s %d", event.Session, event.Turn)
}

// placeInLine counts from 1. While no turn runs, the first of the queue is about to, and is not in line.
func placeInLine(topic journal.Topic, ahead int) int {
	if topic.Turn == nil {
		ahead--
	}
	return max(ahead, 0) + 1
}

func acknowledgeQueued(tx journal.Tx, event model.Event, place int) {
	const settle = 300 * time.Millisecond // a steer is queued only for an instant
	remove := journal.Action{Command: "remove", Session: event.Session, Args: fmt.Sprint(event.Turn)}
	ack := chat.Say("🕓 Queued (%d in line): %s", place, chat.Brief(event.Text, 100)).
		With(chat.Button{Label: "Remove", Action: remove})
	ack.Ref = queuedRef(event)
	out := ack.Outgoing(tx, journal.Address{Session: event.Session})
	out.Due = time.Now().Add(settle)
	chat.Enqueue(tx, out)
}

// dequeue reports whether an event's turn was in the queue, which it has now left.
func dequeue(tx journal.Tx, topic *journal.Topic, event model.Event) bool {
	i := slices.Index(topic.Queued, event.Turn)
	if i >= 0 {
		topic.Queued = slices.Delete(topic.Queued, i, i+1)
		tx.Withdraw(queuedRef(event))
	}
	return i >= 0
}

// quotePrompt shows a turn's prompt, unless it was written in the chat.
func quotePrompt(tx journal.Tx, to journal.Address, started model.Event) {
	sender, text := started.By.Kind(), started.Text
	if agent := started.By.Name(); started.By.IsAgent() {
		if parent, _ := model.SplitHost(started.Session); strings.HasPrefix(agent, parent+".") {
			return // a notice has shown the child's words already
		}
		sender, text = "the agent of "+agent, model.Unframed(text)
	}
	if sender != "" && sender != chat.Surface {
		chat.Post(tx, to, chat.Say("▶️ From %s:\n%s", chat.Brief(sender, 80), chat.Collapsed(model.Head(text, 1000))))
	}
}
