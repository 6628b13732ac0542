package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func measureBinary(l *lab) {
	size := float64(must(os.Stat(filepath.Join(l.bin, "acpbot"))).Size()) / (1 << 20)
	row("release binary", "under 25 MiB", size < 25, "%.1f MiB", size)
	took := alternate(300,
		func() time.Duration { return l.timed(1, "acpbot", "--help") },
		func() time.Duration { return l.timed(0, "empty") })
	help, empty := took[0], took[1]
	row("`acpbot --help`", "at most 3.5 times an empty Go program", help.times(empty) <= 3.5, "%s, %.1f times its %s",
		help, help.times(empty), empty)
}

// turn returns the timing of a one-shot turn that must print so many bytes.
func (l *lab) turn(prompt string, prints int) func() time.Duration {
	return func() time.Duration { return l.timed(prints, "acpbot", "run", prompt) }
}

func (l *lab) acpxTurn(prompt string, prints int) func() time.Duration {
	acpx := installAcpx(l.ctx)
	return func() time.Duration {
		return l.timed(prints, acpx, "--format", "quiet", "--agent", "scripted-agent", "exec", prompt)
	}
}

func measureTurns(l *lab) {
	const prompt, prints = "text hello", len("hello")
	echo := l.turn(prompt, prints)
	l.startHost()
	took := alternate(15, echo, l.acpxTurn(prompt, prints), func() time.Duration {
		l.stopHost()
		return echo()
	})
	up, acpx, cold := took[0], took[1], took[2]
	row("one-shot echo turn, host up", "1/20 of acpx", acpx.times(up) >= 20, "%s, 1/%.0f of acpx's %s", up, acpx.times(up), acpx)
	row("the same, starting the host", "1/10 of acpx", acpx.times(cold) >= 10, "%s, 1/%.0f", cold, acpx.times(cold))
	l.makeRepository(l.work(), 100)
	took = alternate(15, echo, l.acpxTurn(prompt, prints))
	inRepo, acpx := took[0], took[1]
	row("the same, host up, in a git repository of 100 files with undo on", "1/25 of acpx", acpx.times(inRepo) >= 25,
		"%s, 1/%.0f of acpx's %s", inRepo, acpx.times(inRepo), acpx)
}

func measureChunks(l *lab) {
	const chunks, size = 50_000, 6
	burst := func(n int, peak *float64) func() time.Duration {
		return func() time.Duration {
			l.stopHost() // a new one, so that its peak is this turn's
			pid := l.startHost()
			took := l.turn(fmt.Sprint("burst ", n), n*size-1)()
			*peak = max(*peak, mebibytes("status", "VmHWM", pid))
			return took
		}
	}
	var peak, tenfoldPeak float64
	took := alternate(5, burst(chunks, &peak), l.acpxTurn(fmt.Sprint("burst ", chunks), chunks*size-1),
		burst(10*chunks, &tenfoldPeak))
	ours, acpx, tenfold := took[0], took[1], took[2]
	row("50,000 six-byte chunks, stored and printed", "1/15 of acpx; under 50 MiB", acpx.times(ours) >= 15 && peak < 50,
		"%s, 1/%.0f of acpx's %s; host peak %.0f MiB", ours, acpx.times(ours), acpx, peak)
	row("ten times that", "at most 12 times as long; at most 1.5 times the memory",
		tenfold.times(ours) <= 12 && tenfoldPeak <= 1.5*peak,
		"%s, %.1f times as long; %.0f MiB", tenfold, tenfold.times(ours), tenfoldPeak)
}
