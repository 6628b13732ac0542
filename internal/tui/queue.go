package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const queueRows = 2

// upcoming is the step of the plan that is being worked on, and the queue.
func (t *transcript) upcoming(busy bool) (lines []string) {
	plan := t.timeline.Plan
	if i := slices.IndexFunc(plan, func(step model.PlanEntry) bool { return step.Status != "completed" }); busy && i >= 0 {
		lines = append(lines, accent.Render(fmt.Sprintf("  step %d of %d ", i+1, len(plan)))+firstLine(plan[i].Content))
	}

	prompts := make([]model.Prompt, len(t.timeline.Queue))
	for i, queued := range t.timeline.Queue {
		prompts[i].Text = queued.Text
	}
	return append(lines, queueLines(prompts)...)
}

func queueLines(prompts []model.Prompt) (lines []string) {
	for _, prompt := range prompts[:min(len(prompts), queueRows)] {
		lines = append(lines, accent.Render("  queued ")+faint.Render(firstLine(prompt.Text)))
	}
	if more := len(prompts) - queueRows; more > 0 {
		lines = append(lines, faint.Render(fmt.Sprintf("  and %d more", more)))
	}
	return lines
}

func (t *transcript) pickQueued(e *env, s model.Session) tea.Cmd {
	queue := slices.Clone(t.timeline.Queue) // it changes while the picker is open
	if len(queue) == 0 {
		return e.notices.tell("Nothing is queued.")
	}
	options := optionsOf(queue, func(queued view.Entry) model.Option {
		return model.Option{Value: fmt.Sprint(queued.Turn), Label: firstLine(queued.Text)}
	})
	return e.dialogs.pick(picker{title: "Drop a queued prompt", options: options, choose: func(turn string) tea.Cmd {
		return call(e, func(ctx context.Context) (model.Cancellation, error) {
			return e.fleet.Sessions().Unqueue(ctx, s.Name, queue[indexOfOption(options, turn)].Turn)
		}, nil)
	}})
}
