package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// After a snapshot the host is left alone for a multiple of the time that it took.
// A workflow with many steps makes them large and changes them all the time, and they must not slow it down.
const restFactor, longestRest = 4, 500 * time.Millisecond

// host is one host, as it was last seen.
type host struct {
	conn *client.Conn
	last model.Snapshot
	// seen is set once the host has answered.
	seen, lost bool
}

// hosts has the local host first. Each is watched by itself, so that none waits for another.
type hosts []*host

// A host's watch sends these messages, each model.Event that is a notice, and each model.Workflow that changes.
type (
	hostState struct {
		host     *host
		snapshot model.Snapshot
		// connected marks the first snapshot of a connection.
		connected bool
	}
	hostLost struct {
		host *host
		why  error
	}
)

// watch follows the host until ctx ends. It asks for a snapshot after a change, which leaves states and counts to the host.
func (h *host) watch(ctx context.Context, send func(tea.Msg)) {
	var known int64      // the last event that a snapshot has covered
	var rested time.Time // when the host may be asked for the next
	watch := client.Watch{
		Conn:  h.conn,
		Query: api.EventQuery{Follow: true},
		Sync: func(_ context.Context, snapshot model.Snapshot) (int64, error) {
			known = snapshot.Seq
			send(hostState{host: h, snapshot: snapshot, connected: true})
			return known, nil
		},
		Event: func(ctx context.Context, event model.Event) error {
			if isNotice(event) {
				send(event)
			}
			if event.Workflow != nil {
				send(*event.Workflow)
			}
			if event.Seq <= known || !changesSnapshot(event) {
				return nil
			}

			select {
			case <-time.After(time.Until(rested)):
			case <-ctx.Done():
			}
			began := time.Now()
			snapshot, err := h.conn.Snapshot(ctx)
			rested = time.Now().Add(min(restFactor*time.Since(began), longestRest))
			if err == nil {
				known = snapshot.Seq
				send(hostState{host: h, snapshot: snapshot})
			}
			return err
		},
		Lost: func(why error) error {
			send(hostLost{h, why})
			return nil
		},
	}
	_ = watch.Run(ctx) // Lost never gives up
}

func changesSnapshot(e model.Event) bool {
	switch e.Type {
	case model.EventText, model.EventThought, model.EventOutput, model.EventPlan, model.EventStatus, model.EventSent:
		return false
	case model.EventWorkflow, model.EventStep:
		return false
	default:
		return e.Decision == nil || e.Decision.Approval != ""
	}
}

// newlyUnread names the sessions that have finished since the last snapshot. Those that work for another are left to it.
func (h *host) newlyUnread(snapshot model.Snapshot) (names []string) {
	unread := map[string]bool{}
	for _, s := range h.last.Sessions {
		unread[s.Name] = s.Unread
	}
	for _, s := range snapshot.Sessions {
		if h.seen && s.Unread && !unread[s.Name] && s.Parent == "" {
			names = append(names, s.Name)
		}
	}
	return names
}

func (h *host) update(n *notices, snapshot model.Snapshot) {
	if h.lost && h.conn.Host() != "" {
		n.tell("host " + h.conn.Host() + " is back")
	}
	h.last, h.lost, h.seen = snapshot, false, true
}

// lose leaves the host's sessions in the list, and takes away what cannot be answered.
func (h *host) lose(n *notices, why error) {
	if !h.lost && !model.HasCode(why, model.CodeNoHost) && !client.LostHost(why) { // the status line says those
		n.fail(why)
	}

	h.lost, h.last.Approvals = true, nil
	for i, session := range h.last.Sessions {
		if h.conn.Host() != "" && !closed(session) {
			h.last.Sessions[i] = inactive(session, stateDown)
		}
	}
}

func (hs hosts) snapshot() model.Snapshot {
	parts := make([]model.Snapshot, len(hs))
	for i, h := range hs {
		parts[i] = h.last
	}
	return client.Join(parts...)
}

// down names the remote hosts that are out of reach.
func (hs hosts) down() string {
	var names []string
	for _, h := range hs[1:] {
		if h.lost {
			names = append(names, h.conn.Host())
		}
	}
	return strings.Join(names, ", ")
}

// splitPlace reads a directory as scp does: HOST:PATH is on a remote host.
func (hs hosts) splitPlace(place string) (host, dir string) {
	name, dir, _ := strings.Cut(place, ":")
	for _, h := range hs[1:] {
		if dir != "" && strings.EqualFold(h.conn.Host(), name) {
			return h.conn.Host(), dir
		}
	}
	return "", place
}

func joinPlace(host, dir string) string { return strings.TrimPrefix(host+":", ":") + dir }
