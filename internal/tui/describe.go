package tui

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"acpbot/internal/tui/diffview"
	"acpbot/internal/view"
	"acpbot/internal/view/markdown"
	"acpbot/internal/view/patch"
)

// labelWidth is the width of the column of a card's labels.
const labelWidth = 10

// describe lays out all of a card but its diff. Lines are folded, never cut, and the agent's
// text is always behind a margin, so that it cannot pass for one of acpbot's facts.
func describe(card view.Card, width int) (lines []string) {
	section := func(more []string) {
		if len(lines) > 0 && len(more) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, more...)
	}

	if card.Explanation != "" {
		words := markdown.Parse(card.Explanation).Terminal(width - labelWidth - 2)
		section(hang(faint.Render(fit("it says", labelWidth)), plain, behindMargin(words)))
	}
	section(append(labelled("title", bold, wrap, width, card.Title), labelled("tool", plain, fold, width, card.Tool)...))
	if card.Command != "" {
		section(commandLines(card.Command, width))
	}
	if card.IsPlan {
		section(behindMargin(markdown.Parse(card.Detail).Terminal(width - 2)))
	} else if card.Detail != "" {
		section(behindMargin(fold(view.Exact(strings.TrimRight(card.Detail, "\n")), width-2)))
	}
	section(facts(card, width))
	if card.Diff != "" {
		lines = append(lines, "")
	}
	return lines
}

func behindMargin(lines []string) []string {
	for i, line := range lines {
		lines[i] = faint.Render("▎ ") + line
	}
	return lines
}

// diffOfCard lays out a card's diff. That of a single file has no heading, as the card has named it.
func diffOfCard(card view.Card, options diffview.Options) document {
	files := patch.Parse(card.Diff)
	for _, fact := range card.Facts {
		if fact.Label == "path" && len(fact.Values) == 1 && len(files) == 1 && files[0].Path == "" {
			files[0].Path = fact.Values[0] // for its language
			return document{diffview.New(files[0], options)}
		}
	}
	return diffOf(files, options)
}

// commandLines marks where each line of a command starts, so that a fold cannot be taken for one.
func commandLines(command string, width int) (lines []string) {
	lead := "$ "
	for line := range strings.SplitSeq(view.Exact(command), "\n") {
		lines = append(lines, hang(warning.Render(lead), bold, fold(line, width-2))...)
		lead = "> "
	}
	return lines
}

func facts(card view.Card, width int) (lines []string) {
	for _, fact := range card.Facts {
		lines = append(lines, labelled(fact.Label, plain.Bold(fact.Emphasis == view.Strong), fold, width, fact.Values...)...)
		lines = append(lines, labelled("", faint, wrap, width, fact.Aside)...)
	}
	return slices.Concat(lines,
		labelled("note", warning, wrap, width, card.Warnings...),
		labelled("why", plain, wrap, width, card.Reason),
		labelled("remember", plain, wrap, width, card.ShortRemember),
		labelled("wider", plain, wrap, width, card.ShortWider),
		labelled("tip", faint, wrap, width, card.Tip),
	)
}

// labelled sets each text that is not empty behind a label.
func labelled(label string, style lipgloss.Style, breakUp func(string, int) []string, width int, texts ...string) (lines []string) {
	for _, text := range texts {
		if text != "" {
			lines = append(lines, hang(faint.Render(fit(label, labelWidth)), style, breakUp(view.Line(text), width-labelWidth))...)
		}
	}
	return lines
}
