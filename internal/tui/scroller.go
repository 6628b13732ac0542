package tui

import (
	"fmt"
	"strings"

	"acpbot/internal/tui/diffview"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// lineSource is lines that need not be painted until they are asked for.
type lineSource interface {
	Len() int
	Line(i int) string
}

type textLines []string

func (t textLines) Len() int { return len(t) }

func (t textLines) Line(i int) string { return t[i] }

// document is the lines of its parts, in turn.
type document []lineSource

func (d document) length() (total int) {
	for _, part := range d {
		total += part.Len()
	}
	return total
}

func (d document) slice(from, count int) (lines []string) {
	for _, part := range d {
		for ; from < part.Len() && len(lines) < count; from++ {
			lines = append(lines, part.Line(from))
		}
		if len(lines) >= count {
			break
		}
		from -= part.Len()
	}
	return lines
}

// diffOf lays out files, each under its name.
func diffOf(files []patch.File, options diffview.Options) (parts document) {
	for i, file := range files {
		var heading []string
		if i > 0 {
			heading = []string{""}
		}
		if file.Path != "" {
			heading = append(heading, hang(faint.Render("── "), bold, fold(fileTitle(file), options.Width-3))...)
		}
		parts = append(parts, textLines(heading), diffview.New(file, options))
	}
	return parts
}

func fileTitle(file patch.File) string {
	if file.Fate == "" {
		return view.Line(file.Path)
	}
	return view.Line(file.Path + " (" + file.Fate + ")")
}

// scroller shows part of a document, which it lays out once for each width. It is not Bubbles' viewport, which
// measures every line whenever a form under them changes, and may cut one that it measures otherwise than widthOf.
type scroller struct {
	content               document
	width, height         int
	length, offset, total int
	// reachedEnd is set once the last line has been shown.
	reachedEnd bool
}

func (s *scroller) layOut(width int, draw func(width int) document) {
	if s.content == nil || s.width != width {
		s.content, s.width = draw(width), width
		s.length = s.content.length()
	}
}

func (s *scroller) press(k keyName) { s.offset += scrollStep(k, s.height) }

// page returns the lines in view, where extra follow those laid out.
func (s *scroller) page(height int, extra ...string) []string {
	s.height, s.total = height, s.length+len(extra)
	s.offset = max(0, min(s.offset, s.total-height))
	s.reachedEnd = s.reachedEnd || s.below() <= 0
	shown := s.content.slice(s.offset, height)
	return append(shown, document{textLines(extra)}.slice(max(0, s.offset-s.length), height-len(shown))...)
}

func (s *scroller) below() int { return s.total - s.offset - s.height }

// progress says how much is out of view, and then anything more.
func (s *scroller) progress(more ...string) string {
	var parts []string
	if s.offset > 0 {
		parts = append(parts, warning.Render(fmt.Sprintf("↑ %d above", s.offset)))
	}
	if s.below() > 0 {
		parts = append(parts, warning.Bold(true).Render(fmt.Sprintf("↓ %d more", s.below())))
	}
	return strings.Join(append(parts, more...), "  ")
}
