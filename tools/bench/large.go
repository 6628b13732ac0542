package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func (l *lab) git(dir string, args ...string) {
	cmd := l.command(must(exec.LookPath("git")), append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
	cmd.Dir = dir
	output(cmd)
}

// makeRepository commits files of 2 KB of made-up words, a hundred to a folder, and packs them as a clone would have them.
func (l *lab) makeRepository(dir string, files int) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same files in every run
	for i := range files {
		var text strings.Builder
		for text.Len() < 2000 {
			fmt.Fprintf(&text, "word%d%c", random.IntN(1000), " \n"[random.IntN(10)/9])
		}
		name := filepath.Join(dir, fmt.Sprint("d", i/100), fmt.Sprint("f", i%100))
		check(os.MkdirAll(filepath.Dir(name), 0o700))
		check(os.WriteFile(name, []byte(text.String()), 0o600))
	}
	l.git(dir, "init", "-q")
	l.git(dir, "add", ".")
	l.git(dir, "-c", "gc.auto=0", "commit", "-qm", "first")
	l.git(dir, "gc", "-q")
}

// diskUse is the room that acpbot takes for the parts whose names have a prefix, as `acpbot gc` counts it.
func (l *lab) diskUse(prefixes ...string) (bytes int64) {
	var report struct {
		Disk []struct {
			Name  string `json:"name"`
			Bytes int64  `json:"bytes"`
		} `json:"disk"`
	}
	check(json.Unmarshal(output(l.command("acpbot", "gc", "--dry-run", "--json")), &report))
	for _, part := range report.Disk {
		for _, prefix := range prefixes {
			if strings.HasPrefix(part.Name, prefix) {
				bytes += part.Bytes
			}
		}
	}
	return bytes
}

func sizeOf(dir string) (bytes int64) {
	check(filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

func measureLarge(l *lab) {
	l.makeRepository(l.work(), 50_000)
	l.startHost()
	status := func() time.Duration {
		began := time.Now()
		l.git(l.work(), "status", "--short")
		return time.Since(began)
	}
	edit := func() time.Duration { return l.timed(0, "acpbot", "run", "--session", "s", "sh echo more >>d7/f7") }
	forget := func() { output(l.command("acpbot", "session", "rm", "s")) } // and with it the snapshots

	edit()
	took := alternate(7, status, func() time.Duration {
		forget()
		return edit()
	}, edit)
	git, first, later := took[0], took[1], took[2]
	row("50,000 tracked files: a session's first turn, which edits one", "10 times `git status`", first.times(git) <= 10,
		"%s, %.1f times its %s", first, first.times(git), git)
	row("there, later turns", "3 times", later.times(git) <= 3, "%s, %.1f times", later, later.times(git))
	share := 100 * float64(l.diskUse("snapshots")) / float64(sizeOf(filepath.Join(l.work(), ".git")))
	row("there, the disk that snapshots take", "15% of `.git`", share <= 15, "%.1f%%", share)

	other := filepath.Join(l.dir, "other")
	l.makeRepository(other, 10)
	elsewhere := func() time.Duration { // removing a session is what wants the snapshots for itself
		began := time.Now()
		output(l.command("acpbot", "run", "--session", "other", "--cwd", other, "text hello"))
		output(l.command("acpbot", "session", "rm", "other"))
		return time.Since(began)
	}
	took = alternate(7, elsewhere, func() time.Duration {
		forget()
		output(l.command("acpbot", "run", "--detach", "--session", "s", "text hello"))
		defer func() { output(l.command("acpbot", "session", "wait", "s")) }()
		return elsewhere()
	})
	alone, meanwhile := took[0], took[1]
	row("a turn in another repository, and its removal, during that first snapshot", "no wait: at most 3 times as long, as it shares the cores",
		meanwhile.times(alone) <= 3, "%s, %.1f times its %s alone", meanwhile, meanwhile.times(alone), alone)
}
