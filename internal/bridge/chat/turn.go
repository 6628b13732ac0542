package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// MaxLiveOutput is how much is shown of a running command's output.
const MaxLiveOutput = 600

// StopRef names the button that ends a session's running turn.
func StopRef(session string) string { return "stop " + session }

// Live is the end of what a running turn has written so far, and of what its command has printed.
func Live(tx journal.Tx, topic journal.Topic) string {
	const maxShown, lookBack = 1800, 16 << 10 // further back, a block of code may have begun
	var output string
	if strings.TrimSpace(topic.Turn.Output) != "" {
		output = "<pre>" + Prose(topic.Turn.Output) + "</pre>"
	}
	return Lines(EndOf(tx.ReplyEnd(topic.Session, lookBack), maxShown), output)
}

// Plan shows an agent's plan as a checklist. Of a long one, it shows the steps around the present.
func Plan(plan []model.PlanEntry) string {
	const maxSteps, before = 10, 2
	present := slices.IndexFunc(plan, func(step model.PlanEntry) bool { return step.Status != "completed" })
	first := max(0, min(present-before, len(plan)-maxSteps))
	end := min(first+maxSteps, len(plan))

	var lines []string
	if first > 0 {
		lines = append(lines, "☑ "+view.Counted(first, "earlier step"))
	}
	marks := map[string]string{"completed": "☑", "in_progress": "▶"}
	for _, step := range plan[first:end] {
		lines = append(lines, cmp.Or(marks[step.Status], "☐")+" "+Brief(step.Content, 100))
	}
	if end < len(plan) {
		lines = append(lines, fmt.Sprintf("and %d more", len(plan)-end))
	}
	return Lines(lines...)
}

// Stat counts changed files and lines, and names the first files.
func Stat(files []model.FileStat) string {
	const maxFiles, maxPath = 6, 60
	var lines []string
	var added, removed int
	for i, file := range files {
		added, removed = added+file.Added, removed+file.Removed
		counts := fmt.Sprintf("+%d −%d", file.Added, file.Removed)
		if file.Binary {
			counts = "binary"
		}
		if i < maxFiles {
			lines = append(lines, Code(model.Tail(file.Path, maxPath))+" "+counts)
		}
	}
	if more := len(files) - maxFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return Lines(fmt.Sprintf("📝 %s changed, +%d −%d", view.Counted(len(files), "file"), added, removed), Lines(lines...))
}
