package highlight

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"acpbot/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(200)
	m.Run()
}

// marked writes each token as a letter for its class, and its text in brackets.
func marked(s Scanner, text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		out, done := "", 0
		for _, t := range s.Line(line) {
			out += line[done:t.Start] + string(" cs#kn"[t.Class]) + "‹" + line[t.Start:t.End] + "›"
			done = t.End
		}
		lines = append(lines, out+line[done:])
	}
	return strings.Join(lines, "\n")
}

func TestTokens(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.go", `func f() { return "a\"//" + x.map } // é`, `k‹func› n‹f›() { k‹return› s‹"a\"//"› + x.map } c‹// é›`},
		{"a.go", "x := `one\n\nif` /* a\nb */ 1.5", "x := s‹`one›\n\ns‹if`› c‹/* a›\nc‹b */› #‹1.5›"},
		{"src/A.PY", "def f(): return None # no", "k‹def› n‹f›(): k‹return› #‹None› c‹# no›"},
		{"a.rs", "fn f<'a>(x: &'a str) { 'x' }", "k‹fn› f<'a>(x: &'a str) { s‹'x'› }"},
		{"a.sh", "echo $# it's # why", "echo $# it's c‹# why›"},
		{"a.json", `{"a": "b", "c": null}`, `{n‹"a"›: s‹"b"›, n‹"c"›: #‹null›}`},
		{"a.yml", "- runs-on: a:b", "- n‹runs-on›: a:b"},
		{"a.sql", "Select 1 -- x", "k‹Select› #‹1› c‹-- x›"},
		{"a.html", `<a href="x">it's</a>`, `<n‹a› href=s‹"x"›>it's</n‹a›>`},
		{"x/Dockerfile", "FROM scratch", "k‹FROM› scratch"},
		{"a.js", "'open\nif", "s‹'open›\nk‹if›"},
		{"notes.txt", `if "x"`, `if "x"`},
	} {
		if got := marked(ForFile(c.file), c.text); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestPaintingKeepsTheText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, "'", "`", `\`, "/*", "*/", "//", " #", "--", "if", "1.", "語", " ", "(", ":", "<", `"""`})
	rapid.Check(t, func(t *rapid.T) {
		name, _, _ := strings.Cut(rapid.SampledFrom(languages()).Draw(t, "language").names, " ")
		scanner := ForLanguage(name)
		for range 3 {
			line := strings.Join(rapid.SliceOf(pieces).Draw(t, "line"), "")
			if got := ansi.Strip(scanner.Paint(line)); got != line {
				t.Fatalf("%q became %q", line, got)
			}
		}
	})
}
