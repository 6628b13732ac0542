package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/sys/shellwords"
)

const clineSubagentTool = "spawn_agent"

// restateCline reads a call's arguments as the model wrote them. Cline's tools each accept several spellings.
func restateCline(call toolcall.Call) toolcall.Call {
	call.Name, _, _ = strings.Cut(call.Title, ":")
	input := call.Input

	switch call.Name {
	case "run_commands":
		line := clineCommands(input)
		call.Title = cmp.Or(line, call.Title)
		return asCommand(call, line, "")
	case "read_files":
		paths := stringsIn(input)
		call.Kind, call.Title, call.Locations = "read", "Read "+strings.Join(paths, ", "), locations(paths)
		return withInput(call, gjson.Result{})
	case "search_codebase":
		call.Kind = "search"
		return withInput(call, encoded(stringsIn(input)))
	case "editor":
		return restateClineEdit(call)
	case patchTool:
		call.Title = patchTool
		return asPatch(call, Patch{Text: cmp.Or(input.Str, input.Get("input").Str)})
	}
	if strings.Contains(call.Name, "__") {
		return asMCP(call, call.Name)
	}
	return call
}

func restateClineEdit(call toolcall.Call) toolcall.Call {
	type edit struct {
		Path    string  `json:"path"`
		Content *string `json:"content,omitempty"`
		Old     string  `json:"old_string,omitempty"`
		New     string  `json:"new_string,omitempty"`
	}
	path, old, text := call.Input.Get("path").Str, call.Input.Get("old_text").Str, call.Input.Get("new_text").Str
	call.Kind, call.Title = "edit", "Edit "+path

	switch {
	case call.Input.Get("insert_line").Type != gjson.Null:
		return withInput(call, only(call.Input, "path", "insert_line", "new_text"))
	case old == "":
		return withInput(call, encoded(edit{Path: path, Content: &text}))
	}
	return withInput(call, encoded(edit{Path: path, Old: old, New: text}))
}

// stringsIn returns every text in a value, however deep, apart from line numbers.
func stringsIn(value gjson.Result) (texts []string) {
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if value.Type != gjson.JSON {
		return nil
	}
	for key, item := range value.ForEach {
		if key.Str != "start_line" && key.Str != "end_line" {
			texts = append(texts, stringsIn(item)...)
		}
	}
	return texts
}

// clineCommands returns one line for all of a call's commands, or "" if what would run is not certain.
// Cline starts them together, each in a shell of its own.
func clineCommands(input gjson.Result) string {
	items := input.Array()
	if input.IsObject() && input.Get("commands").Exists() {
		if input.Get("command").Exists() || input.Get("cmd").Exists() {
			return ""
		}
		items = input.Get("commands").Array()
	}

	var lines []string
	for _, item := range items {
		lines = append(lines, clineCommand(item))
	}
	switch {
	case len(lines) == 0 || slices.Contains(lines, ""):
		return ""
	case len(lines) == 1:
		return lines[0]
	}

	for i, line := range lines {
		if !shellwords.IsComplete(line) { // Cline joins a here-document to the items after it
			return ""
		}
		lines[i] = shellwords.Subshell(line)
	}
	return strings.Join(lines, "\n")
}

func clineCommand(item gjson.Result) string {
	command, args := item.Get("command"), item.Get("args")
	isText := func(word gjson.Result) bool { return word.Type == gjson.String }
	switch {
	case isText(item):
		return item.Str
	case !command.Exists():
		return item.Get("cmd").Str
	case !args.Exists():
		return command.Str
	case !isText(command) || !args.IsArray() || slices.ContainsFunc(args.Array(), func(word gjson.Result) bool { return !isText(word) }):
		return ""
	}
	return shellwords.Join(append([]string{command.Str}, field.Strings(args)...))
}

func clineRefusal(call toolcall.Call) string {
	isOption := func(query string) bool { return strings.HasPrefix(query, "-") }
	switch {
	case call.Name == clineSubagentTool || strings.HasPrefix(call.Name, "subagent_"):
		return "a subagent of Cline's would act without asking"
	case call.Name == "run_commands" && !call.Input.Get("command").Exists():
		return "it is not certain what Cline would run for these commands"
	case call.Name == "search_codebase" && slices.ContainsFunc(field.Strings(call.Input), isOption):
		return "Cline's search would take a pattern that starts with - for an option, which can run a program"
	}
	return ""
}
