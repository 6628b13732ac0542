package command

import "testing"

func TestBriefHeadersKeepContentThatLooksLikeOne(t *testing.T) {
	const (
		first  = "diff --git a/a b/a\nnew file mode 100755\n"
		noise  = "index 0000000..126a5ac\n--- /dev/null\n+++ b/a\n"
		hunk   = "@@ -1,2 +1,2 @@\n diff x\n--- a comment\n+++ counter\n"
		second = "diff --git a/b b/b\nBinary files a/b and b/b differ\n"
	)
	if got := briefHeaders(first + noise + hunk + second); got != first+hunk+second {
		t.Errorf("got:\n%s", got)
	}
}
