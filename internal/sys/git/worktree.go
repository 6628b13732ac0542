package git

import (
	"context"
	"os"
	"path/filepath"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// BranchPrefix begins the name of each session's branch.
const BranchPrefix = "acpbot/"

// Worktree is a checkout, on a branch of its own, that was made for a session.
type Worktree model.Worktree

// PlanWorktree checks that a new branch can be checked out at path, from start as the work tree that holds dir sees it.
func PlanWorktree(ctx context.Context, dir, start, path, branch string) (Worktree, error) {
	root, err := Root(ctx, dir)
	if err != nil {
		return Worktree{}, err
	}

	path, err = filepath.Abs(path)
	if err != nil {
		return Worktree{}, err
	}

	repo := runner{dir: root}
	base, unborn := repo.run(ctx, "rev-parse", "--verify", "--end-of-options", start+"^{commit}")
	checked, _ := repo.run(ctx, "check-ref-format", "--branch", branch)
	w := Worktree{Repo: root, Path: workspace.Resolve(path), Branch: branch, Base: base}
	taken, err := w.hasBranch(ctx)
	switch {
	case err != nil:
	case unborn != nil && start != "HEAD":
		err = unknownRef(root, start)
	case unborn != nil:
		err = model.Errorf(model.CodeUsage, "%s has no commit for a worktree to start from", root).
			Fix("make a first commit there")
	case branch == "" || checked != branch:
		err = model.Errorf(model.CodeUsage, "%q cannot be the name of a branch", branch).Fix("use letters, digits and dashes")
	case taken:
		err = model.Errorf(model.CodeConflict, "%s already has a branch %s", root, branch).
			Fix("choose another name, or merge that branch and delete it with `git branch -d`")
	case workspace.Exists(path):
		err = model.Errorf(model.CodeConflict, "%s already exists", path).
			Fix("choose another name, or remove it with `git worktree remove`")
	}
	return w, err
}

func (w Worktree) ref() string { return "refs/heads/" + w.Branch }

func (w Worktree) hasBranch(ctx context.Context) (bool, error) {
	found, err := runner{dir: w.Repo}.run(ctx, "for-each-ref", "--count=1", w.ref())
	return found != "", err
}

// Create makes a planned worktree, with its submodules. lacks holds a sentence for each thing that it is missing.
// It checks out in a second step, since config can name filters for the new worktree alone.
func (w Worktree) Create(ctx context.Context, user User) (lacks []string, err error) {
	repo := runner{dir: w.Repo}
	if _, err := repo.run(ctx, "branch", "--no-track", w.Branch, w.Base); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_, _ = repo.run(context.WithoutCancel(ctx), "branch", "-D", w.Branch)
		}
	}()

	if _, err := repo.run(ctx, "worktree", "add", "--no-checkout", w.Path, w.Branch); err != nil {
		return nil, err
	}

	c := checkout{User: user, source: w.Repo, path: w.Path}
	lacks, err = c.fill(ctx)
	if err != nil {
		c.discard(ctx)
	}
	return lacks, err
}

// ClearUnfinished removes what is left of a Create that was killed. Once every file is there, someone may
// have worked in it, so it then goes only if nothing would be lost. The branch goes only if it has not moved.
func (w Worktree) ClearUnfinished(ctx context.Context, user User) {
	index, err := runner{dir: w.Path, env: []string{"GIT_DIR=" + w.Path + "/.git"}}.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err == nil && workspace.Exists(index) {
		w.Remove(ctx, user, nil)
		return
	}

	// Each of these fails if Create had not got that far. What does stay, PlanWorktree names.
	repo := runner{dir: w.Repo}
	_ = os.RemoveAll(w.Path)
	_, _ = repo.run(ctx, "worktree", "remove", "--force", "--force", w.Path) // twice, as git locks one that it is adding
	_, _ = repo.run(ctx, "update-ref", "-d", w.ref(), w.Base)
}
