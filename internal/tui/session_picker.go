package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const maxHits = 100

// pick lists the sessions. Their order holds while it is open, so that enter takes what the user saw, and their rows stay current.
func (l *sessionList) pick(e *env) tea.Cmd {
	if len(l.all) == 0 {
		return e.notices.tell(noSessionYet())
	}
	listed := l.listed()
	leads := view.Branches(listed)
	options := optionsOf(listed, func(s model.Session) model.Option {
		return model.Option{Value: s.Name, Label: s.Name, Description: dotted(s.Title, placeOf(s), l.runs[s.Name].Name, s.Model, s.Cwd)}
	})

	rows := func(option model.Option, chosen bool, width int) [2]string {
		s, exists := l.named(option.Value)
		if !exists {
			s = model.Session{Name: option.Value, State: stateRemoved}
		}
		lead := leads[s.Name]
		title := lead + plain.Bold(chosen || isUnread(s)).Render(view.Line(s.Name)) + "  " + view.Title(s.Title)
		about := fit("", widthOf(lead)) + faint.Render(dotted(placeOf(s), l.runs[s.Name].Name)) + "  " + accent.Render(stepOf(s))
		return [2]string{
			spread(title, l.state(s, width/2)+" "+l.runs.badge(s), width),
			spread(about, faint.Render(age(s.LastActive, e.now()))+"  ", width),
		}
	}
	onChosen := func(act sessionAction) func(name, _ string) tea.Cmd {
		return func(name, _ string) tea.Cmd {
			if s, exists := l.named(name); exists {
				return act(e, s)
			}
			return nil
		}
	}

	return e.dialogs.pick(picker{
		title: "Sessions", options: options, current: l.shown.Name, twoRows: rows,
		choose: func(name string) tea.Cmd { return l.show(e, name) },
		shortcuts: []shortcut{
			{hint(keyListSearch, "search transcripts"), func(_, typed string) tea.Cmd { return l.search(e, typed) }},
			{hint(keyListRename, "rename"), onChosen(renameSession)},
			{hint(keyListRemove, "remove"), onChosen(removeSession)},
		},
	})
}

// searchHit is an event to scroll to, and the text to mark there.
type searchHit struct {
	seq  int64
	text string
}

// search looks for words in every session's transcript. It asks for them if there are none.
func (l *sessionList) search(e *env, words string) tea.Cmd {
	if words == "" {
		return e.dialogs.ask(question{title: "Search every session", placeholder: "words from a prompt, a reply or a command",
			answer: func(words string) tea.Cmd {
				if words == "" {
					return nil
				}
				return l.search(e, words)
			}})
	}
	e.dialogs.close()
	return call(e, func(ctx context.Context) (model.List[model.Hit], error) {
		return e.fleet.Sessions().Search(ctx, model.TextSearch{Text: words, Limit: maxHits})
	}, func(hits model.List[model.Hit]) tea.Cmd {
		if len(hits) == 0 {
			return e.notices.tell("No session has " + words + ".")
		}
		slices.Reverse(hits)
		return l.pickHit(e, hits, strings.ToLower(strings.Trim(strings.Fields(words)[0], `"*`)))
	})
}

func (l *sessionList) pickHit(e *env, hits []model.Hit, word string) tea.Cmd {
	options := make([]model.Option, len(hits))
	for i, hit := range hits {
		options[i] = model.Option{Value: strconv.Itoa(i), Label: hit.Session, Description: model.OneLine(hit.Snippet)}
	}
	rows := func(option model.Option, chosen bool, width int) [2]string {
		hit := hits[indexOfOption(options, option.Value)]
		title := plain.Bold(chosen).Render(view.Line(hit.Session)) + "  " + faint.Render(view.Title(hit.Title))
		when := dotted(fmt.Sprint("turn ", hit.Number), age(hit.Time, e.now()))
		return [2]string{spread(title, faint.Render(when), width), markMatches(view.Line(option.Description), word, false)}
	}
	return e.dialogs.pick(picker{title: "Found, newest first", options: options, twoRows: rows, choose: func(value string) tea.Cmd {
		hit := hits[indexOfOption(options, value)]
		if _, exists := l.named(hit.Session); exists {
			l.hit = &searchHit{hit.Seq, word}
		}
		return l.show(e, hit.Session)
	}})
}
