package telegram

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"time"
)

// Omitting this would keep whatever an earlier program asked for.
const allowedUpdates = `["message","edited_message","callback_query","message_reaction","stopped_message_generation"]`

// Poller fetches updates. The library's own confirms them before they are handled.
type Poller struct {
	Bot *Bot
	// offset is zero except while there is something to confirm: after a quiet week
	// ids start again at random, and a remembered offset could discard them unseen.
	offset int64
}

// Update is one of Telegram's updates, as it came.
type Update struct {
	ID   int64
	Body json.RawMessage
}

// Poll waits for updates and hands them to keep. Only if that succeeds does the next Poll confirm them.
func (p *Poller) Poll(ctx context.Context, keep func([]Update) error) error {
	bodies, err := p.Bot.getUpdates(ctx, p.offset)
	if err != nil {
		p.offset = 0 // whatever comes again is known by its id
		return p.Bot.explain(err)
	}
	updates, next := make([]Update, len(bodies)), int64(0)
	for i, body := range bodies {
		var numbered struct {
			ID int64 `json:"update_id"`
		}
		if err := json.Unmarshal(body, &numbered); err != nil {
			return err
		}
		updates[i], next = Update{ID: numbered.ID, Body: body}, max(next, numbered.ID+1)
	}
	if err := keep(updates); err != nil {
		return err
	}
	p.offset = next
	return nil
}

func (b *Bot) getUpdates(ctx context.Context, offset int64) ([]json.RawMessage, error) {
	const maxSlack = 15 * time.Second
	hold := b.settings.PollTimeout.Duration
	ctx, cancel := context.WithTimeout(ctx, hold+min(hold, maxSlack))
	defer cancel()
	form := url.Values{"offset": {strconv.FormatInt(offset, 10)}, "timeout": {strconv.Itoa(int(hold.Seconds()))}, "allowed_updates": {allowedUpdates}}
	return post[[]json.RawMessage](ctx, b, "getUpdates", form)
}
