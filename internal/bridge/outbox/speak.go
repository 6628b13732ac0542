package outbox

import (
	"context"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/speech"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/config"
	"acpbot/internal/view/markdown"
)

// Speak turns the outbox's unspoken texts into voice messages, until ctx ends.
func Speak(ctx context.Context, j *journal.Journal, cfg *config.Source) {
	for ctx.Err() == nil {
		var out journal.Outgoing
		var found bool
		err := j.Write(func(tx journal.Tx) { out, found = tx.NextUnspoken() })
		if found {
			err = speak(ctx, j, cfg.Current().Speech, out)
		}
		journal.LogFailure(err)
		if err != nil {
			wake.Pause(ctx, time.Second)
		} else if !found {
			j.Unspoken.Await(ctx, time.Time{})
		}
	}
}

func speak(ctx context.Context, j *journal.Journal, voice config.Speech, out journal.Outgoing) error {
	audio, err := speech.New(voice).Speak(ctx, markdown.Parse(out.Text).Spoken())
	if ctx.Err() != nil {
		return nil
	}
	return j.Publish(func(tx journal.Tx) {
		wanted := tx.Take(out.ID)
		switch {
		case !wanted:
		case err != nil:
			chat.Post(tx, out.To, chat.Failure(err))
		default:
			chat.Post(tx, out.To, chat.Screen{File: &telegram.File{Kind: telegram.Voice, Name: audio.Name, Data: audio.Data}, Notify: !out.Silent})
		}
	})
}
