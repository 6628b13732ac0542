package diffview

import (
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
		added := linesOf(diff, Options{Width: 40, Theme: theme})[3]
		for _, part := range want {
			if !strings.Contains(added, part) {
				t.Errorf("no %q in %q", part, added)
			}
		}
	}
}

func TestTwoColumnsPairOldWithNew(t *testing.T) {
	var got []string
	for _, line := range linesOf("@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n", Options{Width: SplitWidth, Split: true}) {
		got = append(got, strings.Join(strings.Fields(ansi.Strip(line)), " "))
	}
	if all := strings.Join(got, "; "); all != "1 - a │ 1 + b; │ 2 + c; 2 d │ 3 d" {
		t.Error(all)
	}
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
