package git

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/sensitive"
)

// maxMessage bounds a commit's message.
const maxMessage = 64 << 10

// Pending is the commit of all that is uncommitted in a worktree, before it is made.
type Pending struct {
	model.Uncommitted
	Notes []string

	work *Work
	// tip is the work as a commit that is on no branch, or HEAD if there is nothing to commit.
	tip, tree string
	parents   []string
	// take holds the names to stage, and unstage those that are staged and are to be left out.
	take, unstage []string
}

// PlanCommit works out a commit. It changes no file, index or ref.
func (w *Work) PlanCommit(ctx context.Context, message string) (_ *Pending, err error) {
	p := &Pending{work: w, tip: w.head, parents: []string{w.head}}
	if len(message) > maxMessage || strings.ContainsRune(message, 0) {
		return nil, model.Errorf(model.CodeUsage, "a commit's message must be text of at most %d KiB", maxMessage>>10)
	}
	if w.gitDir == "" {
		return p, nil
	}
	if err := p.choose(ctx); err != nil {
		return nil, err
	}
	p.LeftOut = append(p.LeftOut, p.changedSubmodules(ctx)...)
	if len(p.take) == 0 && len(p.parents) == 1 {
		return p, nil
	}

	p.tree, err = p.stageAside(ctx)
	if err != nil {
		return nil, err
	}
	p.Files, err = statBetween(ctx, w.repo, w.head, p.tree)
	if err != nil || len(p.Files) == 0 && len(p.parents) == 1 {
		return p, err
	}

	p.Message = message
	p.Notes = w.settings.skippedHooks(w.worktree.Repo, w.commonDir, "pre-commit", "commit-msg")
	anyone := w.repo.with("GIT_AUTHOR_NAME=acpbot", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=acpbot", "GIT_COMMITTER_EMAIL=")
	p.tip, err = commitTree(ctx, anyone, p.tree, message, p.parents, "--no-gpg-sign")
	return p, err
}

// choose sorts the changed files into those to commit and those to leave out.
func (p *Pending) choose(ctx context.Context) error {
	w := p.work
	entries, err := status(ctx, w.tree, "--untracked-files=all")
	if err != nil {
		return err
	}
	if err := p.findParents(ctx, entries); err != nil {
		return err
	}

	for _, entry := range entries {
		leave := strings.HasSuffix(entry.name, "/")
		if !leave && (sensitive.IsSecret("/"+entry.name) || w.checkout.provided.wasCopied(entry.name)) {
			leave = !p.parentsHave(ctx, entry.name)
		}
		if leave {
			p.LeftOut = append(p.LeftOut, entry.name)
		}
		switch {
		case leave && entry.isTracked():
			p.unstage = append(p.unstage, entry.name)
		case !leave:
			p.take = append(p.take, entry.name)
		}
	}

	unstaged := slices.DeleteFunc(entries, func(e statusEntry) bool { return e.code[1] == ' ' || e.code[1] == 'D' })
	names := make([]string, len(unstaged))
	for i, entry := range unstaged {
		names[i] = entry.name
	}
	return w.settings.checkFilters(ctx, w.tree, w.filters, names)
}

// changedSubmodules names those with uncommitted files, which only a commit of their own can take.
func (p *Pending) changedSubmodules(ctx context.Context) (names []string) {
	entries, _ := listIndex(ctx, p.work.tree) // the files stay where they are, named or not
	for _, entry := range entries {
		if !entry.isSubmodule {
			continue
		}
		if git, _, err := p.work.checkout.submodule(entry.name).git(ctx); err == nil {
			if changed, _ := status(ctx, git, "--untracked-files=normal"); len(changed) > 0 {
				names = append(names, entry.name+"/")
			}
		}
	}
	return names
}

// findParents lets a commit end a merge whose conflicts have been resolved. Any other operation is the agent's to finish.
func (p *Pending) findParents(ctx context.Context, entries []statusEntry) error {
	w := p.work
	var unmerged []string
	for _, entry := range entries {
		if entry.isUnmerged() {
			unmerged = append(unmerged, entry.name)
		}
	}

	switch operation := operationIn(w.gitDir); {
	case len(unmerged) > 0:
		return model.Errorf(model.CodeConflict, "these files have unresolved conflicts in %s: %s", w.worktree.Path, ListNames(unmerged)).
			Fix("have the agent resolve them, and `git add` them")
	case operation == "merge":
		other, err := w.tree.run(ctx, "rev-parse", "--verify", "MERGE_HEAD^{commit}")
		p.parents = append(p.parents, other)
		return err
	case operation != "":
		return model.Errorf(model.CodeConflict, "a git %s is under way in %s", operation, w.worktree.Path).
			Fix("have the agent finish or abort it")
	}
	return nil
}

func (p *Pending) parentsHave(ctx context.Context, name string) bool {
	return slices.ContainsFunc(p.parents, func(parent string) bool {
		_, err := p.work.repo.run(ctx, "rev-parse", "--verify", parent+":"+name)
		return err == nil
	})
}

// stageAside stages in a copy of the index, and returns the tree.
func (p *Pending) stageAside(ctx context.Context) (string, error) {
	scratch, err := os.MkdirTemp("", "acpbot-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)

	index, copied := filepath.Join(p.work.gitDir, "index"), filepath.Join(scratch, "index")
	info, err := os.Stat(index)
	if err != nil {
		return "", err
	}
	content, err := readFile(os.OpenFile, index, info.Size())
	if err != nil {
		return "", err
	}
	// By the index's own time, git knows which files may have changed in the second that it was written.
	if err := cmp.Or(os.WriteFile(copied, content, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime())); err != nil {
		return "", err
	}
	return p.stage(ctx, p.work.tree.with("GIT_INDEX_FILE="+copied))
}

func (p *Pending) stage(ctx context.Context, git runner) (tree string, _ error) {
	// What has gone is removed by force, since a link or a folder may have taken its place.
	gone, present := slices.Clone(p.unstage), []string(nil)
	for _, name := range p.take {
		if p.isStageable(name) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := git.feed(ctx, gone, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	if err := git.feed(ctx, present, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return git.run(ctx, "write-tree")
}

// isStageable is true of a file, a link or a submodule that is in the worktree under that very name.
func (p *Pending) isStageable(name string) bool {
	root := p.work.worktree.Path
	for folder := range parents(name) {
		if info, err := os.Lstat(filepath.Join(root, folder)); err != nil || !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(filepath.Join(root, name))
	if err != nil || !info.IsDir() {
		return err == nil
	}
	inside, _ := os.ReadDir(filepath.Join(root, name))
	return len(inside) == 0 || slices.ContainsFunc(inside, isDotGit)
}

// FirstSubject is the subject of the first commit that was made in the worktree, which may be this one, or "".
func (p *Pending) FirstSubject(ctx context.Context) string {
	made, _ := history(ctx, p.work.repo, "--first-parent", "--no-merges", p.tip, "^"+p.work.worktree.Base)
	if len(made.Commits) == 0 {
		return ""
	}
	return made.Commits[len(made.Commits)-1].Subject
}

// id covers all that the commit will be.
func (p *Pending) id() string {
	return fingerprint(append([]string{p.work.branch, p.tree, p.Message}, p.parents...)...)
}

// Commit makes the commit, if there is one to make, and returns the worktree's HEAD.
// The branch moves last, so an end at any point leaves at most some files staged.
func (p *Pending) Commit(ctx context.Context) (string, error) {
	w := p.work
	if p.Message == "" {
		return w.head, nil
	}
	commit, err := w.commitAsUser(ctx, p.tree, p.Message, p.parents)
	if err != nil {
		return "", err
	}

	ctx = context.WithoutCancel(ctx)
	if _, err := p.stage(ctx, w.tree); err != nil {
		return "", err
	}
	subject, _, _ := strings.Cut(p.Message, "\n")
	if _, err := w.tree.run(ctx, "update-ref", "-m", "commit: "+subject, "HEAD", commit, w.head); err != nil {
		return "", err
	}
	if len(p.parents) > 1 {
		_, err = w.tree.run(ctx, "merge", "--quit")
	}
	return commit, err
}

// checkIdentity fails if git does not know whom to name in a commit.
func (w *Work) checkIdentity(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := w.repo.run(ctx, "var", role); err != nil {
			return cmp.Or[error](ctx.Err(), model.Errorf(model.CodeConfig, "git does not know who you are, so it cannot commit").
				Fix("run `git config --global user.name NAME` and `git config --global user.email ADDRESS`"))
		}
	}
	return nil
}

// commitAsUser makes a commit in the user's name, signed if that is their habit.
func (w *Work) commitAsUser(ctx context.Context, tree, message string, parents []string) (string, error) {
	if err := w.checkIdentity(ctx); err != nil {
		return "", err
	}
	signs, err := w.repo.ask(ctx, "config", "--type=bool", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if signs != "true" {
		return commitTree(ctx, w.repo, tree, message, parents, "--no-gpg-sign")
	}
	if err := w.settings.checkSigningAndPushing(w.checkout.User); err != nil {
		return "", err
	}
	return commitTree(ctx, w.repo, tree, message, parents, "--gpg-sign")
}

func commitTree(ctx context.Context, git runner, tree, message string, parents []string, signing string) (string, error) {
	args := []string{"commit-tree", signing}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	git.input = message + "\n"
	return git.run(ctx, append(args, tree)...)
}

func isDotGit(entry fs.DirEntry) bool { return entry.Name() == ".git" }
