package editor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// prompt is a session/prompt that has yet to be answered.
type prompt struct {
	// turn is zero until the host has the prompt, and then follows the turns that carry it on.
	turn, first int64
	// submitted closes once the host has taken or refused it.
	submitted chan struct{}
	ended     chan model.Event
	cancelled context.Context //nolint:containedctx // session/cancel ends it
	cancel    context.CancelFunc
}

// prompts holds a conversation's open prompts, in the order that they came. It has a lock of its own,
// so that reading the editor's next message never waits for a write to it.
type prompts struct {
	mu   sync.Mutex
	open []*prompt
}

// add returns a new prompt, and a channel that closes once those before it have been submitted.
func (p *prompts) add() (added *prompt, itsTurn <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	added = &prompt{submitted: make(chan struct{}), ended: make(chan model.Event, 1)}
	added.cancelled, added.cancel = context.WithCancel(context.Background())
	if len(p.open) > 0 {
		itsTurn = p.open[len(p.open)-1].submitted
	}
	p.open = append(p.open, added)
	return added, itsTurn
}

func (p *prompts) remove(answered *prompt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	answered.cancel()
	p.open = slices.DeleteFunc(p.open, func(other *prompt) bool { return other == answered })
}

func (p *prompts) setTurn(of *prompt, turn int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	of.turn, of.first = turn, turn
}

func (p *prompts) turnOf(of *prompt) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return of.turn
}

// owns reports whether a turn is the very one that the editor sent.
func (p *prompts) owns(turn int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.open, func(open *prompt) bool { return open.first == turn })
}

// end takes in the end of a turn, and reports whether that was the end of one of these.
func (p *prompts) end(ended model.Event) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.open, func(open *prompt) bool { return open.turn == ended.Turn })
	switch {
	case i < 0:
		return false
	case ended.Next != 0:
		p.open[i].turn = ended.Next
		return false
	}
	p.open[i].ended <- ended
	return true
}

func (p *prompts) cancelAll() (anyOpen bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, open := range p.open {
		open.cancel()
	}
	return len(p.open) > 0
}

// takePrompt runs in the order of the wire, so that a cancel which follows a prompt finds it.
func (c *conversation) takePrompt(blocks gjson.Result) jsonrpc.Reply {
	p, itsTurn := c.prompts.add()
	return func(ctx context.Context) (any, error) {
		defer c.prompts.remove(p)
		if itsTurn != nil {
			<-itsTurn
		}
		if err := c.submit(p, blocks); err != nil {
			return nil, err
		}
		return c.awaitEnd(ctx, p)
	}
}

// submit goes ahead even if the editor has gone meanwhile: a prompt that it has sent is not lost.
func (c *conversation) submit(p *prompt, blocks gjson.Result) error {
	defer close(p.submitted)
	submission, err := submissionOf(blocks)
	if err != nil {
		return err
	}
	if err := cmp.Or(c.awaitReady(c.lifetime), context.Cause(c.lifetime)); err != nil {
		return err
	}
	submission.Session = model.SessionSpec{Name: c.name, Dirs: c.spec.Dirs, MCPServers: c.spec.MCPServers, Env: c.spec.Env}

	c.mu.Lock()
	defer c.mu.Unlock()
	receipt, err := c.fleet.Sessions().Submit(c.lifetime, submission)
	if err != nil {
		return err
	}
	c.prompts.setTurn(p, receipt.Turn)
	if receipt.Ahead > 0 {
		c.transcript.note(model.EventNotice, "this prompt waits behind "+view.Counted(receipt.Ahead, "other"))
	}

	select {
	case c.reconnect <- struct{}{}:
	default:
	}
	return nil
}

func (c *conversation) awaitEnd(ctx context.Context, p *prompt) (any, error) {
	withdrawn, cancelled := ctx.Done(), p.cancelled.Done()
	for {
		select {
		case ended := <-p.ended:
			return responseTo(ended)
		case <-c.lifetime.Done():
			return nil, context.Cause(c.lifetime)
		case <-withdrawn:
			if !errors.Is(context.Cause(ctx), jsonrpc.ErrWithdrawn) && p.cancelled.Err() == nil {
				return nil, model.Errorf(model.CodeInterrupted, "the connection has closed; the turn goes on in session %s", c.name)
			}
			withdrawn = nil
			p.cancel()
		case <-cancelled:
			cancelled = nil
			if _, err := c.fleet.Sessions().Cancel(c.lifetime, c.name, c.prompts.turnOf(p)); err != nil && len(p.ended) == 0 {
				return nil, err
			}
		}
	}
}

func responseTo(ended model.Event) (any, error) {
	known := []sdk.StopReason{
		sdk.StopReasonEndTurn, sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests, sdk.StopReasonRefusal, sdk.StopReasonCancelled,
	}
	switch reason := sdk.StopReason(ended.StopReason); {
	case ended.Error != nil:
		return nil, ended.Error
	case slices.Contains(known, reason):
		return sdk.PromptResponse{StopReason: reason}, nil
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, nil
}

// cancel stops the editor's own prompts or, if it has none, the turn that it is watching.
func (c *conversation) cancel() {
	if c.prompts.cancelAll() {
		return
	}
	c.work.Go(func() {
		if detail, err := c.fleet.Sessions().Get(c.lifetime, c.name); err == nil && detail.Running != nil {
			_, _ = c.fleet.Sessions().Cancel(c.lifetime, c.name, detail.Running.Turn) // it may have ended by itself
		}
	})
}
