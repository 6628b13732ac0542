package patch

import (
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/model"
)

// A comment's quotation is there to find the place by, and is cut past these bounds.
const maxQuotedRows, maxQuotedLine = 20, 500

// Comment is a reviewer's remark on some rows of a file.
type Comment struct {
	Path string
	// Rows has at least one row of code.
	Rows []Row
	Text string
}

// Place names the lines, by their new numbers unless all of them are gone.
func (c Comment) Place() string {
	rows, side := slices.DeleteFunc(slices.Clone(c.Rows), func(r Row) bool { return r.New == 0 }), ""
	if len(rows) == 0 {
		rows, side = slices.DeleteFunc(slices.Clone(c.Rows), func(r Row) bool { return !r.IsCode() }), " (removed)"
	}
	first, last := rows[0].Number(), rows[len(rows)-1].Number()
	if first == last {
		return fmt.Sprintf("%s:%d%s", c.Path, first, side)
	}
	return fmt.Sprintf("%s:%d-%d%s", c.Path, first, last, side)
}

// Prompt makes comments one prompt, in which each has its place and the lines that it is about.
func Prompt(comments []Comment) string {
	var text strings.Builder
	text.WriteString("I have reviewed your changes. Please address each comment. Lines that begin with > are quoted from the diff.")
	for _, c := range comments {
		text.WriteString("\n\n" + c.Place() + "\n")
		for _, row := range c.Rows[:min(len(c.Rows), maxQuotedRows)] {
			text.WriteString("> " + row.Sign() + model.Head(strings.TrimSuffix(row.Text, "\r"), maxQuotedLine) + "\n")
		}
		if more := len(c.Rows) - maxQuotedRows; more > 0 {
			fmt.Fprintf(&text, "> (and %d more)\n", more)
		}
		text.WriteString(c.Text)
	}
	return text.String()
}
