package modelapi

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Step is one thing that the model does, with whichever tool the agent has for it.
type Step func(toolbox) reply

type script struct {
	cue   string
	steps []Step
}

type toolbox []tool

// Codex's tools, which also tell it from the other agents.
const codexShell, codexPatch = "exec_command", "apply_patch"

// Cline's tools that take a list.
const clineShell, clineRead = "run_commands", "read_files"

// Say ends the turn with a text.
func Say(text string) Step {
	return func(toolbox) reply { return reply{text: text} }
}

// Saying has the model say some words just before a step's tool call. Only the Anthropic API sends them.
func (s Step) Saying(text string) Step {
	return func(tools toolbox) reply {
		call := s(tools)
		call.preamble = text
		return call
	}
}

// Run runs a shell line.
func Run(line string) Step {
	return func(tools toolbox) reply {
		if tools.has(clineShell) {
			return reply{tool: clineShell, arguments: encode(map[string][]string{"commands": {line}})}
		}
		return tools.call([]string{"Bash", "bash", "run_shell_command", "run_terminal_command", codexShell}, map[string]string{
			"command": line, "cmd": line, "description": "Run the command",
		})
	}
}

// Call calls a tool by its exact name, with a JSON object.
func Call(name, arguments string) Step {
	return func(toolbox) reply { return reply{tool: name, arguments: json.RawMessage(arguments)} }
}

// Read reads a file. Codex has no tool for that.
func Read(path string) Step {
	return func(tools toolbox) reply {
		if tools.has(clineRead) {
			return reply{tool: clineRead, arguments: encode(map[string][]map[string]string{"files": {{"path": path}}})}
		}
		return tools.call([]string{"Read", "read", "read_file", "view"}, map[string]string{
			"file_path": path, "filePath": path, "path": path, "target_file": path,
		})
	}
}

// Write makes a file hold one line.
func Write(path, line string) Step {
	return func(tools toolbox) reply {
		if tools.has(codexPatch) {
			return reply{tool: codexPatch, freeform: fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, line)}
		}
		text := line + "\n"
		return tools.call([]string{"Write", "write", "write_file", "create", "editor"}, map[string]string{
			"file_path": path, "filePath": path, "path": path, "content": text, "file_text": text, "new_text": text,
		})
	}
}

// MCP calls a tool of an MCP server with a JSON object.
func MCP(server, name, arguments string) Step {
	// bridged is what Qwen's tool_call takes.
	type bridged struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	// used is what Grok's use_tool takes.
	type used struct {
		Name  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
	}
	return func(tools toolbox) reply {
		call := reply{tool: "mcp__" + server + "__" + name, arguments: json.RawMessage(arguments)}
		// Some agents list MCP tools. The others have a model search for them, but take a call without that.
		listed := slices.IndexFunc(tools, func(t tool) bool {
			return strings.HasSuffix(t.name, server+"_"+name) || t.name == server+"-"+name || t.name == server+"__"+name
		})
		switch {
		case listed >= 0:
			call.tool = tools[listed].name
		case tools.has("tool_call"):
			call.tool, call.arguments = "tool_call", encode(bridged{call.tool, call.arguments})
		case tools.has("use_tool"):
			call.tool, call.arguments = "use_tool", encode(used{server + "__" + name, call.arguments})
		case tools.has(codexShell):
			call.namespace, call.tool = "mcp__"+server, name
		}
		return call
	}
}

func (tools toolbox) has(name string) bool {
	return slices.ContainsFunc(tools, func(t tool) bool { return t.name == name })
}

// call uses the tool that has one of these names, with those of the arguments that it declares.
func (tools toolbox) call(names []string, arguments map[string]string) reply {
	at := slices.IndexFunc(tools, func(t tool) bool { return slices.Contains(names, t.name) })
	if at < 0 {
		return reply{text: fmt.Sprintf("The agent offers none of the tools %v.", names)}
	}
	for name := range arguments {
		if tools[at].schema.Properties[name] == nil {
			delete(arguments, name)
		}
	}
	return reply{tool: tools[at].name, arguments: encode(arguments)}
}
