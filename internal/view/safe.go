// Package view works out, once, what every surface shows: a Card for an approval, a Timeline of a session's events,
// a Form for a question, and the wording that surfaces share. The surfaces only paint them.
//
// Text in these types is as the agent wrote it. A painter passes it through Prose, Exact or Line on its way out.
package view

import (
	"fmt"
	"strings"
	"unicode"
)

// Prose makes an agent's words harmless to a terminal, and leaves them readable in any script.
func Prose(text string) string {
	return escape(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) bool { return r != '\n' && r != '\t' && IsControl(r) })
}

// Exact is for a command, path or diff: whatever would not be seen is spelled out.
func Exact(text string) string {
	return escape(text, func(r rune) bool { return r != '\n' && r != '\t' && unseen(r) })
}

// Line is Exact for text that must stay on one line.
func Line(text string) string { return escape(text, unseen) }

// Title is Line for a title, on which nothing is decided. It leaves out the marks that only join or style letters and emoji.
func Title(text string) string {
	return Line(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Join_Control, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text))
}

// IsControl reports whether a terminal may act on r, or reorder text for it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

func unseen(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return !unicode.IsPrint(r) || r == '\u2800' || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func escape(text string, needs func(rune) bool) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, needs) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if needs(r) {
			quoted := fmt.Sprintf("%+q", r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Indent starts every line of text with prefix, and ends the last.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

// Fenced makes text a Markdown block of code that nothing in it can end.
func Fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
