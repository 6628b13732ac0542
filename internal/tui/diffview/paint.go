package diffview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"acpbot/internal/view/highlight"
	"acpbot/internal/view/patch"
)

// Theme is how changed lines stand out. The zero value suits any terminal: it has no backgrounds.
type Theme struct{ removed, added tint }

// tint holds the SGR parameters of the backgrounds of a line, and of its changed words.
type tint struct{ line, word string }

// Tinted is the theme for a terminal that has 256 colours or all of them, and whose background is known.
func Tinted(dark, trueColour bool) Theme {
	switch {
	case dark && trueColour:
		return Theme{tint{"48;2;62;30;34", "48;2;122;44;50"}, tint{"48;2;26;54;36", "48;2;36;100;56"}}
	case trueColour:
		return Theme{tint{"48;2;255;233;231", "48;2;255;190;186"}, tint{"48;2;226;250;230", "48;2;168;235;184"}}
	case dark:
		return Theme{tint{"48;5;52", "48;5;88"}, tint{"48;5;22", "48;5;28"}}
	}
	return Theme{tint{"48;5;224", "48;5;217"}, tint{"48;5;194", "48;5;157"}}
}

const sgrBold, sgrFaint, sgrReverse, sgrRed, sgrGreen = "1", "2", "7", "31", "32"

// look is how one kind of row is painted, as SGR parameters.
type look struct {
	tint
	// margin is for its number and sign, and text for what has no syntax colour.
	margin, text string
}

func (t Theme) lookOf(kind patch.Kind) look {
	colour, background := sgrGreen, t.added
	if kind == patch.Removed {
		colour, background = sgrRed, t.removed
	}
	switch {
	case kind == patch.Same:
		return look{margin: sgrFaint}
	case t == Theme{}:
		return look{tint: tint{word: colour + ";" + sgrReverse}, margin: colour, text: colour}
	}
	return look{tint: tint{background.line, background.word + ";" + sgrBold}, margin: colour}
}

func styled(text string, parameters ...string) string {
	parameters = slices.DeleteFunc(parameters, func(p string) bool { return p == "" })
	if len(parameters) == 0 || text == "" {
		return text
	}
	return "\x1b[" + strings.Join(parameters, ";") + "m" + text + "\x1b[m"
}

// paintRemark paints a row that is no line of the file.
func (l *Layout) paintRemark(row patch.Row) []string {
	lines, mark := l.fold(row), `\`
	if row.Kind == patch.Hunk {
		mark = "…"
	}
	for i, line := range lines {
		lines[i], mark = styled(fmt.Sprintf("%*s   %s", l.digits, mark, line), sgrFaint), ""
	}
	return lines
}

// cell is what sets a byte's look apart from its neighbour's.
type cell struct {
	class   highlight.Class
	changed bool
}

func (l *Layout) cellsOf(i int) []cell {
	cells := make([]cell, len(l.rows[i].Text))
	for _, token := range l.tokens(i) {
		for at := token.Start; at < token.End; at++ {
			cells[at].class = token.Class
		}
	}

	var spans []patch.Span
	switch partner := l.partners[i]; {
	case partner > i:
		spans, _ = patch.ChangedWords(l.rows[i].Text, l.rows[partner].Text)
	case partner >= 0:
		_, spans = patch.ChangedWords(l.rows[partner].Text, l.rows[i].Text)
	}
	for _, span := range spans {
		for at := span.Start; at < span.End; at++ {
			cells[at] = cell{changed: true}
		}
	}
	return cells
}

// paintCode paints a line of the file to the width of a column. Only its first piece has a number and a sign.
func (l *Layout) paintCode(i, number int) []string {
	row := l.rows[i]
	look, cells, lines := l.theme.lookOf(row.Kind), l.cellsOf(i), l.fold(row)
	margin := strings.TrimPrefix(strconv.Itoa(number), "0") + " " + row.Sign() + " "

	for n, piece := range lines {
		var out strings.Builder
		out.WriteString(styled(fmt.Sprintf("%*s", l.digits+3, margin), look.line, look.margin))
		for start, end := 0, 0; start < len(piece); start = end {
			for end < len(piece) && cells[end] == cells[start] {
				end++
			}
			out.WriteString(look.paint(piece[start:end], cells[start]))
		}
		out.WriteString(styled(strings.Repeat(" ", max(0, l.room(row)-ansi.StringWidthWc(piece))), look.line))
		lines[n], cells, margin = out.String(), cells[len(piece):], ""
	}
	return lines
}

func (k look) paint(text string, c cell) string {
	switch {
	case c.changed:
		return styled(text, k.word)
	case c.class == highlight.Plain:
		return styled(text, k.line, k.text)
	case c.class == highlight.Comment:
		return styled(text, k.line, k.text, c.class.SGR())
	}
	return styled(text, k.line, c.class.SGR())
}
