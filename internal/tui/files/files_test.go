package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestListedFileLimit(t *testing.T) {
	folder := fstest.MapFS{}
	for _, count := range []int{20_000, 20_001} {
		for i := range count {
			folder[fmt.Sprintf("%05d", i+1)] = &fstest.MapFile{}
		}
		if names, err := walk(t.Context(), folder); err != nil || len(names) != 20_000 || names[19_999] != "20000" {
			t.Errorf("of %d files, %d are offered, %v", count, len(names), err)
		}
	}
}

func TestDropped(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.png", "my shot (1).png", "it's"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for paste, want := range map[string]string{
		"D/a.png ":                         "D/a.png",
		"D/my shot (1).png":                "D/my shot (1).png",
		`D/my\ shot\ \(1\).png D/a.png`:    "D/my shot (1).png|D/a.png",
		`'D/my shot (1).png' 'D/it'\''s' `: "D/my shot (1).png|D/it's",
		"file://D/my%20shot%20(1).png\r\n": "D/my shot (1).png",
		"D/it's\nD/a.png\n":                "D/it's|D/a.png",
		"look at D/a.png":                  "",
		"D/a.png D/gone":                   "",
		"D":                                "",
		"files_test.go":                    "",
		"D/a.png; echo more":               "",
		" ":                                "",
		strings.Repeat("D/a.png ", 16<<10): "",
	} {
		got := strings.Join(Dropped(strings.ReplaceAll(paste, "D", dir)), "|")
		if got != strings.ReplaceAll(want, "D", dir) {
			t.Errorf("%.50q gave %q", paste, got)
		}
	}
}

func TestTyped(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	want := filepath.Join(dir, "it's a.png")
	if err := os.WriteFile(want, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{want, `it's a.png`, `"it's a.png"`, `./it\'s\ a.png`, `~/it's a.png`, `"~/it's a.png"`, `~/it\'s\ a.png`, `~/"it's a.png"`} {
		if got := Typed(dir, text); len(got) != 1 || filepath.Clean(got[0]) != want {
			t.Errorf("%s gave %q", text, got)
		}
	}
}
