package reporules

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/hostset"
	"acpbot/internal/sys/jsonc"
	"acpbot/internal/sys/pathset"
	"acpbot/internal/sys/workspace"
)

// ClaudeAllows lists the allow rules in the user's own Claude folder, and in the .claude of each of a project's folders.
// A rule that names a relative path in the user's own files is about dir.
func ClaudeAllows(own string, folders []string, dir, home string) []model.ImportEntry {
	var all allowances
	for _, name := range []string{"settings.json", "settings.local.json"} {
		all.readFile(filepath.Join(own, name), func(text []byte) (allowances, error) {
			return Place{Folder: own, Roots: []string{own}, Dir: dir, Home: home}.parseAllows(text)
		})
		for _, folder := range folders {
			all.readFile(filepath.Join(folder, ".claude", name), func(text []byte) (allowances, error) {
				found, err := Place{Folder: folder, Roots: []string{folder}, Dir: folder, Home: home}.parseAllows(text)
				found.exceptions = nil // policy enforces a repo's own
				return found, err
			})
		}
	}
	return all.list()
}

func (p Place) parseAllows(text []byte) (found allowances, _ error) {
	text, err := jsonc.Standardize(string(text))
	if err != nil {
		return found, err
	}
	var settings struct {
		Permissions struct {
			Allow []string `json:"allow"`
		} `json:"permissions"`
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return found, err
	}

	for _, entry := range settings.Permissions.Allow {
		if entry = strings.TrimSpace(entry); entry != "" {
			found.entries = append(found.entries, p.translate(entry))
		}
	}
	lists, err := parseLists(text, p)
	found.exceptions = slices.Concat(lists...)
	return found, err
}

// translate finds the rule that allows what an entry does, or a part of that, and never more.
func (p Place) translate(text string) model.ImportEntry {
	skipped := model.ImportEntry{Text: text}.Skipped
	tool, specifier, specified := strings.Cut(text, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	if specified && !closed {
		return skipped(NoEquivalent + "it lacks its closing bracket")
	}
	tool, specifier = strings.TrimSpace(tool), strings.TrimSpace(specifier)
	kind, isFetch := ruleForTool(tool).Kind, PlainTool(tool) == "webfetch"

	switch everything := specifier == "" || specifier == "*"; {
	case everything && (kind != model.KindOther || isFetch):
		return skipped(TooWide + "it allows every use of the tool")
	case everything:
		return translateTool(text, tool)
	case kind == model.KindExecute:
		return translateCommand(text, specifier)
	case isFetch:
		return translateDomain(text, specifier)
	case toolKinds[PlainTool(tool)] != "":
		return p.translatePath(text, kind, specifier)
	}
	return skipped(NoEquivalent + "a rule for a tool cannot look at its arguments")
}

func translateTool(text, tool string) model.ImportEntry {
	name, mcp := strings.CutPrefix(tool, "mcp__")
	if strings.Contains(name, "*") || mcp && !strings.Contains(name, "__") {
		return model.ImportEntry{Text: text}.Skipped(NoEquivalent + "a rule names one tool, not all of a server's")
	}
	if mcp {
		name = strings.Replace(name, "__", "/", 1)
	}
	return entryFor(text, model.Rule{Kind: model.KindOther, Pattern: name})
}

func translateCommand(text, specifier string) model.ImportEntry {
	specifier = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(specifier)
	words, isPrefix := strings.CutSuffix(specifier, ":*")
	if !isPrefix {
		words, isPrefix = strings.CutSuffix(specifier, "*")
	}
	if strings.Contains(words, "*") {
		return model.ImportEntry{Text: text}.Skipped(NoEquivalent + "a rule is a command's first words, with no * among them")
	}
	return entryFor(text, model.Rule{Kind: model.KindExecute, Pattern: strings.TrimSpace(words), Exact: !isPrefix})
}

// translateDomain keeps to HTTPS, since the rule also lets sandboxed programs connect.
func translateDomain(text, specifier string) model.ImportEntry {
	domain, named := strings.CutPrefix(specifier, "domain:")
	pattern, err := hostset.ParsePattern(domain)
	switch {
	case strings.TrimSpace(domain) == "*":
		return model.ImportEntry{Text: text}.Skipped(TooWide + "it allows every host")
	case !named || err != nil:
		return model.ImportEntry{Text: text}.Skipped(NoEquivalent + "it does not name a host")
	case pattern.Port == 0:
		pattern.Port = 443
	}
	return entryFor(text, model.Rule{Kind: model.KindNetwork, Pattern: pattern.String()})
}

// translatePath starts a path at the root after //, at home after ~/, at the settings' folder after /, and otherwise at Dir.
func (p Place) translatePath(text string, kind model.Kind, specifier string) model.ImportEntry {
	root, path := p.Dir, specifier
	if rest, inHome := pathset.CutHome(specifier); inHome {
		root, path = p.Home, rest
	} else if strings.HasPrefix(specifier, "//") {
		root = "/"
	} else if strings.HasPrefix(specifier, "/") {
		root = p.Folder
	}

	path = "/" + path
	for _, everythingUnder := range []string{"/**/*", "/**"} {
		path = strings.TrimSuffix(path, everythingUnder)
	}
	if strings.ContainsAny(path, `*?[{\`) {
		return model.ImportEntry{Text: text}.Skipped(NoEquivalent + "a rule names a folder or a file, not a pattern")
	}
	path = filepath.Join(root, path)
	resolved := workspace.Resolve(path)
	if workspace.Within(p.Dir, path) && !workspace.Within(p.Dir, resolved) {
		return model.ImportEntry{Text: text}.Skipped(TooWide + "it is a link out of the project, to " + resolved)
	}
	return entryFor(text, model.Rule{Kind: kind, Pattern: resolved})
}
