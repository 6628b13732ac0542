package profile

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/toolcall"
	"acpbot/internal/sys/workspace"
)

func TestEveryProfileIsComplete(t *testing.T) {
	for p := range All() {
		if p.Name == "" || p.Rank == 0 || p.Unasked == "" || Named(p.Name) != p {
			t.Errorf("%q lacks a rank, a word on what it does unasked, or a name of its own", p.Name)
		}
	}
}

func TestAgentsKeepTheirOrder(t *testing.T) {
	want := []string{"claude", "codex", "gemini", "opencode", "qwen", "grok", "copilot", "kimi", "kilo", "cline", "demo"}
	var got []string
	for p := range All() {
		if slices.Contains(want, p.Name) {
			got = append(got, p.Name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAPlanIsCut(t *testing.T) {
	whole := strings.Repeat("x", 256<<10)
	for plan, want := range map[string]string{whole: whole, whole + "y": whole + "…"} {
		exchange, err := grokPlan(gjson.Parse(`{"planContent":"` + plan + `"}`))
		if err != nil || exchange.Action.Detail != want {
			t.Errorf("%d bytes became %d, %v", len(plan), len(exchange.Action.Detail), err)
		}
	}
}

func TestOpencodeIsNotStartedBesideAPlugin(t *testing.T) {
	for _, c := range []struct {
		file, content string
		refused       bool
	}{
		{".opencode/plugin/a.js", "", true},
		{".opencode/plugins/.a.ts", "", true},
		{".opencode/command/a.md", "", false},
		{"opencode.json", `{"\u0070lugin":["a"],"plugin":[]}`, true},
		{".opencode/opencode.jsonc", `{"plugins" /* c */ :["./a.js",],}`, true},
		{"opencode.json", `{"model":`, true},
		{"opencode.jsonc", "\ufeff{\r\n\"plugin\":[], // none\r\n}", false},
		{"opencode.json", "", false},
		{"opencode.json", strings.Repeat("[", 20<<20), true},
	} {
		home := workspace.Resolve(t.TempDir())
		if err := workspace.Put(home+"/repo/"+c.file, c.content); err != nil {
			t.Fatal(err)
		}
		if err := opencodeLoadsPlugin(home+"/repo/sub", []string{"HOME=" + home}); (err != nil) != c.refused {
			t.Errorf("%s with %.80q: %v", c.file, c.content, err)
		}
	}
}

func TestKimisArgumentsMayNestWithoutEnd(t *testing.T) {
	content := gjson.Parse(`[{"content":{"text":"` + strings.Repeat("[", 20<<20) + `"}}]`)
	if call := restateKimi(toolcall.Call{FirstTitle: "Bash", Content: content}); call.Input.IsArray() {
		t.Error("the brackets were taken for arguments")
	}
}
