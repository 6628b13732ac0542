package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"acpbot/internal/model"
)

func put(tb testing.TB, path, text string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	must(tb, os.WriteFile(path, []byte(text), 0o644))
}

func search(folder string, globs ...string) model.Action {
	return model.Action{Kind: model.KindRead, Paths: []string{folder}, Search: &model.Search{Globs: globs}}
}

func TestASearchIsAReadOnlyIfItOpensNoSecret(t *testing.T) {
	s := fixture(t)
	expectLines(t, s, map[string]string{
		"read": `
			grep -r KEY src
			grep -r KEY --include=*.go .
			grep -rn --include '*.go' --include '*.md' KEY
			grep -r KEY --exclude=.env --exclude-dir=keys .
			rg KEY src
			rg -t go KEY
			rg -g '*.go' KEY
			rg -g '!keys' KEY
			ls | rg KEY
			rg --files
			ls -R
			find . -name '*.key'
			find src -name '*.go' | xargs grep -n TODO
			find . -type f -name '*.go' -print0 | xargs -0 grep -n TODO
			find . -name '*.go' | sort | xargs wc -l
			find . -name '*.go' -exec grep -n TODO {} +
			rg --files src | xargs cat
			diff -r src src`,
		"ask": `
			grep -r KEY .
			grep -rl KEY
			grep KEY -R keys
			egrep --recursive KEY ./
			grep -d recurse KEY .
			grep -r KEY src/..
			grep -r KEY *
			grep -r KEY --exclude=.env .
			grep -r KEY --include='*.go' --include='*.k*' .
			cd keys && grep -r KEY
			rg KEY
			rg -g '!keys' --hidden KEY
			rg -g '!keys' -uu KEY
			rg -g '*' -g '!keys' KEY
			ag KEY
			git grep --untracked KEY
			diff -r keys src
			git diff --no-index keys src
			find . -type f | xargs grep KEY
			find . -name '*.go' -o -name '*.key' | xargs cat
			find keys -exec cat {} +
			find . -name 'k*' | xargs grep -r KEY
			find src -name '*.go' | xargs rm
			find src -name '*.go' | sed s/src.lib.go/.env/ | xargs cat
			find src -printf '.env\n' | xargs cat
			cat main.go | xargs cat`,
	})

	put(t, s.Dir+"/src/deep/.env.local", "")
	put(t, s.Dir+"/odd/a .env b.go", "")
	expectLines(t, s, map[string]string{
		"read": "rg KEY src\nfind src -name '*.go' | xargs grep -n TODO",
		"ask":  "grep -r KEY src\nfind src -type f | xargs grep -n TODO\nfind odd -name '*.go' | xargs cat",
	})
}

func TestAGlobOfTooManyChoicesCountsAsOpeningAnything(t *testing.T) {
	s := fixture(t)
	put(t, s.Dir+"/long/"+strings.Repeat("a", 60), "")
	put(t, s.Dir+"/long/.env", "")
	most, endless := strings.Repeat("{a,a}", 10)+"b", strings.Repeat("{a,a}", 50)+"b"
	expectLines(t, s, map[string]string{
		"read": "rg KEY long\nrg -g '" + most + "' KEY long\nrg -g '!" + endless + "' KEY long",
		"ask":  "rg -g '" + endless + "' KEY long",
	})

	put(t, s.Dir+"/long/.ignore", "!"+endless)
	expectLines(t, s, map[string]string{"ask": "rg KEY long"})
}

func TestARuleDoesNotCoverASearchOfSecrets(t *testing.T) {
	s := fixture(t)
	s.ReadOnlyCommands, s.Allow = false, []string{"grep", "tar", "cp"}
	expectLines(t, s, map[string]string{"ruled": "grep -r KEY src", "ask": "grep -r KEY .\ntar cf - keys\ncp -r keys src"})
}

// checkout is a fixture whose secrets git ignores.
func checkout(t *testing.T) (s Settings, git func(args ...string)) {
	t.Helper()
	s = fixture(t)
	git = func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = s.Dir, []string{"HOME=" + s.Home, "GIT_CONFIG_NOSYSTEM=1"}
		must(t, cmd.Run())
	}
	put(t, s.Dir+"/.gitignore", ".env\r\n/keys/\r\n")
	git("init", "-q")
	git("add", "main.go", "src")
	return s, git
}

func TestSearchesThatPassOverIgnoredFiles(t *testing.T) {
	s, git := checkout(t)
	expectLines(t, s, map[string]string{
		"read": `
			rg -n x
			rg -n --hidden -S 'a|b' .
			rg -n "foo" -g '!*.lock' src main.go
			rg --files | head -50
			rg --files -g 'AGENTS.md'
			sed -n '1,200p' main.go
			sed -n '1,20p;40,60p' main.go
			nl -ba main.go | sed -n '10,40p'
			/bin/bash -lc 'pwd && ls -la && cat main.go'
			git status --short --branch
			git diff
			git diff --stat HEAD~1 -- src
			git log --oneline -n 5
			git grep -n KEY
			git ls-files | xargs wc -l`,
		"ask": "rg --no-ignore x\nrg -u x\nrg x keys\nrg -g '*' x\ngrep -r x .",
	})
	expect(t, s, search(s.Dir), "read")
	expect(t, s, search(s.Dir, "*"), "ask")
	expect(t, s, model.Action{Kind: model.KindRead, Paths: []string{s.Dir}, Search: &model.Search{NoIgnore: true}}, "ask")

	git("add", "-f", ".env")
	expectLines(t, s, map[string]string{"read": "git grep KEY -- src\ngit grep KEY -- '*.go'", "ask": "git grep KEY\ngit ls-files | xargs cat"})
}

func TestAnAgentsOwnSearch(t *testing.T) {
	s := fixture(t)
	for class, actions := range map[string][]model.Action{
		"read":  {search(s.Dir + "/src"), search(s.Dir, "*.go"), search(s.Dir + "/main.go"), on(model.KindRead, s.Dir)},
		"ask":   {search(s.Dir), search(s.Dir + "/keys"), search(s.Dir, "*.{go,key}"), search(s.Dir, "keys"), search(s.Dir + "/.env")},
		"block": {search(s.Home)},
	} {
		for _, action := range actions {
			expect(t, s, action, class)
		}
	}
}

func TestOwnFilesAreKnownByIdentity(t *testing.T) {
	s := fixture(t)
	must(t, os.Link(s.Home+"/.config/acpbot/token", s.Dir+"/alias"))
	expect(t, s, run("cat alias"), "block")
	expect(t, s, on(model.KindRead, s.Dir+"/alias"), "block")
	expect(t, s, run("cat ~/.CONFIG/AcpBot/token"), "block")
	expect(t, s, run("cat .ENV"), "ask")
}
