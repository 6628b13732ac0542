// Package follow reads every host's events into the journal, each together with the cursor that passes it.
package follow

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/narrate"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/client"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// maxUnsent is where the bridge leaves further events in the host's log.
const maxUnsent = 5000

var errNoHost = model.Errorf(model.CodeNoHost, "the host is not running")

// Hosts follows the local host and the remote ones, on behalf of one operator at a time.
type Hosts struct {
	// LocalIsUp ends the wait for the next try at the local host.
	LocalIsUp wake.Signal

	fleet   *client.Fleet
	config  *config.Source
	journal *journal.Journal
	// sources maps each host's name to its *source.
	sources sync.Map
	// operator is the pairing that the journal belongs to.
	operator atomic.Pointer[model.Pairing]
	// operatorChanged has the remote hosts followed afresh.
	operatorChanged wake.Signal
}

// New takes up where the journal left off.
func New(fleet *client.Fleet, cfg *config.Source, j *journal.Journal) (*Hosts, error) {
	h := &Hosts{fleet: fleet, config: cfg, journal: j, LocalIsUp: wake.NewSignal(), operatorChanged: wake.NewSignal()}
	return h, j.Write(func(tx journal.Tx) { h.operator.Store(new(tx.State().Operator)) })
}

// source is the state of one host's follower. Each host has its own, so that none waits for another.
type source struct {
	// following is held to deal with an event, or to hold the follower still for a moment.
	following sync.Mutex
	lost      atomic.Bool
}

func (h *Hosts) source(host string) *source {
	found, _ := h.sources.LoadOrStore(host, new(source))
	return found.(*source)
}

// Lost reports whether a host does not answer.
func (h *Hosts) Lost(host string) bool { return h.source(host).lost.Load() }

// Follow reads one host's log until ctx ends.
// It calls caughtUp once what happened meanwhile is dealt with, or cannot be had.
func (h *Hosts) Follow(ctx context.Context, conn *client.Conn, caughtUp func()) {
	defer caughtUp()
	resume := h.syncRemote
	watch := client.Watch{Conn: conn, Query: api.EventQuery{Follow: true}}
	var present int64
	if conn.Host() == "" {
		watch.Retry = h.LocalIsUp
		resume = func(ctx context.Context, _ *client.Conn) (int64, error) { return h.syncLocal(ctx, present) }
	}

	watch.Sync = func(ctx context.Context, snapshot model.Snapshot) (int64, error) {
		present = snapshot.Seq
		after, err := resume(ctx, conn)
		if after >= present {
			caughtUp()
		}
		return after, err
	}
	watch.Event = func(ctx context.Context, event model.Event) error {
		err := h.onEvent(ctx, event, caughtUp)
		if event.Seq >= present {
			caughtUp()
		}
		return err
	}
	watch.Opened = func() error {
		h.setLost(conn.Host(), nil)
		return nil
	}
	watch.Lost = func(cause error) error {
		caughtUp()
		h.setLost(conn.Host(), cause)
		return nil
	}
	_ = watch.Run(ctx) // it ends only with ctx
}

// setLost records why a host does not answer, or with nil that it does, for its sessions' bubbles to show.
func (h *Hosts) setLost(host string, cause error) {
	wasLost := h.source(host).lost.Swap(cause != nil)
	switch {
	case cause != nil && !wasLost:
		slog.Warn("waiting for a host", "error", cause)
	case cause == nil && wasLost:
		slog.Info("a host is back", "host", cmp.Or(host, model.LocalHost))
	default:
		return
	}
	h.journal.Published.Raise()
}

// syncLocal returns the local host's cursor, given the last event in its log.
func (h *Hosts) syncLocal(ctx context.Context, last int64) (after int64, err error) {
	err = h.journal.Write(func(tx journal.Tx) {
		// A power cut can take the end of the log. With no operator, the past is for nobody.
		if tx.Cursor("") > last || !tx.State().Operator.Paired && tx.Cursor("") == 0 {
			tx.PutCursor("", last)
		}
	})
	if err == nil {
		_, err = h.CheckOperator(ctx)
	}
	if err != nil {
		return 0, err
	}
	return journal.Read(h.journal, func(tx journal.Tx) int64 { return tx.Cursor("") })
}

// onEvent stores what an event means for the chat, together with the cursor that passes it.
func (h *Hosts) onEvent(ctx context.Context, event model.Event, caughtUp func()) error {
	if event.Type == model.EventPairing && event.Host == "" {
		if _, err := h.CheckOperator(ctx); err != nil {
			return err
		}
	}
	fetched, err := h.fetch(ctx, event)
	if err != nil {
		return err
	}

	following := &h.source(event.Host).following
	for {
		var full bool
		following.Lock()
		err := h.journal.Publish(func(tx journal.Tx) {
			full = tx.Unsent() >= maxUnsent
			if !full && tx.HasCursor(event.Host) && event.Seq > tx.Cursor(event.Host) {
				tx.PutCursor(event.Host, event.Seq)
				narrate.Event(tx, event, fetched, h.config.Current().Speech)
			}
		})
		following.Unlock()
		if err != nil || !full {
			return err
		}

		caughtUp()
		if !wake.Pause(ctx, time.Second) {
			return ctx.Err()
		}
	}
}
