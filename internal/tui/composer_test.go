package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

func fileWith(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachSessionKeepsItsDraft(t *testing.T) {
	s, shot := newStage(t, 80, 24), fileWith(t, "shot.png", "")
	s.press("see ")
	s.give(tea.PasteMsg{Content: "a\tb"})
	s.give(tea.PasteMsg{Content: shot})
	if s.press("ctrl+s", "old", "enter"); !s.composer.empty() {
		t.Fatal(s.shown())
	}
	s.press("other", "ctrl+q")
	s.mustShow(t, "You would lose 1 draft in other sessions")
	s.press("n", "ctrl+s", "parser", "enter")
	if got := s.composer.prompt(); got.Text != "see a\tb" || !slices.Equal(got.Attachments, []string{shot}) {
		t.Fatalf("got %+v", got)
	}
	if s.press("ctrl+a", "backspace"); len(s.composer.files) > 0 || s.composer.text() != "see a\tb" {
		t.Fatal(s.shown())
	}
}

func TestTheDraftOfARemovedSessionComesAlong(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("ctrl+s", "old", "enter", "for old", "ctrl+s", "parser", "enter", "orphan")
	s.hostHas(model.Session{Name: "old"})
	if s.press("ctrl+s", "enter"); s.composer.text() != "orphan\nfor old" {
		t.Errorf("got %q", s.composer.text())
	}
}

func TestADroppedSecretOrHugeFileStaysAPath(t *testing.T) {
	secret, huge := fileWith(t, ".env", "KEY=1"), fileWith(t, "huge", "")
	link := filepath.Join(t.TempDir(), "harmless.txt")
	if os.Truncate(huge, 21<<20) != nil || os.Symlink(secret, link) != nil {
		t.Fatal("no fixtures")
	}
	for path, why := range map[string]string{secret: "may hold secrets", link: "may hold secrets", huge: "larger than 20 MiB"} {
		s := newStage(t, 200, 24)
		if s.give(tea.PasteMsg{Content: path}); len(s.composer.files) > 0 || s.composer.text() != path {
			t.Errorf("got %+v", s.composer.prompt())
		}
		s.mustShow(t, why)
	}
}

func TestOnlyATypedMarkMakesACommand(t *testing.T) {
	for name, write := range map[string]func(*stage){
		"a paste":        func(s *stage) { s.give(tea.PasteMsg{Content: "![logo](a.png)"}) },
		"a later mark":   func(s *stage) { s.press("important", "ctrl+a", "!") },
		"a deleted mark": func(s *stage) { s.press("!", "backspace"); s.give(tea.PasteMsg{Content: "!ls"}) },
		"an old prompt":  func(s *stage) { s.transcript.remember("!ls"); s.press("up") },
	} {
		s := newStage(t, 80, 24)
		write(s)
		if s.press("enter"); len(s.shells) > 0 || len(s.outbox.latest) == 0 {
			t.Errorf("%s was not sent as a prompt", name)
		}
	}

	s := newStage(t, 80, 24)
	if s.press("!ls", "enter", "!", "up"); s.shells["parser"].command != "ls" || s.composer.text() != "!ls" || !s.composer.command {
		t.Error(s.shown())
	}
}

func TestWhatAnEditorSavesIsNeverLost(t *testing.T) {
	s := newStage(t, 200, 24)
	s.press("before")
	failed := fileWith(t, "draft.md", "half done")
	s.composer.takeEdited("parser", failed, "ed", os.ErrClosed)
	s.mustShow(t, "What it saved is in", "│ before")

	saved := fileWith(t, "draft.md", "\ufeffone\r\ntwo\r\n")
	s.composer.takeEdited("parser", saved, "ed", nil)
	if _, err := os.Stat(saved); s.composer.text() != "one\ntwo" || err == nil {
		t.Errorf("got %q, and the file has %v", s.composer.text(), err)
	}

	s.composer.takeEdited("parser", fileWith(t, "draft.md", strings.Repeat("x", model.MaxPrompt+1)), "ed", nil)
	s.mustShow(t, "at most 8 MiB", "│ one")
}

func TestNoTextIsLostWhileTheTranscriptHasTheKeys(t *testing.T) {
	for name, then := range map[string]func(*stage){
		"a visit to another session": func(s *stage) { s.press("mine", "tab", "]", "ctrl+s", "parser", "enter") },
		"the editor": func(s *stage) {
			s.press("tab")
			s.composer.takeEdited("parser", fileWith(t, "draft.md", "mine"), "ed", nil)
		},
		"a prompt that failed": func(s *stage) {
			s.press("tab")
			s.outbox.keepUnsent("parser", model.Prompt{Text: "mine"})
			s.wait(0)
		},
		"a paste": func(s *stage) {
			s.press("tab")
			s.give(tea.PasteMsg{Content: "mi"})
			s.press("ne")
		},
	} {
		s := newStage(t, 80, 24)
		if then(s); s.composer.text() != "mine" {
			t.Errorf("after %s the draft is %q", name, s.composer.text())
		}
	}
}

func TestADraftWaitsBehindAnEarlierPrompt(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("mine", "up", "ctrl+s", "old", "enter", "ctrl+s", "parser", "enter")
	s.transcript.remember("Then update the docs") // as the host would send it again
	if s.press("down"); s.composer.text() != "mine" {
		t.Errorf("got %q", s.composer.text())
	}
}

func TestCompletionReplacesOnlyItsWord(t *testing.T) {
	offering := func(word string) *stage {
		s := newStage(t, 80, 24)
		s.press("see " + word)
		s.composer.offer(word, []model.Option{namedOption("👍🏽.md", ""), namedOption("notes.md", ""), namedOption("my plan", "")})
		return s
	}

	s := offering("@👍🏽")
	if s.press("tab"); s.composer.text() != "see @👍🏽.md " {
		t.Errorf("got %q", s.composer.text())
	}
	s = offering("@my")
	if s.press("tab"); s.composer.text() != `see @"my plan" ` {
		t.Errorf("got %q", s.composer.text())
	}
	s = offering("@no")
	s.give(tea.PasteMsg{Content: "tes.md now"})
	if s.press("tab"); s.composer.text() != "see @notes.md now" {
		t.Errorf("got %q", s.composer.text())
	}
}

func TestBackspaceTakesAHeldPasteWhole(t *testing.T) {
	s := newStage(t, 80, 24)
	s.press("see ")
	s.give(tea.PasteMsg{Content: "a\tb"})
	if s.press("backspace"); s.composer.text() != "see " {
		t.Errorf("got %q", s.composer.text())
	}
}
