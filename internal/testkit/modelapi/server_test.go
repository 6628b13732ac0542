package modelapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// post returns the answer's events as a JSON array. An answer that is no stream is one event.
func post(t *testing.T, s *Server, path, body string) string {
	t.Helper()
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(body)))
	if w.Code != http.StatusOK {
		t.Fatalf("status %d: %s", w.Code, w.Body)
	}
	var events []string
	for line := range strings.Lines(w.Body.String()) {
		if line = strings.TrimPrefix(line, "data: "); line[0] == '{' {
			events = append(events, line)
		}
	}
	return "[" + strings.Join(events, ",") + "]"
}

func TestEachAPIFollowsAScript(t *testing.T) {
	const (
		anthropicTools = `"tools":[{"name":"Bash","input_schema":{"properties":{"command":{}}}}]`
		anthropicUser  = `,{"role":"user","content":%q}`
		anthropicTool  = `,{"role":"user","content":[{"type":"tool_result","content":[{"type":"text","text":"ok"}]}]}`
	)
	for _, api := range []struct{ name, path, body, user, result, call, wantCall, text string }{
		{
			"anthropic", "/v1/messages?beta=true", `{"stream":true,` + anthropicTools + `,"messages":[{}%s]}`, anthropicUser, anthropicTool,
			"[1.content_block.name,2.delta.partial_json.@fromstr]", `["Bash",{"command":"make"}]`, "2.delta.text",
		},
		{
			"anthropic, whole", "/v1/messages", `{` + anthropicTools + `,"messages":[{}%s]}`, anthropicUser, anthropicTool,
			"0.content.0.[name,input]", `["Bash",{"command":"make"}]`, "0.content.0.text",
		},
		{
			"chat", "/v1/chat/completions", `{"stream":true,"tools":[{"function":{"name":"bash","parameters":{"properties":{"command":{}}}}}],"messages":[{"content":null}%s]}`,
			`,{"role":"user","content":[{"text":%q}]}`, `,{"role":"tool","content":"ok"}`,
			"0.choices.0.delta.tool_calls.0.function.[name,arguments.@fromstr]", `["bash",{"command":"make"}]`, "0.choices.0.delta.content",
		},
		{
			"responses", "/v1/responses", `{"tools":[{"name":"exec_command","parameters":{"properties":{"cmd":{}}}}],"input":[{}%s]}`,
			`,{"role":"user","content":[{"text":%q}]}`, `,{"type":"function_call_output","output":"ok"}`,
			"2.item.[name,arguments.@fromstr]", `["exec_command",{"cmd":"make"}]`, "3.item.content.0.text",
		},
		{
			"gemini", "/v1beta/models/m:streamGenerateContent?alt=sse",
			`{"tools":[{"functionDeclarations":[{"name":"run_shell_command","parametersJsonSchema":{"properties":{"command":{}}}}]}],"contents":[{}%s]}`,
			`,{"role":"user","parts":[{"text":%q}]}`, `,{"role":"user","parts":[{"functionResponse":{"response":"ok"}}]}`,
			"0.candidates.0.content.parts.0.functionCall.[name,args]", `["run_shell_command",{"command":"make"}]`, "0.candidates.0.content.parts.0.text",
		},
	} {
		t.Run(api.name, func(t *testing.T) {
			var s Server
			history := fmt.Sprintf(api.user, "Please "+s.Script("build it", Run("make")))
			next := func(more, path string) string {
				history += more
				return gjson.Get(post(t, &s, api.path, fmt.Sprintf(api.body, history)), path).String()
			}
			if got := next("", api.call); got != api.wantCall {
				t.Errorf("the step is %s", got)
			}
			if got := next(api.result+fmt.Sprintf(api.user, "<context of=agent>build it</context>"), api.text); strings.ReplaceAll(got, `"`, "") != "The tool said: ok" {
				t.Errorf("after the last step: %s", got)
			}
			if got := next(fmt.Sprintf(api.user, "<note>x</note> is a <b> c?"), api.text); got != "You said: is a <b> c?" {
				t.Errorf("with no script: %s", got)
			}
			if !s.Heard("Please build") || s.Heard("destroy") {
				t.Errorf("it heard %q", s.heard)
			}
			if s.Forget(); s.Heard("Please build") {
				t.Error("it did not forget")
			}
		})
	}
}

func TestStepsUseTheAgentsOwnTools(t *testing.T) {
	ping := MCP("lab", "ping", `{"n":1}`)
	for _, c := range []struct {
		step        Step
		offer, want string
	}{
		{ping, "Bash", `mcp__lab__ping {"n":1}`},
		{ping, "mcp_lab_ping", `mcp_lab_ping {"n":1}`},
		{ping, "tool_call", `tool_call {"name":"mcp__lab__ping","arguments":{"n":1}}`},
		{ping, "exec_command", `mcp__lab ping {"n":1}`},
		{ping, "lab-ping", `lab-ping {"n":1}`},
		{ping, "use_tool", `use_tool {"tool_name":"lab__ping","tool_input":{"n":1}}`},
		{Run("ls"), "run_commands", `run_commands {"commands":["ls"]}`},
		{Write("a", "b"), "apply_patch", "apply_patch *** Begin Patch *** Add File: a +b *** End Patch"},
		{Read("a"), "Bash", "The agent offers none of the tools [Read read read_file view]."},
	} {
		r := c.step(toolbox{{name: c.offer}})
		if got := strings.Join(strings.Fields(fmt.Sprintln(r.text, r.namespace, r.tool, string(r.arguments), r.freeform)), " "); got != c.want {
			t.Errorf("with %s: got %s, want %s", c.offer, got, c.want)
		}
	}
}
