package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// filesChanged says that an action of the user's may have changed a session's files.
type filesChanged struct{}

// perform does what the user has confirmed, and then says how it went.
func perform[T any](e *env, doing string, work func(context.Context) (T, error), outcome func(T) string) tea.Cmd {
	return later(func() tea.Cmd {
		e.notices.tell(doing + "…")
		return call(e, work, func(result T) tea.Cmd {
			e.notices.tell(outcome(result))
			return func() tea.Msg { return filesChanged{} }
		})
	})
}

// diffNotes is what to know before a diff: a caveat, and whether the diff is whole.
func diffNotes(caveat string, truncated bool) string {
	if truncated {
		return joinFilled("\n", strings.TrimRight(caveat, "\n"), "The diff is too long, and is cut short.")
	}
	return caveat
}

// takenBack leads a diff that a yes reverses. Without it, a file that will go reads as one that will be made.
func takenBack(notes string, files []patch.File) string {
	if len(files) == 0 {
		return notes
	}
	return joinFilled("\n", strings.TrimRight(notes, "\n"), "These changes are taken back:")
}

func undo(e *env, s model.Session) tea.Cmd {
	return call(e, func(ctx context.Context) (model.Changes, error) {
		return e.fleet.Sessions().Diff(ctx, s.Name, model.LastChange)
	}, func(changes model.Changes) tea.Cmd {
		notes, files := diffNotes(view.Caveat(changes), changes.Truncated), patch.Parse(changes.Diff)
		switch {
		case changes.Empty():
			return e.notices.tell(view.NothingChanged)
		case changes.CheckUndoable() != nil:
			return e.preview("Nothing to revert: "+changes.Name()+" changed nothing that undo can restore", notes, files, nil)
		}
		notes = takenBack(notes, files)
		return e.preview("Revert "+view.Reverts(changes)+"?", notes, files, perform(e, "Reverting", func(ctx context.Context) (model.Changes, error) {
			return e.fleet.Sessions().Undo(ctx, s.Name, api.UndoRequest{ID: changes.ID})
		}, func(model.Changes) string { return "Reverted " + view.Reverts(changes) + "." }))
	})
}

// turnOptions lists turns, newest first, by their ids.
func turnOptions(turns []turn, words string) (options []model.Option) {
	for _, t := range slices.Backward(turns) {
		options = append(options, model.Option{Value: fmt.Sprint(t.ID), Label: fmt.Sprint(words, t.Number), Description: t.prompt})
	}
	return options
}

func turnOf(turns []turn, id string) turn {
	return at(turns, slices.IndexFunc(turns, func(t turn) bool { return fmt.Sprint(t.ID) == id }))
}

func (t *transcript) pickRewind(e *env, s model.Session) tea.Cmd {
	turns := slices.CompactFunc(slices.Clone(t.turns), func(a, b turn) bool { return a.Number == b.Number }) // retries share a number
	options := append(turnOptions(turns, "after turn "), namedOption("the start", "before the first prompt"))
	return e.dialogs.pick(picker{title: "Rewind the files and the conversation to", options: options, choose: func(id string) tea.Cmd {
		return rewind(e, s, turnOf(turns, id).Number)
	}})
}

func rewind(e *env, s model.Session, to int64) tea.Cmd {
	return call(e, func(ctx context.Context) (model.Rewind, error) {
		return e.fleet.Sessions().PreviewRewind(ctx, s.Name, to)
	}, func(plan model.Rewind) tea.Cmd {
		yes := perform(e, "Rewinding", func(ctx context.Context) (model.Rewind, error) {
			return e.fleet.Sessions().Rewind(ctx, s.Name, plan, false)
		}, func(model.Rewind) string { return "Rewound " + view.Rewinds(plan) + ". Undo brings it back." })
		notes := joinFilled("\n", "Go back "+view.Rewinds(plan)+".", diffNotes(view.RewindCaveat(plan), plan.Changes.Truncated))
		files := patch.Parse(plan.Changes.Diff)
		return e.preview("Rewind "+s.Name+"?", takenBack(notes, files), files, yes)
	})
}

// onWorktree makes an action that only a session with a worktree has.
func onWorktree(act sessionAction) sessionAction {
	return func(e *env, s model.Session) tea.Cmd {
		if s.Branch == "" {
			return e.notices.tell(s.Name + " has no worktree: its changes are in your own checkout already.")
		}
		return act(e, s)
	}
}

