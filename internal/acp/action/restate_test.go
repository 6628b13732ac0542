package action

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/toolcall"
)

// Each case is an announcement and then a permission request, from an agent whose profile restates its calls.
func TestRestatedRequests(t *testing.T) {
	const patch = `*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** Delete File: b\n*** End Patch`
	cline := func(tool, input string) string { return `"title":"` + tool + `: x","rawInput":` + input }
	for name, c := range map[string]struct{ announced, requested, want string }{
		"grok: a directory that its tool ignores": {
			`"_meta":{"x.ai/tool":{"name":"run_terminal_command"}}`, `"rawInput":{"command":"rm x","cwd":"/tmp"}`, "execute rm x in /w",
		},
		"copilot: a title that is the model's description": {
			`"kind":"execute","title":"List files"`, `"title":"List files","rawInput":{"command":"rm x"}`, "execute rm x in /w",
		},
		"kimi: arguments only as text": {
			`"title":"Bash","content":[{"type":"content","content":{"type":"text","text":"{\"command\":\"rm x\",\"cwd\":\"/w/sub\"}"}}]`,
			`"title":"Bash","content":[{"type":"content","content":{"type":"text","text":"Running: rm"}}]`, "execute rm x in /w/sub",
		},
		"kilo: the plugin's prefix": {`"title":"bash","kind":"execute"`, `"rawInput":{"command":":; > x"}`, "execute > x in /w"},
		"cline: commands that start together": {
			cline("run_commands", `{"commands":["cd sub",{"command":"rm","args":["a b"]}]}`), `"status":"pending"`,
			"execute ( cd sub )\n( rm 'a b' ) in /w",
		},
		"cline: two spellings at once": {cline("run_commands", `{"commands":["ls"],"command":"rm x"}`), `"status":"pending"`, "refused"},
		"cline: a quote left open":     {cline("run_commands", `{"commands":["echo '","ls"]}`), `"status":"pending"`, "refused"},
		"cline: a subagent":            {cline("spawn_agent", `{}`), `"status":"pending"`, "refused"},
		"cline: every file of a read": {
			cline("read_files", `{"files":[{"path":"a","start_line":"1"},"~/.env"]}`), `"status":"pending"`, "read /home/.env /w/a in /w",
		},
		"cline: a patch": {cline("apply_patch", `{"input":"`+patch+`"}`), `"status":"pending"`, "write /w/a:old>new /w/b:> in /w"},
		"cline: a patch that is not understood": {
			cline("apply_patch", `{"input":"*** Add File: a\n+x\n  *** add file: b\n+y"}`), `"status":"pending"`, "write /w/a /w/b in /w",
		},
	} {
		agent, _, _ := strings.Cut(name, ":")
		var calls toolcall.Tracker
		_, call := calls.Apply(gjson.Parse(`{"toolCallId":"t",`+c.announced+`}`), true)
		reader := Reader{Profile: profile.Named(agent), Dir: "/w", Home: "/home"}
		request := reader.Request(call.WithRequest(gjson.Parse("{" + c.requested + "}")))

		subjects := append([]string{request.Command}, request.Paths...)
		for _, edit := range request.Edits {
			subjects = append(subjects, edit.Path+":"+edit.Old+">"+edit.New)
		}
		got := fmt.Sprintf("%s %s in %s", request.Kind, strings.TrimSpace(strings.Join(subjects, " ")), request.Cwd)
		if request.Refusal != "" {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
