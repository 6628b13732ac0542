package registry

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/workspace"
)

const maxName = 64

// ValidName reports whether a session may be called so.
func ValidName(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && (i == 0 || !strings.ContainsRune("._-", r)) {
			return false
		}
	}
	return utf8.RuneCountInString(name) <= maxName
}

// Parse checks the fields that spec sets, and returns them as a record has them.
func (r *Registry) Parse(ctx context.Context, spec model.SessionSpec) (s store.Session, err error) {
	cfg := r.Config.Current()
	if spec.Agent != "" {
		s.Agent, err = cfg.FindAgent(spec.Agent)
	}
	if err == nil && spec.Permissions != "" {
		s.OwnMode, err = model.ParseMode(string(spec.Permissions))
	}
	if err == nil && spec.MaxCost != nil {
		err = model.CheckCost(*spec.MaxCost)
	}
	if err == nil && spec.Repo != "" {
		spec.Cwd, err = repoPath(cfg, spec.Repo)
	}
	if err == nil && spec.Cwd != "" {
		s.Cwd, err = Directory(spec.Cwd)
	}
	if err == nil {
		s.Dirs, err = directories(spec.Dirs)
	}
	if err == nil && (spec.Worktree || spec.Base != "") {
		s.Worktree = &model.Worktree{}
		s.Worktree.Repo, err = git.Root(ctx, cmp.Or(s.Cwd, spec.CallerDir))
	}
	if err == nil && spec.Base != "" {
		s.Checkout.Start, err = git.FindStart(ctx, s.Worktree.Repo, spec.Base)
	}
	return s, err
}

func repoPath(cfg *config.Config, typed string) (string, error) {
	name, err := cfg.FindRepo(typed)
	if err != nil {
		return "", err
	}
	if host := cfg.Repos[name].Host; host != "" {
		return "", model.Errorf(model.CodeConfig, "repo %s is on the host %q, and one host does not pass work to another", name, host).
			Fix("add that host here, with `acpbot host add`")
	}
	return cfg.Repos[name].Path, nil
}

