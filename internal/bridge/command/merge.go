package command

import (
	"context"
	"fmt"
	"strings"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// mergeCommand shows what would land from a session's worktree, and merges on a tap that names that very work.
func mergeCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	request := model.WorkRequest{Into: r.Args}
	var warning string
	if r.Confirmed && r.Work != nil {
		merged, err := r.env.Fleet.Worktrees().Merge(ctx, r.Session, *r.Work)
		if !model.HasReason(err, model.ReasonStalePreview) {
			return r.mergedScreen(merged), err
		}
		request.Into, warning = r.Work.Into, "⚠️ The work has changed since you saw it, so nothing was merged. This is how it stands now."
		r.Aside = true // an edit could come before the file with the new diff
	}

	preview, err := r.env.Fleet.Worktrees().PreviewMerge(ctx, r.Session, request)
	if err != nil {
		return chat.Screen{}, err
	}
	request.ID = preview.ID
	r.Work = &request
	switch err := preview.Check(); {
	case model.HasReason(err, model.ReasonMergeConflict):
		resolve := r.link("Have the agent resolve them", "resolve", "")
		resolve.Action.Work = r.Work
		return chat.Screen{HTML: "⚠️ " + chat.Sentence(err.Error())}.With(resolve), nil
	case err != nil:
		return chat.Screen{}, err
	case preview.Total() == 0:
		nothing := fmt.Sprintf("There is nothing to merge: %s has all of %s.", chat.Code(preview.Base), chat.Code(preview.Branch))
		return chat.Screen{HTML: chat.Lines(nothing, mergeRemarks(preview))}, nil
	}

	text := chat.Paragraphs(warning, describeMerge(preview))
	diff, fits := r.showDiff(preview.Diff, text)
	if !fits {
		diff = "The diff is in the file above."
	}
	s := r.confirmation(chat.Lines(text, diff), "Merge into "+preview.Base, "")
	s.Buttons[0][0].Style = telegram.Success
	return s, nil
}

func describeMerge(m model.Merge) string {
	const maxCommits = 5
	lines := []string{fmt.Sprintf("<b>Merge</b> %s <b>into</b> %s<b>?</b>", chat.Code(m.Branch), chat.Code(m.Base))}
	if subject, _, _ := strings.Cut(m.Uncommitted.Message, "\n"); subject != "" {
		lines = append(lines, "• "+chat.Brief(subject, 100)+" (a new commit)")
	}
	shown := m.Commits[:min(len(m.Commits), maxCommits)]
	for _, commit := range shown {
		lines = append(lines, "• "+chat.Brief(commit.Subject, 100))
	}
	if more := m.Count() - len(shown); more > 0 {
		lines = append(lines, "and "+view.Counted(more, "more commit"))
	}

	lines = append(lines, chat.Stat(m.Files), mergeRemarks(m))
	if !m.FastForward {
		lines = append(lines, chat.Code(m.Base)+" has moved on, so this makes a merge commit.")
	}
	if m.Truncated {
		lines = append(lines, "⚠️ The diff is cut short.")
	}
	return chat.Lines(lines...)
}

func mergeRemarks(m model.Merge) string {
	const maxRemarks = 1000
	return chat.Prose(strings.TrimSpace(model.Head(view.Remarks(m.Uncommitted, m.Notes), maxRemarks)))
}

func (r *Request) mergedScreen(m model.Merge) chat.Screen {
	done := chat.Say("✔️ Merged %s into %s, which is now at %s.\n%s",
		chat.Code(m.Branch), chat.Code(m.Base), chat.Code(fmt.Sprintf("%.10s", m.Commit)), chat.Stat(m.Files))
	closeIt := r.link("Close the session", "close", "")
	closeIt.Action.Aside = true
	return done.With(closeIt)
}

func resolveCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	_, err := r.env.Fleet.Worktrees().Resolve(ctx, r.Session, *r.Work)
	return chat.Say("The agent is resolving the conflicts. When it is done, /merge again."), err
}
