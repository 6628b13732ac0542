package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/sys/sandbox"
)

// patience is how long a test waits for a condition. Real agents get more.
var patience = 30 * time.Second

// TestScripts runs testdata/*.txtar. Besides testscript's own, a script has these commands:
//
//	exits CODE ARGS     runs acpbot and checks its exit status
//	start ARGS          runs acpbot in the background
//	finish CODE         waits for the latest one, and checks its exit status
//	signal              interrupts the latest one
//	pending N           waits until N approvals wait; sets $ID, $ID2... and prints them as JSON
//	until REGEXP ARGS   runs a program until its output matches
//	field PATH VALUE    checks a gjson path in the last stdout
//	gone FILE           waits until no pid listed in FILE is running
//	lab                 starts a remote MCP server at $LAB, and finds a free $PORT
//	browse [URL]        gets a page, by default the last stdout; a redirect is printed and put in $NEXT
//	keep NAME PATH      puts a gjson path of the last stdout in a variable
//	crash               kills the host with SIGKILL
//
// The conditions [full], [writes] and [none] say how far this machine can confine programs.
func TestScripts(t *testing.T) {
	testscript.RunT(briefT{t}, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			vars, err := install(env.WorkDir)
			env.Vars, env.Cd = append(env.Vars, vars...), filepath.Join(env.WorkDir, "w")
			env.Values[jobsKey{}] = &jobs{env: env.Vars}
			env.Defer(func() {
				if races := uninstall(env.WorkDir, vars); races != "" {
					t.Error(races)
				}
			})
			return err
		},
		Condition: func(name string) (bool, error) {
			if !slices.Contains([]model.Confinement{model.ConfinedFully, model.ConfinedWrites, model.Unconfined}, model.Confinement(name)) {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return support().Best == model.Confinement(name), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "start": start, "finish": finish, "signal": signal, "pending": pending,
			"lab": lab, "browse": browse, "keep": keep,
			"until": until, "field": field, "gone": gone, "crash": crash,
		},
	})
}

// briefT shows only the end of a script's log, unless -v is given. Every try of an until is in it, which would bury the failure.
type briefT struct{ *testing.T }

func (briefT) Verbose() bool { return testing.Verbose() }

func (t briefT) Run(name string, script func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { script(briefT{t}) })
}

func (t briefT) Log(args ...any) {
	lines := strings.SplitAfter(fmt.Sprint(args...), "\n")
	if !t.Verbose() {
		lines = lines[max(len(lines)-60, 0):]
	}
	t.T.Log(strings.Join(lines, ""))
}

var support = sync.OnceValue(func() sandbox.Support { return sandbox.Probe(filepath.Join(bin, "acpbot")) })

type jobsKey struct{}

type jobs struct {
	env     []string
	running []*job
}

type job struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func jobsOf(ts *testscript.TestScript) *jobs { return ts.Value(jobsKey{}).(*jobs) }

func checkExit(ts *testscript.TestScript, err error, want string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit status %d, want %s", code, want)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	checkExit(ts, ts.Exec("acpbot", args[1:]...), args[0])
}

func start(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	ts.Defer(cancel)
	all, j := jobsOf(ts), &job{cmd: exec.CommandContext(ctx, filepath.Join(bin, "acpbot"), args...)}
	for _, pair := range all.env { // as the script has set them by now
		name, _, _ := strings.Cut(pair, "=")
		j.cmd.Env = append(j.cmd.Env, name+"="+ts.Getenv(name))
	}
	j.cmd.Dir, j.cmd.Stdout, j.cmd.Stderr = ts.MkAbs("."), &j.stdout, &j.stderr
	ts.Check(j.cmd.Start())
	all.running = append(all.running, j)
}

func finish(ts *testscript.TestScript, _ bool, args []string) {
	all := jobsOf(ts)
	j := all.running[len(all.running)-1]
	all.running = all.running[:len(all.running)-1]
	err := j.cmd.Wait()
	fmt.Fprint(ts.Stdout(), &j.stdout)
	fmt.Fprint(ts.Stderr(), &j.stderr)
	checkExit(ts, err, args[0])
}

func signal(ts *testscript.TestScript, _ bool, _ []string) {
	running := jobsOf(ts).running
	ts.Check(ts.Exec("kill", "-INT", strconv.Itoa(running[len(running)-1].cmd.Process.Pid)))
}

// poll runs a program until its output is accepted.
func poll(ts *testscript.TestScript, accept func(stdout string) bool, program string, args ...string) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		_ = ts.Exec(program, args...) // it may fail until the condition holds
		if accept(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("gave up waiting")
}

func pending(ts *testscript.TestScript, _ bool, args []string) {
	poll(ts, func(out string) bool { return gjson.Get(out, "#").Raw == args[0] }, "acpbot", "approvals", "list", "--json")
	for i, id := range gjson.Get(ts.ReadFile("stdout"), "#.id").Array() {
		ts.Setenv(strings.TrimSuffix(fmt.Sprint("ID", i+1), "1"), id.Str)
	}
}

func until(ts *testscript.TestScript, _ bool, args []string) {
	poll(ts, regexp.MustCompile("(?m)"+args[0]).MatchString, args[1], args[2:]...)
}

func field(ts *testscript.TestScript, _ bool, args []string) {
	want := strings.ReplaceAll(args[1], "$W", ts.Getenv("W"))
	if got := gjson.Get(ts.ReadFile("stdout"), args[0]); !got.Exists() || got.String() != want {
		ts.Fatalf("%s is %s, want %s", args[0], got.Raw, want)
	}
}

func gone(ts *testscript.TestScript, _ bool, args []string) {
	pids := strings.Fields(ts.ReadFile(args[0]))
	if len(pids) == 0 {
		ts.Fatalf("no pids were recorded")
	}
	poll(ts, regexp.MustCompile(`^(\s*Z.*\n)*$`).MatchString, "ps", "-o", "stat=", "-p", strings.Join(pids, ","))
}

func crash(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("acpbot", "host", "status", "--json"))
	pid := gjson.Get(ts.ReadFile("stdout"), "pid").Raw
	ts.Check(ts.Exec("kill", "-KILL", pid))
	poll(ts, regexp.MustCompile(`^(\s*Z.*\n)*$`).MatchString, "ps", "-o", "stat=", "-p", pid)
}
