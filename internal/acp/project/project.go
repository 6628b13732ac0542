// Package project finds what the project around a session's directory could put before an agent:
// its folders, its instruction files and its entries in PATH.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/workspace"
)

// Folders lists dir and the folders above it, short of home, where the user's own config is.
func Folders(dir string, env []string) []string {
	var folders []string
	home := workspace.Resolve(proc.Getenv(env, "HOME"))
	for ; dir != home && dir != "/"; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// InstructionFiles lists the files of that name from the top of the repository down to the session's directory.
// A link counts only if it leads to a Markdown file of the same repository: it could otherwise hand the model a secret.
func InstructionFiles(dir string, env []string, name string) []string {
	folders := Folders(dir, env)
	top := max(0, slices.IndexFunc(folders, isRepoTop))

	var files []string
	for _, folder := range slices.Backward(folders[:min(top+1, len(folders))]) {
		file := workspace.Resolve(filepath.Join(folder, name))
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() && filepath.Ext(file) == ".md" && workspace.Within(folders[top], file) {
			files = append(files, file)
		}
	}
	return files
}

// WithoutRelativePath drops the entries of PATH that would be looked up in whatever repository the agent is in.
func WithoutRelativePath(env []string) []string {
	return filterPath(env, filepath.IsAbs)
}

// WithoutRepoPath also drops those inside the repository at dir, such as the node_modules/.bin that `npm run` adds.
func WithoutRepoPath(env []string, dir string) []string {
	top := ""
	for _, folder := range Folders(workspace.Resolve(dir), env) {
		if isRepoTop(folder) {
			top = folder
		}
	}

	return filterPath(env, func(entry string) bool {
		inRepo := top != "" &&
			(workspace.Within(top, filepath.Clean(entry)) || workspace.Within(top, workspace.Resolve(entry)))
		parent := filepath.Dir(entry)
		inProject := filepath.Base(parent) == "node_modules" && workspace.Within(filepath.Dir(parent), dir)
		return filepath.IsAbs(entry) && !inRepo && !inProject
	})
}

func filterPath(env []string, keep func(entry string) bool) []string {
	entries := filepath.SplitList(proc.Getenv(env, "PATH"))
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return !keep(entry) })
	switch len(kept) {
	case len(entries):
		return env
	case 0: // an empty PATH means the current folder
		return proc.SetEnv(env, "PATH=/usr/bin:/bin")
	}
	return proc.SetEnv(env, "PATH="+strings.Join(kept, ":"))
}

func isRepoTop(folder string) bool { return workspace.Exists(filepath.Join(folder, ".git")) }

// MainCheckout returns the folder of the checkout to which the git worktree around dir belongs, or "" outside a worktree.
// Agents extend their trust in that checkout to its worktrees.
func MainCheckout(dir string, env []string) string {
	folders := Folders(dir, env)
	top := slices.IndexFunc(folders, isRepoTop)
	if top < 0 {
		return ""
	}

	pointer, _ := workspace.ReadText(filepath.Join(folders[top], ".git"), 1, 1) // in any other checkout it is a folder
	gitDir, isWorktree := strings.CutPrefix(strings.TrimSpace(pointer), "gitdir: ")
	if !isWorktree {
		return ""
	}
	checkout, _, _ := strings.Cut(workspace.Resolve(workspace.Absolute(folders[top], gitDir)), "/.git/")
	return checkout
}
