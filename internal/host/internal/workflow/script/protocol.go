// Package script is the language of workflows: Starlark, with built-in functions that ask the host for steps.
//
// A script runs in a process of its own, since the interpreter cannot limit its memory. It has no way to do anything but
// by a Call, and the same results lead it to the same calls. So after a crash it can simply run again from the top.
package script

import (
	"encoding/json"
	"time"

	"acpbot/internal/model"
)

// Command is the hidden command of acpbot that calls Serve.
const Command = "workflow-script"

// MaxMessage bounds a line in either direction.
const MaxMessage = 16 << 20

// MaxNotes bounds the calls of log, phase, sleep and now in one pass through a script, as no limit on steps counts those.
const MaxNotes = 100_000

// Start is the first line that the host sends.
type Start struct {
	model.Script
	Args map[string]json.RawMessage
	// CheckOnly asks for the script's mistakes, and runs nothing.
	CheckOnly bool
}

// Message is a line from the script's process. Without a Call, it is the last.
type Message struct {
	ID   int64
	Call *Call

	Result   json.RawMessage `json:",omitempty"`
	Error    string
	Mistakes []model.Mistake
}

// Answer is the host's reply to a Call. A Refusal means that the call itself was wrong, and fails the script there.
type Answer struct {
	ID      int64
	Result  model.StepResult
	Refusal string
}

// Call asks for one step.
type Call struct {
	Key, Name, Phase string
	Request
}

// Request is all that decides what a step does. A record is used again only for the same request.
type Request struct {
	Kind model.StepKind
	// Text is the prompt, the command, the question or the words to show.
	Text               string          `json:",omitempty"`
	Agent, Model       string          `json:",omitempty"`
	Schema             json.RawMessage `json:",omitempty"`
	Workspace, Session string          `json:",omitempty"`
	Options            []string        `json:",omitempty"`
	// Duration is a timeout, or how long to sleep.
	Duration time.Duration `json:",omitempty"`
}

// NewWorktree is the Workspace that asks for a worktree of the step's own.
const NewWorktree = "worktree"
