package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/sys/workspace"
)

const stashRef = "refs/stash"

// operationMarks are the files by which git knows that an operation is under way.
var operationMarks = map[string]string{
	"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase",
	"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "BISECT_LOG": "bisect",
}

// repositoryState is git's own state of a work tree. A revert never touches it, and so has to say how it changed.
type repositoryState struct {
	Missing           bool
	GitDir, CommonDir string
	Format            objectFormat
	// Branch is the ref that HEAD names, if it has a commit, and Head is that commit.
	Branch, Head string
	// Refs holds the commit of each branch and tag. Those in Foreign are checked out elsewhere, so this tree did not move them.
	Refs    map[string]string
	Foreign map[string]bool
	Stashes []string
	// Operation names a merge or the like that is under way.
	Operation     string
	Index, Config [sha256.Size]byte
}

// objectsIn returns the repository's folder of objects, or "" if it has none in this format.
func (r *repositoryState) objectsIn(format objectFormat) string {
	if r == nil || r.Format != format {
		return ""
	}
	return filepath.Join(r.CommonDir, "objects")
}

func readRepository(ctx context.Context, root string) (*repositoryState, error) {
	state := &repositoryState{Refs: map[string]string{}, Foreign: map[string]bool{}}
	if !workspace.Exists(root + "/.git") {
		state.Missing = true
		return state, nil
	}

	git := runner{dir: root}
	places, err := git.run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-dir", "--git-common-dir", "--revs-only", "HEAD")
	if err != nil {
		return nil, err
	}

	format, places, _ := strings.Cut(places, "\n")
	state.GitDir, places, _ = strings.Cut(places, "\n")
	state.CommonDir, state.Head, _ = strings.Cut(places, "\n")
	state.Format, state.Config, state.Operation = objectFormat(format), digestConfig(state.CommonDir), operationIn(state.GitDir)

	staged, err := git.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}

	state.Index = sha256.Sum256([]byte(staged))
	if err := state.readRefs(ctx, git); err != nil {
		return nil, err
	}
	return state, nil
}

// operationIn names the merge or the like that is under way in a checkout's git folder, or returns "".
func operationIn(gitDir string) (found string) {
	for mark, operation := range operationMarks {
		if workspace.Exists(filepath.Join(gitDir, mark)) {
			found = max(found, operation)
		}
	}
	return found
}

func (r *repositoryState) readRefs(ctx context.Context, git runner) error {
	const format = "--format=%(refname) %(objectname) %(if)%(HEAD)%(then)here%(else)%(if)%(worktreepath)%(then)elsewhere%(end)%(end)"
	listing, err := git.run(ctx, "for-each-ref", format, "refs/heads", "refs/tags", stashRef)
	if err != nil {
		return err
	}

	for line := range strings.Lines(listing) {
		ref, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commit, checkedOut, _ := strings.Cut(rest, " ")
		r.Refs[ref], r.Foreign[ref] = commit, checkedOut == "elsewhere"
		if checkedOut == "here" {
			r.Branch = ref
		}
	}

	if r.Refs[stashRef] == "" {
		return nil
	}
	delete(r.Refs, stashRef)
	stashes, err := git.run(ctx, "rev-list", "--walk-reflogs", stashRef, "--")
	r.Stashes = strings.Fields(stashes)
	return err
}

// digestConfig sums up the repository's config and hooks.
func digestConfig(commonDir string) [sha256.Size]byte {
	summary, _ := readFile(os.OpenFile, filepath.Join(commonDir, "config"), maxOutput)
	_ = filepath.Walk(filepath.Join(commonDir, "hooks"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			summary = fmt.Append(summary, path, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return sha256.Sum256(summary)
}

// differences says, a sentence each, how git's state has changed by a later one. It is silent if the earlier is not known.
func (r *repositoryState) differences(later *repositoryState) (said []string) {
	switch {
	case r == nil || r.Missing:
		return nil
	case later == nil:
		return []string{"git can no longer read its own state"}
	case later.Missing:
		return []string{"it removed git's own folder, .git"}
	}

	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }

	if r.Head != "" && r.position() != later.position() {
		say("it moved git's HEAD from %s to %s", r.position(), later.position())
	}
	said = append(said, r.refDifferences(later)...)
	if added := without(later.Stashes, r.Stashes); len(added) > 0 {
		say("it added %s to git's stash", ListNames(abbreviateAll(added)))
	}
	if dropped := without(r.Stashes, later.Stashes); len(dropped) > 0 {
		say("it took %s off git's stash; `git stash store %s` puts it back",
			ListNames(abbreviateAll(dropped)), abbreviate(dropped[0]))
	}

	if later.Operation != "" && later.Operation != r.Operation {
		say("it left a git %s under way", later.Operation)
	} else if later.Operation != r.Operation {
		say("it ended the git %s that was under way", r.Operation)
	}
	if r.Index != later.Index && r.Head == later.Head { // a new HEAD implies it
		say("it changed what is staged in git's index")
	}
	if r.Config != later.Config {
		say("it changed git's config or hooks")
	}
	return said
}

func (r *repositoryState) refDifferences(later *repositoryState) (said []string) {
	var made, moved, deleted []string
	all := map[string]string{}
	maps.Copy(all, r.Refs)
	maps.Copy(all, later.Refs)
	for ref := range all {
		switch was, now := r.Refs[ref], later.Refs[ref]; {
		case was == now || r.Foreign[ref] || later.Foreign[ref]:
		case was == "":
			made = append(made, refName(ref))
		case now == "":
			deleted = append(deleted, fmt.Sprintf("%s (it was at %s)", refName(ref), abbreviate(was)))
		case ref == r.Branch && r.Branch == later.Branch:
			said = append(said,
				fmt.Sprintf("it moved git's %s from %s to %s, as a commit or a reset does; `git reset %[2]s` moves it back",
					refName(ref), abbreviate(was), abbreviate(now)))
		default:
			moved = append(moved, fmt.Sprintf("%s (it was at %s)", refName(ref), abbreviate(was)))
		}
	}

	for _, group := range []struct {
		verb string
		refs []string
	}{{"made", made}, {"moved", moved}, {"deleted", deleted}} {
		if len(group.refs) > 0 {
			said = append(said, "it "+group.verb+" git's "+ListNames(group.refs))
		}
	}
	return said
}

// unstashedFiles names the files of the stash entries that are gone by a later state, as after a `git stash pop`.
func (r *repositoryState) unstashedFiles(ctx context.Context, later *repositoryState, root string) (names []string) {
	if r == nil || later == nil {
		return nil
	}
	git := runner{dir: root}
	for _, stash := range without(r.Stashes, later.Stashes) {
		// Either fails if there is no such commit, which then holds no files.
		tracked, _ := git.list(ctx, "diff-tree", "-r", "-z", "--name-only", stash+"^", stash, "--")
		untracked, _ := git.list(ctx, "ls-tree", "-r", "-z", "--name-only", stash+"^3")
		names = slices.Concat(names, tracked, untracked)
	}
	return names
}

func (r *repositoryState) position() string {
	return cmp.Or(refName(r.Branch), abbreviate(r.Head), "a branch with no commit")
}

var refName = strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace

func abbreviate(commit string) string { return commit[:min(len(commit), 10)] }

func abbreviateAll(commits []string) (short []string) {
	for _, commit := range commits {
		short = append(short, abbreviate(commit))
	}
	return short
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(unwanted, item) })
}
