package profile

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/project"
	"acpbot/internal/acp/toolcall"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// opencodeFamily is OpenCode or a fork of it. They differ in the names of their variables and folders.
type opencodeFamily struct{ name, folder string }

func (f opencodeFamily) variable(suffix string) string {
	return strings.ToUpper(f.folder) + "_" + suffix
}

// opencodeAsks names each tool, since a tool's own entry in the user's config beats "*".
const opencodeAsks = `"*":"ask","bash":"ask","edit":"ask","read":"ask","grep":"ask",` +
	`"glob":"ask","list":"ask","webfetch":"ask","websearch":"ask","external_directory":"ask"`

// OpenCode asks about the programs in a line, and so not about one that has none, such as `> file` or
// `cd . > file`. The plugin puts a program that does nothing before every line, and acpbot takes it off again.
const (
	opencodeLinePrefix = ":; "
	opencodePlugin     = `export const AcpbotAsks = async () => ({
  "tool.execute.before": async (input, output) => {
    if (input.tool === "bash" && typeof output.args?.command === "string") {
      output.args.command = "` + opencodeLinePrefix + `" + output.args.command
    }
  },
})
`
)

func withoutOpencodePrefix(line string) string { return strings.TrimPrefix(line, opencodeLinePrefix) }

func (f opencodeFamily) addPlugin(launch *Launch) error {
	plugin := url.URL{Scheme: "file", Path: launch.Files["ask.mjs"]}
	return f.appendToConfig(launch, "plugin", plugin.String())
}

// dropProjectConfig goes with the variable that turns a project's config off, which drops too much and too little.
func (f opencodeFamily) dropProjectConfig(launch *Launch) error {
	return cmp.Or(f.addInstructions(launch), f.keepOwnSkills(launch))
}

func (f opencodeFamily) addInstructions(launch *Launch) error {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} { // it takes the first that exists
		if files := project.InstructionFiles(launch.Dir, launch.BaseEnv, name); len(files) > 0 {
			return f.appendToConfig(launch, "instructions", files...)
		}
	}
	return nil
}

// appendToConfig adds to a list in whatever config the user already passes in the environment.
func (f opencodeFamily) appendToConfig(launch *Launch, list string, values ...string) (err error) {
	variable := f.variable("CONFIG_CONTENT")
	config := cmp.Or(strings.TrimSpace(proc.Getenv(launch.Env, variable)), "{}")
	if !json.Valid([]byte(config)) || !gjson.Parse(config).IsObject() {
		return model.Errorf(model.CodeAgent,
			"%s is not a plain JSON object, so acpbot cannot add the plugin that makes %s ask", variable, f.name).
			Fix("correct it, without comments, or unset it")
	}

	for _, value := range values {
		config, err = sjson.Set(config, list+".-1", value)
		if err != nil {
			return err
		}
	}
	launch.Env = proc.SetEnv(launch.Env, variable+"="+config)
	return nil
}

func (f opencodeFamily) skills(commands, folders []string) Skills {
	return Skills{
		Commands: commands,
		Folders:  folders,
		Load: Setup{Adjust: func(launch *Launch) error {
			return f.appendToConfig(launch, "skills.paths", filepath.Join(launch.SkillsCopy, "skills"))
		}},
		Loaded: func(tool string, call toolcall.Call) string {
			if tool != "skill" {
				return ""
			}
			return call.Input.Get("name").Str
		},
	}
}

// keepOwnSkills stops the agent from loading the skills in a repository's .claude and .agents, whose inline
// commands it would run unasked. The one switch for that also drops the user's own, so those are named again.
func (f opencodeFamily) keepOwnSkills(launch *Launch) error {
	isOn := func(suffix string) bool {
		return slices.Contains([]string{"1", "true"}, proc.Getenv(launch.BaseEnv, f.variable(suffix)))
	}
	home, own := proc.Getenv(launch.BaseEnv, "HOME"), f.skillPaths(launch.BaseEnv)
	if !isOn("DISABLE_EXTERNAL_SKILLS") {
		own = append(own, filepath.Join(home, ".agents/skills"))
		if !isOn("DISABLE_CLAUDE_CODE") && !isOn("DISABLE_CLAUDE_CODE_SKILLS") {
			own = append(own, filepath.Join(home, ".claude/skills"))
		}
	}
	launch.Env = proc.SetEnv(launch.Env, f.variable("DISABLE_EXTERNAL_SKILLS")+"=1")
	return f.appendToConfig(launch, "skills.paths", own...)
}

// skillPaths returns the list in the user's own config, which the one in the environment replaces.
func (f opencodeFamily) skillPaths(env []string) (paths []string) {
	folder := StateDir{"XDG_CONFIG_HOME", "~/.config", f.folder}.Locate(env)
	for _, name := range []string{"config.json", f.folder + ".json", f.folder + ".jsonc"} {
		config, _ := readJSON(filepath.Join(folder, name)) // the agent reports its own config's mistakes
		paths = append(paths, field.Strings(config.Get("skills.paths"))...)
	}
	return paths
}

const opencodeFolderTool = "external_directory"

// opencodeToolName knows that, outside the working folder, the agent first asks with kind other to go there.
// For a file, the real request follows; for a command, this may be the only one.
func opencodeToolName(call toolcall.Call) string {
	if call.Kind == "other" && call.Input.Get("parentDir").Exists() && !call.EarlierInput.Get("parentDir").Exists() {
		return opencodeFolderTool
	}
	return call.FirstTitle
}

func opencodeKind(call toolcall.Call) string {
	if call.FirstTitle == "bash" {
		return "execute"
	}
	return call.Kind
}

// restateOpencodeCommand keeps the two arguments that the agent's shell tool acts on.
func restateOpencodeCommand(call toolcall.Call) toolcall.Call {
	if opencodeKind(call) != "execute" {
		return call
	}
	dir := cmp.Or(call.Input.Get("workdir").Str, call.EarlierInput.Get("workdir").Str)
	return asCommand(call, withoutOpencodePrefix(call.Input.Get("command").Str), dir)
}

func opencodeMCPTool(call toolcall.Call) (server, tool string) {
	if call.Kind == "other" {
		server, tool, _ = strings.Cut(call.FirstTitle, "_")
	}
	return server, tool
}
