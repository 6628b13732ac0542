package markdown

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestTerminal(t *testing.T) {
	for source, want := range map[string]string{
		"# Title\n\nSome **bold** `code`":   "Title\n\nSome bold code",
		"one\r\ntwo":                        "one\ntwo",
		"- a\n  - b\n- [x] c":               "• a\n  • b\n• [x] c",
		"3. a\n4. b":                        "3. a\n4. b",
		"> a quote that is too long to fit": "▎ a quote that is too\n▎ long to fit",
		"```\n\tunclosed *code*":            "      unclosed *code*",
		"[safe](http://evil)":               "safe (http://evil)",
		`a \* &lt; <b> ` + "`\\*`":          `a * < <b> \*`,
		"\x1b[2J &#27;[2J":                  `\x1b[2J \x1b[2J`,
		"|a|b|\n|-|-:|\n|語|12|":             "╭────┬────╮\n│ a  │  b │\n├────┼────┤\n│ 語 │ 12 │\n╰────┴────╯",
	} {
		if got := ansi.Strip(strings.Join(Parse(source).Terminal(24), "\n")); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestALongWordAfterASpaceFits(t *testing.T) {
	word := strings.Repeat("x", 50)
	lines := Parse("`\n" + word + "`").Terminal(minWidth)
	for _, line := range lines {
		if ansi.StringWidth(line) > minWidth {
			t.Errorf("got the line %q", line)
		}
	}
	if got := strings.TrimSpace(ansi.Strip(strings.Join(lines, ""))); got != word {
		t.Errorf("got %q", got)
	}
}

func TestNoTextOverflowsOrReachesTheTerminal(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"word ", "日本語", strings.Repeat("x", 50), "\n", "\n\n", "> ", "1. ", "# ", "**", "`", "```", "\t", "<b>", "[a](", ")", "\x1b]0;", "&#7;", "\r",
	})
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(minWidth, 80).Draw(t, "width")
		for _, line := range Parse(strings.Join(rapid.SliceOf(pieces).Draw(t, "source"), "")).Terminal(width) {
			if ansi.StringWidth(line) > width || strings.ContainsAny(line, "\a\r\n\t") || strings.Contains(line, "\x1b]") {
				t.Fatalf("got the line %q", line)
			}
		}
	})
}

func TestCodeIsColouredByItsLanguageAndKeepsItsSpaces(t *testing.T) {
	const source = `return "a    long     string"`
	lines := Parse("```go\n" + source + "\n```").Terminal(14)
	var whole strings.Builder
	for _, line := range lines {
		whole.WriteString(ansi.Strip(line)[2:])
	}
	if whole.String() != source || !strings.Contains(lines[0], "\x1b[35mreturn") || !strings.Contains(lines[1], "\x1b[33m") {
		t.Errorf("got %q", lines)
	}
}

func TestCodeBlocksAreFoundAtAnyDepth(t *testing.T) {
	got := Parse("`no`\n\n```sh\n\tls\n```\n\n1. Then:\n\n   ```\n   a\n    b\n   ```").CodeBlocks()
	if len(got) != 2 || got[0] != (Code{"sh", "\tls"}) || got[1] != (Code{"", "a\n b"}) {
		t.Errorf("got %q", got)
	}
}
