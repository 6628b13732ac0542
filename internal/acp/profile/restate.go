package profile

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/toolcall"
)

// The helpers for Profile.Restate. A model may add arguments that its tool ignores, such as a directory
// for a command that runs elsewhere. So a restated call keeps only those that the tool is known to act on.

func encoded[T any](value T) gjson.Result {
	text, _ := json.Marshal(value) // this package's own types cannot fail
	return gjson.ParseBytes(text)
}

func withInput(call toolcall.Call, input gjson.Result) toolcall.Call {
	call.Input, call.EarlierInput = input, gjson.Result{}
	return call
}

// only returns an object with these of another's keys.
func only(object gjson.Result, keys ...string) gjson.Result {
	return object.Get("{" + strings.Join(keys, ",") + "}")
}

// asCommand makes a call one that runs a line. Either that or its directory may be empty, for unknown.
func asCommand(call toolcall.Call, line, dir string) toolcall.Call {
	type input struct {
		Command string `json:"command,omitempty"`
		Cwd     string `json:"cwd,omitempty"`
	}
	call.Kind = "execute"
	return withInput(call, encoded(input{line, dir}))
}

// asMCP makes a call one of the MCP tool that is named SERVER__TOOL.
func asMCP(call toolcall.Call, qualified string) toolcall.Call {
	call.Name = "mcp__" + qualified
	call.Title = call.Name
	return call
}

// Patch is an edit in the format that begins with "*** Begin Patch", which some models use whatever their agent.
type Patch struct {
	Text string `json:"patch"`
	// Only is set if the request is about this one of the patch's files.
	Only string `json:"only,omitempty"`
}

const patchTool = "apply_patch"

func asPatch(call toolcall.Call, patch Patch) toolcall.Call {
	call.Name, call.Kind = patchTool, "edit"
	return withInput(call, encoded(patch))
}

// PatchOf returns the patch of a call that has been restated as one.
func PatchOf(call toolcall.Call) (Patch, bool) {
	patch := Patch{Text: call.Input.Get("patch").Str, Only: call.Input.Get("only").Str}
	return patch, call.Name == patchTool && patch.Text != ""
}

func locations(paths []string) gjson.Result {
	type location struct {
		Path string `json:"path"`
	}
	list := make([]location, len(paths))
	for i, path := range paths {
		list[i].Path = path
	}
	return encoded(list)
}
