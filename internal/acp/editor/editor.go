// Package editor is the surface for editors: acpbot as an ACP agent on stdio. Each of an editor's
// conversations is an ordinary session, which this package reaches through the client alone.
//
// It never uses the editor's files or terminals, and takes nothing but a chosen option for an answer,
// because a session and its cards outlive the editor.
package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// Options says whom Serve talks to.
type Options struct {
	Fleet *client.Fleet
	// NewSession holds what is the same for each session that the editor begins.
	NewSession model.SessionSpec
	In         io.Reader
	Out        io.Writer
}

// abilities is what the editor has said that it can show.
type abilities struct{ forms, notices, switches bool }

// peer is the editor, and the host that its sessions are on.
type peer struct {
	fleet *client.Fleet
	conn  *jsonrpc.Conn
	can   atomic.Pointer[abilities]
}

// server answers the editor's requests.
type server struct {
	*peer
	defaults model.SessionSpec
	// lifetime ends with the connection, and with it every conversation.
	lifetime context.Context //nolint:containedctx // requests begin conversations that outlast them

	mu            sync.Mutex
	conversations map[string]*conversation
}

// Serve speaks ACP until its input or ctx ends. The sessions go on.
func Serve(ctx context.Context, options Options) {
	lifetime, end := context.WithCancel(ctx)
	s := &server{peer: &peer{fleet: options.Fleet}, defaults: options.NewSession, lifetime: lifetime, conversations: map[string]*conversation{}}
	s.can.Store(&abilities{})
	s.conn = jsonrpc.New(options.Out, jsonrpc.Options{
		Server: s, Listener: s, CancelMethod: sdk.ProtocolMethodCancelRequest, Strict: true,
		Trace: new(jsonrpc.Tracer), Log: slog.New(slog.DiscardHandler),
	})

	go s.conn.Read(options.In) // a read of stdin cannot be interrupted, so after a signal it ends with the process
	select {
	case <-s.conn.Done():
		s.conn.AwaitAnswers(lastAnswers)
	case <-ctx.Done():
	}
	end()
	s.leave(context.WithoutCancel(ctx))
}

func (s *server) Serve(method string, params gjson.Result) jsonrpc.Reply {
	reply := s.route(method, params)
	return func(ctx context.Context) (any, error) {
		result, err := reply(ctx)
		return result, withCode(err)
	}
}

func (s *server) route(method string, params gjson.Result) jsonrpc.Reply {
	switch method {
	case sdk.AgentMethodInitialize:
		return s.initialize(params)
	case sdk.AgentMethodSessionNew:
		return decoded(params, s.newSession)
	case sdk.AgentMethodSessionLoad, sdk.AgentMethodSessionResume:
		return decoded(params, func(ctx context.Context, request sessionRequest) (any, error) {
			return s.loadSession(ctx, request, method == sdk.AgentMethodSessionLoad)
		})
	case sdk.AgentMethodSessionList:
		return decoded(params, s.listSessions)
	case sdk.AgentMethodSessionPrompt, sdk.AgentMethodSessionSetMode, sdk.AgentMethodSessionSetConfigOption:
		return s.routeToConversation(method, params)
	}
	return refuse((*jsonrpc.Error)(sdk.NewMethodNotFound(method)))
}

func (s *server) routeToConversation(method string, params gjson.Result) jsonrpc.Reply {
	c, err := s.find(params.Get("sessionId").Str)
	if err != nil {
		return refuse(err)
	}

	switch method {
	case sdk.AgentMethodSessionPrompt:
		return c.takePrompt(params.Get("prompt"))
	case sdk.AgentMethodSessionSetMode:
		return func(ctx context.Context) (any, error) { return c.setMode(ctx, params.Get("modeId").Str) }
	default:
		return func(ctx context.Context) (any, error) {
			return c.setOption(ctx, params.Get("configId").Str, params.Get("value").String())
		}
	}
}

func (s *server) Notified(method string, params gjson.Result) {
	if c, err := s.find(params.Get("sessionId").Str); err == nil && method == sdk.AgentMethodSessionCancel {
		c.cancel()
	}
}

func (*server) Answering(string) {}
func (*server) Replied(string)   {}
func (*server) Dropped()         {}

// initialize does not offer close: an editor sends that when a tab closes, and the session should live on.
func (s *server) initialize(params gjson.Result) jsonrpc.Reply {
	offers := func(path string) bool { return params.Get("clientCapabilities." + path).IsObject() }
	s.can.Store(&abilities{
		forms: offers("elicitation.form"), notices: offers("session.notices"), switches: offers("session.configOptions.boolean"),
	})

	response := sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "acpbot", Version: model.Version()},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{},
				AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{},
			},
		},
	}
	return func(context.Context) (any, error) { return response, nil }
}

func decoded[P any](params gjson.Result, handle func(context.Context, P) (any, error)) jsonrpc.Reply {
	return func(ctx context.Context) (any, error) {
		var request P
		if err := json.Unmarshal([]byte(params.Raw), &request); err != nil && params.Exists() {
			return nil, model.Errorf(model.CodeUsage, "invalid parameters: %v", err)
		}
		return handle(ctx, request)
	}
}

func refuse(err error) jsonrpc.Reply { return func(context.Context) (any, error) { return nil, err } }

// ACP's error codes. A failed login of the agent's keeps the general one: the editor would offer acpbot's methods, which has none.
var errorCodes = map[model.Code]int{model.CodeUsage: -32602, model.CodeConfirm: -32602, model.CodeNotFound: -32002}

// withCode makes an error one line with its fix, which is all that an editor shows.
func withCode(err error) error {
	const codeInternal = -32603
	if _, coded := errors.AsType[*jsonrpc.Error](err); err == nil || coded {
		return err
	}
	problem := model.AsError(err)
	data, _ := json.Marshal(problem)
	return &jsonrpc.Error{Code: cmp.Or(errorCodes[problem.Code], codeInternal), Message: problem.WithHint(), Data: data}
}
