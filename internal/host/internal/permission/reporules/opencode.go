package reporules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/sys/jsonc"
	"acpbot/internal/sys/workspace"
)

// outsideProject is OpenCode's permission for any use of a path outside the project.
const outsideProject = "external_directory"

// parseOpenCode reads the permission table, whose order matters, and the older table of tools that are off.
func parseOpenCode(text []byte, place Place) ([][]Rule, error) {
	text, err := jsonc.Standardize(string(text))
	if err != nil {
		return nil, err
	}

	var rules, outside []Rule
	for _, tool := range members(gjson.GetBytes(text, "tools")) {
		if tool.value.Type == gjson.False {
			rule := ruleForTool(tool.key)
			rule.Decision, rule.Text = model.Deny, tool.key
			rules = append(rules, rule)
		}
	}

	for _, tool := range members(gjson.GetBytes(text, "permission")) {
		for _, entry := range members(tool.value) {
			decision := model.Decision(strings.ToLower(entry.value.Str))
			if !slices.Contains([]model.Decision{model.Allow, model.Ask, model.Deny}, decision) {
				return nil, fmt.Errorf("the permission for %q is not allow, ask or deny", model.Head(tool.key, 100))
			}
			if tool.key == outsideProject {
				outside = append(outside, place.outsideRules(entry.key, decision)...)
			} else {
				rules = append(rules, place.openCodeRule(tool.key, entry.key, decision))
			}
		}
	}
	return [][]Rule{rules, outside}, nil
}

type member struct {
	key   string
	value gjson.Result
}

// members lists a table in order. A lone value stands for a table with the key "*".
func members(table gjson.Result) []member {
	if table.Type == gjson.Null {
		return nil
	}
	if !table.IsObject() {
		return []member{{"*", table}}
	}
	var all []member
	for key, value := range table.ForEach {
		all = append(all, member{key.Str, value})
	}
	return all
}

func (p Place) openCodeRule(tool, pattern string, decision model.Decision) Rule {
	rule := ruleForTool(tool)
	rule.Decision, rule.Text = decision, tool
	if pattern == "*" {
		return rule
	}

	rule.Text += " " + pattern
	switch {
	case rule.Kind == model.KindExecute:
		rule.Command = pattern
	case rule.Kind != "" && rule.Tool == "":
		rule.Paths = p.wildPaths(pattern)
	default:
		rule.Arguments = func(arguments string) bool { return Wildcard("*"+pattern+"*", arguments) }
	}
	return rule
}

// wildPaths reads a pattern in which * crosses a slash.
func (p Place) wildPaths(pattern string) []PathPattern {
	roots := p.Roots
	for _, home := range []string{"~", "$HOME"} {
		if pattern == home || strings.HasPrefix(pattern, home+"/") {
			pattern = workspace.Resolve(p.Home) + pattern[len(home):]
		}
	}

	if strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "*") {
		roots = append(slices.Clone(roots), "/")
	}
	pattern = workspace.Fold(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"))
	var patterns []PathPattern
	for _, root := range roots {
		patterns = append(patterns, PathPattern{Root: root, Matches: func(rel string) bool { return Wildcard(pattern, rel) }})
	}
	return patterns
}

func (p Place) outsideRules(pattern string, decision model.Decision) []Rule {
	within := p.wildPaths(pattern)[0].Matches
	outside := []PathPattern{{Root: "/", Matches: func(rel string) bool {
		inProject := slices.ContainsFunc(p.Roots, func(root string) bool {
			return workspace.Within(workspace.Fold(root), "/"+rel)
		})
		return !inProject && (within(rel) || within(rel+"/"))
	}}}
	text := outsideProject + " " + pattern
	return []Rule{
		{Decision: decision, Kind: model.KindRead, Text: text, Paths: outside},
		{Decision: decision, Kind: model.KindWrite, Text: text, Paths: outside},
	}
}
