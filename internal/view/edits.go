package view

import (
	"strings"

	"acpbot/internal/model"
)

// EditsOf gives each hunk of a card's diff as its text before and after, for a surface that draws diffs from those.
// It returns nil if they could not show all that the diff does.
func EditsOf(diff string) (edits []model.TextEdit) {
	for _, file := range splitDiff(diff) {
		hunks := strings.Split("\n"+file.hunks, "\n@@ ")
		if hunks[0] != "" || len(hunks) == 1 || file.fate == "(deleted)" || Exact(file.hunks) != file.hunks {
			return nil
		}

		for i, hunk := range hunks[1:] {
			if i < len(hunks)-2 {
				hunk += "\n"
			}
			_, body, _ := strings.Cut(hunk, "\n")
			edit := model.TextEdit{Path: file.path, Old: new(sideOf(body, '-')), New: sideOf(body, '+')}
			if file.fate == "(new file)" {
				edit.Old = nil
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

// sideOf returns a hunk's lines that are unchanged, or that have a mark.
func sideOf(hunk string, mark byte) string {
	var lines []string
	taken := false
	for line := range strings.Lines(hunk) {
		if line[0] == '\\' && taken { // "\ No newline at end of file"
			lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n")
		}
		taken = line[0] == ' ' || line[0] == mark
		if taken {
			lines = append(lines, line[1:])
		}
	}
	return strings.Join(lines, "")
}
