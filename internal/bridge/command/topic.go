package command

import (
	"context"
	"strings"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// These commands choose how a topic looks and sounds.

// liveCommand switches streaming for a topic.
func liveCommand(_ context.Context, r *Request) (chat.Screen, error) {
	word := strings.ToLower(r.Args)
	if word != "" && word != "on" && word != "off" {
		return chat.Screen{}, model.Errorf(model.CodeUsage, "Use /live to switch, or `/live on` or `/live off`.")
	}
	r.Then = func(tx journal.Tx) {
		answer := "Live is off: a turn shows only its step until it ends."
		tx.EditTopic(r.Session, func(topic *journal.Topic) {
			if topic.Live = word == "on" || word == "" && !topic.Live; topic.Live {
				answer = "Live is on: replies and command output show here as they come, with a Stop button. /live again turns that off."
			}
		})
		chat.Post(tx, r.Address(), chat.Screen{HTML: answer})
	}
	return chat.Screen{}, nil
}

// muteCommand silences a session's topic or, in the lobby or with "all", the whole chat.
func muteCommand(_ context.Context, r *Request) (chat.Screen, error) {
	length, all := strings.CutPrefix(strings.ToLower(r.Args), "all")
	all = all || r.Session == ""
	mute, err := parseMute(length)
	switch {
	case err != nil:
		return chat.Screen{}, err
	case !mute.On:
		return r.unmute(all), nil
	}

	r.Then = func(tx journal.Tx) {
		if all {
			tx.EditState(func(state *journal.State) { state.Mute = mute })
		} else {
			tx.EditTopic(r.Session, func(topic *journal.Topic) { topic.Mute = mute })
		}
	}
	what, until := "This session", "you send /unmute"
	if all {
		what = "The whole chat"
	}
	if !mute.Until.IsZero() {
		until = chat.Time(mute.Until)
	}
	return chat.Say("🔕 %s is muted until %s. Messages still come, but none rings, not even a card.", what, until), nil
}

var spelledUnits = strings.NewReplacer(
	"for", "", "minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "hrs", "h", "hr", "h", "days", "d", "day", "d")

func parseMute(typed string) (journal.Mute, error) {
	switch typed = strings.TrimSpace(typed); typed {
	case "", "on":
		return journal.Mute{On: true}, nil
	case "off":
		return journal.Mute{}, nil
	}
	length, err := config.ParseDuration(spelledUnits.Replace(typed))
	if err != nil {
		return journal.Mute{}, model.Errorf(model.CodeUsage, "%q is not a length of time, so nothing was muted.", model.Head(typed, 50)).
			Fix("Give it a unit: `/mute 30m`, `/mute 2h` or `/mute all 1d`.")
	}
	return journal.Mute{On: length > 0, Until: time.Now().Add(length)}, nil
}

func unmuteCommand(_ context.Context, r *Request) (chat.Screen, error) {
	return r.unmute(r.Session == "" || strings.EqualFold(r.Args, "all")), nil
}

// unmute also ends a mute of the whole chat, or a session would stay silent all the same.
func (r *Request) unmute(all bool) chat.Screen {
	r.Then = func(tx journal.Tx) {
		tx.EditState(func(state *journal.State) { state.Mute = journal.Mute{} })
		sessions := []string{r.Session}
		if all {
			sessions = tx.Muted()
		}
		for _, session := range sessions {
			tx.EditTopic(session, func(topic *journal.Topic) { topic.Mute = journal.Mute{} })
		}
	}
	return chat.Say("🔔 Cards and replies ring again.")
}

// renameCommand sets a session's title, which its topic then carries whatever it was called.
func renameCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if r.Args == "" {
		return r.askFor("Send the session's new title.", r.repeat("", "").Action)
	}
	renamed, err := r.env.Fleet.Sessions().Rename(ctx, r.Session, r.Args)
	if err != nil {
		return chat.Screen{}, err
	}
	r.Then = func(tx journal.Tx) {
		tx.EditTopic(r.Session, func(topic *journal.Topic) {
			topic.Named = false
			chat.RenameTopic(tx, topic, chat.TopicName(renamed))
		})
	}
	return chat.Say("The title is now %s.", chat.Bold(renamed.Title)), nil
}

// deleteTopicCommand deletes the topic of a session that has been removed, unless another has taken it since.
func deleteTopicCommand(_ context.Context, r *Request) (chat.Screen, error) {
	r.Then = func(tx journal.Tx) {
		if topic, taken := tx.TopicAt(r.Thread()); taken {
			chat.Post(tx, r.Address(), chat.Say("This topic is now that of %s, so it stays.", chat.Bold(topic.Session)))
		} else if r.Thread() != 0 {
			chat.Enqueue(tx, journal.Outgoing{To: r.Address(), DeleteTopic: true})
		}
	}
	return chat.Screen{}, nil
}
