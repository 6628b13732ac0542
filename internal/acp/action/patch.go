package action

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/profile"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// anyPatchHeader matches more lines than an agent would take for the name of a file.
var anyPatchHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*\*\*\*\s*(?:(?:add|update|delete) file|move to):\s*(.*?)\s*$`)
})

// describePatch gives a patch's edits. If their result is not certain, it gives the files and the patch itself.
func (r Reader) describePatch(request *model.Request, patch profile.Patch) {
	var named []string
	for _, match := range anyPatchHeader().FindAllStringSubmatch(patch.Text, -1) {
		named = append(named, workspace.Absolute(r.Dir, match[1]))
	}

	files, ok := r.splitPatch(patch.Text)
	for _, file := range files {
		edits, understood := file.edits()
		ok = ok && understood
		if patch.Only == "" || patch.Only == file.path || patch.Only == file.moveTo {
			request.Edits = append(request.Edits, edits...)
		}
	}
	if !ok || len(request.Edits) == 0 {
		request.Edits, request.Paths = nil, append(request.Paths, named...)
		request.Detail = model.Head(patch.Text, field.MaxDetail)
		request.Notes = []string{"acpbot cannot work out the result of this patch, so it is shown as the agent wrote it"}
	}
}

// patchFile is the part of a patch for one file.
type patchFile struct {
	verb, path, moveTo string
	lines              []string
}

func (r Reader) splitPatch(text string) (files []patchFile, ok bool) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		verb, name, _ := strings.Cut(line, ": ")
		path := workspace.Absolute(r.Dir, strings.TrimSpace(name))
		switch {
		case line == "*** Begin Patch" || line == "*** End Patch":
		case slices.Contains([]string{"*** Add File", "*** Update File", "*** Delete File"}, verb):
			files = append(files, patchFile{verb: verb, path: path})
		case len(files) == 0:
			return nil, false
		case verb == "*** Move to":
			files[len(files)-1].moveTo = path
		case anyPatchHeader().MatchString(line):
			return nil, false
		default:
			files[len(files)-1].lines = append(files[len(files)-1].lines, line)
		}
	}
	return files, true
}

func (f patchFile) edits() (edits []model.Edit, ok bool) {
	hunks, ok := hunksOf(f.lines)
	switch {
	case !ok:
		return nil, false
	case f.verb == "*** Delete File":
		return []model.Edit{{Path: f.path, Delete: true}}, f.moveTo == ""
	case f.verb == "*** Add File":
		added := model.Edit{Path: f.path}
		if len(hunks) > 0 {
			added.Old, added.New = hunks[0].Old, hunks[0].New+"\n"
		}
		return []model.Edit{added}, len(hunks) <= 1 && added.Old == "" && f.moveTo == ""
	}

	for i, hunk := range hunks {
		hunk.Path, hunk.Extent = f.path, model.ExtentSnippet
		if f.moveTo != "" {
			hunk.Path = f.moveTo
		}
		if f.moveTo != "" && i == 0 {
			hunk.From = f.path
		}
		edits = append(edits, hunk)
	}
	// With no old text, a hunk does not say where it goes.
	return edits, len(edits) > 0 && !slices.ContainsFunc(edits, func(e model.Edit) bool { return e.Old == "" })
}

// hunksOf gives each hunk's old and new text, without the last line's end, which a file may lack.
func hunksOf(lines []string) (hunks []model.Edit, ok bool) {
	var before, after []string
	finish := func() {
		if len(before)+len(after) == 0 {
			return
		}
		hunk := model.Edit{Old: strings.Join(before, "\n"), New: strings.Join(after, "\n")}
		if len(after) == 0 { // whole lines go
			hunk.Old += "\n"
		}
		hunks, before, after = append(hunks, hunk), nil, nil
	}

	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@") || line == "*** End of File":
			finish()
		case line == "" || line[0] == ' ':
			text := strings.TrimPrefix(line, " ")
			before, after = append(before, text), append(after, text)
		case line[0] == '-':
			before = append(before, line[1:])
		case line[0] == '+':
			after = append(after, line[1:])
		default:
			return nil, false
		}
	}
	finish()
	return hunks, true
}
