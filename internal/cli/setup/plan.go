// Package setup gathers a user's choices, from questions or from flags, into a plan, and then saves it.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"acpbot/internal/acp"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/client"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/sys/sandbox"
	"acpbot/internal/sys/workspace"
)

// Plan is what setup will do. Nothing is written before Save.
type Plan struct {
	Agent            string     `json:"agent"`
	Permissions      model.Mode `json:"permissions"`
	ReadOnlyCommands bool       `json:"read_only_commands"`
	Sandbox          bool       `json:"sandbox"`
	// Network holds the hosts to add to permissions.network.
	Network []string `json:"network,omitempty"`
	// Repos are those to add.
	Repos model.List[model.Repo] `json:"repos"`
	// Bot is the name behind a token that is to be saved.
	Bot      string `json:"bot,omitempty"`
	Service  bool   `json:"service"`
	TestTurn bool   `json:"test_turn"`
	// Speech is nil if that stays as it is.
	Speech *speechPlan `json:"speech,omitempty"`
	// Listen is an address on which to listen for other machines, and Host is one to add.
	Listen string          `json:"listen,omitempty"`
	Host   *client.Invited `json:"host,omitempty"`

	before *config.Config
	paths  config.Paths
	agents []model.AgentInfo
	token  config.Token
	// hasTopics is set if the token's bot is in Threaded Mode already.
	hasTopics bool
	// support says how far this machine can confine programs.
	support func() sandbox.Support
}

// NewPlan starts from what is configured. On a first run, it prefers an agent that is installed.
// It looks for agents itself, since a host would write its state folder.
func NewPlan(cfg *config.Config, paths config.Paths) *Plan {
	p := &Plan{
		Agent: cfg.DefaultAgent, Permissions: cfg.Permissions.Mode,
		ReadOnlyCommands: cfg.Permissions.ReadOnlyCommands, Sandbox: cfg.Permissions.Sandbox,
		before: cfg, paths: paths, agents: acp.Catalog{Config: cfg, Self: os.Executable}.List("/", os.Environ()),
		support: sync.OnceValue(sandbox.ProbeHere),
	}
	if i := slices.IndexFunc(p.agents, func(agent model.AgentInfo) bool { return agent.Source == "path" }); i >= 0 && p.firstRun() {
		p.Agent = p.agents[i].Name
	}
	return p
}

func (p *Plan) firstRun() bool {
	_, err := os.Stat(p.paths.Config)
	return err != nil
}

// ChooseAgent makes an agent, named in any letter case, the default.
func (p *Plan) ChooseAgent(typed string) (err error) {
	p.Agent, err = p.before.FindAgent(typed)
	return err
}

// chosenAgent describes the default agent.
func (p *Plan) chosenAgent() model.AgentInfo {
	return p.agents[slices.IndexFunc(p.agents, func(agent model.AgentInfo) bool { return agent.Name == p.Agent })]
}

// AgentReady reports whether the default agent could answer a prompt with nothing downloaded.
func (p *Plan) AgentReady() bool {
	agent := p.chosenAgent()
	return agent.Source == "path" && filepath.Base(agent.Command[0]) != "npx"
}

// AddRepo adds a directory, typed as PATH or NAME=PATH. One that is there already is left as it is.
func (p *Plan) AddRepo(typed string) error {
	repo, isNew, err := p.readRepo(typed)
	if isNew {
		p.Repos = append(p.Repos, repo)
	}
	return err
}

func (p *Plan) readRepo(typed string) (repo model.Repo, isNew bool, err error) {
	name, path, named := strings.Cut(typed, "=")
	if !named || strings.Contains(name, "/") {
		name, path = "", typed
	}
	repo.Path, err = filepath.Abs(config.ExpandHome(strings.TrimSpace(path)))
	if err != nil {
		return repo, false, err
	}
	if info, err := os.Stat(repo.Path); err != nil || !info.IsDir() {
		return repo, false, model.Errorf(model.CodeNotFound, "there is no directory %q", repo.Path)
	}

	repo.Name = cmp.Or(strings.TrimSpace(name), filepath.Base(repo.Path))
	for _, other := range p.allRepos() {
		if !strings.EqualFold(other.Name, repo.Name) {
			continue
		}
		if workspace.Resolve(other.Path) != workspace.Resolve(repo.Path) {
			err = model.Errorf(model.CodeConflict, "the name %q is taken: choose another, as NAME=PATH", other.Name)
		}
		return repo, false, err
	}
	return repo, true, nil
}

func (p *Plan) allRepos() (all []model.Repo) {
	for _, name := range slices.Sorted(maps.Keys(p.before.Repos)) {
		all = append(all, model.Repo{Name: name, Path: p.before.Repos[name].Path})
	}
	return append(all, p.Repos...)
}

// UseToken has Telegram check a token, and keeps it to be saved.
func (p *Plan) UseToken(ctx context.Context, from io.Reader) error {
	token, err := config.ParseToken(from)
	if err != nil {
		return err
	}
	bot, err := telegram.Check(ctx, p.before.Telegram, token)
	if err == nil {
		p.token, p.Bot, p.hasTopics = token, bot.Username, bot.Topics
	}
	return err
}

// EnableTopics turns on Threaded Mode for a bot that lacks it, and returns what to tell the user, if anything.
func (p *Plan) EnableTopics(ctx context.Context) string {
	if p.token == "" || p.hasTopics {
		return ""
	}
	if telegram.EnableTopics(ctx, p.before.Telegram, p.token) != nil {
		return "Telegram did not let acpbot turn on topics. For a topic per session, turn on Threaded Mode in the bot's settings at @BotFather."
	}
	return "Turned on the bot's Threaded Mode, so each session gets a topic."
}

// Save writes the token, and those settings that differ from the ones in force.
func (p *Plan) Save() error {
	if p.Sandbox {
		if err := p.support().Err(); err != nil {
			return err
		}
	}

	var edits []config.Edit
	change := func(differs bool, edit config.Edit) {
		if differs {
			edits = append(edits, edit)
		}
	}
	was := p.before.Permissions
	change(p.Agent != p.before.DefaultAgent || p.firstRun(), config.Set("default_agent", p.Agent))
	change(p.Permissions != was.Mode || p.firstRun(), config.Set("permissions.mode", p.Permissions))
	change(p.ReadOnlyCommands != was.ReadOnlyCommands, config.Set("permissions.read_only_commands", p.ReadOnlyCommands))
	change(p.Sandbox != was.Sandbox, config.Set("permissions.sandbox", p.Sandbox))
	change(len(p.Network) > 0, config.AllowHosts(p.Network))
	change(p.Listen != "", config.Listen(p.Listen))
	for _, repo := range p.Repos {
		edits = append(edits, config.NameRepo(repo.Name, repo.Path))
	}
	edits = append(edits, p.speechEdits()...)
	if len(edits) > 0 {
		if err := config.Apply(p.paths.Config, edits...); err != nil {
			return err
		}
	}

	if err := p.saveSpeechKey(); err != nil {
		return err
	}
	if p.Host != nil {
		if err := p.Host.Save(p.paths); err != nil {
			return err
		}
	}
	if p.token == "" {
		return nil
	}
	if err := config.SaveToken(p.before.TokenFile(p.paths), p.token); err != nil {
		return fmt.Errorf("the config is saved, but not the token: %w", err)
	}
	return nil
}
