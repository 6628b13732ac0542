package acp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/action"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/project"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/terminal"
	"acpbot/internal/sys/workspace"
)

const stepTimeout = time.Minute

// Launch is everything needed to start one agent for one session.
type Launch struct {
	Name    string
	Profile *profile.Profile
	Spec    proc.Spec
	// Dir is the session's directory, and Cwd the spelling of it that the agent is given.
	Dir, Cwd string
	// Dirs are the session's other directories.
	Dirs        []string
	Meta        sdk.Meta
	TerminalEnv []string
	StepTimeout time.Duration
	Launcher    terminal.Launcher
	// HostPath, if set, gives a path of the agent's a name that holds both in its sandbox and outside.
	HostPath func(string) string
	// Ignored is a file of the repository's own agent config that the agent is kept from loading.
	Ignored string
	Servers []model.StdioServer
	Skills  Skills
	// instructions names the repository's instruction files that prompts must carry.
	instructions []string
	trustsRepo   bool
}

// Skills is the approved copy of a repository's commands and skills. Its Dir is empty if there is none.
type Skills struct {
	Dir   string
	Names []string
}

// npxCache is for an agent whose configured command uses npx.
var npxCache = profile.StateDir{Variable: "npm_config_cache", Fallback: "~/.npm"}

// StateDirs lists the folders that the agent must be able to write in order to run. They may not exist yet.
func (l Launch) StateDirs() []string {
	dirs := slices.Clone(l.Profile.StateDirs)
	if filepath.Base(l.Spec.Path) == "npx" {
		dirs = append(dirs, npxCache)
	}
	return l.Locate(dirs)
}

