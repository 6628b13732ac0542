package patch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func outline(files []File) string {
	var lines []string
	for _, file := range files {
		lines = append(lines, fmt.Sprintf("[%s|%s]", file.Path, file.Fate))
		for _, row := range file.Rows {
			lines = append(lines, fmt.Sprintf("%d,%d%s%s", row.Old, row.New, row.Sign(), row.Text))
		}
	}
	return strings.Join(lines, "; ")
}

func TestParse(t *testing.T) {
	for diff, want := range map[string]string{
		"": "",
		"diff --git a/a b b/a b\nindex 1..2 100644\n--- a/a b\t\n+++ b/a b\t\n@@ -7,2 +7,2 @@ func f\n x\n-y\n\\ No newline\n+z\n": "[a b|]; " +
			"0,0@@ func f; 7,7 x; 8,0-y; 0,0No newline; 0,8+z",
		"diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nnew file mode 100755\nBinary files /dev/null and b/x differ\n": "[é|new executable file]; " +
			"0,0a binary file",
		"diff --git a/x b/x\nold mode 100644\nnew mode 100755\n": "[x|]; 0,0old mode 100644; 0,0new mode 100755",
		"diff --git a/x b/x\ndeleted file mode 100644\n--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n" +
			"diff --git a/x b/x\nnew file mode 120000\n--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+b\n": "[x|deleted, new link]; 1,0-a; 0,1+b",
		// Content that looks like a header stays content.
		"--- /f\n+++ /f\n@@ -1 +1 @@\n--- /g\n+++ /g\n@@ -5 +5 @@\n-a\n+b\n": "[/f|]; 1,0--- /g; 0,1+++ /g; 0,0@@ ; 5,0-a; 0,5+b",
		"── a (new file)\n@@ -0,0 +1 @@\n+x\n── b\n@@ -1 +1,0 @@\n-y\n":      "[a|new file]; 0,1+x; [b|]; 1,0-y",
		"--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n+extra\n":                        "[b|was a]; 1,0-x; 0,1+y; 0,0+extra",
		"-old\n\nwords\n@@ nonsense":                                         "[|]; 0,0-old; 0,0; 0,0words; 0,0@@ nonsense",
	} {
		if got := outline(Parse(diff)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", diff, got, want)
		}
	}
}

func TestPartners(t *testing.T) {
	rows := Parse("-a\n-b\n\\ No newline\n+c\n-d\n+e\n+f\n-g\n h\n+i\n")[0].Rows
	if got := Partners(rows); !slices.Equal(got, []int{3, -1, -1, 0, 5, 4, -1, -1, -1, -1}) {
		t.Errorf("got %v", got)
	}
}

func TestChangedWords(t *testing.T) {
	inOld, inNext := ChangedWords("légal = info;", "légal = debug;")
	if !slices.Equal(inOld, []Span{{9, 13}}) || !slices.Equal(inNext, []Span{{9, 14}}) {
		t.Errorf("got %v and %v", inOld, inNext)
	}
	if inOld, _ = ChangedWords("nothing alike", "wholly different"); inOld != nil {
		t.Errorf("got %v", inOld)
	}
}

func TestPrompt(t *testing.T) {
	rows := Parse("@@ -3,2 +4,3 @@\n a\n-b\n+c\n+d\n")[0].Rows
	got := Prompt([]Comment{{"x.go", rows[1:4], "Why?"}, {"x.go", rows[1:2], "Keep this."}})
	if !strings.HasSuffix(got, "\n\nx.go:5-6\n> -b\n> +c\n> +d\nWhy?\n\nx.go:4 (removed)\n> -b\nKeep this.") {
		t.Error(got)
	}
	long := Prompt([]Comment{{"x", slices.Repeat(rows[:1], 21), "All of it."}})
	if strings.Count(long, ">  a\n") != 20 || !strings.Contains(long, "(and 1 more)") {
		t.Error(long)
	}
}
