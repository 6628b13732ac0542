package tui

import (
	"fmt"
	"strings"
	"testing"

	"acpbot/internal/model"
)

func BenchmarkKeyPress(b *testing.B) {
	for name, c := range map[string]struct{ first, keys []string }{
		"type":   {keys: []string{"x", "ctrl+w"}},
		"scroll": {keys: []string{"pgup"}},
		"open":   {keys: []string{"ctrl+o"}},
		"find":   {[]string{"ctrl+f", "carriage"}, []string{"enter"}},
		"miss":   {[]string{"ctrl+f", "zz"}, []string{"z", "backspace"}},
	} {
		b.Run(name, func(b *testing.B) {
			s := newStage(b, 240, 60)
			for events := 0; events < 100_000; events += 7 {
				for _, event := range conversation()[1:8] {
					s.transcript.add(event)
				}
			}
			s.press(c.first...)
			for i := 0; b.Loop(); i++ {
				if s.press(c.keys[i%len(c.keys)]); s.transcript.top == (position{}) {
					s.transcript.following = true
				}
			}
		})
	}
}

// longDiff has 10,000 lines of Go, of which a half are changed.
func longDiff() string {
	var diff strings.Builder
	diff.WriteString("--- /src/greeter/big.go\n+++ /src/greeter/big.go\n@@ -1,7500 +1,7500 @@\n")
	for i := range 2500 {
		fmt.Fprintf(&diff, " func step%d(name string) error { // what step %d does\n", i, i)
		fmt.Fprintf(&diff, "-\treturn fmt.Errorf(\"step %d failed for %%s\", name)\n", i)
		fmt.Fprintf(&diff, "+\treturn fmt.Errorf(\"step %d failed for %%q, which is not among the names that it knows\", normal(name))\n }\n", i)
	}
	return diff.String()
}

// BenchmarkOpenDiff goes from a diff's text to its first screen, and then to its last.
func BenchmarkOpenDiff(b *testing.B) {
	diff := longDiff()
	for name, open := range map[string]func(*stage){
		"changes": func(s *stage) { s.reviewOf(model.Changes{Diff: diff}) },
		"card": func(s *stage) {
			s.ask(model.Action{Kind: model.KindWrite, Paths: []string{"/src/greeter/big.go"}, Diff: diff})
			s.wait(guard)
			s.press(answerKey)
		},
	} {
		for _, width := range []int{80, 160} {
			b.Run(fmt.Sprint(name, "/", width), func(b *testing.B) {
				for b.Loop() {
					s := newStage(b, width, 50)
					open(s)
					s.press("end")
					s.mustShow(b, "step2499")
				}
			})
		}
	}
}

func BenchmarkKeyPressInADiff(b *testing.B) {
	s := newStage(b, 240, 60)
	s.reviewOf(model.Changes{Diff: longDiff()})
	for i := 0; b.Loop(); i++ {
		if s.press("down"); i%9000 == 0 {
			s.press("g")
		}
	}
}
