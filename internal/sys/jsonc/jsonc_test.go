package jsonc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/sys/workspace"
)

func TestReadFile(t *testing.T) {
	path := filepath.Join(workspace.Resolve(t.TempDir()), "settings.json")
	if got, err := ReadFile(path); got != nil || err != nil {
		t.Errorf("a missing file: %q, %v", got, err)
	}

	nested := strings.Repeat("[", maxBrackets) + strings.Repeat("]", maxBrackets)
	for _, c := range []struct{ content, want, failure string }{
		{"\ufeff \r\n", "", ""},
		{"\ufeff{\r\n\"a\": [1,], /* b */\r\n} // c", `{"a":[1]}`, ""},
		{"\n\n{\"a\":", "", "line 4"},
		{nested, nested, ""},
		{"[" + nested + "]", "", "more than 50000 brackets"},
	} {
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadFile(path)
		if c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
			t.Errorf("%.40q: %v, want %q", c.content, err, c.failure)
		}
		if c.failure == "" && (err != nil || strings.Join(strings.Fields(string(got)), "") != c.want) {
			t.Errorf("%.40q: %.40q, %v", c.content, got, err)
		}
	}
}
