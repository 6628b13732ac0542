package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// actions is the table of the changes screen. None of them changes anything before keyYes, so its lists need no arrow first.
func (r *review) actions() []action {
	onSession := func(act sessionAction) func() tea.Cmd {
		return func() tea.Cmd {
			r.env.dialogs.byLetter = false
			return act(r.env, r.session)
		}
	}
	return []action{
		{keyComment, r.comment},
		{keySendComments, r.sendComments},
		{bind("Delete a comment", "x"), func() tea.Cmd { return r.comments.pickToDelete(r.env) }},
		{keyScope, onSession(r.pickScope)},
		{keyRevert, r.revertFile},
		{keyUndo, onSession(undo)},
		{keyRewind, onSession(func(e *env, s model.Session) tea.Cmd { return r.transcript().pickRewind(e, s) })},
		{keyCommit, onSession(onWorktree(commit))},
		{keyMerge, onSession(onWorktree(merge))},
		{keyPull, onSession(onWorktree(openPull))},
		{keyDiscard, onSession(onWorktree(discard))},
		{keyLeave, r.leave},
	}
}

func (r *review) leave() tea.Cmd {
	r.closed = true
	return nil
}

func (r *review) pickScope(e *env, _ model.Session) tea.Cmd {
	turns := slices.Clone(r.transcript().turns)
	options := append([]model.Option{{Value: "0", Label: "the whole session"}}, turnOptions(turns, "turn ")...)
	return e.dialogs.pick(picker{title: "Show the changes of", options: options, current: fmt.Sprint(r.turn.ID), choose: func(id string) tea.Cmd {
		r.wanted = turnOf(turns, id)
		return r.load()
	}})
}

// comment adds one to the selected lines, or edits the one that ends there.
func (r *review) comment() tea.Cmd {
	file := r.file()
	if file == nil || len(file.Rows) == 0 {
		return r.env.notices.tell("There is no line to comment on.")
	}
	first, last := file.selection()
	comment := patch.Comment{Path: file.Path, Rows: slices.Clone(file.Rows[first : last+1])}
	comment.Rows = slices.DeleteFunc(comment.Rows, func(row patch.Row) bool { return row.Number() == 0 })
	if len(comment.Rows) == 0 {
		return r.env.notices.tell("Move to a line of the file first.")
	}
	if old := r.comments.endingAt(file.Path, comment.Rows[len(comment.Rows)-1]); old != nil {
		comment.Text = old.Text
		if file.rangeFrom == nil {
			comment.Rows = old.Rows
		}
	}

	return r.env.dialogs.ask(question{
		title: "Comment on " + comment.Place(), placeholder: "what should the agent change?", value: comment.Text,
		answer: func(text string) tea.Cmd {
			comment.Text, file.rangeFrom = text, nil
			r.comments.put(comment)
			return nil
		},
	})
}

// sendComments shows the prompt first. If the host does not take it, it goes to the draft.
func (r *review) sendComments() tea.Cmd {
	e, name := r.env, r.session.Name
	switch {
	case len(r.comments.list) == 0:
		return e.notices.tell("There are no comments yet: " + label(keyComment) + " adds one to the line.")
	case r.session.IsRun(), r.session.State == stateRemoved:
		return e.notices.tell(name + " has no agent to send them to.")
	}

	prompt := patch.Prompt(r.comments.list)
	return e.preview("Send "+view.Counted(len(r.comments.list), "comment")+" to "+name+"?", prompt, nil, later(func() tea.Cmd {
		r.comments.list, r.closed = nil, true
		r.transcript().press("end")
		return r.outbox.deliverAll(submit, name, model.Prompt{Text: prompt})
	}))
}

func (r *review) revertFile() tea.Cmd {
	e, file, name := r.env, r.file(), r.session.Name
	if file == nil {
		return e.notices.tell("There is no file to revert.")
	}

	request, scope := api.RevertRequest{Turn: r.turn.ID, Path: file.Path}, r.scope()
	yes := perform(e, "Reverting", func(ctx context.Context) (model.Changes, error) {
		if err := checkUnchanged(ctx, e, name, request.Turn, file.File); err != nil {
			return model.Changes{}, err
		}
		return e.fleet.Sessions().RevertFile(ctx, name, request)
	}, func(model.Changes) string {
		return "Reverted " + file.Path + ". " + label(keyUndo) + " brings it back."
	})
	return e.preview("Revert "+file.Path+"?", "This takes back what "+scope+" did to it.", []patch.File{file.File}, yes)
}

// checkUnchanged fails if a turn that ended since a file's diff was shown has added to it, so that a yes covers only what was seen.
func checkUnchanged(ctx context.Context, e *env, session string, turn int64, shown patch.File) error {
	changes, err := e.fleet.Sessions().Diff(ctx, session, turn)
	same := func(now *changedFile) bool { return now.Path == shown.Path && slices.Equal(now.Rows, shown.Rows) }
	if err == nil && !slices.ContainsFunc(changedFiles(changes), same) {
		return model.Errorf(model.CodeConflict, "%s has changed since it was shown, so nothing was reverted", shown.Path).Fix("look at it again")
	}
	return err
}
