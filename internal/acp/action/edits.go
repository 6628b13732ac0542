package action

import (
	"slices"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

func (r Reader) describeWrite(request *model.Request, call toolcall.Call) {
	request.Paths = r.paths(call)
	if patch, isPatch := profile.PatchOf(call); isPatch {
		r.describePatch(request, patch)
		return
	}
	request.Edits = r.edits(call)
	if len(request.Edits) == 0 {
		request.Detail, request.Notes = detail(call), []string{"the agent did not say what it will write"}
	}
}

// edits reads a call's diffs or, lacking those, its arguments.
func (r Reader) edits(call toolcall.Call) []model.Edit {
	extent := r.Profile.Diffs
	if call.Input.Get("replace_all").Bool() && extent != model.ExtentWhole {
		extent = model.ExtentEveryMatch
	}

	var edits []model.Edit
	for _, item := range call.Content.Array() {
		if path := item.Get("path").Str; item.Get("type").Str == "diff" && path != "" {
			edits = append(edits, model.Edit{
				Path:   workspace.Absolute(r.Dir, path),
				Old:    item.Get("oldText").Str,
				New:    item.Get("newText").Str,
				Extent: extent,
				Delete: item.Get("_meta.kind").Str == "delete" || call.Kind == "delete",
			})
		}
	}

	oldText := field.First(call.Input, "old_string", "oldString")
	named := r.paths(call)
	switch {
	case len(edits) > 0:
		markMove(edits, named)
	case call.Kind == "delete":
		for _, path := range named {
			edits = append(edits, model.Edit{Path: path, Delete: true})
		}
	case len(named) == 1 && call.Input.Get("content").Type == gjson.String:
		edits = []model.Edit{{Path: named[0], New: call.Input.Get("content").Str}}
	case len(named) == 1 && oldText != "":
		edits = []model.Edit{{
			Path: named[0], Old: oldText, New: field.First(call.Input, "new_string", "newString"),
			Extent: max(extent, model.ExtentSnippet),
		}}
	}
	return edits
}

// markMove recognises a move, which Codex shows as hunks for the new path and a location for the old.
func markMove(edits []model.Edit, named []string) {
	var sources, targets []string
	for _, path := range named {
		if !slices.ContainsFunc(edits, func(e model.Edit) bool { return e.Path == path }) {
			sources = append(sources, path)
		}
	}
	for _, edit := range edits {
		if !slices.Contains(named, edit.Path) && !slices.Contains(targets, edit.Path) {
			targets = append(targets, edit.Path)
		}
	}

	if len(sources) == 1 && len(targets) == 1 && edits[0].Extent == model.ExtentSnippet {
		edits[slices.IndexFunc(edits, func(e model.Edit) bool { return e.Path == targets[0] })].From = sources[0]
	}
}
