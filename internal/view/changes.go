package view

import (
	"fmt"
	"strings"

	"acpbot/internal/model"
)

// NothingChanged stands in for an empty diff.
const NothingChanged = "Nothing has changed."

// Reverts says what an undo of a change takes back, such as "turn 3 (2 files)".
func Reverts(c model.Changes) string {
	what := Counted(c.Restorable(), "file")
	if c.Conversation {
		what += " and the conversation"
	}
	return fmt.Sprintf("%s (%s)", c.Name(), what)
}

// Rewinds says where a rewind goes and what it takes back, such as "to turn 1 (2 files; the agent forgets turns 2-3)".
func Rewinds(r model.Rewind) string {
	target := fmt.Sprint("turn ", r.To)
	if r.To == 0 {
		target = "the start"
	}
	effects := Counted(r.Changes.Restorable(), "file")
	if len(r.Forgotten) > 0 {
		effects += "; the agent forgets " + turnList(r.Forgotten)
	}
	if len(r.Recalled) > 0 {
		effects += "; the agent is told again of " + turnList(r.Recalled)
	}
	return fmt.Sprintf("to %s (%s)", target, effects)
}

// turnList names turns by their sorted numbers, with each run of them as a range.
func turnList(numbers []int64) string {
	if len(numbers) == 1 {
		return fmt.Sprint("turn ", numbers[0])
	}
	var runs []string
	for first, i := numbers[0], 0; i < len(numbers); i++ {
		if i > 0 && numbers[i] != numbers[i-1]+1 {
			first = numbers[i]
		}
		if numbers[i] == first {
			runs = append(runs, fmt.Sprint(first))
		} else {
			runs[len(runs)-1] = fmt.Sprint(first, "-", numbers[i])
		}
	}
	return "turns " + strings.Join(runs, ", ")
}

// RewindCaveat lists what a rewind does not take back, or is empty.
func RewindCaveat(r model.Rewind) string {
	if len(r.Changes.Unrestored) == 0 {
		return ""
	}
	return "The rewind does not take back all that came later:\n- " + strings.Join(r.Changes.Unrestored, "\n- ")
}

// Caveat lists what an undo does not take back, or is empty.
func Caveat(c model.Changes) string {
	if len(c.Unrestored) == 0 {
		return ""
	}
	if c.Expired {
		return "Not all can be shown: " + strings.Join(c.Unrestored, "; ") + "."
	}
	return "Undo does not take back all that " + c.Name() + " did:\n- " + strings.Join(c.Unrestored, "\n- ")
}
