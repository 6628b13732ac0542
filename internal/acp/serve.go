package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/question"
	"acpbot/internal/model"
)

// ACP's error codes.
const (
	codeNotFound  = -32002
	codeInvalid   = -32602
	codeCancelled = -32800
)

// requestServer routes the agent's requests.
type requestServer struct {
	profile      *profile.Profile
	observer     Observer
	conversation *conversation
	permissions  *permissions
	terminals    *terminals
}

// handler takes in a request that the gate must decide on.
type handler func(Gate, gjson.Result) jsonrpc.Reply

func (s *requestServer) Serve(method string, params gjson.Result) jsonrpc.Reply {
	if method == sdk.ClientMethodSessionRequestPermission {
		s.permissions.count(1)
	}
	reply := s.route(method, params)
	return func(ctx context.Context) (any, error) {
		result, err := reply(ctx)
		return result, withCode(err)
	}
}

func (s *requestServer) Answering(method string) {
	if method == sdk.ClientMethodSessionRequestPermission {
		s.permissions.count(-1)
	}
}

func (s *requestServer) route(method string, params gjson.Result) jsonrpc.Reply {
	var handle handler
	switch method {
	case sdk.ClientMethodSessionRequestPermission:
		handle = s.permissions.serve
	case sdk.ClientMethodFsReadTextFile:
		handle = decoded(s.readFile)
	case sdk.ClientMethodFsWriteTextFile:
		handle = decoded(writeFile)
	case sdk.ClientMethodTerminalCreate:
		handle = decoded(s.terminals.create)
	case sdk.ClientMethodTerminalOutput, sdk.ClientMethodTerminalWaitForExit,
		sdk.ClientMethodTerminalKill, sdk.ClientMethodTerminalRelease:
		return s.terminals.use(method, params.Get("terminalId").Str)
	default:
		read := questionReader(method)
		if read == nil {
			return refuse((*jsonrpc.Error)(sdk.NewMethodNotFound(method)))
		}
		handle = ask(read)
	}

	ours, _ := s.conversation.owns(params.Get("sessionId").Str)
	gate := s.observer.Gate()
	if !ours || gate == nil {
		return refuse(model.Errorf(model.CodeUsage, "there is no session %q", field.Label(params, "sessionId")))
	}
	return handle(gate, params)
}

func refuse(err error) jsonrpc.Reply { return func(context.Context) (any, error) { return nil, err } }

// withCode gives an error of ours the code by which the agent knows its kind.
func withCode(err error) error {
	switch {
	case model.HasCode(err, model.CodeNotFound):
		return &jsonrpc.Error{Code: codeNotFound, Message: err.Error()}
	case model.HasCode(err, model.CodeUsage):
		return &jsonrpc.Error{Code: codeInvalid, Message: err.Error()}
	case errors.Is(err, context.Canceled):
		return &jsonrpc.Error{Code: codeCancelled, Message: err.Error()}
	}
	return err
}

// questionReader returns nil unless the method asks the user something.
func questionReader(method string) question.Reader {
	switch method {
	case sdk.ClientMethodElicitationCreate:
		return question.Elicitation
	case "cursor/create_plan":
		return question.CursorPlan
	case "cursor/ask_question":
		return question.CursorQuestions
	}
	for p := range profile.All() {
		if read, ok := p.Extensions.Questions[method]; ok {
			return read
		}
	}
	return nil
}

func ask(read question.Reader) handler {
	return func(gate Gate, params gjson.Result) jsonrpc.Reply {
		exchange, err := read(params)
		if err != nil {
			return refuse(err)
		}

		exchange.Action.Kind = model.KindQuestion
		outcome := gate.Permit(model.Request{ToolCall: params.Get("toolCallId").Str, Action: exchange.Action})
		return func(ctx context.Context) (any, error) { return exchange.Respond(outcome(ctx)), nil }
	}
}

// decoded adapts a handler that takes its parameters as a struct.
func decoded[P, R any](handle func(context.Context, Gate, P) (R, error)) handler {
	return func(gate Gate, raw gjson.Result) jsonrpc.Reply {
		return func(ctx context.Context) (any, error) {
			var params P
			if err := json.Unmarshal([]byte(raw.Raw), &params); err != nil {
				return nil, model.Errorf(model.CodeUsage, "invalid parameters: %v", err)
			}
			return handle(ctx, gate, params)
		}
	}
}

const maxPath = 4096

func checkPath(path string) error {
	if len(path) > maxPath {
		return model.Errorf(model.CodeUsage, "the path is longer than %d bytes", maxPath)
	}
	if !filepath.IsAbs(path) || strings.ContainsRune(path, 0) {
		return model.Errorf(model.CodeUsage, "%q is not an absolute path", model.Head(path, field.MaxLabel))
	}
	return nil
}

// countOr reads an optional number of lines or bytes.
func countOr(value *int64, absent int) int {
	if value == nil || *value < 0 {
		return absent
	}
	return int(min(*value, math.MaxInt32))
}

func (s *requestServer) readFile(
	ctx context.Context, gate Gate, params sdk.ReadTextFileRequest,
) (sdk.ReadTextFileResponse, error) {
	if err := checkPath(params.Path); err != nil {
		return sdk.ReadTextFileResponse{}, err
	}
	if s.profile.MissingIsEmpty && s.terminals.launch.isMissing(params.Path) {
		return sdk.ReadTextFileResponse{}, nil
	}
	if s.permissions.tools.finished.has(params.Path) {
		return sdk.ReadTextFileResponse{}, errReread
	}

	content, err := gate.ReadFile(ctx, params.Path, countOr(params.Line, 1), countOr(params.Limit, -1))
	if !jsonrpc.Fits(content) {
		return sdk.ReadTextFileResponse{}, fmt.Errorf("%s is binary or too large to send within %d MiB; read fewer lines", params.Path, jsonrpc.MaxLine>>20)
	}
	return sdk.ReadTextFileResponse{Content: content}, err
}

// writeRequest tells missing content from empty content, which would wipe the file.
type writeRequest struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

func writeFile(ctx context.Context, gate Gate, params writeRequest) (struct{}, error) {
	if err := checkPath(params.Path); err != nil {
		return struct{}{}, err
	}
	if params.Content == nil {
		return struct{}{}, model.Errorf(model.CodeUsage, "content is missing")
	}
	return struct{}{}, gate.WriteFile(ctx, params.Path, *params.Content)
}
