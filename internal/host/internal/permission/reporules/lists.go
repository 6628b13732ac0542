package reporules

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"acpbot/internal/model"
	"acpbot/internal/sys/jsonc"
	"acpbot/internal/sys/pathset"
	"acpbot/internal/sys/workspace"
)

// listSettings holds the lists in which Claude, Qwen and Gemini write rules as Tool or Tool(specifier).
type listSettings struct {
	Permissions struct {
		Ask  []string `json:"ask"`
		Deny []string `json:"deny"`
	} `json:"permissions"`
	Tools struct {
		Exclude []string `json:"exclude"`
	} `json:"tools"`
	ExcludeTools []string `json:"excludeTools"`
}

func parseLists(text []byte, place Place) ([][]Rule, error) {
	text, err := jsonc.Standardize(string(text))
	if err != nil {
		return nil, err
	}

	var settings listSettings
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, err
	}

	var rules []Rule
	denied := slices.Concat(settings.Permissions.Deny, settings.Tools.Exclude, settings.ExcludeTools)
	for i, entry := range slices.Concat(settings.Permissions.Ask, denied) { // a deny comes last, and so wins
		rule, err := place.parseEntry(strings.TrimSpace(entry))
		if err != nil {
			return nil, err
		}
		rule.Decision = model.Deny
		if i < len(settings.Permissions.Ask) {
			rule.Decision = model.Ask
		}
		if rule.Text != "" {
			rules = append(rules, rule)
		}
	}
	return [][]Rule{rules}, nil
}

func (p Place) parseEntry(entry string) (Rule, error) {
	tool, specifier, specified := strings.Cut(entry, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	if specified && !closed {
		return Rule{}, fmt.Errorf("the rule %q lacks its closing bracket", model.Head(entry, 100))
	}

	tool, specifier = strings.TrimSpace(tool), strings.TrimSpace(specifier)
	rule := ruleForTool(tool)
	rule.Text = entry
	if specifier == "" || specifier == "*" {
		return rule, nil
	}

	if kind, ok := narrowTools[PlainTool(tool)]; ok {
		rule.Kind, rule.Tool = kind, ""
	}
	switch {
	case rule.Kind == model.KindExecute:
		rule.Command = specifier
		if prefix, ok := strings.CutSuffix(specifier, ":*"); ok {
			rule.Command = prefix + " *"
		}
	case rule.Kind == model.KindRead || rule.Kind == model.KindWrite:
		return rule, p.setPaths(&rule, specifier)
	case PlainTool(tool) == "webfetch":
		rule.Arguments = namesDomain(strings.TrimPrefix(specifier, "domain:"))
	default:
		rule.Arguments = func(arguments string) bool { return Wildcard("*"+specifier+"*", arguments) }
	}
	return rule, nil
}

// ruleForTool is the rule for every use of a tool.
func ruleForTool(tool string) Rule {
	if kind, ok := toolKinds[PlainTool(tool)]; ok || tool == "*" {
		return Rule{Kind: kind}
	}
	if kind, ok := narrowTools[PlainTool(tool)]; ok {
		return Rule{Kind: kind, Tool: tool}
	}
	return Rule{Kind: model.KindOther, Tool: tool}
}

// setPaths reads a pattern as in a .gitignore. It starts at the root after //, at home after ~/,
// at the project after /, and otherwise at the project and at the session's directory.
func (p Place) setPaths(rule *Rule, specifier string) error {
	roots, glob := p.Roots, strings.TrimSuffix(specifier, "/")
	switch {
	case strings.HasPrefix(specifier, "//"):
		roots, glob = []string{"/"}, specifier[2:]
	case specifier == "~" || strings.HasPrefix(specifier, "~/"):
		roots, glob = []string{p.Home}, specifier[1:]
	case strings.HasPrefix(specifier, "/"):
	default:
		if !slices.Contains(roots, p.Dir) {
			roots = append(slices.Clone(roots), p.Dir)
		}
		if name := strings.TrimSuffix(glob, "/**"); !strings.Contains(name, "/") && name != "." && name != ".." {
			glob = "**/" + glob
		}
	}

	glob = strings.Trim(glob, "/")
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("the rule %q has a malformed pattern", model.Head(rule.Text, 100))
	}

	if pathset.HasTooManyChoices(glob) {
		return fmt.Errorf("the braces of the rule %q stand for more than %d patterns", model.Head(rule.Text, 100), pathset.MaxChoices)
	}

	base, rest := doublestar.SplitPattern(glob)
	if !strings.ContainsAny(rest, `*?[{\`) {
		base, rest = base+"/"+rest, "**"
	}

	rest = workspace.Fold(rest)
	inside := rest + "/**"
	matches := func(rel string) bool {
		return rest == "**" || rel != "" && (doublestar.MatchUnvalidated(rest, rel) || doublestar.MatchUnvalidated(inside, rel))
	}
	for _, root := range roots {
		rule.Paths = append(rule.Paths, PathPattern{Root: workspace.Resolve(root + "/" + base), Matches: matches})
	}
	return nil
}

var addresses = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[a-z]+:\\?/\\?/(?:[^/\s"]*@)?([\pL\pN_.-]+)`)
})

// namesDomain tests for an address in the domain. Arguments that show no address may mean any.
func namesDomain(domain string) func(string) bool {
	domain = strings.ToLower(domain)
	return func(arguments string) bool {
		found := addresses().FindAllStringSubmatch(arguments, -1)
		return len(found) == 0 || slices.ContainsFunc(found, func(address []string) bool {
			host := strings.TrimSuffix(strings.ToLower(address[1]), ".")
			return Wildcard(domain, host) || Wildcard("*."+domain, host)
		})
	}
}
