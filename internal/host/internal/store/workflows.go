package store

import (
	"database/sql"
	"encoding/json"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Workflow is a run's summary, and what the host needs to carry it on.
type Workflow struct {
	model.Workflow
	DenyAsks bool `json:"deny_asks,omitempty"`
	// Denied is set once a step has been denied something.
	Denied bool `json:"denied,omitempty"`
	// Raise is what a yes adds to a limit that has been reached.
	Raise model.WorkflowLimits `json:"raise"`
	// Sessions counts those made for its steps, and so names the next.
	Sessions int `json:"sessions,omitempty"`
}

// WorkflowScript is what a run was started with, and what it returned.
type WorkflowScript struct {
	Source string                     `json:"source"`
	Args   map[string]json.RawMessage `json:"args,omitempty"`
	Result json.RawMessage            `json:"result,omitempty"`
}

// Step is a step's record.
type Step struct {
	model.Step
	Workflow string `json:"workflow"`
	Digest   string `json:"digest"`
	// Turn is the one that is queued or runs for it, and Request what that was first asked.
	Turn    int64           `json:"turn,omitempty"`
	Request model.Turn      `json:"request,omitzero"`
	Schema  json.RawMessage `json:"schema,omitempty"`
	// Corrections counts the replies that failed its schema, and Restarts the times that it was cut short.
	Corrections int `json:"corrections,omitempty"`
	Restarts    int `json:"restarts,omitempty"`
	// CutShort is set on a command that had begun when the host ended, until a person has said what to do.
	CutShort bool `json:"cut_short,omitempty"`
}

// PutWorkflow stores a run, and announces it.
func (t *Tx) PutWorkflow(w Workflow) {
	t.db.Exec("INSERT INTO workflows VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body", w.ID, t.db.Encode(w))
	t.Emit(model.Event{Type: model.EventWorkflow, Session: w.ID, Workflow: &w.Workflow})
}

// Workflow finds a run by its id in any letter case.
func (t *Tx) Workflow(id string) (Workflow, bool) {
	return sqlite.One[Workflow](t.db, "SELECT body FROM workflows WHERE session = ?", id)
}

// Workflows lists every run, oldest first.
func (t *Tx) Workflows() []Workflow {
	return sqlite.All[Workflow](t.db, "SELECT body FROM workflows ORDER BY rowid")
}

// WorkflowsUnderWay lists the runs that are not over.
func (t *Tx) WorkflowsUnderWay() []Workflow {
	return sqlite.All[Workflow](t.db, "SELECT body FROM workflows WHERE body ->> 'state' IN ('running', 'paused') ORDER BY rowid")
}

// WorkflowsFor lists the runs that were started for a session.
func (t *Tx) WorkflowsFor(origin string) []Workflow {
	return sqlite.All[Workflow](t.db, "SELECT body FROM workflows WHERE body ->> 'origin' = ? ORDER BY rowid", origin)
}

// PutWorkflowScript stores a run's script.
func (t *Tx) PutWorkflowScript(id string, script WorkflowScript) {
	t.db.Exec("INSERT OR REPLACE INTO workflow_scripts VALUES (?, ?)", id, t.db.Encode(script))
}

// WorkflowScript returns a run's script.
func (t *Tx) WorkflowScript(id string) WorkflowScript {
	script, _ := sqlite.One[WorkflowScript](t.db, "SELECT body FROM workflow_scripts WHERE session = ?", id)
	return script
}

// PutStep stores a new or changed step.
func (t *Tx) PutStep(s Step) {
	t.db.Exec(`INSERT INTO steps (session, key, digest, turn, body) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET turn = excluded.turn, body = excluded.body`,
		s.Workflow, s.Key, s.Digest, sql.NullInt64{Int64: s.Turn, Valid: s.Turn != 0}, t.db.Encode(s))
}

// Step finds the record of a call.
func (t *Tx) Step(workflow, key, digest string) (Step, bool) {
	return sqlite.One[Step](t.db, "SELECT body FROM steps WHERE session = ? AND key = ? AND digest = ?", workflow, key, digest)
}

// StepOfTurn finds the step that a turn is for.
func (t *Tx) StepOfTurn(turn int64) (Step, bool) {
	return sqlite.One[Step](t.db, "SELECT body FROM steps WHERE turn = ?", turn)
}

// Steps lists a run's steps in the order that they began. Of those that are no work, which may be very many, it leaves out the done.
func (t *Tx) Steps(workflow string) (steps []Step) {
	sqlite.Visit(t.db, func(step Step) bool {
		if step.Kind.IsWork() || step.State != model.WorkflowDone {
			steps = append(steps, step)
		}
		return true
	}, "SELECT body FROM steps WHERE session = ? ORDER BY id", workflow)
	return steps
}

// StepsWithTurns lists those of a run's steps that have a turn queued or running.
func (t *Tx) StepsWithTurns(workflow string) []Step {
	return sqlite.All[Step](t.db, "SELECT body FROM steps INDEXED BY steps_by_turn WHERE turn IS NOT NULL AND session = ?", workflow)
}

// CountStepsWithTurns counts what StepsWithTurns would list.
func (t *Tx) CountStepsWithTurns(workflow string) int {
	return int(t.db.Number("SELECT count(*) FROM steps INDEXED BY steps_by_turn WHERE turn IS NOT NULL AND session = ?", workflow))
}

// RemoveStep forgets a step.
func (t *Tx) RemoveStep(s Step) {
	t.db.Exec("DELETE FROM steps WHERE session = ? AND key = ? AND digest = ?", s.Workflow, s.Key, s.Digest)
}
