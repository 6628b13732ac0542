package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"acpbot/internal/model"
)

func TestNoKeyHasTwoActions(t *testing.T) {
	s := newStage(t, 80, 24)
	inTranscript := s.actions()
	s.reviewOf(sampleChanges)
	for _, actions := range [][]action{inTranscript, s.actions()} {
		taken := map[string]string{}
		for _, act := range actions {
			for _, k := range act.Keys() {
				if other, found := taken[k]; found {
					t.Errorf("%s is for both %q and %q", k, other, act.Help().Desc)
				}
				taken[k] = act.Help().Desc
			}
		}
	}
}

// keyTables writes the keymap as Markdown.
func keyTables(sections []keySection) string {
	var text strings.Builder
	for _, section := range sections {
		fmt.Fprintf(&text, "\n### %s\n\n| Key | Does |\n|---|---|\n", section.title)
		for _, b := range section.keys {
			fmt.Fprintf(&text, "| `%s` | %s |\n", strings.Join(strings.Fields(label(b)), "` `"), b.Help().Desc)
		}
	}
	return text.String()
}

func TestTheManualHasTheKeymap(t *testing.T) {
	const file, mark = "../../docs/tui.md", "<!-- From the keymap: `go test ./internal/tui -update` rewrites all that follows. -->\n"
	manual, err := os.ReadFile(file)
	before, tables, marked := strings.Cut(string(manual), mark)
	if err != nil || !marked {
		t.Fatalf("%s has no place for the keys: %v", file, err)
	}

	want := keyTables(keySections(newStage(t, 80, 24).actions()))
	if *update {
		tables, err = want, os.WriteFile(file, []byte(before+mark+want), 0o644)
	}
	if err != nil || tables != want {
		t.Errorf("the keys in %s are stale (%v); -update rewrites them", file, err)
	}
}

func TestTheNarrowestCardSaysHowToAllowIt(t *testing.T) {
	s := newStage(t, minWidth, minHeight)
	s.ask(model.Action{Command: strings.Repeat("true\n", 50)})
	if !strings.Contains(s.shown(), "ctrl+r then ↓ read to the end") {
		t.Error(s.shown())
	}
}

func TestAnErrorsFixNamesTheKey(t *testing.T) {
	s := newStage(t, 80, 24)
	s.env.notices.fail(model.Errorf(model.CodeFailed, "busy").Because(model.ReasonInTurn, model.About{}).Fix("cancel it"))
	if !strings.Contains(s.shown(), "cancel it with esc") {
		t.Error(s.shown())
	}
}
