package editor

import (
	"context"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// fromTheStart follows a new session from its first event.
const fromTheStart = 0

var errRemoved = model.Errorf(model.CodeNotFound, "the session has been removed")

// conversation is one session, as it is open in the editor.
type conversation struct {
	*peer
	// spec holds the editor's id for the session, and what each prompt hands the host again, since that is never stored.
	spec model.SessionSpec
	// name is the session's as the fleet gives it.
	name string

	lifetime context.Context //nolint:containedctx // that of its follower and its cards
	stop     context.CancelCauseFunc
	work     sync.WaitGroup
	// ready closes once the session is there, or failure says why it is not.
	ready   chan struct{}
	failure error
	// reconnect hurries a follower that has lost the host.
	reconnect chan struct{}

	// mu is held while an event is passed on, and while a prompt is sent, so that no event of a turn comes before its receipt.
	mu         sync.Mutex
	transcript transcript
	cards      cards
	prompts    prompts
}

func newConversation(ctx context.Context, editor *peer, spec model.SessionSpec, name string) *conversation {
	c := &conversation{peer: editor, spec: spec, name: name, ready: make(chan struct{}), reconnect: make(chan struct{}, 1)}
	c.lifetime, c.stop = context.WithCancelCause(ctx)
	c.transcript = transcript{editor: editor, session: c.id(), tools: map[sdk.ToolCallId]bool{}}
	c.cards = cards{conversation: c, open: map[string]*card{}}
	return c
}

func (c *conversation) id() sdk.SessionId { return sdk.SessionId(c.spec.Name) }

func (c *conversation) markReady(failure error) {
	c.failure = failure
	close(c.ready)
}

func (c *conversation) awaitReady(ctx context.Context) error {
	select {
	case <-c.ready:
		return c.failure
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// end stops following the session, and takes its cards back from the editor.
func (c *conversation) end() {
	c.stop(model.Errorf(model.CodeInterrupted, "the session has been opened again"))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cards.withdrawAll()
}

// replay tells the editor of the session's events up to one. Their cards are over, or are asked afterwards.
func (c *conversation) replay(ctx context.Context, last int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for event, err := range c.fleet.Events(ctx, api.EventQuery{Session: c.name}) {
		if err != nil || event.Seq > last {
			return err
		}
		if event.Type != model.EventSession { // the latest state follows
			c.transcript.add(event)
		}
	}
	return nil
}

// follow asks the cards that were waiting at an event, and passes on all later events for as long as the conversation lasts.
// A later card is asked only when its event comes, so that it follows what led to it.
func (c *conversation) follow(after int64, waiting ...model.Approval) {
	c.work.Go(func() {
		if err := c.awaitReady(c.lifetime); err != nil {
			c.say(model.EventWarning, model.AsError(err).WithHint())
			c.stop(err)
			return
		}

		c.mu.Lock()
		for _, approval := range waiting {
			c.cards.ask(approval)
		}
		c.mu.Unlock()

		name, host := model.SplitHost(c.name)
		conn, err := c.fleet.Conn(host)
		if err == nil {
			query := api.EventQuery{Session: name, After: after, Follow: true}
			opened := func() error { return c.sendSettings(c.lifetime) }
			err = client.Watch{Conn: conn, Query: query, Opened: opened, Event: c.take, Lost: giveUpIfRemoved, Retry: c.reconnect}.Run(c.lifetime)
		}
		c.stop(err)
	})
}

func giveUpIfRemoved(cause error) error {
	if model.HasCode(cause, model.CodeNotFound) {
		return errRemoved
	}
	return nil
}

// waitingCards lists the session's own, and those of the sessions that work for it.
func (c *conversation) waitingCards() (cards []model.Approval, _ error) {
	_, host := model.SplitHost(c.name)
	fleet, err := c.fleet.On(host)
	if err != nil {
		return nil, err
	}
	all, err := fleet.Approvals().List(c.lifetime, "")
	for _, approval := range all {
		for name := approval.Session; name != ""; {
			if name == c.name {
				cards = append(cards, approval)
				break
			}
			asker, _ := fleet.Sessions().Get(c.lifetime, name) // one that has just gone has no card either
			name = asker.Parent
		}
	}
	return cards, err
}

func (c *conversation) take(ctx context.Context, event model.Event) error {
	switch {
	case event.Type == model.EventRemoved:
		return errRemoved
	case event.Type == model.EventSettings, event.Type == model.EventSession && c.changesMode(*event.Info):
		if err := c.sendSettings(ctx); err != nil {
			return err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case event.Approval != nil:
		c.cards.ask(*event.Approval)
	case event.Decision != nil && c.cards.settle(*event.Decision):
	case event.Tool != nil && c.cards.areAbout(event) && !event.Tool.Status.Over(): // an editor would drop its question
	case event.Type == model.EventStarted && c.prompts.owns(event.Turn): // the editor has shown it
	case event.Type == model.EventTurnEnded && c.prompts.end(event):
		c.transcript.endTurn()
	default:
		c.transcript.add(event)
	}
	return nil
}

func (c *conversation) changesMode(now model.Session) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return now.Permissions != c.transcript.shown.Permissions
}

// say shows a line of acpbot's own.
func (c *conversation) say(kind model.EventType, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.transcript.add(model.Event{Type: kind, Text: text})
}
