package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/model"
)

const codeAuthRequired = -32000

// connection makes calls to the agent, and words their failures for the user.
type connection struct {
	launch  *Launch
	process *process
	trace   *jsonrpc.Tracer
	rpc     *jsonrpc.Conn
	// info is the agent's answer to initialize.
	info gjson.Result
}

// open starts reading the agent's output. That ends with the process.
func (c *connection) open(server jsonrpc.Server, listener jsonrpc.Listener) {
	c.rpc = jsonrpc.New(c.process.stdin, jsonrpc.Options{
		Server:       server,
		Listener:     listener,
		CancelMethod: sdk.ProtocolMethodCancelRequest,
		Trace:        c.trace,
		Log:          slog.With("agent", c.launch.Name, "pid", c.process.tree.PID()),
	})
	go c.rpc.Read(c.process.stdout)
	go c.process.watch(c.rpc.Done())
}

// capability reads one of the agent's capabilities.
func (c *connection) capability(path string) gjson.Result {
	return c.info.Get("agentCapabilities." + path)
}

func (c *connection) initialize(ctx context.Context) (err error) {
	c.info, err = c.call(ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "acpbot", Version: model.Version()},
		ClientCapabilities: sdk.ClientCapabilities{
			Fs:       sdk.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true},
			Terminal: true,
			Session: &sdk.ClientSessionCapabilities{
				Notices: &sdk.NoticeCapabilities{}, Compaction: &sdk.CompactionCapabilities{},
				ConfigOptions: &sdk.SessionConfigOptionsCapabilities{Boolean: &sdk.BooleanConfigOptionCapabilities{}},
			},
			Auth: sdk.AuthCapabilities{Terminal: true},
			Elicitation: &sdk.ElicitationCapabilities{
				Form: &sdk.ElicitationFormCapabilities{},
				Url:  &sdk.ElicitationUrlCapabilities{},
			},
			// Without this, Claude gives no exit code, and wraps a command's output in Markdown.
			Meta: sdk.Meta{"terminal_output_delta": []byte("true")},
		},
	})

	if version := c.info.Get("protocolVersion"); err == nil && version.Int() != sdk.ProtocolVersionNumber {
		return model.Errorf(model.CodeAgent, "%s speaks ACP version %s, and acpbot speaks version 1",
			c.launch.Name, cmp.Or(version.Raw, "none")).
			Fix("use a release of the agent that still offers version 1")
	}
	return err
}

// call makes a call that should be answered promptly, and names it if it is not.
func (c *connection) call(ctx context.Context, method string, params any) (gjson.Result, error) {
	limit := c.launch.StepTimeout
	late := model.Errorf(model.CodeTimeout, "%s did not answer %s within %s", c.launch.Name, method, limit).
		Fix("check that its command starts an ACP server; "+
			"if it is only slow, raise start_timeout under [agents.%s]", c.launch.Name)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()

	result, err := c.rpc.Call(ctx, method, params, nil)
	if errors.Is(err, late) {
		late.Detail = c.process.stderrTail()
	}
	return result, c.explain(method, err)
}

// explain turns a failed call into what the user should read.
func (c *connection) explain(method string, err error) error {
	name := c.launch.Name
	if errors.Is(err, jsonrpc.ErrDisconnected) {
		return c.process.exitError(" during " + method)
	}
	failure, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return err
	}

	message := model.Head(failure.Message, 2000)
	explained := &model.Error{
		Code:    model.CodeAgent,
		Message: fmt.Sprintf("%s answered %s with an error: %s (code %d)", name, method, message, failure.Code),
		Detail:  c.process.stderrTail(),
		Hint:    "if the cause is not clear, run again with --trace FILE to record what was said",
	}
	if data := string(failure.Data); data != "" && data != "null" {
		explained.Detail = strings.TrimSpace(model.Head(data, 4000) + "\n" + explained.Detail)
	}
	if method == sdk.AgentMethodSessionPrompt && failure.Code != codeAuthRequired && isUsageLimit(failure) {
		explained.Reason, explained.Hint = model.ReasonUsageLimit, limitHint
	}
	if failure.Code == codeAuthRequired {
		explained.Code, explained.Hint = model.CodeAuth, c.loginHint()
		explained.Message = fmt.Sprintf("%s needs a login: %s", name, message)
	}
	return explained
}

// loginMethods lists the ways in which the agent can be signed in.
func (c *connection) loginMethods() []model.LoginMethod {
	var methods []model.LoginMethod
	for _, item := range field.List(c.info.Get("authMethods")) {
		method := model.LoginMethod{Option: model.Option{
			Value: item.Get("id").Str, Label: item.Get("name").Str, Description: item.Get("description").Str,
		}}
		if item.Get("type").Str == "terminal" {
			method.Command = slices.Concat(c.launch.Spec.Argv, field.Strings(item.Get("args")))
			method.Env = field.Environment(item.Get("env"))
		}
		methods = append(methods, method)
	}
	return methods
}

func (c *connection) loginHint() string {
	var ways []string
	if len(c.loginMethods()) > 0 {
		ways = append(ways, "run `acpbot agent login "+c.launch.Name+"`")
	}
	own := cmp.Or(c.launch.Profile.Login, "log in with the agent's own command, or put its API key in the environment")
	return strings.Join(append(ways, own), ", or ")
}
