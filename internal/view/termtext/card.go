package termtext

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/markdown"
)

// Card shows an approval whole. Every line is behind the card's edge, so no text of the agent's can pass for acpbot's.
func (s Style) Card(card view.Card) string {
	var body strings.Builder
	field := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&body, "%s %s\n", s.Paint(Dim, fmt.Sprintf("%-9s", label)), text)
		}
	}
	field("it says", view.Line(strings.Join(strings.Fields(card.Explanation), " ")))
	if card.Command != "" {
		lead := "$ "
		for line := range strings.SplitSeq(view.Exact(card.Command), "\n") {
			body.WriteString(s.Paint(Dim, lead) + s.Paint(Bold, line) + "\n")
			lead = "> "
		}
	}
	field("title", view.Line(card.Title))
	field("tool", view.Line(card.Tool))
	if card.Diff != "" {
		body.WriteString(s.Diff(card.Diff) + "\n")
	}
	if card.Detail != "" {
		body.WriteString(view.Indent("  ", s.detail(card)))
	}

	for _, fact := range card.Facts {
		for _, value := range fact.Values {
			field(fact.Label, s.factValue(fact, value))
		}
	}
	for _, f := range card.Fields {
		body.WriteString(s.Field(f))
	}
	for _, note := range warnings(card) {
		field("note", s.Paint(Yellow, view.Line(note)))
	}
	field("why", view.Line(card.Reason))
	field("remember", view.Line(card.Remember))
	field("wider", view.Line(card.Wider))
	field("tip", view.Line(card.Tip))

	head := fmt.Sprintf("%s %s", s.Paint(Bold, view.Line(card.Agent)+" "+card.Wish), s.Paint(Dim, "· session "+view.Line(card.Session)))
	return s.Paint(Yellow, "┌ ") + head + "\n" + view.Indent(s.Paint(Yellow, "│ "), body.String()) +
		s.Paint(Yellow, "└ ") + s.Paint(Bold, card.ID) + s.Paint(Dim, " · "+standing(card)) + "\n"
}

func (s Style) detail(card view.Card) string {
	const margin, usualWidth, widest = 4, 80, 120
	if !card.IsPlan {
		return view.Exact(card.Detail)
	}
	text := strings.Join(markdown.Parse(card.Detail).Terminal(min(cmp.Or(s.Width, usualWidth), widest)-margin), "\n")
	if !s.Colour {
		return ansi.Strip(text)
	}
	return text
}

func (s Style) factValue(fact view.Fact, value string) string {
	if fact.Emphasis == view.Background {
		return ""
	}
	text := view.Line(value)
	if fact.Emphasis == view.Strong {
		text = s.Paint(Bold, text)
	}
	if fact.Aside != "" {
		text += " " + fact.Aside
	}
	return text
}

// warnings come last on a card, where a command that is padded to scroll its start away cannot hide them.
func warnings(card view.Card) []string {
	const screenLines, screenBytes = 15, 1000
	notes := card.Warnings
	if lines := strings.Count(card.Command, "\n") + 1; lines > screenLines || len(card.Command) > screenBytes {
		notes = append(notes, fmt.Sprintf("the command is long (%d lines, %d bytes) and starts: %s",
			lines, len(card.Command), model.Head(strings.Join(strings.Fields(card.Command), " "), 120)))
	}
	return notes
}

func standing(card view.Card) string {
	switch {
	case card.Settled != "":
		return view.Line(card.Settled)
	case card.Expires.IsZero():
		return "waiting"
	}
	return "denied if not answered in " + time.Until(card.Expires).Round(time.Second).String()
}

// Field shows one part of a question with its numbered options.
func (s Style) Field(f model.Field) string {
	hints := []string{f.Key, map[model.FieldType]string{
		model.FieldOne: "choose one", model.FieldMany: "choose any", model.FieldBoolean: "yes or no",
		model.FieldInteger: "a whole number", model.FieldNumber: "a number", model.FieldText: "text",
	}[f.Type]}
	if f.FreeText {
		hints = append(hints, "or write your own")
	}
	if !f.Required {
		hints = append(hints, "optional")
	}
	lines := []string{s.Paint(Bold, view.Line(f.Prompt)) + s.Paint(Dim, " ("+view.Line(strings.Join(hints, ", "))+")")}
	for i, option := range f.Options {
		line := fmt.Sprintf("%d. %s", i+1, view.Line(option.Label))
		if option.Description != "" {
			line += s.Paint(Dim, ": "+view.Line(option.Description))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

// HowToAnswer names the commands that settle an approval.
func HowToAnswer(card view.Card) string {
	if len(card.Fields) > 0 {
		return fmt.Sprintf("acpbot answer %s VALUE   or   acpbot deny %[1]s", card.ID)
	}
	return fmt.Sprintf("acpbot approve %s   or   acpbot deny %[1]s", card.ID)
}
