package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
	"time"

	"acpbot/internal/host/internal/files"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// Limits on what may be submitted.
const (
	maxQueue = 100
	maxKey   = 200
)

// Queue holds the calls about the prompts that wait, and the turn that runs.
type Queue struct{ m *Manager }

// Queue returns the calls about prompts.
func (m *Manager) Queue() Queue { return Queue{m} }

// Submit stores a prompt, making its session if need be. Once it returns, the prompt survives a crash.
func (q Queue) Submit(ctx context.Context, submission model.Submission) (receipt model.Receipt, err error) {
	sessions, spec, prompt := q.m.Registry, submission.Session, submission.Prompt
	if err := checkPrompt(prompt); err != nil {
		return receipt, err
	}
	if submission.Continue && spec.Name != "" {
		return receipt, model.Errorf(model.CodeUsage, "a prompt is for either a named session or the newest, not both")
	}
	key, err := keyOf(submission)
	if err != nil {
		return receipt, err
	}
	wanted, err := sessions.Parse(ctx, spec)
	if err != nil {
		return receipt, err
	}
	attachments, err := files.CopyAttachments(sessions.AttachmentDir(""), submission.Uploads, prompt.Attachments)
	defer attachments.Discard()
	if err != nil {
		return receipt, err
	}

	err = q.m.store.Update(func(tx *store.Tx) error {
		if earlier, digest, repeated := tx.Receipt(key.Name); repeated {
			receipt = earlier
			return checkSamePrompt(key, digest)
		}
		if submission.Continue {
			if spec.Name, err = registry.Newest(tx, cmp.Or(wanted.Cwd, spec.CallerDir)); err != nil {
				return err
			}
		}
		s, err := sessions.Open(tx, spec, wanted)
		if err != nil {
			return err
		}
		if err := q.m.Launcher.CheckMode(s, tx.AgentState(s.Name), prompt); err != nil {
			return err
		}
		if s.Queued >= maxQueue {
			return queueFull(s)
		}
		after, warning := tx.Seq(), ""
		if spec.MaxCost != nil {
			warning = q.m.setMaxCost(tx, s.Name, *spec.MaxCost)
		}
		if s, _ = tx.Session(s.Name); prompt.FailOnLimit && s.Pause.Reason != "" {
			return pauseError(s)
		}
		prompt.Attachments, err = attachments.MoveTo(sessions.AttachmentDir(s.Name))
		if err != nil {
			return err
		}

		if prompt.Attended {
			q.m.store.Presence.Note()
		}
		turn := model.Turn{Session: s.Name, Created: time.Now().UTC(), Permissions: wanted.OwnMode, By: submission.By, Prompt: prompt}
		receipt = tx.Enqueue(turn, key, store.Back)
		receipt.After, receipt.Warning = after, warning
		sessions.Envs.Keep(s.Name, spec.Env)
		sessions.Envs.KeepServers(s.Name, spec.MCPServers)
		return nil
	})
	if err == nil {
		q.m.wake(receipt.Session)
	}
	return receipt, err
}

// Add queues a prompt that the host itself sends, reopening the session if need be.
func (q Queue) Add(tx *store.Tx, s store.Session, turn model.Turn) (model.Receipt, error) {
	if err := s.CheckPromptable(); err != nil {
		return model.Receipt{}, err
	}
	if q.m.isEnding(s.Name) && !turn.By.IsSchedule() { // a schedule speaks for the user, whose prompt may reopen it
		return model.Receipt{}, model.Errorf(model.CodeConflict, "session %s is being closed", s.Name)
	}
	if s.Queued >= maxQueue {
		return model.Receipt{}, queueFull(s)
	}
	q.m.Registry.Edit(tx, s.Name, (*store.Session).Reopen)
	turn.Session, turn.Created = s.Name, time.Now().UTC()
	receipt := tx.Enqueue(turn, store.Key{}, store.Back)
	q.m.wake(s.Name) // it can look at its queue only once this has been committed
	return receipt, nil
}

// Edit changes the text of a prompt that has not started. It keeps its place.
func (q Queue) Edit(name string, id int64, text string) (turn model.Turn, err error) {
	s, err := q.m.Registry.Find(name)
	if err := cmp.Or(err, checkPrompt(model.Prompt{Text: text})); err != nil {
		return turn, err
	}
	err = q.m.store.Update(func(tx *store.Tx) error {
		var found bool
		turn, found = tx.EditTurn(s.Name, id, text)
		if !found {
			return notQueued(s.Name, cmp.Or(tx.TurnNumber(id), id))
		}
		return nil
	})
	return turn, err
}

