package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

const askToMake = `perm {"toolCallId":"t","kind":"execute","rawInput":{"command":"make all"}}`

// answerCard has an agent ask, allows it, and waits for the turn to end.
func (l *lab) answerCard(session string) time.Duration {
	began := time.Now()
	l.promptAndAllow(session, askToMake)
	return time.Since(began)
}

// fillHistory leaves a stopped host with copies of one closed session, which had five turns with a card each, some time ago.
func (l *lab) fillHistory(sessions int, age time.Duration) {
	l.stopHost()
	check(os.RemoveAll(l.paths.State))
	l.startHost()
	for range 5 {
		l.answerCard("original")
	}
	must(l.host.Sessions().Close(l.ctx, "original"))
	l.stopHost()

	db := must(sqlite.OpenWriter(l.paths.Database()))
	defer db.Close()
	check(db.Run(func(tx *sqlite.Tx) error {
		tx.Exec("UPDATE events SET body = json_set(body, '$.time', ?)", time.Now().Add(-age).UTC().Format(time.RFC3339))
		for i := 1; i < sessions; i++ {
			for _, copyRows := range []string{
				"sessions (name, body) SELECT ?1, replace(body, 'original', ?1) FROM sessions WHERE name",
				"events (session, body) SELECT ?1, replace(body, 'original', ?1) FROM events WHERE session",
				"approvals SELECT id || ?1, ?1, state, replace(body, 'original', ?1) FROM approvals WHERE session",
				"audit (time, session, decision, body) SELECT time, ?1, decision, replace(body, 'original', ?1) FROM audit WHERE session",
				"turns (session, digest, state, position, after, number, body) SELECT ?1, digest, state, position, after, number, body FROM turns WHERE session",
			} {
				tx.Exec("INSERT INTO "+copyRows+" = 'original'", fmt.Sprint("copy-", i))
			}
		}
		tx.Exec("UPDATE indexed SET seq = (SELECT max(seq) FROM events)") // a host would have got that far long ago
		return nil
	}))
}

func measureRetention(l *lab) {
	const old = 100 * 24 * time.Hour
	awaitDeletion := func() {
		for must(l.host.Sessions().PreviewGarbage(l.ctx, 0)).DeletesAnything() { // which waits for a pass that is under way
			time.Sleep(100 * time.Millisecond)
		}
	}
	processorTime := func(sessions int) time.Duration {
		l.fillHistory(sessions, old)
		pid := l.startHost()
		awaitDeletion()
		return cpuTime(pid)
	}
	few, many := processorTime(300), processorTime(3000)
	row("retention of 3,000 sessions of five turns: processor time", "linear: at most 12 times that of 300", many <= 12*few,
		"%s, %.1f times its %s", ms(many), float64(many)/float64(few), ms(few))

	l.fillHistory(3000, old)
	l.startHost()
	var meanwhile samples
	for _, err := l.host.Sessions().Get(l.ctx, "original"); err == nil; _, err = l.host.Sessions().Get(l.ctx, "original") { // it goes last
		meanwhile = append(meanwhile, l.answerCard("new"))
	}
	awaitDeletion()
	afterwards := alternate(30, func() time.Duration { return l.answerCard("new") })[0]
	row("a whole turn with a card meanwhile", "cards are answered: each turn under 1 s", len(meanwhile) > 0 && slices.Max(meanwhile) < time.Second,
		"%s, and %s at worst, in %d turns; %s afterwards", meanwhile, ms(slices.Max(meanwhile)), len(meanwhile), afterwards)
}

// listing is how one run of a command that prints a long list went.
type listing struct {
	firstPage, whole time.Duration
	// peak is the most memory that the command had, in MiB.
	peak float64
}

func (l *lab) list(args ...string) (run listing) {
	cmd := l.command("acpbot", args...)
	printed := must(cmd.StdoutPipe())
	began := time.Now()
	check(cmd.Start())
	must(printed.Read(make([]byte, 1)))
	run.firstPage = time.Since(began)

	highWater := regexp.MustCompile(`VmHWM:\s*(\d+)`)
	for err := error(nil); err == nil; _, err = io.CopyN(io.Discard, printed, 128<<10) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if match := highWater.FindSubmatch(status); match != nil { // one that has ended has none
			run.peak = must(strconv.ParseFloat(string(match[1]), 64)) / 1024
		}
	}
	check(cmd.Wait())
	run.whole = time.Since(began)
	return run
}

func measureLists(l *lab) {
	commands := [][]string{{"session", "list"}, {"audit"}}
	measure := func(sessions int) (first, whole []samples, peaks []float64) {
		l.fillHistory(sessions, 0)
		for _, args := range commands {
			l.stopHost() // a new one, so that its peak is this list's
			pid := l.startHost()
			var firstPages, wholes samples
			var peak float64
			for range 7 {
				run := l.list(args...)
				firstPages, wholes, peak = append(firstPages, run.firstPage), append(wholes, run.whole), max(peak, run.peak)
			}
			first, whole, peaks = append(first, firstPages), append(whole, wholes), append(peaks, peak+mebibytes("status", "VmHWM", pid))
		}
		return first, whole, peaks
	}

	_, _, fewPeaks := measure(2000)
	first, whole, peaks := measure(20_000)
	for i, name := range []string{"20,000 sessions: `acpbot session list`", "there, `acpbot audit` of 100,000 rows"} {
		row(name, "the first page in 50 ms; flat memory: at most 1.25 times that at 2,000", first[i].median() <= 50*time.Millisecond && peaks[i] <= 1.25*fewPeaks[i],
			"first page %s, all %s; peak of host and command %.0f MiB, %.2f times", first[i], whole[i], peaks[i], peaks[i]/fewPeaks[i])
	}
}

// measureYear lets each turn stand for a day. It deletes as retention would with the default of 90 days, but every tenth day.
func measureYear(l *lab) {
	const kept, prompt = 90, "sh head -c 100000 /dev/urandom >data\nburst 5000\n"
	l.makeRepository(l.work(), 100)
	attachment := filepath.Join(l.dir, "attachment")
	check(os.WriteFile(attachment, make([]byte, 50_000), 0o600))

	var days []time.Time
	use := map[int]float64{}
	for day := 1; day <= 360; day++ {
		output(l.command("acpbot", "run", "--session", "daily", "--attach", attachment, prompt))
		l.answerCard("daily")
		if days = append(days, time.Now()); day > kept && day%10 == 0 {
			check(l.host.Sessions().CollectGarbage(l.ctx, model.Garbage{Before: days[day-1-kept]}))
			use[day] = float64(l.diskUse("transcripts", "snapshots", "attachments")) / (1 << 20)
		}
	}
	row("disk after a year of one daily session, which adds a 100 KB version of a file, an attachment, a reply and a card",
		"bounded by `sessions.keep`: at most 1.1 times that of day 180", use[360] <= 1.1*use[180], "%.1f MiB, %.2f times", use[360], use[360]/use[180])
}
