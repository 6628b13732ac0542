package view

import "testing"

func TestATitleSpellsOutOnlyWhatCouldHarm(t *testing.T) {
	if got, want := Title("Fix \u2764\ufe0f a\u200db\x1b[2J\u202e\n"), "Fix \u2764 ab"+`\x1b[2J\u202e\n`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
