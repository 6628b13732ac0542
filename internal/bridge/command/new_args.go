package command

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

const newUsage = "Use `/new REPO NAME` or `/new REPO the first prompt`, and if you like `--worktree`, `--permissions MODE`, " +
	"`--agent A`, `--model M` or `--sandbox`. From the second line on, all is the prompt."

// parseNew reads /new's arguments as a phone's keyboard leaves them. One word after the repo is a name, and more are a prompt.
func parseNew(args string, repos []model.Repo) (_ *model.NewSession, prompt string, _ error) {
	var wanted model.NewSession
	var place string
	flags := pflag.NewFlagSet("new", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetNormalizeFunc(lowerCaseFlag)
	flags.StringVarP(&wanted.Agent, "agent", "a", "", "")
	flags.StringVar(&wanted.Model, "model", "", "")
	flags.StringVar(&wanted.Name, "name", "", "")
	flags.StringVar((*string)(&wanted.Permissions), "permissions", "", "")
	flags.StringVar(&place, "cwd", "", "")
	flags.StringVar(&place, "repo", "", "")
	flags.BoolVar(&wanted.Worktree, "worktree", false, "")
	flags.BoolVar(&wanted.Sandbox, "sandbox", false, "")

	line, further, _ := strings.Cut(args, "\n")
	line, prompt = splitPrompt(line)
	if err := flags.Parse(splitWords(line)); err != nil {
		return nil, "", model.Errorf(model.CodeUsage, "%v", err).Fix(newUsage)
	}
	rest := flags.Args()
	if place == "" && len(rest) > 0 {
		place, rest = rest[0], rest[1:]
	}
	if place == "" || len(rest) > 1 || len(rest) == 1 && wanted.Name != "" {
		return nil, "", model.Errorf(model.CodeUsage, "That needs a repo, and one name at most.").Fix(newUsage)
	}

	wanted.Name += strings.Join(rest, "")
	_, host := model.SplitHost(wanted.Name)
	repo, path, err := findPlace(place, host, repos)
	wanted.Repo, wanted.Cwd = repo.Name, path
	return &wanted, strings.TrimSpace(prompt + "\n" + further), err
}

var (
	typedWord = regexp.MustCompile(`(?:["“„][^"“”]*["“”]|\S)+`)
	// valueFlag is an option of /new's whose value is the next word.
	valueFlag = regexp.MustCompile(`(?i)^(?:-a|(?:--|[—–])(agent|model|name|permissions|cwd|repo))(=.*)?$`)
	// lastFlag is one that stands after the prompt. It must not be taken for a part of that, as it may be what confines the agent.
	lastFlag = regexp.MustCompile(`(?i)\s(?:--|[—–])(?:worktree|sandbox|(?:agent|model|name|permissions)[\s=]+\S+)\s*$`)
)

// splitPrompt parts the first line of /new's arguments into its place, name and options, and the prompt as it was typed.
func splitPrompt(line string) (head, prompt string) {
	words := typedWord.FindAllStringIndex(line, -1)
	word := func(i int) string { return line[words[i][0]:words[i][1]] }
	isFlag := func(i int) bool {
		return strings.IndexAny(word(i), "-—–") == 0 && strings.Trim(word(i), "-—–") != ""
	}

	var hasPlace, hasName bool
	for i := 0; i < len(words); i++ {
		switch flag := valueFlag.FindStringSubmatch(word(i)); {
		case flag != nil:
			name := strings.ToLower(flag[1])
			hasPlace, hasName = hasPlace || name == "cwd" || name == "repo", hasName || name == "name"
			if flag[2] == "" {
				i++
			}
		case isFlag(i):
		case !hasPlace:
			hasPlace = true
		case !hasName && couldBeName(word(i)) && (i+1 == len(words) || isFlag(i+1)):
			hasName = true
		default:
			head, prompt = line[:words[i][0]], line[words[i][0]:]
			for flag := lastFlag.FindString(prompt); flag != ""; flag = lastFlag.FindString(prompt) {
				head, prompt = head+flag, strings.TrimSuffix(prompt, flag)
			}
			return head, prompt
		}
	}
	return line, ""
}

// couldBeName is false for a sentence in quotes, or in a script that has no spaces.
func couldBeName(word string) bool {
	return !strings.ContainsFunc(strings.Trim(word, "“”„"), func(r rune) bool { return r > unicode.MaxASCII || r == ' ' })
}

func lowerCaseFlag(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(strings.ToLower(name))
}

// splitWords splits at spaces outside quotes. Phones curl quotes, and turn two hyphens into a dash.
func splitWords(text string) (words []string) {
	for i, piece := range strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(text), `"`) {
		if i%2 == 1 {
			words = append(words, piece)
			continue
		}
		for word := range strings.FieldsSeq(piece) {
			if rest := strings.TrimLeft(word, "—–"); rest != word {
				word = "--" + rest
			}
			words = append(words, word)
		}
	}
	return words
}

// findPlace reads a repo's name, or a path on a host. It returns one of the two.
func findPlace(typed, host string, repos []model.Repo) (repo model.Repo, path string, err error) {
	path = filepath.Clean(typed)
	if host == "" {
		path = filepath.Clean(config.ExpandHome(typed))
	}
	if i := slices.IndexFunc(repos, func(r model.Repo) bool {
		return strings.EqualFold(r.Name, typed) || strings.EqualFold(r.Host, host) && r.Path == path
	}); i >= 0 {
		return repos[i], "", nil
	}
	if filepath.IsAbs(config.ExpandHome(path)) {
		return repo, path, nil
	}
	names := make([]string, len(repos))
	for i, repo := range repos {
		names[i] = repo.Name
	}
	unknown := model.Errorf(model.CodeNotFound, "There is no repo named %q: %s", model.Head(typed, 100), model.Suggest(typed, names))
	return repo, "", unknown.Fix("A path must start with / or ~.")
}
