package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"acpbot/internal/workspace"
)

// pattern is a resolved directory and, optionally, a glob for what is under it.
// Keeping them apart lets a directory's name hold glob characters.
type pattern struct {
	base, glob string
}

type pathList []pattern

func (s Settings) compile(source List, links workspace.Links) pathList {
	list := make(pathList, 0, len(source.Entries))
	for _, entry := range source.Entries {
		start, local := cmp.Or(source.Root, s.Dir), true
		if entry == "~" || strings.HasPrefix(entry, "~/") {
			start, entry, local = s.Home, "."+entry[1:], false
		}
		var glob string
		if strings.ContainsAny(entry, "*?[{") {
			entry, glob = doublestar.SplitPattern(strings.TrimSuffix(entry, "/"))
		}
		if start == "" && !filepath.IsAbs(entry) {
			continue
		}
		// A link inside the session's directory is the repository's doing, and
		// must not stretch an entry to wherever it points.
		base := links.Resolve(workspace.Absolute(start, entry))
		if local && filepath.IsLocal(entry) && !workspace.Within(links.Resolve(start), base) {
			continue
		}
		list = append(list, pattern{base: base, glob: glob})
	}
	return list
}

func literalList(paths []string, links workspace.Links) pathList {
	list := make(pathList, len(paths))
	for i, path := range paths {
		list[i].base = links.Resolve(path)
	}
	return list
}

func (l pathList) covers(path string) bool {
	return slices.ContainsFunc(l, func(p pattern) bool {
		if !workspace.Within(p.base, path) {
			return false
		}
		rest := strings.TrimPrefix(path[len(p.base):], "/")
		return p.glob == "" || doublestar.MatchUnvalidated(p.glob, rest) || doublestar.MatchUnvalidated(p.glob+"/**", rest)
	})
}

// coversAnyCase is for lists that forbid: on macOS another spelling is the same file.
func (l pathList) coversAnyCase(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(l, func(p pattern) bool { return workspace.Within(strings.ToLower(p.base), path) })
}

// under reports whether any entry lies inside dir, in any letter case.
func (l pathList) under(dir string) bool {
	dir = strings.ToLower(dir)
	return slices.ContainsFunc(l, func(p pattern) bool { return workspace.Within(dir, strings.ToLower(p.base)) })
}
