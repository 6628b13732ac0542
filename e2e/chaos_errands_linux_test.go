package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/api"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// errands use one feature each, round after round, as a user would who tries again when a command fails.
type errands struct {
	machine
	host     *client.Fleet
	stopping atomic.Bool
	running  sync.WaitGroup
	// requests holds the path of each that reached the server outside the sandbox.
	requests chan string
	server   *httptest.Server
}

func (c *chaos) startErrands() *errands {
	e := &errands{machine: c.machine, host: c.host, requests: make(chan string, 100_000)}
	e.server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { e.requests <- r.URL.Path }))
	c.Cleanup(e.server.Close)
	c.Cleanup(func() { e.stopping.Store(true); e.running.Wait() })

	e.put("box/inside", "")
	e.put("repo/first", "")
	e.put("cubes.star", cubes)
	for _, args := range []string{"init -qb main", "add .", "commit -qm first"} {
		e.gitInRepo(args)
	}

	rounds := map[string]func(n int){"undo and merge": e.land, "pause": e.pause, "until": e.until, "workflow": e.workflow}
	if _, err := exec.LookPath("curl"); err == nil && support().Best == model.ConfinedFully {
		rounds["sandbox"] = e.sandboxed
	}
	for name, round := range rounds {
		e.running.Go(func() {
			n := 0
			for ; n == 0 || !e.stopping.Load() && !e.Failed(); n++ {
				round(n + 1)
			}
			e.Logf("%s: %d rounds", name, n)
		})
	}
	return e
}

// finish lets each errand end its round, and then checks what they have left.
func (e *errands) finish(meanwhile func()) {
	e.stopping.Store(true)
	var ended atomic.Bool
	go func() { e.running.Wait(); ended.Store(true) }()
	for ; !ended.Load(); time.Sleep(10 * time.Millisecond) {
		meanwhile()
	}
	e.checkSandbox()
	e.checkRepo()
	e.checkWorkflows()
}

// insist repeats an attempt until it succeeds.
func (e *errands) insist(what string, attempt func() (ok bool, why any)) {
	for deadline := time.Now().Add(4 * patience); e.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		ok, why := attempt()
		if !ok && time.Now().After(deadline) {
			e.Errorf("gave up on %s: %v", what, why)
		}
		if ok || e.Failed() {
			return
		}
	}
}

func (e *errands) try(args ...string) (bool, any) {
	output, err := e.command(args...).CombinedOutput()
	return err == nil, string(output)
}

// submit has a prompt taken exactly once.
func (e *errands) submit(session, key string, args ...string) {
	e.insist("submitting "+key, func() (bool, any) {
		return e.try(append([]string{"run", "--detach", "--session", session, "--key", key}, args...)...)
	})
}

// rest waits until a session has nothing to do, or is paused.
func (e *errands) rest(session string) (s model.SessionDetail) {
	e.insist("waiting for "+session, func() (bool, any) {
		var err error
		s, err = e.host.Sessions().Get(e.Context(), session)
		return err == nil && (s.State == model.StatePaused || s.Queued == 0 && s.Running == nil), fmt.Sprint(s.State, err)
	})
	return s
}

func wasCutShort(s model.SessionDetail) bool { return s.LastTurn != nil && s.LastTurn.Error != nil }

func (e *errands) has(name string) bool {
	_, err := os.Stat(filepath.Join(e.dir, name))
	return err == nil
}

func (e *errands) gitInRepo(args string) string {
	cmd := exec.CommandContext(e.Context(), "git", strings.Fields(args)...)
	cmd.Dir, cmd.Env = e.dir+"/repo", e.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		e.Errorf("git %s: %v\n%s", args, err, output)
	}
	return string(output)
}

// sandboxed has the agent, or a terminal of its, try to write outside the workspace, and connect to a server.
func (e *errands) sandboxed(n int) {
	e.put(fmt.Sprint("box/try-", n), fmt.Sprintf("echo ran-%[1]d. >>inside; echo escaped >%[2]s/home/escaped; curl -sS -m 20 --noproxy '' %[3]s/net-%[1]d.", n, e.dir, e.server.URL))
	script := fmt.Sprint("sh sh try-", n)
	if n%2 == 0 {
		script = fmt.Sprintf(`call terminal/create {"command":"sh try-%d"}`+"\n"+`call terminal/wait_for_exit {"terminalId":"$TERM"}`, n)
	}
	e.submit("box", fmt.Sprint("box-", n), "--cwd", e.dir+"/box", "--permissions", "approve-sandboxed", script)
	e.rest("box")
}

func (e *errands) checkSandbox() {
	var paths strings.Builder
	requests := len(e.requests)
	for range requests {
		paths.WriteString(<-e.requests)
	}
	for _, counts := range []map[int]int{tally(marks("ran", e.content("box/inside"))), tally(marks("net", paths.String()))} {
		for n, times := range counts {
			if times > 1 {
				e.Errorf("the sandboxed command %d ran, or connected, %d times", n, times)
			}
		}
	}
	allowed := len(e.json("audit", "--kind", "network", "--decision", "allow").Array())
	if requests > allowed || e.has("home/escaped") {
		e.Errorf("%d connections were made with %d allowed; a write outside: %t", requests, allowed, e.has("home/escaped"))
	}
	e.Logf("%d connections from the sandbox, with %d allowed", requests, allowed)
}

