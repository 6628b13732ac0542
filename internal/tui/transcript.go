package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	// Past maxTranscript bytes, counting blockCost for each block, the oldest quarter of the blocks goes.
	maxTranscript, blockCost = 96 << 20, 400
	// A message is split into blocks of about this many bytes, so that a chunk lays out only the last again.
	messagePart          = 4 << 10
	maxHistory, maxTurns = 100, 1000
	// maxDepth bounds the nesting of subagents.
	maxDepth = 4
	// maxBatch bounds the events that wait for the screen, and that one redraw takes in.
	maxBatch = 2048
)

// transcript is one session's events as blocks, of which only those on screen are laid out.
type transcript struct {
	session model.Session
	stop    context.CancelFunc
	// cutOff is set once no more events will come.
	cutOff bool

	blocks   []*block
	size     int
	trimmed  bool
	timeline view.Timeline
	// keyed holds the running turn's blocks that change in place.
	keyed map[string]*block
	// history holds the latest prompts, for the composer.
	history []string
	// resultOf is the end of the run whose result has been asked for.
	resultOf time.Time
	// turns holds the latest turns, oldest first.
	turns []turn
	calls openCalls
	// sought is the event to scroll to when it comes, if any.
	sought int64

	viewport
}

// turn is a turn as a list of them shows it.
type turn struct {
	model.TurnName
	prompt string
}

func newTranscript(s model.Session) *transcript {
	return &transcript{session: s, stop: func() {}, keyed: map[string]*block{}, viewport: viewport{following: true}}
}

func (t *transcript) isOf(s model.Session) bool {
	return s.Name == t.session.Name && s.Created.Equal(t.session.Created)
}

// follow reads the session's events until stop is called or the host goes away.
func (t *transcript) follow(e *env) tea.Cmd {
	ctx, stop := context.WithCancel(e.ctx)
	t.stop = stop
	events := make(chan model.Event, maxBatch)
	go func() {
		defer close(events)
		for event, err := range e.watcher.Events(ctx, api.EventQuery{Session: t.session.Name, Follow: true}) {
			if err != nil {
				return
			}
			select {
			case events <- event:
			case <-ctx.Done():
				return
			}
		}
	}()
	return t.receive(e, events)
}

// receive waits for an event, and adds it with all that have come since.
func (t *transcript) receive(e *env, events <-chan model.Event) tea.Cmd {
	return func() tea.Msg {
		first, open := <-events
		return reply(func() tea.Cmd {
			if !open {
				t.cutOff = true
				return nil
			}
			t.add(first)
			for range len(events) {
				t.add(<-events)
			}
			return tea.Batch(t.receive(e, events), t.fetchResult(e))
		})
	}
}

func (t *transcript) add(event model.Event) {
	e := t.timeline.Add(event)
	switch e.Kind {
	case view.EntryNone:
	case view.EntryCard: // it has a panel of its own
		t.calls.asked(*event.Approval)
	case view.EntryDecision:
		e.Parent = t.calls.decided(e)
		t.put(nil, e)
	case view.EntryTool:
		t.keyed[e.Key] = t.put(t.keyed[e.Key], e)
		t.calls.track(t.keyed[e.Key])
	case view.EntryOutput:
		if b := t.keyed[e.Key]; b != nil && b.running != nil {
			b.running.output, b.lines = e.Tool.Output, nil
		}
	case view.EntryMessage, view.EntryThought:
		t.write(e)
	case view.EntryPlan, view.EntryStep:
		t.keyed[e.Key] = t.put(t.keyed[e.Key], e)
	case view.EntryQueued, view.EntryEdited:
		if e.Sender == "" {
			t.remember(e.Text)
		}
	case view.EntryPrompt:
		clear(t.keyed)
		t.noteTurn(e)
		t.put(nil, e)
	case view.EntryEnding:
		if !e.Dropped {
			t.calls.endAll()
		}
		if e.Ending.Early() && !e.Dropped {
			t.put(nil, e)
		}
	default:
		t.put(nil, e)
	}
	if t.sought != 0 && event.Seq >= t.sought && len(t.blocks) > 0 {
		t.sought, t.anchor = 0, t.blocks[len(t.blocks)-1]
	}
	if t.size > maxTranscript {
		t.trim()
	}
}

