package acp

import (
	"encoding/json"
	"strings"
	"testing"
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
