package editor

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

const (
	// startWait is how long session/new waits for the agent. A slower one's settings follow as updates.
	startWait = 5 * time.Second
	// lastAnswers is how long the answers that are ready get to be read, and goodbye the host to close unused sessions.
	lastAnswers, goodbye = time.Second, 3 * time.Second
	maxConversations     = 256
	listPage             = 100
)

// sessionRequest is the parameters of session/new, session/load and session/resume.
type sessionRequest struct {
	SessionID  string      `json:"sessionId"`
	Cwd        string      `json:"cwd"`
	Dirs       []string    `json:"additionalDirectories"`
	MCPServers []mcpServer `json:"mcpServers"`
}

// mcpServer is a server of any transport.
type mcpServer struct {
	Name, Type, Command, URL string
	Args                     []string
	Env, Headers             []namedValue
}

type namedValue struct{ Name, Value string }

func (r sessionRequest) servers() []model.GivenServer {
	table := func(pairs []namedValue) map[string]string {
		values := map[string]string{}
		for _, pair := range pairs {
			values[pair.Name] = pair.Value
		}
		return values
	}

	given := []model.GivenServer{}
	for _, s := range r.MCPServers {
		server := model.GivenServer{Name: s.Name, Transport: model.MCPTransport(s.Type), URL: s.URL, Env: table(s.Env), Headers: table(s.Headers)}
		if s.Command != "" {
			server.Command = append([]string{s.Command}, s.Args...)
		}
		given = append(given, server)
	}
	return given
}

func (s *server) newSession(ctx context.Context, request sessionRequest) (any, error) {
	if !filepath.IsAbs(request.Cwd) {
		return nil, model.Errorf(model.CodeUsage, "cwd must be an absolute path")
	}
	spec := s.defaults
	spec.Name, spec.Cwd, spec.Dirs, spec.MCPServers = "edit-"+model.ShortID(), request.Cwd, request.Dirs, request.servers()
	c, err := s.open(spec, spec.Name)
	if err != nil {
		return nil, err
	}

	c.work.Go(func() {
		_, err := s.fleet.Sessions().New(c.lifetime, model.NewSession{SessionSpec: spec})
		c.markReady(err)
	})

	var settings settings
	waiting, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if err := c.awaitReady(waiting); waiting.Err() == nil {
		if err == nil {
			settings, err = c.fetchSettings(ctx)
		}
		if err != nil {
			s.forget(c)
			return nil, err
		}
	}

	response := sdk.NewSessionResponse{SessionId: c.id(), Modes: settings.modes, ConfigOptions: settings.options}
	return jsonrpc.Sequel{Result: response, Then: func() { c.follow(fromTheStart) }}, nil
}

// loadSession attaches to any session. With replay, the editor is first told all that has happened in it.
func (s *server) loadSession(ctx context.Context, request sessionRequest, replay bool) (any, error) {
	if strings.TrimSpace(request.SessionID) == "" {
		return nil, model.Errorf(model.CodeUsage, "sessionId is missing")
	}
	detail, err := s.fleet.Sessions().Get(ctx, request.SessionID)
	if err != nil {
		return nil, err
	}
	spec := model.SessionSpec{Name: request.SessionID, Dirs: request.Dirs, MCPServers: request.servers(), Env: s.defaults.Env}
	c, err := s.open(spec, detail.Name)
	if err != nil {
		return nil, err
	}

	c.markReady(nil)
	waiting, err := c.waitingCards()
	if err == nil && replay {
		err = c.replay(ctx, detail.Seq)
	}
	if err != nil {
		s.forget(c)
		return nil, err
	}

	settings := settingsOf(detail, *s.can.Load())
	response := sdk.LoadSessionResponse{Modes: settings.modes, ConfigOptions: settings.options}
	return jsonrpc.Sequel{Result: response, Then: func() { c.follow(detail.Seq, waiting...) }}, nil
}

// open adds a conversation, in place of any that the editor had for the same session.
func (s *server) open(spec model.SessionSpec, name string) (*conversation, error) {
	if old, err := s.find(spec.Name); err == nil {
		s.forget(old)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conversations) >= maxConversations {
		return nil, model.Errorf(model.CodeConflict, "%d sessions are open here, which is the limit", maxConversations).Fix("restart the editor")
	}
	c := newConversation(s.lifetime, s.peer, spec, name)
	s.conversations[spec.Name] = c
	return c, nil
}

func (s *server) forget(c *conversation) {
	c.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conversations[c.spec.Name] == c {
		delete(s.conversations, c.spec.Name)
	}
}

func (s *server) find(id string) (*conversation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conversations[id]; c != nil {
		return c, nil
	}
	return nil, model.Errorf(model.CodeNotFound, "no session %q is open here", model.Head(id, 100)).Fix("begin or load it first")
}

// leave lets each conversation finish what it is sending to the host, for a short while.
func (s *server) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, goodbye)
	defer cancel()
	s.mu.Lock()
	open := slices.Collect(maps.Values(s.conversations))
	s.mu.Unlock()

	var leaving sync.WaitGroup
	for _, c := range open {
		leaving.Go(func() {
			c.closeIfUnused(ctx)
			c.work.Wait()
		})
	}
	go func() {
		leaving.Wait()
		cancel()
	}()
	<-ctx.Done()
}

// closeIfUnused closes a session that the editor began and nobody prompted: editors begin one whenever their panel opens.
func (c *conversation) closeIfUnused(ctx context.Context) {
	if c.spec.Cwd == "" { // it was loaded
		return
	}
	sessions := c.fleet.WithoutAutostart(client.ErrNotRunning).Sessions()
	detail, err := sessions.Get(ctx, c.name)
	if err == nil && detail.LastTurn == nil && detail.Running == nil && detail.Queued == 0 {
		_, _ = sessions.Close(ctx, c.name) // otherwise its agent ends when it has been idle
	}
}

// listSessions lists the most recently active first. Its cursor counts those that have been listed.
func (s *server) listSessions(ctx context.Context, request sdk.ListSessionsRequest) (any, error) {
	var sessions []model.Session
	var err error
	if request.Cwd != nil && *request.Cwd != "" {
		sessions, err = s.fleet.Sessions().ListIn(ctx, *request.Cwd)
	} else {
		sessions, err = s.fleet.Sessions().List(ctx)
	}
	if err != nil {
		return nil, err
	}

	sessions = slices.DeleteFunc(sessions, func(s model.Session) bool { return s.IsRun() || s.State == model.StateClosed && s.Title == "" })
	slices.SortStableFunc(sessions, func(a, b model.Session) int { return b.LastActive.Compare(a.LastActive) })
	start := 0
	if request.Cursor != nil {
		start, err = strconv.Atoi(*request.Cursor)
		if err != nil || start < 0 {
			return nil, model.Errorf(model.CodeUsage, "that is not a cursor of this list")
		}
	}

	rest := sessions[min(start, len(sessions)):]
	response := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	if len(rest) > listPage {
		rest, response.NextCursor = rest[:listPage], new(strconv.Itoa(start+listPage))
	}
	for _, session := range rest {
		response.Sessions = append(response.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(session.Name), Cwd: session.Cwd,
			Title: new(cmp.Or(session.Title, session.Name)), UpdatedAt: new(session.LastActive.Format(time.RFC3339)),
		})
	}
	return response, nil
}
