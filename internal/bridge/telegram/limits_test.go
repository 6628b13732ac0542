package telegram

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"acpbot/internal/config"
	"acpbot/internal/testkit"
)

func TestPaceLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer := NewPacer(time.Second)
		for i := range burst {
			if !pacer.Ready().IsZero() {
				t.Fatalf("call %d of a burst must wait", i+1)
			}
			pacer.Spend()
		}
		if wait := time.Until(pacer.Ready()); wait != time.Second {
			t.Errorf("the call after a burst waits %s", wait)
		}
	})
}

// slowBot reaches a Telegram that answers every call after delay, and whose files have so many bytes.
func slowBot(t *testing.T, delay time.Duration, fileSize int) *Bot {
	t.Helper()
	b, err := New(config.Telegram{APIURL: "http://telegram.invalid"}, "12:hush")
	if err != nil {
		t.Fatal(err)
	}
	b.web.Transport = testkit.Slow{
		Delay: func(r *http.Request) time.Duration {
			if r.Body != nil {
				_, _ = io.Copy(io.Discard, r.Body)
			}
			if strings.HasSuffix(r.URL.Path, "/getFile") {
				return 0
			}
			return delay
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				_, _ = w.Write(make([]byte, fileSize))
			} else {
				_, _ = io.WriteString(w, `{"ok":true,"result":{}}`)
			}
		}),
	}
	return b
}

func TestTimeLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := func(m Message) func(*Bot) error {
			return func(b *Bot) error {
				_, err := b.Send(t.Context(), 1, 0, m)
				return err
			}
		}
		for name, c := range map[string]struct {
			limit time.Duration
			try   func(*Bot) error
		}{
			"a message":  {30 * time.Second, send(Message{Text: "x"})},
			"an upload":  {10 * time.Minute, send(Message{File: &File{Name: "a", Data: []byte("x")}})},
			"a download": {10 * time.Minute, func(b *Bot) error { return b.Download(t.Context(), "id", io.Discard) }},
		} {
			if before, after := c.try(slowBot(t, c.limit-1, 0)), c.try(slowBot(t, c.limit+1, 0)); before != nil || FaultOf(after) != Outage {
				t.Errorf("%s: within the limit: %v; past it: %v", name, before, after)
			}
		}
	})
}

func TestDownloadLimit(t *testing.T) {
	download := func(size int) error { return slowBot(t, 0, size).Download(t.Context(), "id", io.Discard) }
	if at, past := download(20<<20), download(20<<20+1); at != nil || FaultOf(past) != Refused {
		t.Errorf("at the limit: %v; past it: %v", at, past)
	}
}
