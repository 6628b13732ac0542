package rules

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/permission/policy"
	"acpbot/internal/host/internal/permission/reporules"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/git"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/workspace"
)

// Settings gathers what the config, a session's repo and its agent's profile say.
func (r *Rules) Settings(s store.Session, confinement model.Confinement) policy.Settings {
	agents, paths := r.Sessions.Agents(), r.Sessions.Paths
	permissions, profile := agents.Config.Permissions, agents.Profile(s.Agent)
	repo := r.Sessions.ConfiguredRepo(s)
	read, write := r.pathLists(s, permissions, repo, confinement != model.Unconfined)
	return policy.Settings{
		Mode: r.Sessions.Mode(s), Dir: s.Cwd, Home: r.Sessions.Home(), Read: read, Write: write,
		Allow: permissions.Allow, Ask: permissions.Ask, Deny: permissions.Deny,
		ReadOnlyCommands: permissions.ReadOnlyCommands || profile.ReadsByCommand,
		AgentOwn:         profile.Own,
		Protected:        r.Sessions.ProtectedPaths(),
		Sealed:           []string{agents.Files, paths.Beside("bin"), filepath.Dir(paths.ToolsSocket())},
		Sandbox: policy.Sandbox{
			Confinement: confinement, Temp: workspace.Resolve(r.tempDir(s)),
			Network: ownOr(repo.Network, permissions.Network), Outside: ownOr(repo.Outside, permissions.Outside),
			Reveal: pathList(s, repo, repo.Reveal, permissions.Reveal), Snapshot: func() policy.Snapshot { return r.snapshot(s) },
		},
	}
}

// ownOr returns a repo's own list, unless the repo leaves it out.
func ownOr(own, global []string) []string {
	if own == nil {
		return global
	}
	return own
}

func pathList(s store.Session, repo config.Repo, own, global []string) policy.List {
	if own == nil {
		return policy.List{Root: s.Cwd, Entries: slices.Clone(global)}
	}
	return policy.List{Root: s.InWorktree(repo.Path), Entries: slices.Clone(own)}
}

// snapshot is that of the running turn, or else the one that a turn would take now.
func (r *Rules) snapshot(s store.Session) policy.Snapshot {
	if s.State == model.StateRunning {
		return r.Snapshot(s.Name)
	}
	root, _ := git.Root(context.Background(), s.Cwd) // outside a repository there is none
	return policy.Snapshot{Root: root, Taken: time.Now()}
}

func (r *Rules) pathLists(s store.Session, permissions config.Permissions, repo config.Repo, confined bool) (read, write policy.List) {
	read, write = pathList(s, repo, repo.Read, permissions.Read), pathList(s, repo, repo.Write, permissions.Write)

	isTmp := func(entry string) bool { return filepath.Clean(entry) == "/tmp" }
	if confined {
		write.Entries = slices.DeleteFunc(write.Entries, func(entry string) bool { return isTmp(strings.TrimSuffix(entry, "/**")) })
	} else if temp := r.systemTemp(); temp != "" && slices.ContainsFunc(write.Entries, isTmp) {
		write.Entries = append(write.Entries, temp)
	}

	read, write = withDirs(read, s.Dirs), withDirs(write, s.Dirs)

	if s.Fenced && s.Worktree != nil {
		isRelative := func(entry string) bool { return !filepath.IsAbs(config.ExpandHome(entry)) }
		absolute := slices.DeleteFunc(slices.Clone(read.Entries), isRelative)
		read, write = r.intoWorktree(s, read), r.intoWorktree(s, write)
		read.Entries = append(read.Entries, absolute...)
	}

	if s.Name != "" {
		read.Entries = append(read.Entries, r.Sessions.AttachmentDir(s.Name), r.Sessions.SkillsDir(s))
	}
	if confined {
		read.Entries, write.Entries = append(read.Entries, r.tempDir(s)), append(write.Entries, r.tempDir(s))
	}
	return read, write
}

// withDirs adds a session's further directories to a list that has the whole of its own. A narrower list stays so.
func withDirs(list policy.List, dirs []string) policy.List {
	if slices.ContainsFunc(list.Entries, func(entry string) bool { return filepath.Clean(strings.TrimSuffix(entry, "**")) == "." }) {
		list.Entries = append(list.Entries, dirs...)
	}
	return list
}

// tempDir also gives one to a session that is only previewed, and has no name.
func (r *Rules) tempDir(s store.Session) string { return r.Sessions.TempDir(cmp.Or(s.Name, "new")) }

// systemTemp is $TMPDIR, which "/tmp" in a write list stands for too: on macOS it lies elsewhere.
// It is empty if that would open more than a temporary folder.
func (r *Rules) systemTemp() string {
	temp := proc.Getenv(r.Sessions.Envs.Host, "TMPDIR")
	holdsHome := workspace.Within(workspace.Resolve(temp), workspace.Resolve(r.Sessions.Home()))
	if !filepath.IsAbs(temp) || strings.ContainsAny(temp, "*?[{") || holdsHome {
		return ""
	}
	return filepath.Clean(temp)
}

// repoRules reads the agents' settings files in a session's folder and those above it, short of home, where
// the user's own are. A worktree also has those of the user's checkout, since git may not track them.
func (r *Rules) repoRules(s store.Session) []reporules.Set {
	var sets []reporules.Set
	home := workspace.Resolve(r.Sessions.Home())
	for folder := s.CheckoutDir(); folder != home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		place := reporules.Place{Folder: folder, Roots: []string{folder}, Dir: s.Cwd, Home: home}
		if copied := s.InWorktree(folder); copied != folder {
			place.Roots = append(place.Roots, copied)
			sets = append(sets, reporules.Load(reporules.Place{Folder: copied, Roots: place.Roots, Dir: s.Cwd, Home: home})...)
		}
		sets = append(sets, reporules.Load(place)...)
	}
	return sets
}
