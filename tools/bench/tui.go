package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// measureTUI runs the TUI's own benchmarks. They time a key up to its laid-out screen, which cannot be seen from
// outside: Bubble Tea writes to the terminal on a timer of its own.
func measureTUI(l *lab) {
	const keyLimit, diffLimit = 2 * time.Millisecond, 100 * time.Millisecond
	printed := output(exec.CommandContext(l.ctx, "go", "test", "acpbot/internal/tui", "-run=^$", "-bench=KeyPress|OpenDiff", "-count=3"))

	for _, c := range []struct {
		work, benchmarks string
		limit            time.Duration
	}{
		{"the TUI at 240x60 with 100,000 events: the slowest kind of key press", `KeyPress/`, keyLimit},
		{"there, a key press in a diff of 10,000 lines", `KeyPressInADiff`, keyLimit},
		{"opening that diff and going to its end, on the changes screen", `OpenDiff/changes/`, diffLimit},
		{"the same on a card", `OpenDiff/card/`, diffLimit},
	} {
		took := slowestBenchmark(printed, c.benchmarks)
		row(c.work, fmt.Sprintf("under %d ms", c.limit.Milliseconds()), took < c.limit, "%s", ms(took))
	}
}

// slowestBenchmark reads the output of go test, and returns the highest median among the benchmarks whose names begin so.
func slowestBenchmark(printed []byte, prefix string) (slowest time.Duration) {
	runs := map[string]samples{}
	line := regexp.MustCompile(`(?m)^Benchmark(` + prefix + `\S*)\s+\d+\s+([\d.]+) ns/op`)
	for _, match := range line.FindAllStringSubmatch(string(printed), -1) {
		runs[match[1]] = append(runs[match[1]], time.Duration(must(strconv.ParseFloat(match[2], 64))))
	}
	if len(runs) == 0 {
		check(fmt.Errorf("no benchmark %s ran:\n%s", prefix, printed))
	}

	for _, timings := range runs {
		slowest = max(slowest, timings.median())
	}
	return slowest
}
