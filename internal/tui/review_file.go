package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"acpbot/internal/model"
	"acpbot/internal/tui/diffview"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// changedFile is one file of a review, with a cursor in its diff.
type changedFile struct {
	patch.File
	stat model.FileStat

	layout  *diffview.Layout
	options diffview.Options
	// cursor and offset count lines of the layout, so that a row that is taller than the screen can be read.
	cursor, offset, height int
	// rangeFrom is the row at which a range was begun, if one was.
	rangeFrom *int
}

// layOut keeps the cursor on its row. At first it is on the first change.
func (f *changedFile) layOut(options diffview.Options) {
	if f.layout != nil && f.options == options {
		return
	}
	row := max(0, slices.IndexFunc(f.Rows, isChange))
	if f.layout != nil {
		row = f.row()
	}
	f.layout, f.options = diffview.New(f.File, options), options
	f.cursor = f.layout.Top(row)
}

func isChange(row patch.Row) bool { return row.Kind == patch.Added || row.Kind == patch.Removed }

func (f *changedFile) row() int {
	if f.layout == nil {
		return 0
	}
	return max(0, f.layout.RowAt(f.cursor))
}

// selection is the first and the last row of the range, or else the cursor's row.
func (f *changedFile) selection() (first, last int) {
	if f.rangeFrom == nil {
		return f.row(), f.row()
	}
	return min(*f.rangeFrom, f.row()), max(*f.rangeFrom, f.row())
}

func (f *changedFile) press(k keyName) bool {
	switch step := scrollStep(k, f.height); {
	case f.layout == nil: // it has not been on screen
		return false
	case key.Matches(k, keyRange) && f.rangeFrom == nil:
		f.rangeFrom = new(f.row())
	case key.Matches(k, keyRange, keyClose) && f.rangeFrom != nil:
		f.rangeFrom = nil
	case key.Matches(k, keyLastChange):
		f.goToChange(-1)
	case key.Matches(k, keyNextChange):
		f.goToChange(1)
	case step == 0:
		return false
	default:
		f.cursor = max(0, min(f.cursor+step, f.layout.Len()-1))
		if step < -1 || step > 1 {
			f.offset += step
		}
	}
	return true
}

func (f *changedFile) goToChange(step int) {
	for i := f.row() + step; i >= 0 && i < len(f.Rows); i += step {
		if isChange(f.Rows[i]) && (i == 0 || !isChange(f.Rows[i-1])) {
			f.cursor = f.layout.Top(i)
			f.offset = f.cursor - f.height/3
			return
		}
	}
}

// view shows the diff around the cursor, with each comment under the last line that it is about.
func (f *changedFile) view(theme theme, width, height int, cs *comments) (lines []string) {
	options := theme.diffOptions(width-2, false)
	options.HideKeptCRLF = true
	f.layOut(options)
	f.height = height
	commentsUnder := func(line int) []string {
		row := f.layout.RowAt(line)
		if line != f.layout.Top(row+1)-1 {
			return nil
		}
		return commentLines(cs.endingAt(f.Path, f.Rows[row]), width)
	}

	f.offset = max(0, min(f.offset, f.cursor, f.layout.Len()-height))
	for line, used := f.cursor, 0; line >= f.offset && line < f.layout.Len(); line-- {
		used += 1 + len(commentsUnder(line))
		if used > height {
			f.offset = min(line+1, f.cursor)
			break
		}
	}

	first, last := f.selection()
	for line := f.offset; line < f.layout.Len() && len(lines) < height; line++ {
		margin := pointer(line == f.cursor)
		if row := f.layout.RowAt(line); f.rangeFrom != nil && line != f.cursor && first <= row && row <= last {
			margin = accent.Render("▌ ")
		}
		lines = append(append(lines, margin+f.layout.Line(line)), commentsUnder(line)...)
	}
	return lines[:min(len(lines), height)]
}

func commentLines(comment *patch.Comment, width int) (lines []string) {
	if comment == nil {
		return nil
	}
	for _, line := range wrap(view.Prose(comment.Text), width-6) {
		lines = append(lines, "    "+accent.Render("┃ ")+bold.Render(line))
	}
	return lines
}
