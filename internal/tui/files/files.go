// Package files finds the files of this machine that a prompt may name or carry.
package files

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/config"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/workspace"
)

const (
	maxListed = 20_000
	// maxDropped bounds, in bytes, a paste that may be a list of paths.
	maxDropped = 16 << 10
)

// List names the files under dir, from there. In a repository they are those that git tracks or would.
func List(ctx context.Context, dir string) ([]string, error) {
	names, err := git.Files(ctx, dir)
	if err != nil || len(names) == 0 { // it is in no repository, or one that ignores it
		return walk(ctx, os.DirFS(dir))
	}
	return names[:min(len(names), maxListed)], nil
}

// walk leaves out hidden folders and node_modules.
func walk(ctx context.Context, dir fs.FS) (names []string, err error) {
	err = fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case len(names) == maxListed:
			return fs.SkipAll
		case err != nil, path == ".":
		case !entry.IsDir():
			names = append(names, path)
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return ctx.Err()
	})
	return names, err
}

// Dropped reads a paste as the files that were dropped on the terminal. It returns none unless that is all that the paste holds.
// Terminals write them as absolute paths or file: URLs, bare or quoted for a shell, with spaces or newlines between them.
func Dropped(paste string) (paths []string) {
	if len(paste) > maxDropped {
		return nil
	}
	for _, line := range strings.FieldsFunc(paste, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		words, _ := shellwords.Split(line)
		if pathOf(line) != "" || len(words) == 0 {
			words = []string{line}
		}
		for _, word := range words {
			paths = append(paths, pathOf(word))
		}
	}
	if slices.Contains(paths, "") {
		return nil
	}
	return paths
}

// Typed reads a text as dropped files, or else as one path from dir, which may be quoted for a shell and begin with ~.
func Typed(dir, text string) []string {
	if paths := Dropped(text); len(paths) > 0 {
		return paths
	}
	absolute := func(path string) string { return workspace.Absolute(dir, config.ExpandHome(path)) }

	rest := strings.TrimPrefix(text, "~/") // Split refuses what a shell would expand
	words, _ := shellwords.Split(rest)
	if pathOf(absolute(text)) == "" && len(words) == 1 {
		text = strings.TrimSuffix(text, rest) + words[0]
	}
	return []string{absolute(text)}
}

// pathOf is empty unless a word names a file.
func pathOf(word string) string {
	if address, err := url.Parse(word); err == nil && address.Scheme == "file" {
		word = address.Path
	}
	if info, err := os.Stat(word); err != nil || !filepath.IsAbs(word) || !info.Mode().IsRegular() {
		return ""
	}
	return word
}
