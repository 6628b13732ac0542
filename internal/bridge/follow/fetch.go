package follow

import (
	"context"
	"io"
	"path"
	"strings"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/narrate"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/view/markdown"
)

const (
	// extrasWait is how long a reply waits for its changes and images. So do all the later events of its host.
	extrasWait = 3 * time.Second
	// postponedWait is how long those may take that did not come in that time.
	postponedWait = 5 * time.Minute
	maxImages     = 5
	// imagesWithin is how much of a reply's end is searched for images.
	imagesWithin = 256 << 10
)

// fetch reads what an event refers to, and the chat is to be sent.
func (h *Hosts) fetch(ctx context.Context, event model.Event) (fetched narrate.Fetched, err error) {
	switch {
	case !h.Operator().Paired:
	case event.Workflow != nil && event.Workflow.State == model.WorkflowDone:
		fetched.Result, err = h.fetchResult(ctx, event.Session)
	case event.Sent != nil && event.Sent.File != "":
		fetched.File, err = h.fetchFile(ctx, event)
	case event.Type == model.EventTurnEnded, event.Type == model.EventHandoff:
		return h.fetchExtras(ctx, event)
	}
	return fetched, err
}

// fetchFile reads the host's copy of a file that an agent sent.
func (h *Hosts) fetchFile(ctx context.Context, event model.Event) ([]byte, error) {
	file, err := h.fleet.WithoutAutostart(errNoHost).Sessions().SentFile(ctx, event.Session, event.Sent.File)
	if err != nil && ctx.Err() == nil && !model.HasCode(err, model.CodeNoHost) { // asking again would not help
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, telegram.MaxUpload+1))
}

// fetchExtras reads what goes with the end of a turn, or a handover. If that is slow it is postponed, as the reply matters more.
func (h *Hosts) fetchExtras(ctx context.Context, event model.Event) (fetched narrate.Fetched, err error) {
	wanted, turn := event.Type == model.EventHandoff, int64(0)
	var reply string
	if !wanted {
		turn = event.Turn
		err = h.journal.Write(func(tx journal.Tx) {
			topic, followed := tx.Topic(event.Session)
			wanted = topic.Turn != nil || !followed && event.Unattended
			reply = tx.ReplyEnd(event.Session, imagesWithin) + tx.Unfollowed(event.Session).Words
		})
	}
	if err != nil || !wanted {
		return fetched, err
	}

	extras := journal.Extras{Turn: turn}
	if strings.Contains(reply, "![") {
		paths := markdown.Parse(reply).ImageFiles()
		extras.Images = paths[:min(len(paths), maxImages)]
	}
	fetched, inTime := h.readExtras(ctx, event.Session, extras, extrasWait)
	if !inTime {
		fetched = narrate.Fetched{Postponed: &extras}
	}
	return fetched, ctx.Err()
}

// FetchPostponed sends the changes and images that were too slow to go with their replies, until ctx ends.
func (h *Hosts) FetchPostponed(ctx context.Context) {
	h.journal.Prepare(ctx, journal.RankUnfetched, func(out journal.Outgoing) func(journal.Tx) {
		fetched, _ := h.readExtras(ctx, out.To.Session, *out.Extras, postponedWait)
		return func(tx journal.Tx) { narrate.PostLateExtras(tx, out.To, fetched) }
	})
}

// readExtras leaves out what the host refuses, and what it does not give within the wait.
func (h *Hosts) readExtras(ctx context.Context, session string, extras journal.Extras, wait time.Duration) (fetched narrate.Fetched, inTime bool) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	sessions := h.fleet.WithoutAutostart(errNoHost).Sessions()
	fetched.Images = fetchImages(ctx, sessions, session, extras.Images)
	fetched.Changes, _ = sessions.Diff(ctx, session, extras.Turn)
	if len(fetched.Changes.Stat) > 0 {
		detail, _ := sessions.Get(ctx, session)
		fetched.Worktree = detail.Branch != ""
	}
	return fetched, ctx.Err() == nil
}

// fetchImages reads the images that a reply names, as far as its agent may read them.
func fetchImages(ctx context.Context, sessions client.Sessions, session string, paths []string) (images []telegram.File) {
	for _, name := range paths {
		file, err := sessions.OpenFile(ctx, session, name)
		if err != nil {
			continue
		}
		data, err := io.ReadAll(io.LimitReader(file, telegram.MaxPhoto+1))
		file.Close()
		if err == nil && telegram.KindOf(data) == telegram.Photo {
			images = append(images, telegram.File{Kind: telegram.Photo, Name: chat.SafeName(path.Base(name)), Data: data})
		}
	}
	return images
}
