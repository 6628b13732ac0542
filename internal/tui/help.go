package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

// keySections is the whole keymap, as the help screen shows it.
func keySections(actions []action) []keySection {
	anywhere := keySection{title: "Anywhere; single letters in the transcript"}
	for _, act := range actions {
		if chord, letter := chordAndLetter(act.Binding); chord+letter != "" {
			act.SetHelp(fit(chord, 10)+letter, act.Help().Desc)
			anywhere.keys = append(anywhere.keys, act.Binding)
		}
	}
	return []keySection{cardKeys(), composerKeys(), anywhere, transcriptKeys(), listKeys(), reviewKeys()}
}

// showHelp does not use help.FullHelpView, which sets groups side by side, without titles, and drops those that do not fit.
func showHelp(e *env, sections ...keySection) tea.Cmd {
	column := 0
	for _, section := range sections {
		for _, b := range section.keys {
			column = max(column, widthOf(label(b))+2)
		}
	}

	return e.dialogs.open(&pager{title: "Keys", draw: func(width int) (lines []string) {
		for _, section := range sections {
			lines = append(lines, "", accent.Bold(true).Render(section.title))
			for _, b := range section.keys {
				lines = append(lines, hang(bold.Render(fit(label(b), column)), plain, wrap(b.Help().Desc, width-column))...)
			}
		}
		return lines[1:]
	}})
}

// showMenu offers actions by name. They are made anew for the choice, as the transcript may be another by then.
func showMenu(e *env, actions func() []action) tea.Cmd {
	options := optionsOf(actions(), func(act action) model.Option {
		return namedOption(act.Help().Desc, dotted(chordAndLetter(act.Binding)))
	})
	return e.dialogs.pick(picker{title: "Menu", options: options, choose: func(name string) tea.Cmd {
		now := actions()
		if i := slices.IndexFunc(now, func(act action) bool { return act.Help().Desc == name }); i >= 0 {
			return now[i].run()
		}
		return nil
	}})
}
