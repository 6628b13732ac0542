package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"acpbot/internal/model"
)

// marks finds the numbers of the prompts whose act or reply a text names.
func marks(kind, text string) (numbers []int) {
	for _, match := range regexp.MustCompile(kind+`-(\d+)\.`).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		numbers = append(numbers, n)
	}
	return numbers
}

func tally(numbers []int) map[int]int {
	counts := map[int]int{}
	for _, n := range numbers {
		counts[n]++
	}
	return counts
}

// checkPrompts has every prompt run once or be reported as cut short, and every outcome reach the phone.
func (c *chaos) checkPrompts(ends map[int][]model.Event) {
	var received strings.Builder
	for line := range strings.Lines(c.content("received.log")) {
		if _, script, found := strings.Cut(line, `"session/prompt"`); found {
			received.WriteString(script[strings.LastIndex(script, `"text":`):]) // less any digest of earlier turns
		}
	}
	runs := tally(marks("reply", received.String()))
	var finished []int
	var cutShort int
	for n, ended := range ends {
		switch {
		case len(ended) != 1 || runs[n] > 1:
			c.Errorf("prompt %d was queued %d times and ran %d times", n, len(ended), runs[n])
		case ended[0].StopReason == model.StopEndTurn && runs[n] == 1:
			finished = append(finished, n)
		case ended[0].Error != nil:
			cutShort++
		default:
			c.Errorf("prompt %d ran %d times, and ended with %+v", n, runs[n], ended[0])
		}
	}

	var delivered map[int]int
	var failures int
	undelivered := func() []int {
		return slices.DeleteFunc(slices.Clone(finished), func(n int) bool { return delivered[n] > 0 })
	}
	defer func() {
		if c.Failed() {
			c.Logf("replies that did not arrive: %v; %d of %d failures did", undelivered(), failures, cutShort)
		}
	}()
	c.eventually("every reply and failure to arrive", func() bool {
		var replies strings.Builder
		failures = 0
		for _, m := range c.Messages() {
			if m.FromBot && !m.Deleted && slices.Contains(c.topics, m.Thread) { // with an editor in use, replies are silent too
				replies.WriteString(strings.ReplaceAll(m.Text, "text reply-", "")) // that is a prompt, being quoted
				failures += strings.Count(m.Text[:min(len(m.Text), len("⚠️"))], "⚠️")
			}
		}
		delivered = tally(marks("reply", replies.String()))
		return failures >= cutShort && len(undelivered()) == 0
	})
	repeats := 0
	for _, times := range delivered {
		repeats += times - 1
	}
	if excused := c.inflicted["kill the bridge"] + c.inflicted["reset after handling"]; repeats > excused || len(finished) == 0 {
		c.Errorf("%d replies were repeated, with %d faults that could do that; %d prompts finished", repeats, excused, len(finished))
	}
	c.Logf("%d prompts: %d finished, %d were reported as cut short; %d replies came twice", len(ends), len(finished), cutShort, repeats)
}

// checkActions has every action that happened happen once, with an allow on record.
func (c *chaos) checkActions() {
	written, _ := filepath.Glob(c.dir + "/w/act-*")
	done := tally(marks("act", c.content("w/actions")+strings.Join(written, " ")))
	allowed, denied := tally(marks("act", c.run("audit", "--decision", "allow"))), tally(marks("act", c.run("audit", "--decision", "deny")))
	for n, times := range done {
		if times != 1 || allowed[n] != 1 || denied[n] != 0 {
			c.Errorf("action %d happened %d times, with %d allows and %d denials", n, times, allowed[n], denied[n])
		}
	}
	if len(done) == 0 || len(denied) == 0 {
		c.Errorf("%d actions happened and %d were denied, so little was tested", len(done), len(denied))
	}
	c.Logf("%d actions happened, and %d were denied", len(done), len(denied))
}

// processes lists the living processes of this test's whose command line holds a text.
func (m machine) processes(command string) (pids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		line, _ := os.ReadFile(dir + "/cmdline")
		if !strings.Contains(strings.ReplaceAll(string(line), "\x00", " "), command) {
			continue
		}
		if env, _ := os.ReadFile(dir + "/environ"); strings.Contains(string(env), "AGENT_DIR="+m.dir+"\x00") {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			pids = append(pids, pid)
		}
	}
	return pids
}

// checkLeftovers compares the host and the bridge, once their sessions are closed, with new ones.
func (c *chaos) checkLeftovers() {
	for _, name := range c.json("session", "list", "--open").Get("#.name").Array() {
		c.run("session", "close", name.Str)
	}
	c.ask("/ping", "0 sessions at work, 0 approvals")
	c.eventually("all but the host and the bridge to end", func() bool { return len(c.processes("")) == 2 })
	var open []string
	defer func() {
		if c.Failed() {
			c.Logf("descriptors of the host and the bridge: %v", open)
		}
	}()
	c.eventually("their descriptors to close", func() bool {
		// Together they have their databases, logs, locks and listeners, and a few kept connections, but no pipe.
		const most = 60
		open = nil
		for _, pid := range c.processes("") {
			links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
			for _, link := range links {
				target, _ := os.Readlink(link)
				open = append(open, filepath.Base(target))
			}
		}
		return len(open) <= most && !strings.Contains(fmt.Sprint(open), "pipe:")
	})
	worn := c.goroutines()
	c.startBridge()
	c.ask("/ping", "0 sessions at work")
	if fresh := c.goroutines(); !maps.Equal(worn, fresh) || len(fresh) == 0 {
		c.Errorf("goroutines after the faults:\n%v\nin new processes:\n%v", worn, fresh)
	}
}

// goroutines ends the bridge and the host with SIGQUIT, and counts the goroutines in their dumps by acpbot's outermost function.
func (c *chaos) goroutines() map[string]int {
	c.await("the bridge to poll again", func() bool { return c.telegram.Confirmed() == c.telegram.LastUpdate() })
	c.run("audit", "--limit", "1") // long enough for the sender to record its last message
	counts := map[string]int{}
	for _, daemon := range [][2]string{{"acpbot bridge", "bridge.log"}, {"acpbot host", "state/host.log"}} {
		before := len(c.content(daemon[1]))
		c.must(syscall.Kill(c.processes(daemon[0])[0], syscall.SIGQUIT) == nil, "%s has gone", daemon[0])
		c.eventually(daemon[0]+" to end", func() bool { return len(c.processes(daemon[0])) == 0 })
		for stack := range strings.SplitSeq(c.content(daemon[1])[before:], "\ngoroutine ") {
			// The bridge's stream of events may not have ended yet, and it waits for a host if it started one.
			if ours := regexp.MustCompile(`(?m)^acpbot/internal/\S+\(`).FindAllString(stack, -1); len(ours) > 0 && !strings.Contains(stack, ".events") && !strings.Contains(stack, ".startHost") {
				counts[ours[len(ours)-1]]++
			}
		}
	}
	c.killBridge()
	return counts
}