// Directory returns the disk's own spelling of a directory, which must exist.
func Directory(path string) (string, error) {
	if path == "" {
		return "", model.Errorf(model.CodeNotFound, "there is no directory for a new session to work in").
			Because(model.ReasonNoDirectory, model.About{}).Fix("name a repo or a directory")
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() || !filepath.IsAbs(path) {
		return "", model.Errorf(model.CodeNotFound, "there is no directory %s", path)
	}
	return workspace.Canonical(path), nil
}

func directories(paths []string) (dirs []string, _ error) {
	const most = 32
	if len(paths) > most {
		return nil, model.Errorf(model.CodeUsage, "a session can have at most %d further directories", most)
	}
	for _, path := range paths {
		dir, err := Directory(path)
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(dir, "*?[{") { // it joins the read and write lists, which hold globs
			return nil, model.Errorf(model.CodeUsage, "%s has one of * ? [ { in its name, so it cannot be a further directory", dir).
				Fix("name a folder above it, or start the session in it")
		}
		dirs = append(dirs, dir)
	}
	return slices.Compact(slices.Sorted(slices.Values(dirs))), nil
}

// Preview returns the session that spec names, or one like the new session that it describes. It stores nothing.
func (r *Registry) Preview(ctx context.Context, spec model.SessionSpec) (store.Session, error) {
	s, err := r.Parse(ctx, spec)
	if err != nil {
		return s, err
	}
	if spec.Name == "" {
		return r.withDefaults(s, spec)
	}
	existing, err := r.Find(spec.Name)
	existing.OwnMode = cmp.Or(s.OwnMode, existing.OwnMode)
	return existing, err
}

// withDefaults fills in what spec leaves open for a new session.
func (r *Registry) withDefaults(s store.Session, spec model.SessionSpec) (_ store.Session, err error) {
	cfg := r.Config.Current()
	s.Agent, s.Sandbox = cmp.Or(s.Agent, cfg.DefaultAgent), spec.Sandbox || cfg.Permissions.Sandbox
	if s.Cwd == "" {
		s.Cwd, err = Directory(spec.CallerDir)
	}
	return s, err
}

// Open returns the session that spec names, making or reopening it. wanted is what Parse made of spec.
func (r *Registry) Open(tx *store.Tx, spec model.SessionSpec, wanted store.Session) (store.Session, error) {
	s, exists := tx.Session(spec.Name)
	if !exists {
		wanted.OneShot = spec.Name == ""
		return r.Create(tx, spec, wanted)
	}

	switch {
	case s.IsRun():
		return s, s.CheckPromptable()
	case wanted.Agent != "" && wanted.Agent != s.Agent:
		return s, model.Errorf(model.CodeConflict, "session %s uses %s, not %s", s.Name, s.Agent, wanted.Agent).
			Because(model.ReasonOtherAgent, model.About{Session: s.Name, Agent: wanted.Agent}).
			Fix("name no agent, or switch the session to that one first")
	case spec.Sandbox && !s.Sandbox || spec.Worktree && s.Worktree == nil:
		return s, model.Errorf(model.CodeConflict, "session %s was made without that, and --sandbox and --worktree apply only to a new session", s.Name).
			Fix("choose another name")
	case spec.Base != "" && wanted.Checkout.Start != s.Checkout.Start && wanted.Checkout.Start != git.BranchRef(s.Checkout.BaseBranch):
		return s, model.Errorf(model.CodeConflict, "session %s did not begin at %s, and a base applies only to a new session", s.Name, spec.Base).
			Fix("name no base, or choose another name")
	case wanted.Cwd != "" && wanted.Cwd != s.Cwd && wanted.Cwd != s.CheckoutDir():
		return s, model.Errorf(model.CodeConflict, "session %s works in %s, not %s", s.Name, s.Cwd, wanted.Cwd).
			Because(model.ReasonOtherDirectory, model.About{Session: s.Name}).
			Fix("name no directory, or move the session there first")
	}
	r.Edit(tx, s.Name, func(s *store.Session) {
		s.OneShot = false
		if wanted.Dirs != nil {
			s.Dirs = wanted.Dirs
		}
		s.Reopen()
	})
	return s, nil
}

// Create stores a new session. With no name in spec, it makes one up.
func (r *Registry) Create(tx *store.Tx, spec model.SessionSpec, s store.Session) (store.Session, error) {
	s.Name, s.State, s.Created = spec.Name, model.StateStopped, time.Now().UTC()
	s.LastActive = s.Created
	for taken := s.Name == ""; taken; _, taken = tx.Session(s.Name) {
		s.Name = "run-" + model.ShortID()
	}
	if !ValidName(s.Name) {
		return s, model.Errorf(model.CodeUsage, "%q cannot be a session's name", model.Head(s.Name, 100)).
			Fix("use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit", maxName)
	}

	s, err := r.withDefaults(s, spec)
	if err == nil && s.Sandbox {
		err = r.CanConfine()
	}
	if err == nil && s.Worktree != nil && s.Lender == "" {
		err = r.placeWorktree(&s)
	}
	if err != nil {
		return s, err
	}

	s.Repo = r.RepoName(s)
	tx.PutSession(s)
	s, _ = tx.Session(s.Name) // with what bounds it
	tx.Emit(model.Event{Type: model.EventSession, Session: s.Name, Info: new(r.Describe(s))})
	return s, nil
}

// placeWorktree moves a new session from its repository to where its own checkout will be.
func (r *Registry) placeWorktree(s *store.Session) error {
	inside, err := filepath.Rel(s.Worktree.Repo, s.Cwd)
	if err != nil {
		return err
	}
	s.Branch = git.BranchPrefix + s.Name
	s.Worktree.Branch = s.Branch
	s.Worktree.Path = workspace.Resolve(filepath.Join(r.Paths.Beside("worktrees"), s.Name))
	s.Cwd = filepath.Join(s.Worktree.Path, inside)
	return nil
}
