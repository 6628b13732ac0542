// Package diffview paints a diff for the terminal, with line numbers, changed words and syntax colours.
// Long lines are folded and never cut. Every row is measured at once, and painted only when it is asked for.
package diffview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/view"
	"acpbot/internal/view/highlight"
	"acpbot/internal/view/patch"
)

// SplitWidth is the width from which a diff may have two columns.
const SplitWidth = 140

const divider, dividerWidth = "\x1b[2m │ \x1b[m", 3

// Options say how a file is laid out.
type Options struct {
	Width int
	// Split asks for old and new side by side, if there is room and the file has both.
	Split bool
	// HideKeptCRLF leaves out the \r of lines that all had one and all still do. It is not for what is to be approved.
	HideKeptCRLF bool
	Theme        Theme
}

// Layout is one file's rows as lines of the screen.
type Layout struct {
	path     string
	rows     []patch.Row
	partners []int
	theme    Theme
	// column is the width of one side, and digits that of its line numbers.
	width, column, digits int

	bands  []band
	height int
	// scanners holds where the highlighter stands before each row, as far as has been needed.
	scanners     []highlight.Scanner
	older, newer highlight.Scanner
}

// band is the lines of one row, or of two that stand side by side. A side without a row has -1.
type band struct {
	left, right int
	top         int
	painted     []string
}

// New measures a file.
func New(file patch.File, options Options) *Layout {
	l := &Layout{path: file.Path, rows: slices.Clone(file.Rows), partners: patch.Partners(file.Rows), theme: options.Theme}
	l.older, l.newer = highlight.ForFile(l.path), highlight.ForFile(l.path)
	lastOld, lastNew := 0, 0
	crlf := options.HideKeptCRLF && keepsCRLF(file.Rows)
	for i, row := range l.rows {
		if crlf {
			row.Text = strings.TrimSuffix(row.Text, "\r")
		}
		l.rows[i].Text = strings.ReplaceAll(view.Exact(row.Text), "\t", "    ")
		lastOld, lastNew = max(lastOld, row.Old), max(lastNew, row.New)
	}
	l.width, l.column, l.digits = options.Width, options.Width, len(strconv.Itoa(max(lastOld, lastNew)))
	if options.Split && options.Width >= SplitWidth && lastOld > 0 && lastNew > 0 {
		l.column = (options.Width - dividerWidth) / 2
	}

	l.addBands()
	return l
}

// keepsCRLF reports whether the lines ended in CRLF before, and all still do. Only then do their endings say nothing.
func keepsCRLF(rows []patch.Row) (keeps bool) {
	for i, row := range rows {
		unended := i+1 < len(rows) && rows[i+1].Kind == patch.Note // git's remark that the file has no last newline
		if row.IsCode() && strings.HasSuffix(row.Text, "\r") == unended {
			return false
		}
		keeps = keeps || row.IsCode() && row.Kind != patch.Added && !unended
	}
	return keeps
}

// addBands sets each row beside its partner if there are two columns, and keeps both columns in order.
func (l *Layout) addBands() {
	l.bands = make([]band, 0, len(l.rows))
	lastRight := -1
	addRight := func(i int) {
		if i > lastRight && l.rows[i].Kind == patch.Added {
			l.addBand(-1, i)
		}
	}

	for i, row := range l.rows {
		switch partner := l.partners[i]; {
		case !l.split() || !row.IsCode():
			l.addBand(i, -1)
		case row.Kind == patch.Same:
			l.addBand(i, i)
		case row.Kind == patch.Added:
			addRight(i)
		default:
			for unpaired := max(i, lastRight) + 1; unpaired < partner; unpaired++ {
				addRight(unpaired)
			}
			l.addBand(i, partner)
			lastRight = max(lastRight, partner)
		}
	}
}

func (l *Layout) split() bool { return l.column < l.width }

func (l *Layout) addBand(left, right int) {
	l.bands = append(l.bands, band{left: left, right: right, top: l.height})
	l.height += max(l.heightOf(left), l.heightOf(right))
}

// room is the width that is left for a row's text, behind its number and sign.
func (l *Layout) room(row patch.Row) int {
	if !row.IsCode() {
		return max(2, l.width-l.digits-3)
	}
	return max(2, l.column-l.digits-3)
}

func (l *Layout) heightOf(i int) int {
	switch {
	case i < 0:
		return 0
	case len(l.rows[i].Text) <= l.room(l.rows[i]): // no character is wider than its bytes
		return 1
	}
	return len(l.fold(l.rows[i]))
}

func (l *Layout) fold(row patch.Row) []string {
	return strings.Split(ansi.HardwrapWc(row.Text, l.room(row), true), "\n")
}

// Len counts the lines.
func (l *Layout) Len() int { return l.height }

// Line paints one of the lines.
func (l *Layout) Line(i int) string {
	b := &l.bands[l.RowAt(i)]
	if b.painted == nil {
		b.painted = l.paintBand(*b)
	}
	return b.painted[i-b.top]
}

// RowAt is the index of the row that a line belongs to. It is for a layout of one column.
func (l *Layout) RowAt(line int) int {
	i, exact := slices.BinarySearchFunc(l.bands, line, func(b band, line int) int { return cmp.Compare(b.top, line) })
	if !exact {
		i--
	}
	return i
}

// Top is the first line of a row, or Len for the row past the last. It is for a layout of one column.
func (l *Layout) Top(row int) int {
	if row >= len(l.bands) {
		return l.height
	}
	return l.bands[row].top
}

func (l *Layout) paintBand(b band) []string {
	if b.left >= 0 && !l.rows[b.left].IsCode() {
		return l.paintRemark(l.rows[b.left])
	}
	if !l.split() {
		return l.paintCode(b.left, l.rows[b.left].Number())
	}

	lines := make([]string, max(l.heightOf(b.left), l.heightOf(b.right)))
	blank := slices.Repeat([]string{strings.Repeat(" ", l.column)}, len(lines))
	left, right := slices.Clone(blank), blank
	if b.left >= 0 {
		copy(left, l.paintCode(b.left, l.rows[b.left].Old))
	}
	if b.right >= 0 {
		copy(right, l.paintCode(b.right, l.rows[b.right].New))
	}
	for i := range lines {
		lines[i] = left[i] + divider + right[i]
	}
	return lines
}

// tokens highlights a row. The old and the new text are read apart, and anew in each hunk.
func (l *Layout) tokens(i int) []highlight.Token {
	for len(l.scanners) <= i {
		row := l.rows[len(l.scanners)]
		before := l.newer
		switch row.Kind {
		case patch.Hunk:
			l.older, l.newer = highlight.ForFile(l.path), highlight.ForFile(l.path)
		case patch.Removed:
			before = l.older
			l.older.Line(row.Text)
		case patch.Added:
			l.newer.Line(row.Text)
		case patch.Same:
			l.older.Line(row.Text)
			l.newer.Line(row.Text)
		case patch.Note:
		}
		l.scanners = append(l.scanners, before)
	}
	scanner := l.scanners[i]
	return scanner.Line(l.rows[i].Text)
}
