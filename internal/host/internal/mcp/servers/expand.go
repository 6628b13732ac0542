package servers

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"acpbot/internal/config"
	"acpbot/internal/host/internal/mcp/proxy"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// rewrite returns a copy of a definition with each variable replaced.
func (d server) rewrite(replace func(reference) string) config.MCPServer {
	s := d.MCPServer
	s.Command, s.Env, s.Headers = slices.Clone(s.Command), maps.Clone(s.Env), maps.Clone(s.Headers)
	if d.literal {
		return s
	}
	s.Cwd = config.ExpandHome(s.Cwd)
	for _, text := range []*string{&s.URL, &s.ClientID, &s.ClientSecret, &s.Cwd} {
		*text = expand(*text, replace)
	}

	for i, word := range s.Command {
		s.Command[i] = expand(config.ExpandHome(word), replace)
	}
	for _, table := range []map[string]string{s.Env, s.Headers} {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			table[key] = expand(table[key], replace)
		}
	}
	return s
}

// variableSource gives variables their values.
type variableSource struct {
	folder string
	env    []string
	// used holds the values that came from env, and missing names the first variable that had none.
	used    []string
	missing string
}

func (f *variableSource) value(variable reference) string {
	if value, defined := folderVariable(variable.name, f.folder); defined {
		return value
	}
	value, set := proc.LookupEnv(f.env, environmentName(variable.name))
	if value == "" && variable.hasFallback {
		return expand(variable.fallback, f.value)
	}
	if !set {
		f.missing = cmp.Or(f.missing, variable.name)
	}
	f.used = append(f.used, value)
	return value
}

// resolve fills in a definition's variables from env, less acpbot's own secrets, and finds its program or its account.
func (s *Service) resolve(d server, dir string, env []string) (r proxy.Remote, err error) {
	if d.mistake != nil {
		return r, d.mistake
	}
	if d.file != nil {
		dir = d.file.folder
	}

	fill := variableSource{folder: dir, env: config.WithoutSecrets(env)}
	r.Name, r.MCPServer = d.name, d.rewrite(fill.value)
	r.Secrets = fill.used
	if d.literal {
		r.Secrets = slices.Collect(maps.Values(d.Headers))
	}
	switch {
	case strings.HasPrefix(fill.missing, "input:"):
		return r, model.Errorf(model.CodeConfig, "the MCP server %s needs ${%s}, which only an editor asks for",
			d.name, fill.missing).
			Fix("write ${env:NAME} in its place, and set NAME in the agent's environment")
	case fill.missing != "":
		return r, model.Errorf(model.CodeConfig, "the MCP server %s needs ${%s}, which is not set", d.name, fill.missing).
			Fix("set it in the agent's environment, or write ${NAME:-default}; acpbot's own secrets are never filled in")
	}

	_, err = r.Check()
	if err == nil && r.Transport == model.MCPStdio {
		err = d.locate(&r.MCPServer, dir, fill.env)
	}
	if err != nil {
		return r, fmt.Errorf("the MCP server %s cannot start: %w", d.name, err)
	}
	if r.Transport != model.MCPStdio {
		r.Account = s.vault.Account(d.owner(), r.URL)
	}
	return r, nil
}

// locate makes a local server's folder and program absolute.
func (d server) locate(filled *config.MCPServer, dir string, env []string) error {
	folder := from(dir, filled.Cwd)
	if info, err := os.Stat(folder); filled.Cwd != "" && (err != nil || !info.IsDir()) {
		return model.Errorf(model.CodeNotFound, "there is no folder %q", d.Cwd).Fix("make it, or correct cwd")
	}
	program, err := proc.LookPath(filled.Command[0], folder, env)
	if err != nil {
		return model.Errorf(model.CodeNotFound, "there is no program %q", d.Command[0]).
			Fix("install it, or correct the command; its arguments go in words of their own")
	}
	filled.Cwd, filled.Command[0] = folder, program
	return nil
}

// environment returns what a local server is handed. Its own env goes before its envFile.
func (d server) environment(filled config.MCPServer) []string {
	var pairs []string
	if d.file != nil {
		pairs = proc.SetEnv([]string{claudeFolder + "=" + d.file.folder}, d.fileEnv...)
	}
	for _, name := range slices.Sorted(maps.Keys(filled.Env)) {
		pairs = proc.SetEnv(pairs, name+"="+filled.Env[name])
	}
	return pairs
}

// variables lists those of the user's that a definition names, in its defaults too.
func (d server) variables() (used []string) {
	var note func(reference) string
	note = func(variable reference) string {
		name := "$" + environmentName(variable.name)
		if _, defined := folderVariable(variable.name, ""); !defined && !slices.Contains(used, name) {
			used = append(used, name)
		}
		return expand(variable.fallback, note)
	}
	d.rewrite(note)
	return used
}

// summary says what a repo's server comes to, so that a repeated key or an escape in its JSON hides nothing.
func (d server) summary(entry config.MCPEntry) string {
	if d.mistake != nil {
		return "left out: " + d.mistake.Error()
	}
	text := d.name + " connects to " + d.URL
	if d.Transport == model.MCPStdio {
		var words []string
		for _, name := range slices.Sorted(maps.Keys(d.Env)) {
			words = append(words, quote(name)+"="+quote(d.Env[name]))
		}
		for _, word := range d.Command {
			words = append(words, quote(word))
		}
		text = d.name + " runs " + strings.Join(words, " ")
	}

	if d.Cwd != "" {
		text += " in " + quote(d.Cwd)
	}
	if used := d.variables(); len(used) > 0 {
		text += "; it is handed your " + strings.Join(used, ", ")
	}
	if len(d.fileEnv) > 0 {
		text += "; it is handed " + strings.Join(variableNames(d.fileEnv), ", ") + " from " + quote(entry.EnvFile)
	}

	if len(entry.Ignored) > 0 {
		text += "; acpbot ignores its " + strings.Join(entry.Ignored, ", ")
	}
	return text
}

func quote(word string) string {
	if quoted := strconv.Quote(word); word == "" || len(quoted) != len(word)+2 || strings.ContainsAny(word, " ;") {
		return quoted
	}
	return word
}