func (t *transcript) noteTurn(e view.Entry) {
	started := turn{model.TurnName{ID: e.Turn, Number: e.TurnNumber}, model.TitleOfPrompt(e.Text)}
	t.turns = append(t.turns[max(0, len(t.turns)+1-maxTurns):], started)
}

// parentKey is the Key of the call that an entry belongs under, or empty.
func parentKey(e view.Entry) string {
	if e.Parent == "" {
		return ""
	}
	return view.EntryOf(model.Event{Type: model.EventTool, Tool: &model.ToolCall{ID: e.Parent}}).Key
}

// insert adds a block at the end or, if it is a subagent's, after the others under the call that started that.
func (t *transcript) insert(b *block, parent *block) {
	i := len(t.blocks)
	if parent != nil && parent.depth() < maxDepth {
		b.parent = parent
		for i > 0 && !t.blocks[i-1].isWithin(parent) && !t.blocks[i-1].decides(parent) {
			i--
		}
	}
	t.blocks = slices.Insert(t.blocks, i, b)
	if i <= t.top.block && i < len(t.blocks)-1 {
		t.top.block++
	}
}

// put replaces a block's entry, or adds a block if b is nil.
func (t *transcript) put(b *block, e view.Entry) *block {
	if b == nil {
		b = &block{}
		t.insert(b, t.keyed[parentKey(e)])
	} else {
		t.size -= b.size()
	}
	b.Entry, b.lines = e, nil
	t.size += b.size()
	return b
}

// write adds a chunk to the message that it belongs to.
func (t *transcript) write(e view.Entry) {
	var last *block
	if n := len(t.blocks); e.Continues && n > 0 && t.blocks[n-1].Kind == e.Kind {
		last = t.blocks[n-1]
		e.Text = last.Text + e.Text
	}
	var next messagePiece
	for rest := e.Text; rest != ""; last = nil {
		size := len(rest)
		e.Text, rest = splitMessage(rest)
		if b := t.put(last, e); last == nil {
			b.piece = next
		}
		next = messagePiece{continues: true, added: len(e.Text) + len(rest) - size}
	}
}

// splitMessage cuts a long message at a blank line outside code. If none comes
// it cuts anywhere, and the rest opens the code fence again.
func splitMessage(text string) (head, rest string) {
	const longest, longestFence = 4 * messagePart, 40
	if len(text) <= messagePart {
		return text, ""
	}
	at, fence := 0, "" // the line that opened the code, if it is in any
	for line := range strings.Lines(text) {
		if at+len(line) > longest {
			if at < messagePart {
				at = len(strings.TrimSuffix(model.Head(text, longest), "…"))
			}
			return text[:at], fence + text[at:]
		}
		at += len(line)
		trimmed := strings.TrimSpace(line)
		switch mark := trimmed[:min(3, len(trimmed))]; {
		case fence == "" && (mark == "```" || mark == "~~~"):
			fence = mark + "\n"
			if len(trimmed) < longestFence {
				fence = trimmed + "\n"
			}
		case len(mark) == 3 && strings.HasPrefix(fence, mark):
			fence = ""
		case fence == "" && trimmed == "" && at > messagePart:
			return text[:at], text[at:]
		}
	}
	return text, ""
}

func (t *transcript) remember(prompt string) {
	if n := len(t.history); n == 0 || t.history[n-1] != prompt {
		t.history = append(t.history[max(0, n+1-maxHistory):], prompt)
	}
}

func (t *transcript) trim() {
	gone := len(t.blocks) / 4
	for _, b := range t.blocks[:gone] {
		t.size -= b.size()
		if t.keyed[b.Key] == b {
			delete(t.keyed, b.Key)
		}
	}
	t.blocks, t.trimmed = slices.Delete(t.blocks, 0, gone), true
	t.top.block = max(0, t.top.block-gone)
	t.selected, t.anchor = nil, nil
}