// Locate finds folders by the agent's environment.
func (l Launch) Locate(dirs []profile.StateDir) (paths []string) {
	for _, dir := range dirs {
		if path := dir.Locate(l.Spec.Env); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (l Launch) actionReader() action.Reader {
	return action.Reader{
		Profile: l.Profile, Dir: l.Dir, Home: proc.Getenv(l.Spec.Env, "HOME"), Servers: l.Servers, Skills: l.Skills.Names,
	}
}

// isMissing reports whether nothing is at a path of the agent's.
func (l Launch) isMissing(path string) bool {
	if l.HostPath != nil {
		path = l.HostPath(path)
	}
	_, err := os.Lstat(path)
	return os.IsNotExist(err)
}

// Catalog finds agents and prepares their launch.
type Catalog struct {
	Config *config.Config
	// Files is the folder for the settings that profiles hand to agents.
	Files string
	// Self returns the path of acpbot's own program.
	Self func() (string, error)
}

// Profile returns the profile for a configured or built-in agent.
func (c Catalog) Profile(name string) *profile.Profile {
	return profile.Named(cmp.Or(c.Config.Agents[name].Profile, name))
}

// HidesSecrets reports whether an agent is to run in the sandbox in every mode, as it would read secrets unasked.
func (c Catalog) HidesSecrets(name string) bool {
	if chosen := c.Config.Agents[name].HideSecrets; chosen != nil {
		return *chosen
	}
	return c.Profile(name).ReadsUnasked
}

// List describes every agent as it would be found from dir with env.
func (c Catalog) List(dir string, env []string) []model.AgentInfo {
	var list []model.AgentInfo
	for _, name := range c.Config.AgentNames() {
		p := c.Profile(name)
		argv, source, _ := c.find(name, dir, c.Environment(name, env))
		list = append(list, model.AgentInfo{
			Name: name, Command: argv, Source: source, Installed: source == sourcePath || source == sourceBuiltIn,
			Default: name == c.Config.DefaultAgent, Tested: p.Tested, Unasked: p.Unasked,
		})
	}
	return list
}

// Environment is what an agent gets of env, with its own variables added.
func (c Catalog) Environment(name string, env []string) []string {
	env = config.WithoutSecrets(env)
	for p := range profile.All() {
		env = proc.UnsetEnv(env, p.Extensions.NestingMarkers...)
	}

	extra := c.Config.Agents[name].Env
	for _, variable := range slices.Sorted(maps.Keys(extra)) {
		env = proc.SetEnv(env, variable+"="+extra[variable])
	}
	return project.WithoutRelativePath(env)
}

// Session is what a launch is for.
type Session struct {
	Agent, Dir string
	// Env is the caller's environment.
	Env []string
	// TrustsRepo lets the agent load the repository's own agent config.
	TrustsRepo bool
	Skills     Skills
	Launcher   terminal.Launcher
	// Notify is told of a download before it begins.
	Notify func(text string)
}

// Prepare makes a session's launch. It first installs the agent's package if that is where the agent comes from.
func (c Catalog) Prepare(ctx context.Context, s Session) (Launch, error) {
	name, dir := s.Agent, s.Dir
	p, env := c.Profile(name), c.Environment(name, s.Env)
	argv, source, err := c.find(name, dir, env)
	if err != nil {
		return Launch{}, err
	}
	if fetched := c.packageOf(p); source == sourcePackage && !fetched.isInstalled() {
		s.Notify(fmt.Sprintf("installing %s into %s; this is done once", p.Package, fetched.dir()))
		if err := fetched.install(ctx, project.WithoutRepoPath(env, dir), s.Launcher); err != nil {
			return Launch{}, err
		}
	}
	argv, err = withInterpreter(argv, dir, env)
	if err != nil {
		return Launch{}, err
	}

	launch := Launch{
		Name: name, Profile: p, Dir: dir, Cwd: dir, TerminalEnv: env, Launcher: s.Launcher, trustsRepo: s.TrustsRepo,
		StepTimeout: cmp.Or(c.Config.Agents[name].StartTimeout.Duration, stepTimeout),
		Spec:        proc.Spec{Path: argv[0], Argv: argv, Dir: dir, Env: env},
	}
	if err := os.MkdirAll(c.Files, 0o700); err != nil {
		return Launch{}, err
	}
	c.setUp(ctx, launch)
	if err := c.apply(&launch, p.Asking); err != nil || s.TrustsRepo {
		return launch, err
	}

	launch.Ignored = repoConfig(p, dir, env)
	if launch.Ignored == "" {
		return launch, nil
	}
	if p.Unguardable != nil {
		if err := p.Unguardable(dir, env); err != nil {
			return Launch{}, err
		}
	}
	if err := c.apply(&launch, p.Guarded); err != nil || s.Skills.Dir == "" {
		return launch, err
	}
	launch.Skills = s.Skills
	return launch, c.apply(&launch, p.Skills.Load)
}

func (c Catalog) apply(launch *Launch, setup profile.Setup) error {
	withFolders := strings.NewReplacer("{dir}", jsonString(launch.Dir),
		"{copy}", jsonString(launch.Skills.Dir), "{skills}", jsonString(filepath.Join(launch.Skills.Dir, "skills"))).Replace

	files := map[string]string{}
	var placeholders []string
	for name, content := range setup.Files {
		path, err := c.putFile(name, withFolders(content))
		if err != nil {
			return err
		}
		files[name] = path
		placeholders = append(placeholders, "{"+name+"}", path)
	}

	fill := strings.NewReplacer(placeholders...)
	for _, arg := range setup.Args {
		launch.Spec.Argv = append(launch.Spec.Argv, fill.Replace(arg))
	}
	for _, pair := range setup.Env {
		launch.Spec.Env = proc.SetEnv(launch.Spec.Env, fill.Replace(pair))
	}
	launch.Cwd += setup.CwdSuffix
	launch.instructions = append(launch.instructions, setup.Instructions...)

	if setup.Adjust != nil {
		adjusted := profile.Launch{
			Dir: launch.Dir, TrustsRepo: launch.trustsRepo, Instructions: launch.instructions, Put: c.putFile,
			Env: launch.Spec.Env, BaseEnv: launch.TerminalEnv, Files: files, SkillsCopy: launch.Skills.Dir,
		}
		if err := setup.Adjust(&adjusted); err != nil {
			return err
		}
		launch.Spec.Env, launch.instructions = adjusted.Env, adjusted.Instructions
	}

	if setup.Meta == "" {
		return nil
	}
	launch.Meta = nil
	return json.Unmarshal([]byte(withFolders(setup.Meta)), &launch.Meta)
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return string(encoded)
}

// putFile stores one of a profile's files under a name that its content decides,
// so that no running agent sees it change.
func (c Catalog) putFile(name, content string) (string, error) {
	isScript := strings.HasPrefix(content, "#!")
	if isScript {
		self, err := c.Self()
		if err != nil {
			return "", err
		}
		content = strings.ReplaceAll(content, "{self}", shellwords.Join([]string{self}))
	}

	path := filepath.Join(c.Files, fmt.Sprintf("%.6x-%s", sha256.Sum256([]byte(content)), name))
	if written, _ := os.ReadFile(path); string(written) != content {
		if err := workspace.Put(path, content); err != nil {
			return "", err
		}
	}
	if isScript {
		return path, os.Chmod(path, 0o700) //nolint:gosec // it is a program
	}
	return path, nil
}

// repoConfig returns the first of the profile's config files that the project has, or "".
func repoConfig(p *profile.Profile, dir string, env []string) string {
	for _, folder := range project.Folders(dir, env) {
		for _, name := range p.RepoConfig {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return filepath.Join(folder, name)
			}
		}
	}
	return ""
}
