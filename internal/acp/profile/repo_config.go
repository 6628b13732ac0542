package profile

import (
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"acpbot/internal/acp/project"
	"acpbot/internal/model"
	"acpbot/internal/sys/jsonc"
	"acpbot/internal/sys/workspace"
)

// The helpers for Profile.Unguardable.

// findInProject returns the first file of the project around dir that a glob matches, or "".
func findInProject(dir string, env []string, glob string) string {
	for _, folder := range project.Folders(dir, env) {
		found, _ := doublestar.Glob(os.DirFS(folder), glob, doublestar.WithCaseInsensitive()) // the globs are constants
		if len(found) > 0 {
			return filepath.Join(folder, found[0])
		}
	}
	return ""
}

// trustCovers reports whether an agent's trust in a folder may extend to a session in dir.
func trustCovers(folder, dir string, env []string) bool {
	folder, checkout := workspace.Resolve(folder), project.MainCheckout(dir, env)
	return workspace.Within(folder, dir) || checkout != "" && workspace.Within(folder, checkout)
}

// readJSON reads a file that may have comments. One that is missing or empty gives nothing, and no error.
func readJSON(file string) (gjson.Result, error) {
	plain, err := jsonc.ReadFile(file)
	if err != nil {
		return gjson.Result{}, err
	}
	return gjson.ParseBytes(plain), nil
}

func cannotKeepOut(agent, does, file string) error {
	return model.Errorf(model.CodeAgent, "%s may %s from %s without asking, and has no setting that stops it", agent, does, file).
		Fix("read it, and accept it by setting trust_agent_config = true for the repo in acpbot's config; or use another agent")
}

func trustedByUser(agent, record, folder, config string) error {
	return model.Errorf(model.CodeAgent, "%s trusts %s, so %s would obey the rules and start the programs in %s without asking",
		record, folder, agent, config).
		Fix("remove that entry, or accept the folder by setting trust_agent_config = true for the repo in acpbot's config")
}
