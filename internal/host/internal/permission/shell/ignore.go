package shell

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"acpbot/internal/sys/pathset"
	"acpbot/internal/sys/workspace"
)

// maxIgnoreFile bounds a file of ignore patterns.
const maxIgnoreFile = 256 << 10

// ignorePattern is a line of a .gitignore, or one of ripgrep's globs, which have the same form.
type ignorePattern struct {
	glob                     string
	negated, anchored, isDir bool
}

func parseIgnorePattern(line string) ignorePattern {
	var p ignorePattern
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.isDir = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(strings.TrimPrefix(line, "**/"), "/")
	if !p.anchored {
		line = strings.TrimPrefix(line, "**/")
	}
	p.glob = strings.TrimPrefix(line, "/")
	if strings.HasSuffix(p.glob, "/**") { // which is what is inside a folder, and not the folder
		p.glob += "/*"
	}
	return p
}

// matches takes a path from the folder that the pattern belongs to.
func (p ignorePattern) matches(rel string, dir bool) bool {
	if !p.anchored {
		rel = filepath.Base(rel)
	}
	return (dir || !p.isDir) && doublestar.MatchUnvalidated(p.glob, rel)
}

// ignoreFiles reads the files by which ripgrep passes over others.
type ignoreFiles struct {
	root     string
	patterns map[string][]ignorePattern
	tops     map[string]string
}

func newIgnoreFiles(root string) *ignoreFiles {
	return &ignoreFiles{root: root, patterns: map[string][]ignorePattern{}, tops: map[string]string{}}
}

// decide reports whether a pattern speaks of path and, if so, whether it is ignored or asked for.
func (f *ignoreFiles) decide(path string, dir bool) (ignored, decided bool) {
	parent := filepath.Dir(path)
	top, ok := f.tops[parent]
	if !ok {
		top = checkoutTop(parent)
		f.tops[parent] = top
	}

	for _, kind := range []struct{ name, last string }{{".rgignore", "/"}, {".ignore", "/"}, {".gitignore", top}} {
		for folder := parent; kind.last != "" && workspace.Within(kind.last, folder); folder = filepath.Dir(folder) {
			if ignored, decided := f.decideByFile(folder, kind.name, path, dir); decided {
				return ignored, true
			}
			if folder == "/" {
				break
			}
		}
	}

	if top == "" {
		return false, false
	}
	return f.decideByFile(top, ".git/info/exclude", path, dir)
}

func (f *ignoreFiles) decideByFile(folder, name, path string, dir bool) (ignored, decided bool) {
	rel := strings.TrimPrefix(path[len(folder):], "/")
	for _, p := range slices.Backward(f.read(filepath.Join(folder, name))) {
		// Before version 15, ripgrep may miss an anchored pattern from above the folder that it searches.
		if p.matches(rel, dir) && (p.negated || !p.anchored || workspace.Within(f.root, folder)) {
			return !p.negated, true
		}
	}
	return false, false
}

func (f *ignoreFiles) read(path string) []ignorePattern {
	patterns, ok := f.patterns[path]
	if ok {
		return patterns
	}
	if workspace.Exists(path) {
		text, whole := readBounded(path, maxIgnoreFile)
		if !whole {
			text = []byte("!*") // it may ask for anything
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, " \t\r\n")
			if strings.HasPrefix(line, "!") && pathset.HasTooManyChoices(line) {
				line = "!*"
			}
			// Programs differ on braces, so those ignore nothing for certain.
			if line != "" && line[0] != '#' && (line[0] == '!' || !strings.Contains(line, "{")) {
				patterns = append(patterns, parseIgnorePattern(line))
			}
		}
	}
	f.patterns[path] = patterns
	return patterns
}

func readBounded(path string, limit int64) (data []byte, whole bool) {
	file, err := workspace.Open(workspace.Resolve(path))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	data, err = io.ReadAll(io.LimitReader(file, limit+1))
	return data, err == nil && int64(len(data)) <= limit
}

// checkoutTop is the top of the git checkout that holds dir, or "".
func checkoutTop(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if workspace.Exists(dir + "/.git") {
			return dir
		}
	}
	return ""
}

// trackedFiles lists the files under root that git's index holds, if it can be read.
func trackedFiles(root string) ([]string, bool) {
	top := checkoutTop(root)
	if top == "" {
		return nil, false
	}

	gitDir := top + "/.git"
	if pointer, ok := readBounded(gitDir, maxPath); ok { // in a worktree or a submodule
		gitDir = workspace.Absolute(top, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	}

	var tracked index.Index
	data, ok := readBounded(gitDir+"/index", workspace.MaxFileSize)
	if !ok || index.NewDecoder(bytes.NewReader(data)).Decode(&tracked) != nil {
		return nil, false
	}

	var files []string
	for _, entry := range tracked.Entries {
		if rel, inside := strings.CutPrefix(top+"/"+entry.Name, root+"/"); inside && rel != "" {
			files = append(files, rel)
		}
	}
	return files, true
}
