package termtext

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/view"
)

// Table aligns rows under a header, making each cell safe.
func Table(header string, rows [][]string) string { return NewColumns(header).Align(rows) }

// Columns aligns a table that is printed in parts. A column widens when a later part needs that, and never narrows.
type Columns struct {
	header []string
	widths []int
}

// NewColumns takes the columns' names, with a space between each two.
func NewColumns(header string) *Columns { return &Columns{header: strings.Split(header, " ")} }

// Align returns the next rows, and before the first of them the header.
func (c *Columns) Align(rows [][]string) string {
	lines := make([][]string, 0, len(rows)+1)
	if c.widths == nil {
		rows = append([][]string{c.header}, rows...)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(view.Line(cell), "-")
			if i == len(c.widths) {
				c.widths = append(c.widths, 0)
			}
			c.widths[i] = max(c.widths[i], ansi.StringWidth(cells[i]))
		}
		lines = append(lines, cells)
	}

	var out strings.Builder
	for _, cells := range lines {
		for i, cell := range cells {
			out.WriteString(cell)
			if i < len(cells)-1 {
				out.WriteString(strings.Repeat(" ", c.widths[i]-ansi.StringWidth(cell)+2))
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}
