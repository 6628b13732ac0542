package markdown

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"acpbot/internal/view"
	"acpbot/internal/view/highlight"
)

// minWidth is where deep nesting stops being indented.
const minWidth = 12

var (
	plain = lipgloss.NewStyle()
	faint = plain.Faint(true)
)

// Terminal returns styled lines of at most width cells, in the terminal's own palette.
// No control character of the source reaches them, even one written as an entity.
func (d Document) Terminal(width int) []string { return d.blocks(d.root, max(width, minWidth)) }

func (d Document) blocks(parent ast.Node, width int) (lines []string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if len(lines) > 0 && !tight(parent) {
			lines = append(lines, "")
		}
		lines = append(lines, d.block(node, width)...)
	}
	return lines
}

func tight(node ast.Node) bool {
	if item, ok := node.(*ast.ListItem); ok {
		node = item.Parent()
	}
	list, ok := node.(*ast.List)
	return ok && list.IsTight
}

func (d Document) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return wrap(d.inline(node, plain.Bold(true).Foreground(lipgloss.Magenta)), width)
	case *ast.ThematicBreak:
		return []string{faint.Render(strings.Repeat("─", width))}
	case *ast.CodeBlock:
		language, _ := node.Language(d.source)
		return code(node.Value.Str(d.source), language, width)
	case *ast.HTMLBlock:
		return code(node.Value.Str(d.source), "html", width)
	case *ast.Blockquote:
		return d.nested(node, faint.Render("▎ "), faint.Render("▎ "), width)
	case *ast.List:
		return d.list(node, width)
	case *gfm.Table:
		return d.table(node, width)
	default:
		return wrap(checkbox(node, "[x] ", "[ ] ")+d.inline(node, plain), width)
	}
}

func (d Document) list(list *ast.List, width int) (lines []string) {
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", number)
		}
		if len(lines) > 0 && !list.IsTight {
			lines = append(lines, "")
		}
		lines = append(lines, d.nested(item, faint.Render(marker), strings.Repeat(" ", ansi.StringWidth(marker)), width)...)
	}
	return lines
}

// nested lays out a container's blocks behind a margin, which starts as first and goes on as rest.
func (d Document) nested(node ast.Node, first, rest string, width int) []string {
	inner := width - ansi.StringWidth(first)
	if inner < minWidth {
		return d.blocks(node, width)
	}
	lines := d.blocks(node, inner)
	if len(lines) == 0 {
		return []string{first}
	}
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
}

// code is all in one colour if its language is not known, which still sets it off from prose.
func code(text, language string, width int) (lines []string) {
	scanner := highlight.ForLanguage(language)
	paint := scanner.Paint
	if scanner == (highlight.Scanner{}) {
		paint = func(line string) string { return plain.Foreground(lipgloss.Cyan).Render(line) }
	}

	text = strings.ReplaceAll(view.Prose(strings.TrimSuffix(text, "\n")), "\t", "    ")
	for line := range strings.SplitSeq(text, "\n") {
		folded := paint(line)
		if len(line) > width-2 { // Wrap carries a colour over each break
			folded = lipgloss.Wrap(ansi.Hardwrap(folded, width-2, true), width-2, "")
		}
		for piece := range strings.SplitSeq(folded, "\n") {
			lines = append(lines, "  "+piece)
		}
	}
	return lines
}

// Code is a block of code as it was written.
type Code struct{ Language, Text string }

// CodeBlocks lists the document's blocks of code.
func (d Document) CodeBlocks() []Code { return d.codeUnder(d.root) }

func (d Document) codeUnder(parent ast.Node) (blocks []Code) {
	for node := range parent.Children() {
		switch node := node.(type) {
		case *ast.CodeBlock:
			language, _ := node.Language(d.source)
			blocks = append(blocks, Code{language, strings.TrimSuffix(node.Value.Str(d.source), "\n")})
		case *ast.Blockquote, *ast.List, *ast.ListItem:
			blocks = append(blocks, d.codeUnder(node)...)
		}
	}
	return blocks
}

func wrap(styled string, width int) (lines []string) {
	for line := range strings.SplitSeq(lipgloss.Wrap(styled, width, ""), "\n") {
		if ansi.StringWidth(line) > width { // Wrap does not count the spaces before a word that it has to break
			line = lipgloss.Wrap(ansi.Hardwrap(line, width, true), width, "")
		}
		lines = append(lines, strings.Split(line, "\n")...)
	}
	return lines
}
