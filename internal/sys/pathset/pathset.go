// Package pathset reads lists of paths and globs, such as the read list and the write list,
// so that the config, policy and the sandbox all take an entry to mean the same.
package pathset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"acpbot/internal/sys/workspace"
)

// List holds paths and globs as the user wrote them. An entry covers all that is under it.
type List struct {
	// Root is where relative entries start.
	Root    string
	Entries []string
}

// Entry is one entry of a list, in parts. Only Glob is a pattern, so the name of the
// root or the home folder may hold glob characters.
type Entry struct {
	// Start is where Base starts if it is relative: the list's root, or the home folder.
	Start string
	// Base is the path before the glob. It is not cleaned, since ".." depends on the links before it.
	Base string
	// Glob chooses among what is under Base. If it is empty, all of that is covered.
	Glob string

	fromHome bool
}

// Valid reports whether an entry is a path or a well-formed glob.
func Valid(entry string) bool {
	return strings.TrimSpace(entry) != "" && doublestar.ValidatePattern(entry)
}

// MaxChoices bounds what the braces of a glob may stand for together, since a match tries each.
const MaxChoices = 1024

// HasTooManyChoices reports whether a glob is past MaxChoices. It may count too many, and never too few.
func HasTooManyChoices(glob string) bool {
	choices := 1
	for _, group := range strings.Split(glob, "{")[1:] {
		if choices *= strings.Count(group, ",") + 1; choices > MaxChoices {
			return true
		}
	}
	return false
}

// CutHome returns what follows the "~" of a path that starts at the home folder. It does not know "~name".
func CutHome(path string) (rest string, found bool) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return path[1:], true
	}
	return path, false
}

// Split takes an entry apart, without looking at the disk.
func Split(entry, root, home string) Entry {
	e := Entry{Start: root, Base: entry}
	if rest, found := CutHome(entry); found {
		e = Entry{Start: home, Base: "." + rest, fromHome: true}
	}

	if strings.ContainsAny(e.Base, "*?[{") {
		e.Base, e.Glob = doublestar.SplitPattern(strings.TrimSuffix(e.Base, "/"))
	}
	return e
}

// Path is Base made absolute. Its links are not resolved.
func (e Entry) Path() string { return workspace.Absolute(e.Start, e.Base) }

// Matches lists the files and folders that the entry names now. A malformed glob names none.
func (e Entry) Matches() []string {
	base := workspace.Resolve(e.Path())
	if e.Glob == "" || e.Glob == "**" {
		return []string{base}
	}

	paths, _ := doublestar.Glob(os.DirFS(base), strings.TrimSuffix(e.Glob, "/**"), doublestar.WithNoFollow())
	for i, name := range paths {
		paths[i] = filepath.Join(base, name)
	}
	return paths
}

// Split takes each entry apart. It leaves out those that start at a root or a home folder that is not known.
func (l List) Split(home string) []Entry {
	var entries []Entry
	for _, text := range l.Entries {
		if e := Split(text, l.Root, home); e.Start != "" || filepath.IsAbs(e.Base) {
			entries = append(entries, e)
		}
	}
	return entries
}

// Set is a List with its links resolved.
type Set struct{ entries []Entry }

// Resolve follows the links in the list's paths. It leaves out an entry that is written as inside
// the root but leads out of it: a repository can hold any link, and must not widen the list.
func (l List) Resolve(home string, links workspace.Links) Set {
	var set Set
	for _, e := range l.Split(home) {
		base := links.Resolve(e.Path())
		writtenInside := !e.fromHome && filepath.IsLocal(e.Base)
		if !writtenInside || workspace.Within(links.Resolve(e.Start), base) {
			set.entries = append(set.entries, Entry{Base: base, Glob: e.Glob})
		}
	}
	return set
}

// Covers reports whether an entry names a resolved path, or a folder above it.
func (s Set) Covers(path string) bool {
	return slices.ContainsFunc(s.entries, func(e Entry) bool {
		rest, inside := workspace.Inside(e.Base, path)
		if !inside {
			return false
		}
		return e.Glob == "" || doublestar.MatchUnvalidated(e.Glob, rest) || doublestar.MatchUnvalidated(e.Glob+"/**", rest)
	})
}
