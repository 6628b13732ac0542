package view

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"acpbot/internal/model"
)

// The texts here are lines that end in a newline, and are safe for a terminal.

// maxStatWidth keeps one long path from pushing every count off the screen.
const maxStatWidth = 60

// Stat lists changed files with their counts of lines, and then the totals.
func Stat(files []model.FileStat) string {
	if len(files) == 0 {
		return ""
	}
	width, added, removed := 0, 0, 0
	for _, file := range files {
		width = max(width, min(utf8.RuneCountInString(Line(file.Path)), maxStatWidth))
		added, removed = added+file.Added, removed+file.Removed
	}

	var text strings.Builder
	for _, file := range files {
		counts := fmt.Sprintf("+%d -%d", file.Added, file.Removed)
		if file.Binary {
			counts = "binary"
		}
		fmt.Fprintf(&text, "  %-*s | %s\n", width, Line(file.Path), counts)
	}
	fmt.Fprintf(&text, "  %s changed, +%d -%d\n", Counted(len(files), "file"), added, removed)
	return text.String()
}

// MergePreview says what a merge will land.
func MergePreview(m model.Merge) string {
	how := "with a merge commit, as that has moved on"
	if m.FastForward {
		how = "by fast-forward"
	}
	return linef("Merge %s into %s, %s:", m.Branch, m.Base, how) + delivery(m.Delivery)
}

// PullPreview says what will be pushed, where to, and what the pull request will say.
func PullPreview(p model.PullRequest) string {
	kind := "pull request"
	if p.Draft {
		kind = "draft pull request"
	}
	return linef("Push %s to %s (%s), and open a %s into %s:", p.Branch, p.Remote, p.RemoteURL, kind, p.Base) +
		linef("  title       %s", p.Title) + delivery(p.Delivery)
}

// DiscardPreview names all that a discard destroys.
func DiscardPreview(d model.Discard) string {
	var text strings.Builder
	text.WriteString(linef("Discard the branch %s and its worktree %s:", d.Branch, d.Path) + commits(d.History))
	for _, name := range d.Files {
		text.WriteString(linef("  uncommitted %s", name))
	}
	if d.Count()+len(d.Files) == 0 {
		text.WriteString("  nothing in them would be lost\n")
	}
	return text.String()
}

// Discarded says what a discard has removed, and how to get its commits back.
func Discarded(d model.Discard, session string) string {
	text := fmt.Sprintf("discarded %s, and closed %s", d.Branch, session)
	if d.Tip != "" {
		text += fmt.Sprintf("; for now, `git branch NAME %.10s` brings its commits back", d.Tip)
	}
	return model.JoinClauses(text, d.Kept)
}

// Remarks lists what a commit leaves out, and some notes.
func Remarks(uncommitted model.Uncommitted, notes []string) string {
	var text strings.Builder
	if len(uncommitted.LeftOut) > 0 {
		text.WriteString(linef("note: not committed, as each is a secret, a copy or a repository: %s", strings.Join(uncommitted.LeftOut, ", ")))
	}
	for _, note := range notes {
		text.WriteString(linef("note: %s", note))
	}
	return text.String()
}

func delivery(d model.Delivery) string {
	var pending string
	if subject, _, _ := strings.Cut(d.Uncommitted.Message, "\n"); subject != "" {
		pending = linef("  new commit  %s", subject)
	}
	return pending + commits(d.History) + "\n" + Stat(d.Files) + Remarks(d.Uncommitted, d.Notes)
}

func commits(history model.History) string {
	var text strings.Builder
	for _, commit := range history.Commits {
		text.WriteString(linef("  %.10s  %s", commit.ID, commit.Subject))
	}
	if history.More > 0 {
		text.WriteString(linef("  and %d more", history.More))
	}
	return text.String()
}

func linef(format string, args ...any) string { return Line(fmt.Sprintf(format, args...)) + "\n" }
