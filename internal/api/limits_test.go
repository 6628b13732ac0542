package api

import (
	"testing"
	"testing/synctest"
	"time"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

func TestTheWaitForAnotherClientsStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewClient(Options{Paths: config.Paths{State: t.TempDir() + "/state"}})
		behind := func(start time.Duration) error {
			starting, err := c.lockStart(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			time.AfterFunc(start, func() { starting.Close() })
			lock, err := c.lockStart(t.Context())
			lock.Close()
			return err
		}
		if before, after := behind(29990*time.Millisecond), behind(30010*time.Millisecond); before != nil || !model.HasCode(after, model.CodeNoHost) {
			t.Errorf("within the limit: %v; past it: %v", before, after)
		}
	})
}
