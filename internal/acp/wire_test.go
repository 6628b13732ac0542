package acp

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzBothSyntaxChecksAgree(f *testing.F) {
	for _, line := range []string{`{"a":[1,-0.5e3,true,null,"\u00e9\n"]}`, `{"a":01}`, `{"a":"\x"}`, "{\"a\":\"\x01\"}", "{\"a\":\"\xff\"}", `{"a":1,}`, `{} {}`, `{"a":-}`} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if valid(line) != json.Valid(line) {
			t.Errorf("%q: valid is %v", line, valid(line))
		}
	})
}

func TestAnEndlessNestIsSkipped(t *testing.T) {
	if _, ok := split([]byte(`{"jsonrpc":"2.0","params":`+strings.Repeat("[", 32<<20)), false); ok {
		t.Error("it was read")
	}
}

// obliging answers every request at once.
type obliging struct{ receiver }

func (obliging) requested(string, gjson.Result) reply {
	return func(context.Context) (any, error) { return true, nil }
}

func TestARequestIsNoLongerOpenOnceItsAnswerCanBeRead(t *testing.T) {
	agent, toAgent := io.Pipe()
	defer agent.Close()
	w := newWire(toAgent, obliging{}, new(tracer), slog.New(slog.DiscardHandler))
	w.dispatch(t.Context(), frame{id: "1", method: "m"})
	if _, err := agent.Read(make([]byte, 1)); err != nil || len(w.slots) > 0 {
		t.Errorf("%d requests are open, %v", len(w.slots), err)
	}
}
