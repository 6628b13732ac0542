package tui

import (
	"cmp"
	"context"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/tui/files"
)

const (
	completionRows          = 6
	fileSigil, commandSigil = "@", "/"
)

// completion offers files after an @, and the agent's commands after a / that starts the prompt.
type completion struct {
	// word is what is being completed, with its sigil.
	word                string
	candidates, matches []model.Option
	cursor              int
}

// wordToComplete is the word before the cursor, if it has a sigil.
func (c *composer) wordToComplete() string {
	before := c.beforeCursor()
	word := before[strings.LastIndexByte(before, ' ')+1:]
	if strings.HasPrefix(word, fileSigil) || strings.HasPrefix(word, commandSigil) && word == before && c.area.Line() == 0 {
		return word
	}
	return ""
}

// complete narrows the offer, and fetches the candidates when a word begins.
func (c *completion) complete(e *env, word string, s model.Session) tea.Cmd {
	if word == "" {
		*c = completion{}
		return nil
	}
	sigil := word[:1]
	if strings.HasPrefix(c.word, sigil) {
		c.offer(word, c.candidates)
		return nil
	}

	c.offer(word, nil)
	return attempt(e, func(ctx context.Context) ([]model.Option, error) {
		if sigil == fileSigil && s.Host != "" { // this machine's files are not the session's
			return nil, nil
		} else if sigil == fileSigil {
			return fileOptions(ctx, cmp.Or(s.Cwd, e.caller.Dir))
		}
		detail, err := e.watcher.Sessions().Get(ctx, s.Name)
		return optionsOf(detail.Commands, func(command model.SlashCommand) model.Option {
			return namedOption(command.Name, command.Description)
		}), err
	}, func(candidates []model.Option, _ error) tea.Cmd { // a failure only leaves less on offer
		if strings.HasPrefix(c.word, sigil) {
			c.offer(c.word, candidates)
		}
		return nil
	})
}

func (c *completion) offer(word string, candidates []model.Option) {
	*c = completion{word: word, candidates: candidates, matches: matching(candidates, word[1:])}
}

// pressInOffer takes the keys that work an offer, and reports whether this was one.
func (c *composer) pressInOffer(k keyName) bool {
	if !c.focused || len(c.matches) == 0 {
		return false
	}
	sigil, value := c.word[:1], c.matches[c.cursor].Value
	if sigil == fileSigil && strings.Contains(value, " ") { // or the agent could not tell where the name ends
		value = `"` + value + `"`
	}
	whole := sigil + value
	switch {
	case key.Matches(k, keyUp):
		c.cursor = max(0, c.cursor-1)
	case key.Matches(k, keyDown):
		c.cursor = min(len(c.matches)-1, c.cursor+1)
	case key.Matches(k, keyClose):
		c.offer(c.word, nil)
	case key.Matches(k, keyComplete), key.Matches(k, keyAccept) && whole != c.word:
		c.deleteBack(c.word)
		c.insert(whole + " ")
	default:
		return false
	}
	return true
}

func fileOptions(ctx context.Context, dir string) ([]model.Option, error) {
	names, err := files.List(ctx, dir)
	return optionsOf(names, func(name string) model.Option { return namedOption(name, "") }), err
}
