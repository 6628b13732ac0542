package approval

import (
	"strings"
	"sync"
	"time"

	"acpbot/internal/model"
)

// steerLag is how long an agent may take to act on a steer that it has acknowledged.
// Claude can make one more request meanwhile, which it then withdraws.
const steerLag = time.Second

// Reasons holds the user's reasons for denials until the agent has them. ACP's rejection has no room for one.
type Reasons struct {
	added chan struct{}

	mu      sync.Mutex
	waiting []string
	by      model.Actor
	// owed is set from a denial with a reason until the agent has that. tooLate is set if it asked for more meanwhile.
	owed, tooLate bool
	// delivered is when the agent last acknowledged a reason.
	delivered time.Time
	// ended is set once the turn can pass on no more.
	ended bool
}

// Added receives when there is something to Take.
func (r *Reasons) Added() <-chan struct{} { return r.added }

// Take returns what the agent has yet to be told, and by whom. Until Delivered, the turn's new requests are refused.
func (r *Reasons) Take() (text string, by model.Actor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, r.waiting = strings.Join(r.waiting, "\n\n"), nil
	return text, r.by
}

// CameTooLate reports whether the agent has asked for something more before it had a reason.
func (r *Reasons) CameTooLate() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tooLate
}

// Delivered lets the turn go on, unless the reason CameTooLate: then it reports false, and the turn must be stopped.
func (r *Reasons) Delivered() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.owed, r.delivered = r.tooLate || len(r.waiting) > 0, time.Now()
	return !r.tooLate
}

// End says that the next Take is the turn's last.
func (r *Reasons) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
}

// add reports false after End.
func (r *Reasons) add(text string, by model.Actor) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return false
	}
	r.waiting, r.by, r.owed = append(r.waiting, text), by, true
	select {
	case r.added <- struct{}{}:
	default:
	}
	return true
}

// areOwed is asked for each new request, and reports whether the agent has made that without a reason that is on its way.
func (r *Reasons) areOwed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tooLate = r.tooLate || r.owed
	return r.owed
}

// holdFor is how long a request that comes now must wait before it is judged, in case the agent withdraws it.
func (r *Reasons) holdFor() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Until(r.delivered.Add(steerLag))
}
