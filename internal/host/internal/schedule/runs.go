package schedule

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"acpbot/internal/host/internal/session"
	"acpbot/internal/host/internal/session/registry"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// maxRunDenials stops a run whose agent asks again after every denial.
const maxRunDenials = 20

// Runs makes a schedule's runs into sessions' turns. It implements Sessions.
type Runs struct {
	sessions *session.Manager
	registry *registry.Registry
	// watched reports whether a surface would show a session's cards.
	watched func(session string) bool
}

// NewRuns makes the runs of schedules take part in every session's turns.
func NewRuns(sessions *session.Manager, watched func(session string) bool) *Runs {
	r := &Runs{sessions: sessions, registry: sessions.Registry, watched: watched}
	sessions.Register(session.Hooks{
		Context:   mayBeUnwatched,
		Patience:  r.patience,
		Denied:    giveUp,
		TurnEnded: endRun,
		Removing:  cancelAll,
	})
	return r
}

// Place returns a schedule with the place and permissions that a request asks for.
func (r *Runs) Place(ctx context.Context, request model.NewSchedule) (model.Schedule, error) {
	spec := request.Where
	if spec.Base != "" {
		return model.Schedule{}, model.Errorf(model.CodeUsage, "a schedule takes no base: each run begins at its checkout's HEAD")
	}
	if spec.Name != "" {
		return r.placeInSession(ctx, request)
	}
	s, err := r.registry.Preview(ctx, spec)
	if err == nil && s.Sandbox {
		err = r.registry.CanConfine()
	}
	return model.Schedule{
		Fresh: true, Agent: s.Agent, Cwd: s.Cwd, Sandbox: s.Sandbox, Worktree: spec.Worktree, Permissions: r.registry.Mode(s),
	}, err
}

func (r *Runs) placeInSession(ctx context.Context, request model.NewSchedule) (none model.Schedule, _ error) {
	spec := request.Where
	wanted, err := r.registry.Parse(ctx, spec)
	if err != nil {
		return none, err
	}
	s, err := r.registry.Find(spec.Name)
	if err != nil {
		return none, err
	}
	if wanted.Cwd != "" || !request.Fresh && (wanted.Agent != "" || spec.Sandbox || spec.Worktree) {
		return none, model.Errorf(model.CodeUsage,
			"a schedule of session %s works in that session's directory, and unless it is fresh, with its agent and sandbox", s.Name).
			Because(model.ReasonScheduleMoved, model.About{}).Fix("leave those out, or name no session")
	}

	mode := r.registry.Mode(s)
	if request.By.IsAutomatic() {
		mode = r.sessions.AgentsMode(s)
	}
	if wanted.OwnMode != "" && model.Narrowest(mode, wanted.OwnMode) != wanted.OwnMode {
		return none, model.Errorf(model.CodeConflict, "a schedule cannot have more permission than session %s, which is in %s", s.Name, mode).
			Because(model.ReasonScheduleMode, model.About{}).Fix("name no mode")
	}
	return model.Schedule{
		Session: s.Name, Fresh: request.Fresh, Agent: cmp.Or(wanted.Agent, s.Agent), Cwd: s.CheckoutDir(),
		Permissions: cmp.Or(wanted.OwnMode, mode), Sandbox: s.Sandbox || spec.Sandbox, Worktree: s.Worktree != nil || spec.Worktree,
	}, nil
}

// QueueRun queues a schedule's prompt, in its session or in a new one.
func (r *Runs) QueueRun(tx *store.Tx, job model.Schedule) (_ model.Receipt, err error) {
	s, exists := tx.Session(job.Session)
	if job.Session != "" && !exists {
		return model.Receipt{}, registry.NotFound(job.Session)
	}
	if job.Fresh {
		s, err = r.createSession(tx, job, s)
		if err != nil {
			return model.Receipt{}, err
		}
	}
	turn := model.Turn{By: model.BySchedule(job.ID), Ceiling: job.Permissions, Prompt: model.Prompt{Text: job.Prompt}}
	return r.sessions.Queue().Add(tx, s, turn)
}

