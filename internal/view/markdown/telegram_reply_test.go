package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestTailKeepsCodeAsCode(t *testing.T) {
	lines := strings.Repeat("a *b* c\n", 20)
	for source, isCode := range map[string]bool{
		"````go\n```\n" + lines + "````\nend": true,
		"~~~\n" + lines + "~~~\nend":          true,
		"```\nx\n```\n" + lines + "end":       false,
		"```inline``` code\n" + lines + "end": false,
	} {
		html := Parse(Tail(source, 40)).Telegram(maxPart)[0].HTML
		if strings.Contains(html, "a *b* c") != isCode || !strings.HasSuffix(html, "end") {
			t.Errorf("%q gave %q", source, html)
		}
	}
}

func TestImageFilesLeavesOutTheWeb(t *testing.T) {
	source := "![a](a%20b.png) ![](https://example.com/c.png) ![](//example.com/d.png) `![](e.png)`\n- ![](file:///f.png) ![](<a b.png>)"
	if got := Parse(source).ImageFiles(); !slices.Equal(got, []string{"a b.png", "/f.png"}) {
		t.Errorf("got %q", got)
	}
}