// Cancel stops one turn, running or queued, or else the one that carries it on. For turn 0 it stops the running turn and clears the queue.
func (q Queue) Cancel(name string, turn int64) (result model.Cancellation, err error) {
	s, err := q.m.Registry.Find(name)
	if err != nil {
		return result, err
	}
	r := q.m.wake(s.Name)
	if r == nil {
		return result, errHostStopping
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turn != nil && (turn == 0 || turn == r.turn.ID || turn == r.turn.Follows) {
		result.Running = r.turn.ctx.Err() == nil
		r.turn.cancelled.Store(true)
		r.turn.stop(errCancelled)
	}
	if turn == 0 && r.turn == nil && r.gate != nil { // what the agent is doing between turns
		r.gate.Close(errCancelled.Error())
	}

	err = q.m.store.Write(func(tx *store.Tx) {
		result.Dropped = q.Drop(tx, s.Name, turn)
		if next, _ := tx.NextTurn(s.Name); turn != 0 && next.Follows == turn {
			result.Dropped += q.Drop(tx, s.Name, next.ID)
		}
		if r.turn == nil && r.agent.Agent() == nil && result.Dropped > 0 {
			q.m.Registry.Edit(tx, s.Name, (*store.Session).MarkStopped)
		}
		q.m.hooks.mayBeDone(tx, s.Name)
	})
	return result, err
}

// Unqueue takes a prompt off a session's queue, or with turn 0 all of them. It never stops a running turn.
func (q Queue) Unqueue(name string, turn int64) (result model.Cancellation, err error) {
	s, err := q.m.Registry.Find(name)
	if err != nil {
		return result, err
	}
	err = q.m.store.Update(func(tx *store.Tx) error {
		result.Dropped = q.Drop(tx, s.Name, turn)
		if turn != 0 && result.Dropped == 0 {
			return notQueued(s.Name, cmp.Or(tx.TurnNumber(turn), turn))
		}
		q.m.hooks.mayBeDone(tx, s.Name)
		return nil
	})
	return result, err
}

// Drop ends a queued turn as cancelled, or with turn 0 all of them, and counts them.
func (q Queue) Drop(tx *store.Tx, session string, turn int64) (dropped int) {
	for _, queued := range tx.Turns(session, store.Queued) {
		if turn == 0 || turn == queued.ID {
			q.m.endTurn(tx, model.Event{Session: session, Turn: queued.ID, StopReason: model.StopCancelled})
			dropped++
		}
	}
	q.endEmptyPause(tx, session)
	return dropped
}

func checkPrompt(prompt model.Prompt) error {
	switch {
	case strings.TrimSpace(prompt.Text) == "":
		return model.Errorf(model.CodeUsage, "the prompt is empty")
	case len(prompt.Text) > model.MaxPrompt:
		return model.Errorf(model.CodeUsage, "the prompt is longer than %d MiB", model.MaxPrompt>>20).
			Fix("put it in a file, and ask the agent to read that")
	case prompt.Trace != "" && !filepath.IsAbs(prompt.Trace):
		return model.Errorf(model.CodeUsage, "the trace file's path is not absolute")
	}
	return checkUntil(prompt.Until)
}

func keyOf(submission model.Submission) (store.Key, error) {
	if len(submission.Key) > maxKey {
		return store.Key{}, model.Errorf(model.CodeUsage, "the key is longer than %d bytes", maxKey)
	}
	digest := sha256.Sum256([]byte(strings.ToLower(submission.Session.Name) + "\n" + submission.Prompt.Text))
	return store.Key{Name: submission.Key, Digest: hex.EncodeToString(digest[:])}, nil
}

func checkSamePrompt(key store.Key, earlierDigest string) error {
	if key.Digest == earlierDigest {
		return nil
	}
	return model.Errorf(model.CodeConflict, "the key %q was used for another prompt, so this one was not queued", key.Name).
		Fix("give each prompt its own key")
}

func notQueued(session string, turn int64) error {
	return model.Errorf(model.CodeNotFound, "turn %d is not in the queue of session %s", turn, session).
		Fix("it may have started; `acpbot session queue %s` shows what waits", session)
}

func queueFull(s store.Session) error {
	return model.Errorf(model.CodeConflict, "session %s already has %d prompts waiting, which is the limit; this one was not queued", s.Name, s.Queued).
		Because(model.ReasonQueueFull, model.About{Session: s.Name}).Fix("wait for some to run, or take some off the queue")
}