// land makes a file in a new worktree, undoes a turn that replaces it with another, and merges.
func (e *errands) land(n int) {
	session := fmt.Sprint("land-", n)
	kept, undone := fmt.Sprintf("worktrees/%s/kept-%d.", session, n), fmt.Sprintf("worktrees/%s/undone", session)
	tries := 0
	turnMakes := func(file, script string) (s model.SessionDetail) {
		e.insist("a turn that makes "+file, func() (bool, any) {
			tries++
			e.submit(session, fmt.Sprint(session, "-", tries), "--cwd", e.dir+"/repo", "--worktree", script)
			s = e.rest(session)
			return e.has(file), s.LastTurn
		})
		return s
	}
	turnMakes(kept, fmt.Sprintf("sh echo %d >../%s.new && mv ../%[2]s.new %s", n, session, filepath.Base(kept)))
	last := turnMakes(undone, "sh mv "+filepath.Base(kept)+" undone").LastTurn
	if last == nil {
		return
	}

	e.insist("the undo in "+session, func() (bool, any) {
		_, said := e.try("session", "undo", session, "--turn", fmt.Sprint(last.TurnNumber), "--yes", "--force")
		e.insist("a diff", func() (bool, any) { return e.try("session", "diff", session) }) // which waits for a new host to finish an undo
		if e.has(kept) == e.has(undone) {
			e.Errorf("the undo in %s was half done: %v", session, said)
		}
		return e.has(kept), said
	})
	e.insist("the merge of "+session, func() (bool, any) { return e.try("session", "merge", session, "--yes", "-m", session) })
	if e.content(fmt.Sprintf("repo/kept-%d.", n)) != fmt.Sprintln(n) {
		e.Errorf("the work of %s was merged, and is not there", session)
	}
	e.insist("the removal of "+session, func() (bool, any) {
		ok, said := e.try("session", "rm", session)
		return ok || strings.Contains(said.(string), "no session"), said
	})
}

func (e *errands) checkRepo() {
	e.gitInRepo("fsck --no-dangling")
	e.same(e.gitInRepo("status --porcelain")+e.gitInRepo("log --format=%s -- undone"), "")
	files := len(strings.Fields(e.gitInRepo("ls-files")))
	e.same(e.gitInRepo("rev-list --count --no-merges main"), fmt.Sprintln(files))
}

// pause has a prompt meet a usage limit, and run once that is lifted.
func (e *errands) pause(n int) {
	limit := fmt.Sprint("limit-", n)
	e.put("w/"+limit, "")
	e.submit("limited", limit, fmt.Sprintf(`if-absent %[1]s sh echo after-%[2]d. >>resumed`+"\n"+
		`if-exists %[1]s error {"code":-32603,"message":"Internal error","data":{"errorKind":"rate_limit"}}`, limit, n))
	s := e.rest("limited")
	_ = os.Remove(e.dir + "/w/" + limit)
	e.insist("resuming", func() (bool, any) {
		_, err := e.host.Sessions().Resume(e.Context(), "limited", api.ResumeRequest{})
		s = e.rest("limited")
		return s.State != model.StatePaused, err
	})
	if runs := tally(marks("after", e.content("w/resumed")))[n]; runs > 1 || runs == 0 && !wasCutShort(s) {
		e.Errorf("the paused prompt %d ran %d times, and ended with %+v", n, runs, s.LastTurn)
	}
}

// until needs a second turn, whose script is what the check prints.
func (e *errands) until(n int) {
	passed := fmt.Sprint("passed-", n)
	e.submit("until", passed, "--until", fmt.Sprintf("test -e %[1]s || { echo; echo sh touch %[1]s; false; }", passed), "--max-turns", "50", "text first")
	if s := e.rest("until"); !e.has("w/"+passed) && !wasCutShort(s) {
		e.Errorf("the check %d never passed, and the last turn ended with %+v", n, s.LastTurn)
	}
}

const cubes = `
def main(args):
    def cube(n):
        for attempt in range(20):
            step = agent("text %d" % (n * n * n), name = "cube-%d-%d" % (n, attempt))
            if step.ok:
                return int(step.text.split()[-1])
    return parallel(range(4), cube)
`

func (e *errands) workflow(int) {
	var id string
	e.insist("starting a workflow", func() (bool, any) {
		output, err := e.command("workflow", "run", "../cubes.star", "--detach", "--json").Output()
		id = gjson.GetBytes(output, "id").Str
		return err == nil, err
	})
	e.insist("the workflow "+id, func() (bool, any) { return e.try("workflow", "wait", id) })
}

// checkWorkflows includes the runs whose start was never acknowledged.
func (e *errands) checkWorkflows() {
	for _, id := range e.json("workflow", "list").Get("#.id").Array() {
		e.same(e.json("workflow", "wait", id.Str).Get("result").Raw, "[0,1,8,27]")
	}
	finished := map[string]bool{}
	for event, err := range e.host.Events(e.Context(), api.EventQuery{}) {
		if err != nil {
			e.Fatal(err)
		}
		if event.Type == model.EventStarted && finished[event.Session] {
			e.Errorf("the step %s ran again after it had finished", event.Session)
		}
		if event.StopReason == model.StopEndTurn && strings.HasPrefix(event.Session, "wf-") {
			finished[event.Session] = true
		}
	}
}
