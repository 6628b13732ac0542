package diffview

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"acpbot/internal/testkit"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(200)
	m.Run()
}

func linesOf(diff string, options Options) (lines []string) {
	file := patch.Parse(diff)[0]
	file.Path = "a.go"
	layout := New(file, options)
	for i := range layout.Len() {
		lines = append(lines, layout.Line(i))
	}
	return lines
}

func TestALineHasItsNumberItsChangedWordsAndItsSyntax(t *testing.T) {
	const diff = "@@ -9,2 +9,2 @@\n /* a\n-b */ var level = info\n+b */ var level = debug\n"
	for theme, want := range map[Theme][]string{
		{}:                  {"\x1b[32m10 + \x1b[m", "\x1b[32;2mb */", "\x1b[35mvar\x1b[m", "\x1b[32;7mdebug\x1b[m"},
		Tinted(true, false): {"\x1b[48;5;22;32m10 + \x1b[m", "\x1b[48;5;22;35mvar\x1b[m", "\x1b[48;5;28;1mdebug\x1b[m"},
	} {
		added := linesOf(diff, Options{Width: 40, Theme: theme})[2]
		for _, part := range want {
			if !strings.Contains(added, part) {
				t.Errorf("no %q in %q", part, added)
			}
		}
	}
}

func columnsOf(diff string) (rows []string) {
	for _, line := range linesOf(diff, Options{Width: SplitWidth, Split: true}) {
		rows = append(rows, strings.Join(strings.Fields(ansi.Strip(line)), " "))
	}
	return rows
}

func TestTwoColumnsPairOldWithTheLikestNew(t *testing.T) {
	for diff, want := range map[string]string{
		"@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n":       "1 - a │ 1 + b; │ 2 + c; 2 d │ 3 d",
		"@@ -1 +1,3 @@\n-f(a)\n+new\n+f(b)\n+z\n": "│ 1 + new; 1 - f(a) │ 2 + f(b); │ 3 + z",
		"@@ -1,2 +1 @@\n-old\n-f(a)\n+f(b)\n":     "1 - old │; 2 - f(a) │ 1 + f(b)",
	} {
		if got := strings.Join(columnsOf(diff), "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachColumnHasAllItsLinesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := append(rapid.SliceOf(rapid.StringMatching(`[-+ ][ab]{1,3}`)).Draw(t, "rows"), " end")
		var want, got [2][]string
		for _, row := range rows {
			for side, absent := range []byte("+-") {
				if row[0] != absent {
					want[side] = append(want[side], row[1:])
				}
			}
		}

		for _, row := range columnsOf(fmt.Sprintf("@@ -1,%d +1,%d @@\n%s\n", len(want[0]), len(want[1]), strings.Join(rows, "\n"))) {
			for side, half := range strings.Split(row, "│") {
				if words := strings.Fields(half); len(words) > 0 {
					got[side] = append(got[side], words[len(words)-1])
				}
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestFoldingLosesNothingAndFits(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "\t", "日本語", "e\u0301", "👩‍💻", "🇯🇵", `"`, "//", "\x1b[2J", "\u202e", "\r", "\xff", "\u00a0"})
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "text"), "") }
		old, next, width := text(), text(), rapid.IntRange(12, 80).Draw(t, "width")
		var shown strings.Builder
		for _, line := range linesOf("@@ -1 +1 @@\n-"+old+"\n+"+next+"\n", Options{Width: width}) {
			if ansi.StringWidthWc(line) > width {
				t.Fatalf("%q is too wide", line)
			}
			shown.WriteString(ansi.Strip(line)[len("1 + "):])
		}
		spaceless := strings.NewReplacer(" ", "", "\t", "").Replace
		if want := spaceless(view.Exact(old) + view.Exact(next)); spaceless(shown.String()) != want {
			t.Fatalf("got %q, want %q", &shown, want)
		}
	})
}

func TestALineEndingIsShownOnlyIfItIsNews(t *testing.T) {
	for diff, want := range map[string]int{
		"@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n":                             0,
		"@@ -1,2 +1,2 @@\n-a\r\n+b\r\n c\n\\ No newline at end of file\n": 0,
		"@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\n":                               2,
		"@@ -1 +1 @@\n-a\n+a\r\n":                                         1,
		"@@ -0,0 +1 @@\n+a\r\n":                                           1,
		"@@ -1 +1 @@\n-a\r\n+a\rb\r\r\n":                                  2,
	} {
		if shown := ansi.Strip(strings.Join(linesOf(diff, Options{Width: 40, HideKeptCRLF: true}), "\n")); strings.Count(shown, `\r`) != want {
			t.Errorf("%q is shown as:\n%s", diff, shown)
		}
	}
}
