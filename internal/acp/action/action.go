// Package action works out from a tool call what the agent wants to do, for policy to judge and a card to show.
package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/shellwords"
	"acpbot/internal/sys/workspace"
)

// Agents agree on little, so these list every name that is in use for one argument.
var (
	pathKeys = []string{
		"file_path", "filePath", "filepath", "absolute_path", "notebook_path", "path", "dir_path",
		"source", "destination",
	}
	cwdKeys = []string{"workdir", "directory", "dir_path", "cwd"}
)

// Reader describes the tool calls of one session's agent.
type Reader struct {
	Profile *profile.Profile
	// Dir is the session's directory, and Home the agent's home folder.
	Dir, Home string
	// Servers are the MCP servers that the agent was given.
	Servers []model.StdioServer
	// Skills names those of the repo's that the user has approved.
	Skills []string
}

// Request describes a call for the approval engine.
func (r Reader) Request(call toolcall.Call) model.Request {
	call = r.restated(call)
	name, mcp := r.toolName(call)
	kind := r.kind(call)
	harmless := !mcp && (kind == model.KindOther || kind == model.KindRead)
	request := model.Request{
		ToolCall:    call.ID,
		Bookkeeping: harmless && (slices.Contains(r.Profile.Bookkeeping, name) || r.loadsApprovedSkill(name, call)),
		Action:      model.Action{Kind: kind, Title: model.Head(r.title(call), 2000), Tool: name, Cwd: r.Dir},
	}
	if r.Profile.Refusal != nil {
		request.Refusal = r.Profile.Refusal(call)
	}
	if tool := r.builtinTool(call); tool != "" && kind == model.KindOther {
		request.Builtin, request.Tool = true, model.ToolServer+"/"+tool
		return request
	}

	switch kind {
	case model.KindExecute:
		r.describeCommand(&request, call)
	case model.KindRead:
		r.describeRead(&request.Action, call)
	case model.KindWrite:
		r.describeWrite(&request, call)
	case model.KindOther, model.KindQuestion, model.KindNetwork:
		request.Detail = detail(call)
		if !mcp {
			request.Plan = call.Input.Get("plan").Str != "" || kind == model.KindQuestion && request.Detail != "" && !hasArguments(call)
			request.Paths, request.Address = r.paths(call), r.fetchedAddress(name, call)
		}
	}
	return request
}

func (r Reader) restated(call toolcall.Call) toolcall.Call {
	if r.Profile.Restate == nil {
		return call
	}
	return r.Profile.Restate(call)
}

// Title is a call's title in a transcript.
func (r Reader) Title(call toolcall.Call) string {
	call = r.restated(call)
	if name, mcp := r.toolName(call); mcp && call.Title == statedName(call) && name != "" {
		return name // SERVER/TOOL, as rules and cards have it
	}
	return r.title(call)
}

func (r Reader) title(call toolcall.Call) string {
	if r.Profile.Title == nil {
		return call.Title
	}
	return r.Profile.Title(call.Title)
}

func (r Reader) describeCommand(request *model.Request, call toolcall.Call) {
	request.Command, request.Env = r.command(call), field.Environment(call.Input.Get("env"))
	if request.Command == "" {
		request.Detail, request.Notes = detail(call), []string{"the agent did not say which command it will run"}
	}

	dir := cmp.Or(field.First(call.Input, cwdKeys...), field.First(call.EarlierInput, cwdKeys...))
	if dir == "" && r.Profile.Dir != nil {
		dir = r.Profile.Dir(call)
	}
	request.CwdAssumed = dir == ""
	if dir != "" {
		request.Cwd = workspace.Absolute(r.Dir, dir)
	}
}

// Kind goes by the kind that the agent states, never by the title.
func (r Reader) Kind(call toolcall.Call) model.Kind { return r.kind(r.restated(call)) }

func (r Reader) kind(call toolcall.Call) model.Kind {
	if _, mcp := r.toolName(call); mcp {
		return model.KindOther
	}
	if r.Profile.Kind != nil {
		call.Kind = r.Profile.Kind(call)
	}

	switch call.Kind {
	case "switch_mode":
		return model.KindQuestion
	case "edit", "delete", "move":
		return model.KindWrite
	case "execute":
		return model.KindExecute
	}
	if call.Content.Get(`#(type=="diff")`).Exists() {
		return model.KindWrite
	}
	hasCommand := call.Input.Get("command").Exists() || call.Input.Get("cmd").Exists()
	if call.Kind == "" && hasCommand { // or deny rules would not see it
		return model.KindExecute
	}
	if call.Kind == "read" || call.Kind == "search" {
		return model.KindRead
	}
	return model.KindOther
}

// command returns the call's shell line, or "" if the agent gave none.
func (r Reader) command(call toolcall.Call) string {
	value := call.Input.Get("command")
	if !value.Exists() {
		value = call.Input.Get("cmd")
	}
	args := field.Strings(call.Input.Get("args"))
	isNested := func(word gjson.Result) bool { return word.Type == gjson.JSON }

	switch {
	case slices.ContainsFunc(append(value.Array(), call.Input.Get("args").Array()...), isNested):
		return ""
	case value.IsArray():
		return shellwords.Join(append(field.Strings(value), args...))
	case value.Str != "" && len(args) > 0:
		return shellwords.Join(append([]string{value.Str}, args...))
	case r.Profile.Command != nil:
		return r.Profile.Command(call, value.Str)
	}
	return value.Str
}

// paths gathers every path that a call names, wherever it names it.
func (r Reader) paths(call toolcall.Call) []string {
	var found []string
	add := func(path string) {
		literal := workspace.Absolute(r.Dir, path)
		inHome := r.Home != "" && (path == "~" || strings.HasPrefix(path, "~/"))
		if inHome { // some agents expand it only after they have asked
			found = append(found, r.Home+path[1:])
		}
		if path != "" && (!inHome || workspace.Exists(literal)) {
			found = append(found, literal)
		}
	}

	for _, location := range call.Locations.Array() {
		add(location.Get("path").Str)
	}
	for _, key := range pathKeys {
		add(call.Input.Get(key).Str)
	}
	if len(found) == 0 {
		add(field.First(call.EarlierInput, pathKeys...))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// detail is the text and arguments of a call that has no better description.
func detail(call toolcall.Call) string {
	var parts []string
	for _, item := range call.Content.Array() {
		if text := field.ContentText(item.Get("content")); text != "" {
			parts = append(parts, text)
		}
	}
	if plan := call.Input.Get("plan").Str; plan != "" && !slices.Contains(parts, plan) {
		parts = append(parts, plan)
	} else if plan == "" && hasArguments(call) {
		parts = append(parts, call.Input.Raw)
	}
	return model.Head(strings.Join(parts, "\n"), field.MaxDetail)
}

func hasArguments(call toolcall.Call) bool {
	return call.Input.Type != gjson.Null && !field.Blank(call.Input)
}