func commit(e *env, s model.Session) tea.Cmd {
	return e.dialogs.ask(question{
		title: "Commit all that is uncommitted on " + s.Branch, placeholder: "a message; acpbot writes one if you do not", needsYes: true,
		answer: func(message string) tea.Cmd {
			return perform(e, "Committing", func(ctx context.Context) (model.Committed, error) {
				return e.fleet.Worktrees().Commit(ctx, s.Name, model.WorkRequest{Message: message, Env: e.caller.Env})
			}, func(done model.Committed) string {
				outcome := fmt.Sprintf("Committed %s as %.10s on %s.", view.Counted(len(done.Files), "file"), done.Commit, done.Branch)
				if done.Commit == "" {
					outcome = "There is nothing to commit on " + done.Branch + "."
				}
				return model.OneLine(outcome + " " + view.Remarks(done.Uncommitted, done.Notes))
			})
		},
	})
}

func merge(e *env, s model.Session) tea.Cmd {
	request := model.WorkRequest{Env: e.caller.Env}
	return call(e, func(ctx context.Context) (model.Merge, error) {
		return e.fleet.Worktrees().PreviewMerge(ctx, s.Name, request)
	}, func(plan model.Merge) tea.Cmd {
		request.ID = plan.ID
		switch err := plan.Check(); {
		case model.HasReason(err, model.ReasonMergeConflict):
			return offerToResolve(e, plan, request)
		case err != nil:
			return e.notices.fail(err)
		case plan.Total() == 0:
			nothing := "There is nothing to merge: " + plan.Base + " has all of " + plan.Branch + ". "
			return e.notices.tell(model.OneLine(nothing + view.Remarks(plan.Uncommitted, plan.Notes)))
		}

		what := view.Counted(plan.Total(), "commit") + " into " + plan.Base
		yes := perform(e, "Merging", func(ctx context.Context) (model.Merge, error) {
			return e.fleet.Worktrees().Merge(ctx, s.Name, request)
		}, func(done model.Merge) string {
			return fmt.Sprintf("Merged %s, which is now at %.10s.", what, done.Commit)
		})
		return e.preview("Merge "+what+"?", diffNotes(view.MergePreview(plan), plan.Truncated), patch.Parse(plan.Diff), yes)
	})
}

func offerToResolve(e *env, plan model.Merge, request model.WorkRequest) tea.Cmd {
	why := "Nothing was merged, because these files conflict with " + plan.Base + ":\n  " + strings.Join(plan.Conflicts, "\n  ")
	return e.preview("Have the agent resolve the conflicts?", why, nil, perform(e, "Asking", func(ctx context.Context) (model.Receipt, error) {
		return e.fleet.Worktrees().Resolve(ctx, plan.Session, request)
	}, func(model.Receipt) string {
		return "The agent has been asked to resolve them. Merge again when its turn has ended."
	}))
}

func openPull(e *env, s model.Session) tea.Cmd {
	options := model.PullOptions{WorkRequest: model.WorkRequest{Env: e.caller.Env}}
	return call(e, func(ctx context.Context) (model.PullRequest, error) {
		return e.fleet.Worktrees().PreviewPull(ctx, s.Name, options)
	}, func(plan model.PullRequest) tea.Cmd {
		options.ID = plan.ID
		yes := perform(e, "Pushing", func(ctx context.Context) (model.PullRequest, error) {
			return e.fleet.Worktrees().OpenPull(ctx, s.Name, options)
		}, func(done model.PullRequest) string {
			if done.Existed {
				return "Updated the pull request " + done.URL
			}
			return "Opened the pull request " + done.URL
		})
		return e.preview("Push, and open a pull request?", diffNotes(view.PullPreview(plan), plan.Truncated), patch.Parse(plan.Diff), yes)
	})
}

func discard(e *env, s model.Session) tea.Cmd {
	request := model.WorkRequest{Env: e.caller.Env}
	return call(e, func(ctx context.Context) (model.Discard, error) {
		return e.fleet.Worktrees().PreviewDiscard(ctx, s.Name, request)
	}, func(plan model.Discard) tea.Cmd {
		request.ID = plan.ID
		yes := perform(e, "Discarding", func(ctx context.Context) (model.Discard, error) {
			return e.fleet.Worktrees().Discard(ctx, s.Name, request)
		}, func(done model.Discard) string { return view.Discarded(done, s.Name) })
		return e.preview("Discard "+plan.Branch+" for good?", view.DiscardPreview(plan), nil, yes)
	})
}
