package tui

import (
	"fmt"
	"strings"
	"testing"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

func TestARepeatedPromptIsCut(t *testing.T) {
	for size, cut := range map[int]bool{4 << 10: false, 4<<10 + 1: true} {
		prompt := block{Entry: view.Entry{Kind: view.EntryPrompt, Text: strings.Repeat("x", size)}}
		if shown := strings.Join(prompt.body(80, true), ""); strings.Count(shown, "x") != 4<<10 || strings.Contains(shown, "…") != cut {
			t.Errorf("of %d bytes, %d are shown", size, strings.Count(shown, "x"))
		}
	}
}

func TestALongPasteIsHeldAside(t *testing.T) {
	whole := strings.Repeat("x", 2000)
	for paste, shown := range map[string]string{whole: whole, whole + "y": "[paste 1: 1 line]"} {
		c := newComposer(nil)
		if err := c.paste(paste); err != nil || c.area.Value() != shown || c.text() != paste {
			t.Errorf("%d bytes are shown as %d and sent as %d, %v", len(paste), len(c.area.Value()), len(c.text()), err)
		}
	}
}

func TestHistoryLimit(t *testing.T) {
	tr := newTranscript(model.Session{})
	for i := 1; i <= 101; i++ {
		if tr.remember(fmt.Sprint(i)); len(tr.history) != min(i, 100) || (tr.history[0] == "1") != (i <= 100) {
			t.Fatalf("after %d prompts it holds %d, from %s", i, len(tr.history), tr.history[0])
		}
	}
}

func TestTheTranscriptIsWholeUpToItsLimit(t *testing.T) {
	tr, text := newTranscript(model.Session{}), strings.Repeat("x", 1<<20-blockCost)
	for i := 1; i <= 97; i++ {
		if tr.add(model.Event{Type: model.EventStarted, Text: text}); tr.trimmed != (i > 96) {
			t.Fatalf("after %d MiB, trimmed is %v", i, tr.trimmed)
		}
	}
}
