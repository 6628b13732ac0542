package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const squares = `
def main(args):
    def square(n):
        first = agent("sleep 20ms\ntext %d" % n, name = "first")
        second = agent("text %d" % (n * int(first.text.split()[-1])), name = "second")
        return int(second.text.split()[-1])
    return parallel(range(20), square)
`

func TestAWorkflowOutlivesCrashesAtRandomPoints(t *testing.T) {
	m := newMachine(t)
	m.put("squares.star", squares)
	id := m.json("workflow", "run", "../squares.star", "--detach").Get("id").Str

	random, crashes := rand.New(rand.NewPCG(1, 2)), 0
	for ; crashes < 12 && m.json("workflow", "show", id).Get("state").Str == "running"; crashes++ {
		time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond) // picks the point, and waits for nothing
		m.crash()
		for deadline := time.Now().Add(patience); m.command("workflow", "list").Run() != nil; { // a call may still reach the dying host
			if time.Now().After(deadline) {
				t.Fatal("no new host came")
			}
		}
	}
	run := m.json("workflow", "wait", id)
	var want []string
	for n := range 20 {
		want = append(want, fmt.Sprint(n*n))
	}
	m.same(run.Get("result").Raw, "["+strings.Join(want, ",")+"]")
	m.same(len(run.Get("steps").Array()), 40)

	// Each step's session has one turn that finished, and it is its last. Every other was cut short, and said to be.
	finished, cutShort, told := map[string]int{}, 0, 0
	gjson.ForEachLine(m.run("events", "--json"), func(event gjson.Result) bool {
		switch session := event.Get("session").Str; {
		case event.Get("type").Str == "turn_started" && finished[session] > 0:
			t.Errorf("%s ran again after it had finished", session)
		case event.Get("stop_reason").Str == "end_turn":
			finished[session]++
		case event.Get("stop_reason").Str == "interrupted":
			cutShort++
		case strings.Contains(event.Get("text").Str, "cut short by a restart"):
			told++
		}
		return true
	})
	if len(finished) != 40 || told != cutShort || cutShort == 0 {
		t.Errorf("after %d crashes, %d steps finished, %d turns were cut short, and that was said %d times", crashes, len(finished), cutShort, told)
	}
}

func TestAWorkflowOutlivesTheKillingOfItsScript(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("twice.star", `
def main(args):
    agent("sh echo first >> ran")
    return agent("sh echo second >> ran\nuntil go\ntext done").text
`)
	id := m.json("workflow", "run", "../twice.star", "--detach").Get("id").Str
	m.awaitFile("w/ran", "second")

	host := m.json("host", "status").Get("pid").Raw
	script, err := exec.CommandContext(t.Context(), "pgrep", "-P", host, "-f", "workflow-script").Output()
	if err != nil {
		t.Fatal(err)
	}
	m.same(exec.CommandContext(t.Context(), "kill", "-KILL", strings.TrimSpace(string(script))).Run(), nil)
	m.put("go", "")
	m.holds(m.json("workflow", "wait", id).Get("result").Str, "done")
	m.same(m.content("w/ran"), "first\nsecond\n")
}
