package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"acpbot/internal/model"
)

// Limits on a script's own work, apart from its steps.
const (
	maxMemory = 512 << 20
	maxCPU    = time.Minute
	// maxOperations is for each branch. It is a few seconds of work.
	maxOperations = 100_000_000
	watchEvery    = 10 * time.Millisecond
)

// host is the script's line to the host.
type host struct {
	mu      sync.Mutex
	out     io.Writer
	lastID  int64
	waiting map[int64]chan Answer
	// computing is told when the script has been given something to work on.
	computing chan struct{}
	// logs counts the calls of log and print.
	logs atomic.Int64
}

// Serve runs the script that the host sends. The process ends when it has, or when the host goes.
func Serve(in io.Reader, out io.Writer) error {
	var start Start
	answers := json.NewDecoder(in)
	if err := answers.Decode(&start); err != nil {
		return errors.New("this command is for acpbot's own use")
	}
	h := &host{out: out, waiting: map[int64]chan Answer{}, computing: make(chan struct{}, 1)}
	debug.SetMemoryLimit(maxMemory / 2) // so that garbage does not count
	debug.SetMaxStack(maxMemory / 8)
	capMemory()
	go h.watchLimits()
	go h.listen(answers)

	program, mistakes := compile(start.Script)
	if start.CheckOnly || len(mistakes) > 0 {
		return h.send(Message{Mistakes: mistakes})
	}
	result, err := run(program, start.Args, h)
	if err == nil {
		err = h.send(Message{Result: result})
	}
	if err != nil {
		return h.send(Message{Error: model.Head(err.Error(), 10_000)})
	}
	return nil
}

func (h *host) listen(answers *json.Decoder) {
	for {
		var answer Answer
		if answers.Decode(&answer) != nil {
			os.Exit(1)
		}
		h.mu.Lock()
		waiter := h.waiting[answer.ID]
		delete(h.waiting, answer.ID)
		h.mu.Unlock()
		if waiter != nil {
			waiter <- answer
		}
		select {
		case h.computing <- struct{}{}:
		default:
		}
	}
}

// writing keeps lines whole. It is not the lock that listen takes, so a full pipe cannot stop answers from being read.
var writing sync.Mutex

func (h *host) send(message Message) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(line) >= MaxMessage {
		return fmt.Errorf("a step's request or the script's result is over %d MiB", MaxMessage>>20)
	}
	writing.Lock()
	defer writing.Unlock()
	_, err = h.out.Write(append(line, '\n'))
	return err
}

// call waits for a step's result.
func (h *host) call(call Call) (model.StepResult, error) {
	answered := make(chan Answer, 1)
	h.mu.Lock()
	h.lastID++
	id := h.lastID
	h.waiting[id] = answered
	h.mu.Unlock()

	if err := h.send(Message{ID: id, Call: &call}); err != nil {
		return model.StepResult{}, err
	}
	answer := <-answered
	if answer.Refusal != "" {
		return model.StepResult{}, errors.New(answer.Refusal)
	}
	return answer.Result, nil
}

// capMemory has Linux refuse what is far past the limit. watchLimits gives the better message, but a copy of a huge value can keep it from running.
func capMemory() {
	var other, dataPages uint64
	sizes, _ := os.ReadFile("/proc/self/statm") // other systems have neither this nor such a limit
	if _, err := fmt.Sscan(string(sizes), &other, &other, &other, &other, &other, &dataPages); err == nil {
		limit := dataPages*uint64(os.Getpagesize()) + 3*maxMemory                           //nolint:gosec // a page's size is positive
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) // it fails only if there is a lower one
	}
}

// watchLimits ends a script that runs away. It rests while the script only waits for its steps.
func (h *host) watchLimits() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for pause, was := watchEvery, time.Duration(0); ; {
		select {
		case <-h.computing:
			time.Sleep(watchEvery)
		case <-time.After(pause):
		}
		metrics.Read(heap)
		used := cpuTime()
		switch {
		case heap[0].Value.Uint64()+heap[1].Value.Uint64() > maxMemory:
			h.giveUp(fmt.Sprintf("the script used more than %d MiB of memory", maxMemory>>20))
		case used > maxCPU:
			h.giveUp(fmt.Sprintf("the script computed for more than %s; leave heavy work to a command", maxCPU))
		case used-was > watchEvery/10:
			pause = watchEvery
		default:
			pause = min(2*pause, time.Minute)
		}
		was = used
	}
}

func (h *host) giveUp(why string) {
	_ = h.send(Message{Error: why}) // without it, the host says that the script ended by itself
	os.Exit(1)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