// createSession makes the one-shot session of a fresh run. owner is the session that the schedule belongs to, if any.
func (r *Runs) createSession(tx *store.Tx, job model.Schedule, owner store.Session) (store.Session, error) {
	dir, err := registry.Directory(job.Cwd)
	if err != nil {
		return store.Session{}, err
	}
	s := store.Session{
		Session: model.Session{Agent: job.Agent, Cwd: dir, Origin: job.Session, Schedule: job.ID, OneShot: true},
		OwnMode: job.Permissions, Fenced: owner.Fenced,
	}
	if job.Worktree {
		s.Worktree = &model.Worktree{Repo: checkoutOf(dir)}
	}
	return r.registry.Create(tx, model.SessionSpec{Name: "job-" + job.ID + "-" + model.ShortID(), Sandbox: job.Sandbox || owner.Sandbox}, s)
}

// checkoutOf is the top of the git checkout that holds dir, or else dir. It runs no git, so a transaction may call it.
func checkoutOf(dir string) string {
	for top := dir; top != "/"; top = filepath.Dir(top) {
		if workspace.Exists(filepath.Join(top, ".git")) {
			return top
		}
	}
	return dir
}

// DropRun takes a run off its session's queue, unless it has started.
func (r *Runs) DropRun(tx *store.Tx, run model.Run) {
	r.sessions.Queue().Drop(tx, run.Session, run.Turn)
}

// patience keeps a run from waiting long for a card that no surface shows.
func (r *Runs) patience(turn model.Turn, usual time.Duration) time.Duration {
	short := r.registry.Config.Current().Schedules.UnattendedTimeout.Duration
	if !turn.By.IsSchedule() || short == 0 || r.watched(turn.Session) {
		return usual
	}
	return min(cmp.Or(usual, short), short)
}

func mayBeUnwatched(turn model.Turn) string {
	if !turn.By.IsSchedule() {
		return ""
	}
	return fmt.Sprintf("This prompt comes from %s, and the user may not be watching.", turn.By)
}

// giveUp stops a run that is getting nowhere, so that the user is not asked again and again.
func giveUp(turn model.Turn, outcome model.Outcome, denied int) error {
	switch {
	case !turn.By.IsSchedule():
	case outcome.State == model.Expired:
		return model.Errorf(model.CodeDenied, "the run needed an approval, and %s", outcome.Reason).
			Fix("allow what it needs with `acpbot permissions rules add`")
	case denied >= maxRunDenials:
		return model.Errorf(model.CodeDenied, "the run was stopped after %d denials", denied)
	}
	return nil
}

// endRun records the outcome of the run that a turn was, if it was one.
func endRun(tx *store.Tx, ended model.Event) {
	if job, found := tx.ScheduleOfTurn(ended.Turn); found {
		if ended.StopReason == model.StopPaused { // the run is not over, and later ones are skipped until it is
			job.Last.Turn = ended.Next
			tx.PutSchedule(job)
			return
		}
		job.Last.End(ended)
		job.Last.TurnNumber = tx.TurnNumber(job.Last.Turn)
		storeRun(tx, job)
	}
}

// storeRun stores a schedule whose run has just changed. It tells of a bad end, unless the run before ended the same way.
func storeRun(tx *store.Tx, job model.Schedule) {
	tx.PutSchedule(job)
	run := job.Last
	badEnd := map[model.RunOutcome]string{model.RunBlocked: "was blocked", model.RunFailed: "failed"}[run.Outcome]
	if badEnd != "" && run.Outcome != run.Before {
		tx.Announce(job, "%s: %s (`acpbot schedule show %s` has its latest outcome)", badEnd, run.Reason, job.ID)
	}
}

// cancelAll deletes the schedules of a session that is being removed.
func cancelAll(tx *store.Tx, session string) {
	for _, job := range tx.Schedules(session) {
		tx.RemoveSchedule(job.ID)
		if !job.Next.IsZero() {
			tx.Notify("", "schedule "+job.ID+" was cancelled, since its session "+session+" was removed")
		}
	}
}
