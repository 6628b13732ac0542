package workflow

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"acpbot/internal/host/internal/workflow/script"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// maxOpenCalls bounds the calls of one script that are being served. Further ones wait unread.
const maxOpenCalls = 4096

// errKilled is no fault of the script's, which would meet its own limits first.
var errKilled = errors.New("the script's process was killed; the machine may be short of memory")

// serveCall gives a call its result. An error refuses the call itself.
type serveCall func(context.Context, script.Call) (model.StepResult, error)

// runScript runs a script in a process of its own until it or ctx ends, and returns its last message.
func runScript(ctx context.Context, self *proc.Self, start script.Start, serve serveCall) (last script.Message, err error) {
	helper, err := self.Path()
	if err != nil {
		return last, err
	}
	theirInput, input, err := os.Pipe()
	if err != nil {
		return last, err
	}
	defer input.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return last, errors.Join(err, theirInput.Close())
	}
	defer output.Close()
	tree, err := proc.Start(proc.Spec{Path: helper, Argv: []string{"acpbot", script.Command}, Dir: "/", Stdin: theirInput, Stdout: theirOutput})
	_, _ = theirInput.Close(), theirOutput.Close() // the process has its own
	if err != nil {
		return last, err
	}

	var calls sync.WaitGroup
	defer calls.Wait()
	defer tree.Stop(0)
	serving, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(ctx, func() { tree.Stop(0) })()

	var writing sync.Mutex
	send := func(line any) {
		writing.Lock()
		defer writing.Unlock()
		_ = json.NewEncoder(input).Encode(line) // if the process has gone, its output ends too
	}
	send(start)

	open, lines := make(chan struct{}, maxOpenCalls), bufio.NewScanner(output)
	for lines.Buffer(nil, script.MaxMessage); lines.Scan(); {
		var message script.Message
		if err := json.Unmarshal(lines.Bytes(), &message); err != nil || message.Call == nil {
			return message, err
		}
		open <- struct{}{}
		calls.Go(func() {
			defer func() { <-open }()
			result, err := serve(serving, *message.Call)
			answer := script.Answer{ID: message.ID, Result: result}
			if err != nil {
				answer.Refusal = model.AsError(err).WithHint()
			}
			if serving.Err() == nil { // the script must not go on from a step that was only abandoned
				send(answer)
			}
		})
	}
	tree.Stop(0)
	if tree.Exit().Signal == "SIGKILL" || tree.Exit().Signal == "SIGTERM" {
		return last, errKilled
	}
	return last, fmt.Errorf("the script's process %s; it probably used too much memory, or nested its data too deeply", tree.Exit())
}
