package outbox

import (
	"context"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/speech"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/config"
	"acpbot/internal/view/markdown"
)

// Speak turns the outbox's unspoken texts into voice messages, until ctx ends.
func Speak(ctx context.Context, j *journal.Journal, cfg *config.Source) {
	j.Prepare(ctx, journal.RankUnspoken, func(out journal.Outgoing) func(journal.Tx) {
		audio, err := speech.New(cfg.Current().Speech).Speak(ctx, markdown.Parse(out.Text).Spoken())
		spoken := chat.Screen{File: &telegram.File{Kind: telegram.Voice, Name: audio.Name, Data: audio.Data}, Notify: !out.Silent}
		if err != nil {
			spoken = chat.Failure(err)
		}
		return func(tx journal.Tx) { chat.Post(tx, out.To, spoken) }
	})
}
