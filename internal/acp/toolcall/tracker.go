package toolcall

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/model"
)

const (
	maxOpenCalls = 1024
	// maxCallBytes bounds the arguments and diffs held for all open calls together.
	maxCallBytes = 2 * jsonrpc.MaxLine
)

// Tracker tracks the calls that the active turn has announced.
type Tracker struct {
	mu       sync.Mutex
	open     map[string]Call
	bytes    int
	arrivals int
	// ended holds the latest calls that are over, whose late updates are not new calls.
	ended recentIDs
	// changed is made by whoever waits for the next update.
	changed chan struct{}
}

// AtWork reports whether a call may be at work.
func (t *Tracker) AtWork() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, call := range t.open {
		if !call.Refused {
			return true
		}
	}
	return false
}

// Open lists the open calls, oldest first.
func (t *Tracker) Open() []Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byArrival()
}

// Settle notes how a call's request was answered.
func (t *Tracker) Settle(id string, allowed bool, command string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	call, ok := t.open[id]
	if !ok {
		return
	}
	if allowed {
		call.AllowedCommand = command
	} else {
		call.Refused = true
	}
	t.open[id] = call
}

// Retitle sets an open call's AskedTitle.
func (t *Tracker) Retitle(id, title string) (Call, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	call, ok := t.open[id]
	if ok {
		call.AskedTitle = title
		t.open[id] = call
	}
	return call, ok
}

// Clear forgets the open calls and returns them.
func (t *Tracker) Clear() []Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	calls := t.byArrival()
	t.open, t.bytes, t.ended = nil, 0, recentIDs{}
	return calls
}

func (t *Tracker) byArrival() []Call {
	return slices.SortedFunc(maps.Values(t.open), func(a, b Call) int { return a.arrival - b.arrival })
}

// Apply records an announcement or an update, and returns the call before and after it.
func (t *Tracker) Apply(update gjson.Result, announced bool) (before, after Call) {
	t.mu.Lock()
	defer t.mu.Unlock()

	id := update.Get("toolCallId").String()
	before, known := t.open[id]
	// A command that an earlier turn left in the background reports its output in _meta alone.
	bare := field.First(update, "title", "kind", "status") == "" && update.Get("_meta").Exists()
	if id == "" || len(id) > field.MaxID || !known && !announced && (bare || t.ended.has(id)) {
		return Call{}, Call{}
	}

	after = before
	if !known {
		t.arrivals++
		after = Call{Status: model.ToolPending, arrival: t.arrivals}
	}
	after.merge(update, false)
	if !known {
		after.FirstTitle = after.Title
	}

	t.forget(id)
	if after.Status.Over() {
		t.ended.add(after.ID)
	} else {
		t.keep(after)
	}
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
	return before, after
}

func (t *Tracker) forget(id string) {
	if call, ok := t.open[id]; ok {
		t.bytes -= call.size()
		delete(t.open, id)
	}
}

// keep makes room by forgetting the oldest calls. A request for one of those is then unknown, and asks.
func (t *Tracker) keep(call Call) {
	for len(t.open) > 0 && (len(t.open) >= maxOpenCalls || t.bytes+call.size() > maxCallBytes) {
		t.forget(t.oldest())
	}
	if t.open == nil {
		t.open = map[string]Call{}
	}
	t.open[call.ID] = call
	t.bytes += call.size()
}

func (t *Tracker) oldest() (id string) {
	first := t.arrivals + 1
	for _, call := range t.open {
		if call.arrival < first {
			id, first = call.ID, call.arrival
		}
	}
	return id
}

// Lookup returns an open call.
func (t *Tracker) Lookup(id string) (Call, bool) {
	call, ok, _ := t.watch(id)
	return call, ok
}

// watch returns an open call, and a channel that closes at the next update of any.
func (t *Tracker) watch(id string) (Call, bool, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	call, ok := t.open[id]
	return call, ok, t.changed
}

// Await gives a call a moment to become ready, and returns it as it then is. It need not have been announced yet.
func (t *Tracker) Await(ctx context.Context, call Call, patience time.Duration, ready func(Call) bool) Call {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !ready(call) {
		latest, open, changed := t.watch(call.ID)
		if open {
			call = latest
		}
		if hasEnded := !open && call.arrival > 0; hasEnded || ready(call) {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return call
		}
	}
	return call
}

// recentIDs holds at least the last maxOpenCalls ids that were added, and at most twice as many.
type recentIDs struct{ newer, older map[string]bool }

func (r *recentIDs) has(id string) bool { return r.newer[id] || r.older[id] }

func (r *recentIDs) add(id string) {
	if r.newer == nil || len(r.newer) >= maxOpenCalls {
		r.newer, r.older = map[string]bool{}, r.newer
	}
	r.newer[id] = true
}
