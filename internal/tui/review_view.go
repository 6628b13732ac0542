package tui

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const (
	// The list of files is beside the diff from fileListFrom columns, and has a quarter of them within these bounds.
	// With fewer it is above the diff, and has a quarter of the rows.
	fileListFrom, narrowestFileList, widestFileList = 70, 24, 48
	// maxCaveatRows bounds what the screen repeats of an undo's caveat. The undo itself shows all of it.
	maxCaveatRows = 2
)

func (r *review) view(width, height int) []string {
	lines := r.header(width)
	room := height - len(lines)
	file := r.file()
	switch {
	case room < 2:
		return lines
	case file == nil:
		return append(lines, "", "  "+r.empty)
	case width < fileListFrom:
		var list []string
		if rows := room / 4; rows > 1 && len(r.files) > 1 {
			list = append(r.fileList(width, rows), rule("", width))
		}
		return slices.Concat(lines, list, r.diff(file, width, room-len(list)))
	}
	side := min(max(width/4, narrowestFileList), widestFileList)
	return append(lines, besides(r.fileList(side, room), side, r.diff(file, width-side-1, room), room)...)
}

// scope names whose changes are shown.
func (r *review) scope() string {
	if r.turn.ID == 0 {
		return "the whole session"
	}
	return fmt.Sprint("turn ", r.turn.Number)
}

func (r *review) header(width int) []string {
	var total model.FileStat
	for _, stat := range r.changes.Stat {
		total.Added, total.Removed = total.Added+stat.Added, total.Removed+stat.Removed
	}
	left := " " + bold.Render("Changes of "+view.Line(r.session.Name)) + "  " + faint.Render(dotted(r.scope(), view.Counted(len(r.files), "file")))
	right := faint.Render(view.Line(r.session.Branch))
	if count := len(r.comments.list); count > 0 {
		right = accent.Bold(true).Render(view.Counted(count, "comment"))
	}
	left += " " + lineCounts(total)
	if widthOf(left)+widthOf(right)+2 <= width || len(r.comments.list) > 0 {
		left = spread(left, right+" ", width)
	}
	lines := []string{fit(left, width)}

	caveat := model.OneLine(diffNotes(view.Caveat(r.changes), r.changes.Truncated))
	switch {
	case r.session.State == stateRemoved:
		caveat = "This session has been removed."
	case busy(r.session):
		caveat = joinFilled(" ", "A turn is running, and what it changes is shown when it ends.", caveat)
	}
	if caveat != "" {
		notes := wrap(view.Line(model.Head(caveat, maxCaveatRows*(width-10))), width-2)
		lines = append(lines, hang(" ", warning, notes[:min(len(notes), maxCaveatRows)])...)
	}
	return append(lines, rule(view.Line(r.turn.prompt), width))
}

func lineCounts(stat model.FileStat) string {
	if stat.Binary {
		return faint.Render("binary")
	}
	var counts []string
	if stat.Added > 0 {
		counts = append(counts, good.Render(fmt.Sprint("+", stat.Added)))
	}
	if stat.Removed > 0 {
		counts = append(counts, bad.Render(fmt.Sprint("-", stat.Removed)))
	}
	return strings.Join(counts, " ")
}

func (r *review) fileList(width, height int) (lines []string) {
	shown, first := around(r.files, r.current, height)
	for i, file := range shown {
		margin, current, counts := " ", first+i == r.current, lineCounts(file.stat)+" "
		if current {
			margin = accent.Render("▌")
		}
		if r.comments.areOn(file.Path) {
			counts = accent.Render("● ") + counts
		}
		lines = append(lines, spread(margin+plain.Bold(current).Render(shortPath(file.Path, width-widthOf(counts)-2)), counts, width))
	}
	return lines
}

func (r *review) diff(file *changedFile, width, height int) []string {
	body := file.view(r.env.theme, width-1, height-1, r.comments)
	place := fmt.Sprintf("%d of %d ", r.current+1, len(r.files))
	if below := file.layout.Len() - file.offset - (height - 1); below > 0 {
		place = fmt.Sprintf("↓ %d more · ", below) + place
	}
	title := spread("  "+bold.Render(shortPath(fileTitle(file.File), width-widthOf(place)-3)), faint.Render(place), width)
	return append([]string{title}, body...)
}

func (r *review) hints() []key.Binding {
	if file := r.file(); file != nil && file.rangeFrom != nil {
		return []key.Binding{hint(keyArrows, "extend"), hint(keyComment, "comment"), hint(keyClose, "drop the range")}
	}
	hasFiles, hasWorktree := len(r.files) > 0, r.session.Branch != ""
	return []key.Binding{
		letterHint(keyHelp, "help"), hint(keyLeave, "back"), onlyIf(len(r.files) > 1, group("file", "", keyLastFile, keyNextFile)),
		onlyIf(hasFiles, hint(keyComment, "comment")), onlyIf(len(r.comments.list) > 0, hint(keySendComments, "send")),
		onlyIf(hasWorktree, hint(keyMerge, "merge")), hint(keyScope, "turn"), onlyIf(hasFiles, hint(keyRevert, "revert")),
		onlyIf(hasWorktree, hint(keyCommit, "commit")), onlyIf(hasWorktree, hint(keyPull, "pull request")),
		onlyIf(hasWorktree, hint(keyDiscard, "discard")), hint(keyRewind, "rewind"), onlyIf(hasFiles, hint(keyRange, "range")),
	}
}
