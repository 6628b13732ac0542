package action

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/profile"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

var (
	// listingTools return only names. Any other search is taken to look into files.
	listingTools = []string{"glob", "ls", "list", "list_directory", "list_dir", "list_files", "find_files"}
	// folderReaders look into the files of a folder, whatever kind the agent gives them.
	folderReaders = []string{"grep", "grep_search", "search_file_content", "read_many_files", "search_codebase"}
	globKeys      = []string{"glob", "include", "include_pattern"}
)

// describeRead fills in what a read opens. It leaves no paths if the call does not tell.
func (r Reader) describeRead(action *model.Action, call toolcall.Call) {
	action.Paths = r.paths(call)
	name := strings.ToLower(action.Tool)
	switch {
	case slices.Contains(folderReaders, name), call.Kind == "search" && !slices.Contains(listingTools, name):
		r.describeSearch(action, call)
	case call.Kind == "search" && len(action.Paths) == 0:
		pattern := cmp.Or(field.First(call.Input, "pattern", "glob"), strings.Trim(call.Title, "'"))
		if r.Profile.Tested && !riskyPattern().MatchString(pattern) {
			action.Paths = []string{r.Dir}
		}
	}
}

// describeSearch handles a tool that looks into files. With no path, the agents that we know search their directory.
func (r Reader) describeSearch(action *model.Action, call toolcall.Call) {
	var globs []string
	for _, key := range globKeys {
		globs = append(globs, field.Strings(call.Input.Get(key))...)
	}
	folder, folderKnown := r.Dir, r.Profile.Tested
	if field.Blank(call.Input) && len(action.Paths) == 0 {
		glob, within, ok := searchInTitle(call.Title)
		globs, folderKnown = append(globs, glob), folderKnown && ok
		if within != "" {
			folder = workspace.Absolute(r.Dir, within)
		}
	}

	action.Search = &model.Search{Globs: widenGlobs(globs), NoIgnore: call.Input.Get("no_ignore").Bool()}
	if len(action.Paths) == 0 && folderKnown && !slices.ContainsFunc(globs, riskyPattern().MatchString) {
		action.Paths = []string{folder}
	}
}

// riskyPattern matches a glob that may leave the folder or name a secret.
var riskyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s{,])[/~]|\.\.|\.env|\.pem|\.key`)
})

// searchInTitle reads a search that has no arguments, if its title has a form that some agent is known to use.
func searchInTitle(title string) (glob, folder string, ok bool) {
	for p := range profile.All() {
		if read := p.Extensions.SearchInTitle; read != nil && !ok {
			glob, folder, ok = read(title)
		}
	}
	return glob, folder, ok
}

// widenGlobs returns globs that ask for at least the files that the given ones do. Some agents take
// "*.js,*.ts" for two globs and some for one, so nothing that a glob excludes is counted on.
func widenGlobs(given []string) []string {
	var globs []string
	for _, glob := range given {
		separates := func(r rune) bool { return r == ' ' || r == ',' && !strings.Contains(glob, "{") }
		pieces := strings.FieldsFunc(glob, separates)
		switch {
		case len(pieces) > 1 && strings.Contains(glob, "!"):
			globs = append(globs, "*")
		case len(pieces) > 1:
			globs = append(append(globs, glob), pieces...)
		case len(pieces) == 1 && !strings.HasPrefix(pieces[0], "!"):
			globs = append(globs, pieces[0])
		}
	}
	return globs
}
