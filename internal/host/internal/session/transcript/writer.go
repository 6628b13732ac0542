// Package transcript writes a session's events in order, and retells them to an agent that lacks the conversation.
package transcript

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Text is stored once it is flushBytes long or flushDelay old.
const (
	flushBytes = 64 << 10
	flushDelay = 25 * time.Millisecond
)

// Writer writes one session's events, joining small chunks of text into fewer events.
type Writer struct {
	store   *store.Store
	session string
	failed  func(error)

	mu   sync.Mutex
	turn int64
	// spoke is set once the agent has said or done something in the turn.
	spoke bool
	// kind and messageID identify the message being written; message numbers it.
	kind      model.EventType
	messageID string
	message   int
	pending   strings.Builder
	timer     *time.Timer

	explanation explanation
	// outputs holds the number of each running command's latest tool_output event.
	outputs map[string]int64
}

// NewWriter makes a writer. failed hears of each write that could not be stored.
func NewWriter(st *store.Store, session string, failed func(error)) *Writer {
	return &Writer{store: st, session: session, failed: failed, outputs: map[string]int64{}}
}

// Session names the session that is written about.
func (w *Writer) Session() string { return w.session }

// Text adds a chunk of the agent's reply or thinking, exactly as it came.
func (w *Writer) Text(kind model.EventType, messageID, chunk string) {
	if chunk == "" {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if kind != w.kind || messageID != "" && messageID != w.messageID {
		w.write()
		w.kind, w.messageID = kind, strings.Clone(messageID)
		w.message++
		if kind == model.EventText {
			w.explanation = explanation{}
		}
	}

	w.spoke = true
	w.pending.WriteString(chunk)
	switch {
	case w.pending.Len() >= flushBytes:
		w.write()
	case w.timer == nil:
		w.timer = time.AfterFunc(flushDelay, w.Flush)
	}
}

// Flush stores the text that waits.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write()
}

// EndMessage marks something that the agent does, which ends the message that it was writing, and adds its events.
func (w *Writer) EndMessage(events ...model.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write(events...)
	w.kind, w.spoke = "", true
}

// Record is EndMessage for an event whose sender must know whether it was stored.
func (w *Writer) Record(event model.Event) error {
	w.EndMessage()
	w.mu.Lock()
	defer w.mu.Unlock()
	event.Session, event.Turn = w.session, w.turn
	return w.store.Write(func(tx *store.Tx) { tx.Emit(event) })
}

// Emit adds an event that leaves the agent's message open.
func (w *Writer) Emit(event model.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write(event)
}

// Say adds a line of acpbot's own, of any type.
func (w *Writer) Say(kind model.EventType, text string) { w.Emit(model.Event{Type: kind, Text: text}) }

// Notef adds a notice.
func (w *Writer) Notef(format string, args ...any) {
	w.Say(model.EventNotice, fmt.Sprintf(format, args...))
}

// Warnf adds a warning.
func (w *Writer) Warnf(format string, args ...any) {
	w.Say(model.EventWarning, fmt.Sprintf(format, args...))
}

// SetTurn starts a turn, or with 0 the time between turns. It reports whether the agent spoke in what went before.
func (w *Writer) SetTurn(turn int64) (spoke bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write()
	spoke = w.spoke
	w.turn, w.kind, w.spoke = turn, "", false
	w.explanation = explanation{}
	clear(w.outputs)
	return spoke
}

// write stores the pending text and then events. The caller holds w.mu.
func (w *Writer) write(events ...model.Event) {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	if w.pending.Len() > 0 {
		events = append([]model.Event{{Type: w.kind, Message: w.message, Text: w.pending.String()}}, events...)
		if w.kind == model.EventText {
			w.explanation.add(w.pending.String())
		}
		w.pending.Reset()
	}
	if len(events) == 0 {
		return
	}

	err := w.store.Write(func(tx *store.Tx) {
		for _, event := range events {
			event.Session, event.Turn = w.session, max(event.Turn, w.turn)
			tx.Emit(event)
			if event.Tool != nil {
				w.follow(tx, event)
			}
		}
	})
	if err != nil {
		w.failed(err)
	}
}

// follow keeps track of a tool call whose event has just been stored. Its earlier output goes, so a long command cannot fill the log.
func (w *Writer) follow(tx *store.Tx, event model.Event) {
	call := *event.Tool
	if earlier, found := w.outputs[call.ID]; found && (event.Type == model.EventOutput || call.Status.Over()) {
		tx.DeleteOutput(w.session, earlier)
		delete(w.outputs, call.ID)
	}
	if event.Type == model.EventOutput {
		w.outputs[call.ID] = tx.Seq()
	} else {
		w.explanation.follow(call)
	}
}
