package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"acpbot/internal/model"
)

const (
	maxItems = 100_000
	// maxBranches is how many items of one parallel are under way at once. The host runs fewer steps than that.
	maxBranches = 64
	maxDepth    = 8
)

// branch is one line of a script's work: main, or one item of a parallel.
type branch struct {
	host *host
	// path begins the key of each of its steps.
	path   string
	depth  int
	phase  string
	counts map[string]int
}

const branchKey = "branch"

func branchOf(thread *starlark.Thread) *branch {
	b, _ := thread.Local(branchKey).(*branch)
	return b
}

func (b *branch) newThread() *starlark.Thread {
	thread := &starlark.Thread{
		Print: func(_ *starlark.Thread, text string) {
			if b.host.logs.Add(1) <= MaxNotes { // the host would only refuse more
				_, _ = b.step("", Request{Kind: model.StepLog, Text: text}) // print cannot fail
			}
		},
		OnMaxSteps: func(thread *starlark.Thread) {
			thread.Cancel("the script computed for too long, as in a loop that never ends")
		},
	}
	thread.SetMaxExecutionSteps(maxOperations)
	thread.SetLocal(branchKey, b)
	return thread
}

// nextKey counts only within the branch and the name, so the order in which branches happen to run does not matter.
func (b *branch) nextKey(name string) string {
	b.counts[name]++
	return fmt.Sprintf("%s%s#%d", b.path, name, b.counts[name])
}

func (b *branch) step(name string, request Request) (model.StepResult, error) {
	if name == "" {
		name = string(request.Kind)
	}
	return b.host.call(Call{Key: b.nextKey(url.PathEscape(name)), Name: name, Phase: b.phase, Request: request})
}

// run calls a script's main, and returns its result as JSON.
func run(program *starlark.Program, args map[string]json.RawMessage, h *host) (json.RawMessage, error) {
	thread := (&branch{host: h, counts: map[string]int{}}).newThread()
	globals, err := program.Init(thread, predeclared())
	if err != nil {
		return nil, located(err)
	}
	globals.Freeze()

	encoded, err := json.Marshal(args)
	if err != nil || len(args) == 0 {
		encoded = []byte("{}")
	}
	arguments, err := fromJSON(thread, encoded)
	if err != nil {
		return nil, err
	}
	result, err := starlark.Call(thread, globals["main"], starlark.Tuple{arguments}, nil)
	if err != nil {
		return nil, located(err)
	}
	encoded, err = toJSON(thread, result)
	if err != nil {
		return nil, fmt.Errorf("what main returned cannot be stored: %w", err)
	}
	return encoded, nil
}

// located begins an error with the innermost place in the script at which it arose.
func located(err error) error {
	var place, message string
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		failure, ok := inner.(*starlark.EvalError) //nolint:errorlint // each layer counts, and not only the first
		if !ok {
			continue
		}
		message = strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: ")
		for _, frame := range failure.CallStack {
			if frame.Pos.Line > 0 {
				place = frame.Pos.String() + ": "
			}
		}
	}
	if message == "" {
		return err
	}
	return errors.New(place + message)
}

func toJSON(thread *starlark.Thread, value starlark.Value) (json.RawMessage, error) {
	encoded, err := starlark.Call(thread, starjson.Module.Members["encode"], starlark.Tuple{value}, nil)
	text, _ := starlark.AsString(encoded)
	return json.RawMessage(text), err
}

func fromJSON(thread *starlark.Thread, text json.RawMessage) (starlark.Value, error) {
	if len(text) == 0 {
		return starlark.None, nil
	}
	return starlark.Call(thread, starjson.Module.Members["decode"], starlark.Tuple{starlark.String(text)}, nil)
}

// parallel calls a function for each item, in a branch of its own. After an error it begins no more, and lets the rest finish.
func parallel(thread *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var iterable starlark.Iterable
	var function starlark.Callable
	if err := unpack(&iterable, &function); err != nil {
		return nil, err
	}
	var items starlark.Tuple
	for item := range starlark.Elements(iterable) {
		if items = append(items, item); len(items) > maxItems {
			return nil, fmt.Errorf("parallel takes at most %d items", maxItems)
		}
	}
	parent := branchOf(thread)
	if parent.depth == maxDepth {
		return nil, fmt.Errorf("parallel can be nested only %d deep", maxDepth)
	}
	// What branches share must not change, or a result would depend on which came first.
	items.Freeze()
	function.Freeze()

	key := parent.nextKey("parallel")
	results, failures := make([]starlark.Value, len(items)), make([]error, len(items))
	var next atomic.Int64
	var failed atomic.Bool
	var workers sync.WaitGroup
	for range min(len(items), maxBranches) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < len(items) && !failed.Load(); i = int(next.Add(1) - 1) {
				b := &branch{host: parent.host, path: fmt.Sprintf("%s[%d]/", key, i), depth: parent.depth + 1, phase: parent.phase, counts: map[string]int{}}
				results[i], failures[i] = starlark.Call(b.newThread(), function, items[i:i+1:i+1], nil)
				failed.CompareAndSwap(false, failures[i] != nil)
			}
		})
	}
	workers.Wait()
	return starlark.NewList(results), cmp.Or(failures...)
}
