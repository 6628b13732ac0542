package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"acpbot/internal/model"
)

// files is how a card names its action's paths, and shows their diff.
type files struct {
	names []string
	// fate says that a card's one file is made or deleted.
	fate string
	diff string
	// shorten gives the paths in one of acpbot's own sentences their names.
	shorten func(string) string
}

// filesOf names the paths of a read or a write from the session's directory.
// Any other action's stay whole, since its directory may be the agent's choice.
func filesOf(a model.Action) files {
	if a.Kind != model.KindRead && a.Kind != model.KindWrite {
		return files{names: a.Paths, diff: a.Diff, shorten: func(text string) string { return text }}
	}

	f := files{shorten: shortener(a.Cwd, a.Paths)}
	for _, path := range a.Paths {
		f.names = append(f.names, relative(a.Cwd, path))
	}

	parts := splitDiff(a.Diff)
	if len(parts) == 1 && slices.Equal(a.Paths, []string{parts[0].path}) {
		f.fate, f.diff = parts[0].fate, parts[0].hunks
		return f
	}
	for _, part := range parts {
		f.diff += strings.TrimSpace("── "+relative(a.Cwd, part.path)+" "+part.fate) + "\n" + part.hunks
	}
	f.diff = cmp.Or(f.diff, a.Diff)
	return f
}

// Subject names an action in a line, with its paths as its card would name them.
func Subject(a model.Action) string {
	a.Paths = filesOf(model.Action{Kind: a.Kind, Cwd: a.Cwd, Paths: a.Paths}).names
	return a.Subject()
}

// RowSubject is Subject for the action that a decision was about.
func RowSubject(row model.AuditRow) string {
	return Subject(model.Action{Kind: row.Kind, Title: row.Title, Command: row.Command, Cwd: row.Cwd, Paths: row.Paths, Address: row.Address})
}

// relative names a path from dir, if it lies under that.
func relative(dir, path string) string {
	if rest, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rest) && rest != "." {
		return rest
	}
	return path
}

func shortener(dir string, paths []string) func(string) string {
	var pairs []string
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, path := range slices.SortedFunc(slices.Values(paths), longestFirst) {
		pairs = append(pairs, path, relative(dir, path))
	}
	return strings.NewReplacer(pairs...).Replace
}

// fileDiff is one file's part of a unified diff.
type fileDiff struct{ path, fate, hunks string }

// splitDiff returns nil for a diff that is not as the host writes them.
func splitDiff(diff string) (parts []fileDiff) {
	for lines := slices.Collect(strings.Lines(diff)); len(lines) > 0; {
		if len(lines) < 2 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
			return nil
		}
		from, to := strings.TrimSuffix(lines[0][4:], "\n"), strings.TrimSuffix(lines[1][4:], "\n")
		end := 2 + hunkLines(lines[2:])

		part := fileDiff{path: to, hunks: strings.Join(lines[2:end], "")}
		switch {
		case to == "/dev/null":
			part.path, part.fate = from, "(deleted)"
		case from == "/dev/null":
			part.fate = "(new file)"
		case from != to:
			return nil
		}
		parts, lines = append(parts, part), lines[end:]
	}
	return parts
}

// hunkLines counts the lines before the next file's names. It goes by the hunks' sizes, as content can look like a name.
func hunkLines(lines []string) int {
	toRemove := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@ -"):
			span, _, _ := strings.Cut(line[len("@@ -"):], " ")
			_, size, _ := strings.Cut(span, ",")
			toRemove, _ = strconv.Atoi(cmp.Or(size, "1"))
		case line[0] == '-' && toRemove == 0:
			return i
		case line[0] == '-' || line[0] == ' ':
			toRemove--
		}
	}
	return len(lines)
}
