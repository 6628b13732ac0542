// Package toolcall puts together what an agent says of its tool calls, from announcements, updates and requests.
package toolcall

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/model"
)

// OutputKept is how much of the end of a command's output is kept for display.
const OutputKept = 4 << 10

// rawOutputKeys are where agents put the text of a result that is an object.
var rawOutputKeys = []string{"output", "formatted_output", "stdout", "content", "text", "result", "error", "message"}

// Call is all that an agent has said about one tool call.
type Call struct {
	ID, Name, Title, Kind string
	Status                model.ToolStatus
	// Parent is the call that started the subagent which made this one.
	Parent string
	// FirstTitle is the announcement's title. AskedTitle is the request's, for display, if only that has said what the call is.
	FirstTitle, AskedTitle    string
	Input, Content, Locations gjson.Result
	// Requested is set once a permission request is laid over the call. The Earlier fields are then as they were before it.
	Requested                    bool
	EarlierKind                  string
	EarlierInput, EarlierContent gjson.Result
	Output                       string
	// RawOutput is the text of the tool's own result, for a call that has no content to show.
	RawOutput string
	ExitCode  *int
	Refused   bool
	// AllowedCommand is the command that the call was allowed to run.
	AllowedCommand string

	firstMeta, latestMeta gjson.Result
	arrival               int
}

// WithRequest returns the call as a permission request describes it, with what it omits filled in.
func (c Call) WithRequest(fields gjson.Result) Call {
	c.Requested, c.EarlierKind, c.EarlierInput, c.EarlierContent = true, c.Kind, c.Input, c.Content
	c.merge(fields, true)
	return c
}

// Meta reads a path of the latest _meta object, or else of the first.
func (c *Call) Meta(path string) gjson.Result {
	if value := c.latestMeta.Get(path); value.Exists() {
		return value
	}
	return c.firstMeta.Get(path)
}

// merge lays fields over the call. An empty field never erases. A null means
// "unchanged" in an update, but stays null in a permission request.
func (c *Call) merge(fields gjson.Result, keepNull bool) {
	fields.ForEach(func(key, value gjson.Result) bool {
		if field.Blank(value) || value.Type == gjson.Null && !keepNull {
			return true
		}

		// Copies let the frame, which may hold a huge result, be freed.
		own := func() gjson.Result { return gjson.Parse(strings.Clone(value.Raw)) }
		switch key.Str {
		case "toolCallId":
			c.ID = own().String()
		case "name":
			c.Name = own().Str
		case "title":
			c.Title, c.AskedTitle = own().Str, ""
		case "kind":
			c.Kind = own().Str
		case "status":
			status := model.ToolStatus(own().Str)
			if status == model.ToolPending || status == model.ToolRunning || status.Over() {
				c.Status = status
			}
		case "rawInput":
			c.Input = own()
		case "rawOutput":
			c.mergeResult(value)
		case "content":
			c.Content = own()
		case "locations":
			c.Locations = own()
		case "_meta":
			c.mergeMeta(value)
		}
		return true
	})
}

func (c *Call) mergeResult(result gjson.Result) {
	c.RawOutput = strings.Clone(model.Tail(resultText(result), OutputKept))
	if result.Get("type").Str != "shell_result" {
		return
	}
	// Qwen's content is a report for its model, which ends in process ids and not in the command's output.
	c.Output = c.RawOutput
	if code := result.Get("exitCode"); code.Type == gjson.Number {
		c.ExitCode = new(int(code.Int()))
	}
}

// resultText reads a tool's result, or a list of them from a call that does several things.
func resultText(result gjson.Result) string {
	var texts []string
	for _, item := range result.Array() {
		if text := cmp.Or(item.Str, field.First(item, rawOutputKeys...)); text != "" {
			texts = append(texts, model.Tail(text, OutputKept))
		}
	}
	return strings.Join(texts, "\n")
}

func (c *Call) mergeMeta(meta gjson.Result) {
	// Codex and Claude report the output of commands that they run themselves here.
	if data := field.First(meta, "terminal_output_delta.data", "terminal_output.data"); data != "" {
		c.Output = strings.Clone(model.Tail(c.Output+model.Tail(data, OutputKept), OutputKept))
	}
	if parent := meta.Get("claudeCode.parentToolUseId"); parent.Str != "" {
		c.Parent = field.Excerpt(parent, field.MaxID)
	}
	if code := meta.Get("terminal_exit.exit_code"); code.Type == gjson.Number {
		c.ExitCode = new(int(code.Int()))
	}
	if len(meta.Raw) <= 16*OutputKept {
		c.latestMeta = gjson.Parse(strings.Clone(meta.Raw))
		if !c.firstMeta.Exists() {
			c.firstMeta = c.latestMeta
		}
	}
}

func (c *Call) size() int {
	return len(c.Title) + len(c.FirstTitle) + len(c.Input.Raw) + len(c.Content.Raw) + len(c.Locations.Raw)
}

// Paths lists the first few files that the call says it is about.
func (c *Call) Paths() (paths []string) {
	const most = 10
	for _, location := range c.Locations.Array() {
		if path := location.Get("path").Str; path != "" && len(path) <= field.MaxID && len(paths) < most {
			paths = append(paths, path)
		}
	}
	return paths
}

// Edits lists the diffs in the call's content, for display. It gives none if they are long: a turn's diff has them all.
func (c *Call) Edits() (edits []model.TextEdit) {
	const longest = 32 << 10
	if len(c.Content.Raw) > longest {
		return nil
	}
	for _, item := range c.Content.Array() {
		if item.Get("type").Str != "diff" {
			continue
		}
		edit := model.TextEdit{Path: item.Get("path").Str, New: item.Get("newText").Str}
		if old := item.Get("oldText"); old.Type == gjson.String {
			edit.Old = &old.Str
		}
		edits = append(edits, edit)
	}
	return edits
}
