package view

import (
	"testing"

	"acpbot/internal/model"
)

func TestStepOf(t *testing.T) {
	t.Parallel()
	for want, call := range map[string]model.ToolCall{
		"Running ls -l":       {Kind: model.KindExecute, Title: "`ls  -l`"},
		"Running a command":   {Kind: model.KindExecute},
		"Editing main.go":     {Kind: model.KindWrite, Title: "Edit main.go"},
		"Writing to a.txt":    {Kind: model.KindWrite, Title: "Writing to a.txt"},
		"Reading docs/api.md": {Kind: model.KindRead, Title: "docs/api.md"},
		"Using lab/echo":      {Kind: model.KindOther, Title: "lab/echo"},
		"Update the plan":     {Kind: model.KindOther, Title: "Update the plan"},
	} {
		if got := StepOf(call); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
