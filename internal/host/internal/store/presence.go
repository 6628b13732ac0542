package store

import (
	"sync/atomic"
	"time"

	"acpbot/internal/model"
)

// deskTime is how long after their last key the user still counts as at the desk.
const deskTime = 2 * time.Minute

// Presence knows whether the user is at the desk. It is not stored: after a restart they are away.
type Presence struct{ lastSeen atomic.Int64 }

// Note says that the user has just done something at the desk.
func (p *Presence) Note() { p.lastSeen.Store(time.Now().Unix()) }

// Forget says that they have left.
func (p *Presence) Forget() { p.lastSeen.Store(0) }

// AtDesk goes by the wall clock, so that a machine that has slept finds them gone.
func (p *Presence) AtDesk() bool { return time.Since(time.Unix(p.lastSeen.Load(), 0)) < deskTime }

// isSeenAtDesk reports whether an event that could ring a phone is before the user's eyes already.
func (t *Tx) isSeenAtDesk(event model.Event) bool {
	switch event.Type {
	case model.EventApproval, model.EventChildApproval:
		return t.atDesk || t.db.Number("SELECT 1 FROM turns WHERE session = ? AND state = 'running' AND body ->> 'attended'", event.Session) != 0
	case model.EventTurnEnded, model.EventSent, model.EventWarning, model.EventWorkflow:
		return t.atDesk
	default:
		return false
	}
}
