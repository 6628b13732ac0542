package narrate

import (
	"cmp"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	// MaxReply bounds what is held of one reply.
	MaxReply = 16 << 20
	// maxSpoken bounds what is kept of a reply for speaking.
	maxSpoken = 16 << 10
	// maxStarts is how many of a turn's last messages can be told apart.
	maxStarts = 30
	// maxCaption leaves room for the name of a session.
	maxCaption = 900
)

// AddToReply keeps a piece of the running turn's text.
func AddToReply(tx journal.Tx, topic journal.Topic, event model.Event) {
	turn, text := topic.Turn, event.Text
	if turn == nil || turn.Written > MaxReply {
		return
	}
	if turn.Written > 0 && event.Message != turn.Message {
		text = "\n\n" + text
		turn.Starts = append(turn.Starts[max(0, len(turn.Starts)+1-maxStarts):], turn.Written)
	}
	room := MaxReply - turn.Written
	turn.Message, turn.Written = event.Message, turn.Written+len(text)
	if len(text) > room {
		text = model.Head(text, room) + "\n\n(The reply goes on: `acpbot session log` has all of it.)"
	}
	tx.AddToReply(topic.Session, text)
}

// endTurn takes the bubble away, and sends the reply, anything that went wrong, and what has changed.
func endTurn(tx journal.Tx, topic *journal.Topic, ended view.Ending, fetched Fetched, voice config.Speech) {
	to, reply := journal.Address{Session: topic.Session}, tx.TakeReply(topic.Session)
	turn := cmp.Or(topic.Turn, &journal.Turn{})
	topic.Turn = nil
	withdrawBubble(tx, topic.Session)

	replied := chat.PostReply(tx, to, reply, turn.Starts, true)
	postImagesOrPostpone(tx, to, fetched)
	if replied {
		topic.LastReply = model.Head(reply, maxSpoken)
		if voice.Replies == config.RepliesAlways {
			chat.PostSpeech(tx, to, topic.LastReply)
		}
	}
	switch {
	case ended.Error != nil:
		chat.Post(tx, to, chat.Failure(ended.Error))
	case ended.CarriedOn:
	case ended.Reason == model.StopCancelled:
		chat.Post(tx, to, chat.Say("⏹ The turn was cancelled."))
	case ended.Early():
		chat.Post(tx, to, chat.Failure(model.Errorf(model.CodeAgent, "The agent stopped before it had finished: %s.", ended.Reason)))
	case !replied:
		chat.Post(tx, to, chat.Screen{HTML: "The turn has ended, with no reply.", Notify: true})
	}
	postChanges(tx, to, fetched)
}

// PostLateExtras sends the images and changes that were postponed.
func PostLateExtras(tx journal.Tx, to journal.Address, fetched Fetched) {
	postImagesOrPostpone(tx, to, fetched)
	postChanges(tx, to, fetched)
}

// postImagesOrPostpone sends a reply's images, or else queues the fetching of those and of its changes.
func postImagesOrPostpone(tx journal.Tx, to journal.Address, fetched Fetched) {
	if fetched.Postponed != nil {
		chat.Enqueue(tx, journal.Outgoing{To: to, Rank: journal.RankUnfetched, Extras: fetched.Postponed})
	}
	for _, image := range fetched.Images {
		chat.Post(tx, to, chat.Screen{HTML: chat.Code(image.Name), File: &image})
	}
}

func postChanges(tx journal.Tx, to journal.Address, fetched Fetched) {
	if changed := changesScreen(to.Session, fetched); changed.HTML != "" {
		chat.Post(tx, to, changed)
	}
}

// changesScreen says which files a turn, or a whole session, has changed, and offers what can be done about that.
func changesScreen(session string, fetched Fetched) chat.Screen {
	changes := fetched.Changes
	if len(changes.Stat) == 0 {
		return chat.Screen{}
	}
	button := func(label, command string) chat.Button {
		return chat.Button{Label: label, Action: journal.Action{Command: command, Session: session, Turn: changes.Turn, Aside: true}}
	}
	row := []chat.Button{button("Diff", "diff")}
	if changes.Turn != 0 && changes.CheckUndoable() == nil {
		row = append(row, button("Undo", "undo"))
	}
	if fetched.Worktree {
		row = append(row, button("Merge", "merge"))
	}
	return chat.Screen{HTML: chat.Stat(changes.Stat)}.With(row...)
}

// deliverSent passes on what an agent sent to the user, whether or not its session has a topic.
func deliverSent(tx journal.Tx, event model.Event, file []byte, voice config.Speech) {
	sent, to := event.Sent, journal.Address{Session: event.Session}
	switch {
	case sent.Kind == model.SentSpeech && voice.CanSpeak() && voice.Replies != config.RepliesOff:
		chat.PostSpeech(tx, to, sent.Text)
	case sent.File == "":
		chat.PostMarkdown(tx, to, sent.Text, sent.Kind == model.SentSpeech)
	case len(file) == 0:
		chat.Post(tx, to, chat.Say("The agent sent %s, which is empty or can no longer be read.", chat.Code(sent.Name)))
	default:
		attached := &telegram.File{Kind: telegram.Document, Name: chat.SafeName(sent.Name), Data: file}
		media := chat.Screen{HTML: chat.Prose(sent.Text), Notify: true, File: attached}
		if sent.Kind == model.SentPhoto {
			media.File.Kind = telegram.Photo
		}
		if chat.Size(chat.Unformat(media.HTML)) > maxCaption {
			chat.PostMarkdown(tx, to, sent.Text, false)
			media.HTML = ""
		}
		chat.Post(tx, to, media)
	}
}
