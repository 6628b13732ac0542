// Package servers decides which MCP servers an agent gets besides acpbot's own:
// those in the user's config, and those in a repo's file whose content the user has approved.
package servers

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/mcp"
	"acpbot/internal/host/internal/mcp/oauth"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// The files of a repo that list servers. Some agents read CommonFile themselves.
const (
	ownFile    = ".acpbot/mcp.json"
	CommonFile = ".mcp.json"
)

// Service holds what all sessions share: the approvals, the tokens and the logins that wait.
type Service struct {
	config *config.Source
	store  *store.Store
	socket *mcp.Socket
	vault  *oauth.Vault
	logins oauth.Logins

	mu sync.Mutex
	// decided closes when any file is approved or denied.
	decided chan struct{}
}

// New makes a service that keeps tokens in the folder logins.
func New(cfg *config.Source, st *store.Store, socket *mcp.Socket, logins string) *Service {
	return &Service{config: cfg, store: st, socket: socket, vault: oauth.NewVault(logins), decided: make(chan struct{})}
}

// Close ends the logins that wait.
func (s *Service) Close() { s.logins.Close() }

// Place is where a session works, or would.
type Place struct {
	// Dir is the session's directory. Root is the top of the checkout that holds it,
	// and Repo is the user's own checkout, which differs for a worktree.
	Dir, Root, Repo string
	Env             []string
	// Given are the servers that a caller has given to the session.
	Given []model.GivenServer
	// LeftToAgent is set if the agent is trusted to load CommonFile by itself.
	LeftToAgent bool
}

// file is a repo's file as it was read once.
type file struct {
	model.MCPFile
	// origin is its path in the user's own checkout, and folder is where it applies.
	origin, folder string
	servers        []server
}

// server is a definition with where it came from.
type server struct {
	name string
	config.MCPServer
	// file is nil for one of the user's own.
	file *file
	// fileEnv holds the NAME=value pairs of its envFile, as they were when file was read.
	fileEnv []string
	mistake error
	// literal is set if it has no variables to fill in.
	literal bool
}

// owner keeps a repo's logins apart from the user's, and from another repo's.
func (d server) owner() string {
	if d.file == nil {
		return ""
	}
	return d.file.origin
}

// definitions reads all that is defined for a place: the user's servers, then the files from Dir up to Root.
func (s *Service) definitions(place Place) (own []server, files []*file) {
	cfg, taken := s.config.Current(), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(cfg.MCP)) {
		own, taken[config.MCPKey(name)] = append(own, server{name: name, MCPServer: cfg.MCP[name]}), "your own server "+name
	}

	for _, given := range place.Given {
		d := givenServer(given)
		if key := config.MCPKey(d.name); taken[key] == "" { // an editor often lists one that the config has too
			own, taken[key] = append(own, d), "your editor's server "+d.name
		}
	}

	for folder := place.Dir; folder != "" && workspace.Within(place.Root, folder); folder = filepath.Dir(folder) {
		for _, name := range []string{ownFile, CommonFile} {
			path := filepath.Join(folder, name)
			if _, err := os.Lstat(path); err != nil {
				continue
			}

			f := &file{
				MCPFile: model.MCPFile{Path: path},
				folder:  folder,
				origin:  filepath.Join(place.Repo, path[len(place.Root):]),
			}
			if err := s.read(f, place, taken); err != nil {
				f.State, f.Problem = model.MCPFailed, model.AsError(err)
			}
			if name == CommonFile && place.LeftToAgent {
				f.State = model.MCPLeftToAgent
			}
			files = append(files, f)
		}
		if folder == place.Root {
			break
		}
	}
	return own, files
}

// givenServer gives a caller's server a name that agents take. Editors allow any.
func givenServer(given model.GivenServer) server {
	name := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9.-]+`).ReplaceAllString(given.Name, "_"), "._-")
	return server{name: name, literal: true, mistake: config.CheckMCPName(name), MCPServer: config.MCPServer{
		Command: given.Command, Env: given.Env, URL: given.URL, Transport: given.Transport, Headers: given.Headers,
	}}
}

func (s *Service) read(f *file, place Place, taken map[string]string) error {
	if !workspace.Within(place.Root, workspace.Resolve(f.Path)) { // its card would show a file that is not the repo's
		return model.Errorf(model.CodeConfig, "%s is a link that leaves the repo", f.Path).
			Fix("replace it with a copy, or use `acpbot mcp add`")
	}

	parsed, err := config.ReadMCPFile(f.Path)
	if err != nil {
		return err
	}

	// The id stands for all that an answer covers: the text, and what each extended entry takes from elsewhere.
	digest := sha256.New()
	fmt.Fprint(digest, parsed.Text)
	for _, entry := range parsed.Entries {
		d := server{name: entry.Name, MCPServer: entry.MCPServer, file: f, mistake: entry.Mistake}
		if entry.EnvFile != "" && d.mistake == nil {
			d.fileEnv, err = readEnvFile(entry.EnvFile, f, place)
			if err != nil {
				d.mistake = fmt.Errorf("%s: server %q: %w", f.Path, d.name, err)
			}
		}
		if entry.Extended {
			fmt.Fprintf(digest, "\x00%q %t %q", d.name, d.mistake == nil, d.fileEnv)
		}

		if other := taken[config.MCPKey(d.name)]; other != "" && d.mistake == nil {
			d.mistake = model.Errorf(model.CodeConflict, "%s: server %q would take the place of %s", f.Path, d.name, other).
				Fix("rename one of them")
		}
		taken[config.MCPKey(d.name)] = cmp.Or(taken[config.MCPKey(d.name)], "the one in "+f.Path)
		f.servers, f.Notes = append(f.servers, d), append(f.Notes, d.summary(entry))
	}

	f.Content, f.ID = parsed.Text, fmt.Sprintf("%.16x", digest.Sum(nil))
	f.State, err = s.stateOf(f)
	return err
}

func (s *Service) stateOf(f *file) (model.MCPState, error) {
	return store.View(s.store, func(tx *store.Tx) model.MCPState { return tx.MCPFileState(f.origin, f.ID) })
}
