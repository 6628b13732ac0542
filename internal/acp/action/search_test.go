package action

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
)

// The messages have the shape of the real agents' own.
func TestWhatASearchOpens(t *testing.T) {
	all := &model.Search{}
	only := func(globs ...string) *model.Search { return &model.Search{Globs: globs} }
	gemini := func(tool, title string) string { return `"toolCallId":"` + tool + `__1","title":"` + title + `"` }
	qwen := func(tool, input string) string { return `"_meta":{"toolName":"` + tool + `"},"rawInput":` + input }
	for _, c := range []struct {
		agent, message, path string
		search               *model.Search
	}{
		{"gemini", gemini("glob", "'*.txt'"), "/w", nil},
		{"gemini", gemini("glob", "'a' within ../x"), "", nil},
		{"gemini", gemini("grep_search", "'KEY'"), "/w", all},
		{"gemini", gemini("grep_search", "'process.env'"), "/w", all},
		{"gemini", gemini("grep_search", "'KEY' in *.go within src"), "/w/src", only("*.go")},
		{"gemini", gemini("grep_search", "'it's' within my docs"), "/w/my docs", all},
		{"gemini", gemini("grep_search", "'KEY' in ../*"), "", only("../*")},
		{"gemini", gemini("grep_search", "'KEY' within ../x"), "", all},
		{"gemini", gemini("grep_search", "'KEY' within a/.../z"), "", all},
		{"gemini", gemini("grep_search", "'KEY|' within src'"), "", all},
		{"gemini", gemini("grep_search", "'KEY' in {*,' in x}"), "", all},
		{"gemini", gemini("grep_search", "'KEY' in {*,a within src}"), "", all},
		{"qwen", qwen("glob", `{"pattern":"*"}`), "/w", nil},
		{"qwen", qwen("list_directory", `{"path":"/w/src"}`), "/w/src", nil},
		{"qwen", qwen("grep_search", `{"pattern":"KEY"}`), "/w", all},
		{"qwen", qwen("grep_search", `{"pattern":"KEY","path":"src","glob":"*.{go,md}"}`), "/w/src", only("*.{go,md}")},
		{"qwen", qwen("grep_search", `{"pattern":"KEY","no_ignore":true}`), "/w", &model.Search{NoIgnore: true}},
		{"opencode", `"title":"glob","rawInput":{"pattern":"*"}`, "/w", nil},
		{"opencode", `"title":"grep","rawInput":{"pattern":"KEY","include":"*.go"}`, "/w", only("*.go")},
		{"claude", `"name":"Grep","rawInput":{"pattern":"KEY","glob":"*.go,*.json"}`, "/w", only("*.go,*.json", "*.go", "*.json")},
		{"claude", `"name":"Grep","rawInput":{"pattern":"KEY","glob":"!*.go"}`, "/w", all},
		{"claude", `"name":"Grep","rawInput":{"pattern":"KEY","glob":"!a *.go"}`, "/w", only("*")},
		{"grok", `"rawInput":{"pattern":"KEY"}`, "/w", all},
		{"unknown", `"rawInput":{"query":"KEY","path":"/w"}`, "/w", all},
		{"unknown", `"rawInput":{"query":"KEY"}`, "", all},
	} {
		var calls toolcall.Tracker
		r := Reader{Profile: profile.Named(c.agent), Dir: "/w"}
		if c.agent != "gemini" {
			c.message += `,"toolCallId":"t"`
		}
		_, call := calls.Apply(gjson.Parse(`{"kind":"search",`+c.message+`}`), true)
		got := r.Request(call)
		if got.Kind != model.KindRead || strings.Join(got.Paths, " ") != c.path || !reflect.DeepEqual(got.Search, c.search) {
			t.Errorf("%s: got a %s of %q with %+v", c.message, got.Kind, got.Paths, got.Search)
		}
	}
}
