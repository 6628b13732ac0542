package transcript

import (
	"slices"
	"strings"

	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

const (
	maxExplanation = 600
	// maxExplained bounds the tool calls that one message is taken to explain.
	maxExplained = 64
)

// explanation is the end of the agent's latest message, for as long as the tool calls that followed it are open.
type explanation struct {
	text string
	open []string
}

func (e *explanation) add(text string) {
	e.text = strings.Clone(model.Tail(e.text+model.Tail(text, 2*maxExplanation), 2*maxExplanation))
}

func (e *explanation) follow(call model.ToolCall) {
	switch i := slices.Index(e.open, call.ID); {
	case i < 0 && !call.Status.Over() && len(e.open) < maxExplained:
		e.open = append(e.open, call.ID)
	case i >= 0 && call.Status.Over():
		e.open = slices.Delete(e.open, i, i+1)
		if len(e.open) == 0 {
			e.text = ""
		}
	}
}

// Explanation returns what the agent said just before the tool calls that it now has open: the last paragraphs, if that is long.
func (w *Writer) Explanation() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write()

	text := strings.TrimSpace(w.explanation.text)
	for len(text) > maxExplanation {
		_, rest, found := strings.Cut(text, "\n\n")
		if !found {
			return model.Tail(text, maxExplanation)
		}
		text = strings.TrimSpace(rest)
	}
	return text
}

// LastReply returns the end of the last message that a session's agent wrote.
func LastReply(tx *store.Tx, session string, limit int) (reply string) {
	var last *model.Event
	tx.Recent(session, 0, func(event model.Event) bool {
		if last != nil && (event.Turn != last.Turn || event.Message != last.Message) {
			return false
		}
		last, reply = &event, event.Text+reply
		return len(reply) <= limit
	}, model.EventText)
	return model.Tail(strings.TrimSpace(reply), limit)
}
