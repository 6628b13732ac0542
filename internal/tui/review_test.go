package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"acpbot/internal/model"
)

func TestCommentsOutlastTheScreenAndCanBeChanged(t *testing.T) {
	s := newStage(t, 80, 24)
	s.reviewOf(sampleChanges)
	s.press("down", "v", "down", "c", "one", "enter", "esc", "ctrl+q")
	s.mustShow(t, "You would lose 1 comment")
	s.press("n")
	s.reviewOf(sampleChanges)
	s.press("down", "down", "c", " more", "enter")
	if list := s.review.comments.list; len(list) != 1 || list[0].Place() != "internal/parser/scan.go:99-100" || list[0].Text != "one more" {
		t.Fatalf("got %+v", list)
	}
	if s.press("c", "ctrl+u", "enter"); s.comments.count() != 0 {
		t.Error("an emptied comment stayed")
	}
}

func TestACardWaitsBehindAReviewUntilItIsAskedFor(t *testing.T) {
	s := newStage(t, 80, 24)
	s.reviewOf(sampleChanges)
	s.ask(sampleCommand)
	s.press("v", "a", "esc")
	s.mustShow(t, "Changes of parser", "1 waiting: ctrl+r")
	s.press(answerKey)
	s.wait(guard)
	card := s.cards.shown
	if s.press("a"); !card.sent || s.review == nil {
		t.Error(s.shown())
	}
}

func TestAFileWhoseDiffWasCutOffIsStillListed(t *testing.T) {
	s := newStage(t, 80, 24)
	s.reviewOf(model.Changes{Truncated: true, Stat: []model.FileStat{{Path: "huge.txt", Added: 900_000}}})
	s.mustShow(t, "cut short", "huge.txt", "+900000", "its diff is not shown")
}

func TestNoKeysLoseTheCursorOrOverflowAReview(t *testing.T) {
	long := fmt.Sprintf("── a.go\n@@ -1,41 +1,41 @@\n%s-old\n+%s\n── empty\n", strings.Repeat(" same\n", 40), strings.Repeat("wide ", 400))
	keys := rapid.SampledFrom([]string{"down", "up", "pgdown", "pgup", "g", "G", "[", "]", "v", "right", "K", "c" + strings.Repeat("word ", 30)})
	rapid.Check(t, func(r *rapid.T) {
		s := newStage(t, 80, 24)
		s.reviewOf(model.Changes{Diff: long})
		for range 6 {
			s.give(tea.WindowSizeMsg{Width: rapid.IntRange(minWidth, 170).Draw(r, "width"), Height: rapid.IntRange(minHeight, 40).Draw(r, "height")})
			switch k := keys.Draw(r, "key"); k[0] {
			case 'c':
				s.press("c")
				s.give(tea.PasteMsg{Content: k})
				s.press("enter")
			default:
				s.press(k)
			}

			lines := strings.Split(s.shown(), "\n")
			for _, line := range lines {
				if widthOf(line) > s.width || len(lines) != s.height {
					r.Fatalf("it overflows:\n%s", s.shown())
				}
			}
			if s.review.current == 0 && !strings.Contains(s.shown(), "❯") {
				r.Fatalf("the cursor is out of view:\n%s", s.shown())
			}
		}
	})
}

func TestAReviewSaysThatItsSessionIsRemoved(t *testing.T) {
	s := newStage(t, 80, 24)
	s.reviewOf(sampleChanges)
	s.hostHas()
	s.mustShow(t, "Changes of parser", "has been removed")
}
