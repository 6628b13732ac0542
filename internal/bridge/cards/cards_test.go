package cards

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/testkit"
	"acpbot/internal/testkit/botapi"
	"acpbot/internal/testkit/journaltest"
	"acpbot/internal/view"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(300)
	os.Exit(m.Run())
}

func hostileText() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{"", "a", "<b>", "</pre>", "&", "`", "\n", "😀", "\x1b", "\u202e", "\xff", " ", `"`})
	return rapid.Custom(func(t *rapid.T) string {
		text := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
		return strings.Repeat(text, rapid.SampledFrom([]int{0, 1, 1, 30, 900}).Draw(t, "times"))
	})
}

func TestEveryCardFitsAndIsWholeOrSaysSo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return hostileText().Draw(t, "text") }
		list := func() []string { return rapid.SliceOfN(hostileText(), 0, 3).Draw(t, "list") }
		a := model.Approval{ID: "k3m9xa", Agent: text(), Reason: text(), Remember: []model.Rule{{Kind: model.KindExecute, Pattern: text()}}, Action: model.Action{
			Kind: model.KindExecute, Title: text(), Tool: text(), Command: text(), Diff: text(), Detail: text(), Cwd: text(), Env: list(), Paths: list(), Notes: list(),
		}}
		a.Explanation = text()
		a.Wider = []model.Rule{{Kind: model.KindWrite, Pattern: text()}}
		if rapid.Bool().Draw(t, "question") {
			a.Question = &model.Question{URL: text(), Fields: []model.Field{{Prompt: text(), Options: []model.Option{{Label: text(), Description: text()}}}}}
		}
		html, shortened := cardText(view.CardOf(a), FormOf(journal.Card{Approval: a}))
		shown, err := botapi.ParseHTML(html)
		if size := chat.Size(shown); err != nil || size > chat.MaxText || len(html) > 32<<10 {
			t.Fatalf("%d characters, %d bytes, %v:\n%s", size, len(html), err, html)
		}
		if shortened {
			if !strings.Contains(shown, "Shortened") {
				t.Fatalf("it does not say that it is shortened:\n%s", shown)
			}
			shown = wholeCard(view.CardOf(a))
		}
		for _, part := range []string{view.Exact(a.Command), view.Exact(a.Diff), view.Exact(a.Detail), view.Line(a.Cwd)} {
			if !strings.Contains(shown, strings.TrimSuffix(part, "\n")) {
				t.Fatalf("%q is not in:\n%s", part, shown)
			}
		}
	})
}

func TestACardSaysWhyUnlessThatIsObvious(t *testing.T) {
	for reason, says := range map[string]bool{"`make test`: " + model.WhyRuns: false, "the config asks about make": true} {
		action := model.Action{Kind: model.KindExecute, Command: "make test"}
		html, _ := cardText(view.CardOf(model.Approval{Action: action, Reason: reason}), nil)
		if strings.Contains(html, "Asked because: ") != says {
			t.Errorf("%q gave:\n%s", reason, html)
		}
	}
}

func TestOptionButtonLimit(t *testing.T) {
	for count, last := range map[int]string{30: "choose", 31: "type"} {
		var card journal.Card
		card.Question = &model.Question{Fields: []model.Field{{Type: model.FieldOne, Required: true, Options: make([]model.Option, count)}}}
		if buttons := slices.Concat(fieldButtons(card.ID, FormOf(card))...); len(buttons) != count || buttons[count-1].Action.Command != last {
			t.Errorf("%d options have %d buttons, of which the last does %s", count, len(buttons), buttons[len(buttons)-1].Action.Command)
		}
	}
}

func TestTheAttachedFileHoldsAllThatIsApproved(t *testing.T) {
	long := func(name string) string { return name + strings.Repeat(" x", 3000) + " end of " + name }
	a := model.Approval{ID: "k3m9xa", Reason: long("reason"), Action: model.Action{
		Kind: model.KindExecute, Command: long("command"), Diff: long("diff"), Detail: long("detail"), Cwd: long("cwd"),
		Env: []string{long("A=1"), long("B=2")}, Paths: []string{long("/a"), long("/b")}, Notes: []string{long("one"), long("two")},
	}}
	a.Remember = []model.Rule{{Kind: model.KindExecute, Pattern: long("make")}, {Kind: model.KindWrite, Pattern: long("/out")}}
	parts := []string{a.Command, a.Diff, a.Detail, a.Cwd, a.Reason, a.Remember[0].Covers(), a.Remember[1].Covers()}

	journaltest.Edit(t, journaltest.Open(t), func(tx journal.Tx) {
		Show(tx, a)
		first, _ := journaltest.Next(tx, time.Now())
		if first.File == nil {
			t.Errorf("no file goes before the card: %s", first.Text)
			return
		}
		for _, part := range slices.Concat(parts, a.Env, a.Paths, a.Notes) {
			if !strings.Contains(string(first.File.Data), part) {
				t.Errorf("the file lacks %s", model.Tail(part, 30))
			}
		}
	})
}
