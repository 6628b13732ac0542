// Package worktrees gives a session a checkout of its own, readies it, and takes its
// work where the user wants it: into a commit, onto the base branch, into a pull request, or away.
package worktrees

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/workspace"
)

// checkouts makes and removes sessions' worktrees.
type checkouts struct {
	registry *registry.Registry
	setup    setup
	confined confinedWork
}

// New makes the service, and has worktrees take part in every session's life.
func New(sessions *session.Manager) *Service {
	c := checkouts{registry: sessions.Registry, setup: setup{sessions}, confined: confinedWork{sessions.Registry}}
	sessions.Register(session.Hooks{
		PrepareDir:   c.ensure,
		BeforePrompt: c.confined.beginTurn,
		AfterPrompt:  c.confined.endTurn,
		Release:      c.release,
	})
	return &Service{sessions: sessions, checkouts: c}
}

// ensure checks a session's worktree out if acpbot has not yet, or has removed it, and takes the
// steps that it still needs. One that someone else removed stays missing, and the turn fails.
func (c checkouts) ensure(ctx context.Context, s store.Session, out *transcript.Writer) (err error) {
	if s.Worktree == nil || s.Lender != "" {
		return nil
	}
	if s.Worktree.Base == "" {
		s, err = c.add(ctx, s, out)
	}
	if err == nil && s.Checkout.NeedsFiles {
		err = c.include(ctx, s, out)
	}
	if err == nil && s.Checkout.NeedsSetup {
		err = c.setup.run(ctx, s, c.providedFile(s), out)
	}
	if err == nil {
		_, err = registry.Directory(s.Cwd)
	}
	return err
}

func (c checkouts) add(ctx context.Context, s store.Session, out *transcript.Writer) (store.Session, error) {
	from, start := cmp.Or(s.From, s.Worktree.Repo), cmp.Or(s.Checkout.Start, "HEAD")
	base := git.BranchOf(ctx, from, start)
	commit, fromConfined := c.confined.mayHaveMade(ctx, s, from, start)

	user := c.user(s, nil)
	user.OnlyGlobal, user.OnlyKnown = user.OnlyGlobal && s.LimitedBy() != "", fromConfined
	c.clearUnfinished(ctx, s)
	made, err := git.PlanWorktree(ctx, from, cmp.Or(commit, start), s.Worktree.Path, s.Worktree.Branch)
	if err != nil {
		return s, err
	}
	if err := c.markUnfinished(s, made.Base); err != nil {
		return s, err
	}
	lacks, err := made.Create(ctx, user)
	if err != nil {
		return s, cmp.Or(err, c.markUnfinished(s, ""))
	}
	made.Repo = s.Worktree.Repo

	out.Notef("working on the branch %s in %s", made.Branch, made.Path)
	for _, lack := range lacks {
		out.Warnf("%s", lack)
	}
	s.Worktree = new(model.Worktree(made))
	s.Checkout = store.Checkout{
		Start: s.Checkout.Start, BaseBranch: base, NoBranch: base == "", NeedsFiles: true, NeedsSetup: true, FromConfined: fromConfined,
	}
	return s, c.registry.Update(s.Name, func(now *store.Session) { now.Worktree, now.Checkout, now.From = s.Worktree, s.Checkout, "" })
}

// markUnfinished lets a later host tell what this one had begun from a branch or folder of the user's with the same name.
func (c checkouts) markUnfinished(s store.Session, commit string) error {
	return c.registry.Update(s.Name, func(s *store.Session) { s.Checkout.Unfinished = commit })
}

func (c checkouts) clearUnfinished(ctx context.Context, s store.Session) {
	if s.Checkout.Unfinished == "" {
		return
	}
	begun := git.Worktree(*s.Worktree)
	begun.Base = s.Checkout.Unfinished
	begun.ClearUnfinished(ctx, c.user(s, nil))
	if !workspace.Exists(begun.Path) && git.CommitOf(ctx, begun.Repo, git.BranchRef(begun.Branch)) == "" {
		store.LogFailure(c.markUnfinished(s, ""))
	}
}

// include copies in the ignored files that the repository asks for. The agent can work without them, so a failure only warns.
func (c checkouts) include(ctx context.Context, s store.Session, out *transcript.Writer) error {
	provided, lacks, err := git.Worktree(*s.Worktree).Include(ctx, c.registry.ProtectedPaths())
	store.LogFailure(provided.Save(c.providedFile(s)))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	if err != nil {
		out.Warnf("no ignored file was copied into the worktree: %v", err)
	}
	if len(provided) > 0 {
		out.Notef("copied in what %s names: %s", git.IncludeFile, git.ListNames(slices.Collect(maps.Keys(provided))))
	}
	for _, lack := range lacks {
		out.Warnf("%s", lack)
	}
	return c.registry.Update(s.Name, func(s *store.Session) { s.Checkout.NeedsFiles = false })
}

// release removes a session's worktree if nothing would be lost by that, and otherwise says why not.
func (c checkouts) release(ctx context.Context, s store.Session, removing bool, out *transcript.Writer) (kept string) {
	c.clearUnfinished(ctx, s)
	if s.Worktree == nil || s.Worktree.Base == "" || s.Lender != "" {
		return ""
	}
	if s.Parent != "" && !removing { // a child's work is its parent's or the user's to take
		return "kept branch " + s.Branch + " and its worktree " + s.Worktree.Path
	}
	if run, err := store.View(c.registry.Store, func(tx *store.Tx) string { return runAtWorkIn(tx, s) }); run != "" || err != nil {
		return "kept branch " + s.Branch + " and its worktree " + s.Worktree.Path + ", where the workflow " + run + " is at work"
	}

	kept = git.Worktree(*s.Worktree).Remove(ctx, c.user(s, nil), git.LoadProvided(c.providedFile(s)))
	if kept == "" {
		store.LogFailure(c.forget(s))
		return ""
	}
	if removing {
		store.LogFailure(os.RemoveAll(c.providedFile(s)))
	}
	out.Notef("%s", kept)
	return kept
}

// runAtWorkIn names a run that is under way in a session's worktree, if there is one.
func runAtWorkIn(tx *store.Tx, s store.Session) string {
	for _, run := range tx.WorkflowsUnderWay() {
		if own, _ := tx.Session(run.ID); own.Lender == s.Name {
			return run.ID
		}
	}
	return ""
}

// forget records that a session's worktree has been removed. Its next prompt makes another.
func (c checkouts) forget(s store.Session) error {
	store.LogFailure(os.RemoveAll(c.providedFile(s)))
	return c.registry.Update(s.Name, func(s *store.Session) { s.Worktree.Base = "" })
}

// providedFile holds the git.Provided of a session's worktree, where no agent can change it.
func (c checkouts) providedFile(s store.Session) string {
	return filepath.Join(c.registry.Paths.State, "provided", s.Name)
}

// user says which of the user's git setup may be used on a session's files. env is the caller's, if they sent one.
func (c checkouts) user(s store.Session, env []string) git.User {
	if len(env) == 0 {
		env, _ = c.registry.Envs.Of(s.Name)
	}
	return git.User{
		Env:        config.WithoutSecrets(env),
		OnlyGlobal: c.registry.Confinement(s) == model.ConfinedWrites, // that does not guard git's config
		OnlyKnown:  c.confined.includes(s) || s.Checkout.FromConfined,
	}
}
