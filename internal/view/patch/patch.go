// Package patch reads a unified diff as files of numbered rows, finds the words that changed in them,
// and words a reviewer's comments on them. Text in its types is as the agent wrote it.
package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Kind says what a Row is.
type Kind uint8

// The kinds of Row. The Text of a Hunk is what git found above it, such as a function's first line.
const (
	Same Kind = iota
	Removed
	Added
	Hunk
	Note
)

// Row is one line of a diff, without its sign.
type Row struct {
	Kind Kind
	// Old and New are its line numbers before and after. Each is zero where it has none.
	Old, New int
	Text     string
}

// IsCode reports whether the row is a line of the file.
func (r Row) IsCode() bool { return r.Kind <= Added }

// Number is the line number to show: the new one, unless the line is gone.
func (r Row) Number() int { return cmp.Or(r.New, r.Old) }

// Sign is what a unified diff puts before the row.
func (r Row) Sign() string {
	return [...]string{Same: " ", Removed: "-", Added: "+", Hunk: "@@ ", Note: ""}[r.Kind]
}

// File is one file's part of a diff.
type File struct {
	// Path is empty if the diff does not name it.
	Path string
	// Fate is such as "new file" or "deleted", and is empty for a file that is only changed.
	Fate string
	Rows []Row
}

// Parse reads git's diffs, the host's, and those of a view.Card. A line that it does not know becomes a Note, so none is lost.
func Parse(diff string) []File {
	if diff == "" {
		return nil
	}
	p := parser{rest: strings.Split(strings.TrimSuffix(diff, "\n"), "\n")}
	for len(p.rest) > 0 {
		line := p.rest[0]
		p.rest = p.rest[1:]
		if !p.readInHunk(line) {
			p.oldLeft, p.newLeft = 0, 0
			p.readOutsideHunk(line)
		}
	}
	return p.files
}

type parser struct {
	rest  []string
	files []File
	// named is set between git's first line for a file and that file's first hunk.
	named bool
	// A hunk ends by its counts, since its content can look like a header.
	oldNext, oldLeft, newNext, newLeft int
}

func (p *parser) file() *File {
	if len(p.files) == 0 {
		p.files = []File{{}}
	}
	return &p.files[len(p.files)-1]
}

func (p *parser) add(row Row) {
	file := p.file()
	if len(file.Rows) == cap(file.Rows) { // append grows a long slice in small steps
		file.Rows = slices.Grow(file.Rows, len(file.Rows))
	}
	file.Rows = append(file.Rows, row)
}

func signed(line string) (row Row, isCode bool) {
	kind := strings.Index(" -+", line[:min(1, len(line))])
	if line == "" || kind < 0 {
		return Row{Kind: Note, Text: line}, false
	}
	return Row{Kind: [...]Kind{Same, Removed, Added}[kind], Text: line[1:]}, true
}

func (p *parser) readInHunk(line string) (taken bool) {
	if remark, found := strings.CutPrefix(line, `\ `); found {
		p.add(Row{Kind: Note, Text: remark})
		return true
	}
	row, isCode := signed(line)
	inOld, inNew := row.Kind != Added, row.Kind != Removed
	if !isCode || inOld && p.oldLeft <= 0 || inNew && p.newLeft <= 0 {
		return false
	}

	if inOld {
		row.Old, p.oldNext, p.oldLeft = p.oldNext, p.oldNext+1, p.oldLeft-1
	}
	if inNew {
		row.New, p.newNext, p.newLeft = p.newNext, p.newNext+1, p.newLeft-1
	}
	p.add(row)
	return true
}

func (p *parser) readOutsideHunk(line string) {
	switch {
	case strings.HasPrefix(line, "diff --git "):
		p.beginGitFile(strings.TrimPrefix(line, "diff --git "))
	case strings.HasPrefix(line, "── "):
		p.files = append(p.files, cardFile(strings.TrimPrefix(line, "── ")))
	case strings.HasPrefix(line, "--- ") && len(p.rest) > 1 && strings.HasPrefix(p.rest[0], "+++ ") && strings.HasPrefix(p.rest[1], "@@"):
		if !p.named {
			p.files = append(p.files, fileBetween(line[len("--- "):], p.rest[0][len("+++ "):]))
		}
		p.rest = p.rest[1:]
	case p.beginHunk(line):
	case p.named:
		p.readGitHeader(line)
	default:
		row, _ := signed(line)
		p.add(row)
	}
}

// beginGitFile takes "a/NAME b/NAME". A file that becomes a link has two parts, which are kept as one.
func (p *parser) beginGitFile(names string) {
	name := names[min(len(names), len(names)/2+1):]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	name = strings.TrimPrefix(name, "b/")
	if len(p.files) == 0 || p.file().Path != name {
		p.files = append(p.files, File{Path: name})
	}
	p.named = true
}

func (p *parser) readGitHeader(line string) {
	switch file := p.file(); {
	case strings.HasPrefix(line, "index "):
	case strings.HasPrefix(line, "deleted file mode "):
		file.Fate = "deleted"
	case strings.HasPrefix(line, "new file mode "):
		what := map[string]string{"100755": "executable file", "120000": "link", "160000": "submodule"}[line[len("new file mode "):]]
		file.Fate = strings.TrimPrefix(file.Fate+", new "+cmp.Or(what, "file"), ", ")
	case strings.HasPrefix(line, "Binary files "):
		p.add(Row{Kind: Note, Text: "a binary file"})
	default:
		p.add(Row{Kind: Note, Text: line})
	}
}

func cardFile(heading string) File {
	for _, fate := range []string{"new file", "deleted"} {
		if path, found := strings.CutSuffix(heading, " ("+fate+")"); found {
			return File{Path: path, Fate: fate}
		}
	}
	return File{Path: heading}
}

func fileBetween(from, to string) File {
	switch {
	case to == "/dev/null":
		return File{Path: from, Fate: "deleted"}
	case from == "/dev/null":
		return File{Path: to, Fate: "new file"}
	case from != to:
		return File{Path: to, Fate: "was " + from}
	}
	return File{Path: to}
}

// beginHunk takes "@@ -1,2 +1,3 @@ context".
func (p *parser) beginHunk(line string) (taken bool) {
	rest, begins := strings.CutPrefix(line, "@@ -")
	spans, context, ends := strings.Cut(rest, " @@")
	before, after, _ := strings.Cut(spans, " +")
	oldFirst, oldCount, oldValid := readSpan(before)
	newFirst, newCount, newValid := readSpan(after)
	if !begins || !ends || !oldValid || !newValid {
		return false
	}

	p.oldNext, p.oldLeft, p.newNext, p.newLeft, p.named = oldFirst, oldCount, newFirst, newCount, false
	if context != "" || len(p.file().Rows) > 0 && max(oldFirst, newFirst) > 1 { // at the top there is no gap to mark
		p.add(Row{Kind: Hunk, Text: strings.TrimPrefix(context, " ")})
	}
	return true
}

func readSpan(span string) (first, count int, valid bool) {
	start, size, _ := strings.Cut(span, ",")
	first, firstErr := strconv.Atoi(start)
	count, countErr := strconv.Atoi(cmp.Or(size, "1"))
	return first, count, firstErr == nil && countErr == nil && first >= 0
}
