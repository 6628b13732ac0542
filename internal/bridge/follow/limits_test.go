package follow

import (
	"path/filepath"
	"testing"
	"testing/synctest"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/testkit/journaltest"
)

func TestUnsentLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := journaltest.Open(t)
		cfg, err := config.NewSource(filepath.Join(t.TempDir(), "config.toml"), nil)
		if err != nil {
			t.Fatal(err)
		}
		b, err := New(nil, cfg, j)
		if err != nil {
			t.Fatal(err)
		}
		notice := func(seq int64) error {
			return b.onEvent(t.Context(), model.Event{Seq: seq, Type: model.EventNotice, Text: "one\ntwo"}, func() {})
		}
		holds := func(cursor int64) {
			journaltest.Edit(t, j, func(tx journal.Tx) {
				if tx.Unsent() != 5000 || tx.Cursor("") != cursor {
					t.Errorf("%d are unsent at event %d, want 5000 at %d", tx.Unsent(), tx.Cursor(""), cursor)
				}
			})
		}
		journaltest.Edit(t, j, func(tx journal.Tx) {
			for range 4999 {
				tx.Post(journal.Outgoing{})
			}
		})
		if err := notice(1); err != nil {
			t.Fatal(err)
		}
		journaltest.HeldUntil(t, func() error { return notice(2) }, func() {
			holds(1)
			journaltest.Edit(t, j, func(tx journal.Tx) { tx.Take(1) })
		})
		holds(2)
	})
}
