package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

const pickerRows = 12

// picker is a dialog that chooses from a list, narrowed by typing.
type picker struct {
	title   string
	options []model.Option
	// current is the value on which the cursor starts.
	current string
	free    typedChoice
	choose  func(value string) tea.Cmd
	// twoRows, if set, paints an option in place of its label and description.
	twoRows   func(option model.Option, chosen bool, width int) [2]string
	shortcuts []shortcut

	input  textinput.Model
	cursor int
	// While byLetter is set there is no cursor. A key that is not typing clears it, for the pickers that follow too.
	byLetter *bool
}

// typedChoice says whether what is typed is a choice of its own, and where it stands among those that match it.
type typedChoice int

const (
	listedOnly typedChoice = iota
	typedFirst
	typedLast
)

// shortcut is a further key of a picker's. value is that of the option under the cursor, if there is one.
type shortcut struct {
	key.Binding
	run func(value, typed string) tea.Cmd
}

func namedOption(name, description string) model.Option {
	return model.Option{Value: name, Label: name, Description: description}
}

func optionsOf[T any](items []T, option func(T) model.Option) []model.Option {
	options := make([]model.Option, len(items))
	for i, item := range items {
		options[i] = option(item)
	}
	return options
}

func indexOfOption(options []model.Option, value string) int {
	return slices.IndexFunc(options, func(o model.Option) bool { return o.Value == value })
}

// matching returns the options that hold a text in any letter case: at the start of the label, in it, then in the description.
func matching(options []model.Option, text string) []model.Option {
	text = strings.ToLower(text)
	var starts, holds, describes []model.Option
	for _, option := range options {
		switch label := strings.ToLower(option.Label); {
		case strings.HasPrefix(label, text):
			starts = append(starts, option)
		case strings.Contains(label, text):
			holds = append(holds, option)
		case strings.Contains(strings.ToLower(option.Description), text):
			describes = append(describes, option)
		}
	}
	return slices.Concat(starts, holds, describes)
}

func (p *picker) choices() []model.Option {
	typed := strings.TrimSpace(p.input.Value())
	choices := matching(p.options, typed)
	switch {
	case p.free == listedOnly, typed == "", at(choices, 0).Label == typed:
		return choices
	case p.free == typedLast:
		return append(choices, namedOption(typed, "as typed"))
	}
	return slices.Insert(choices, 0, namedOption(typed, "as typed"))
}

func (p *picker) update(e *env, msg tea.Msg) tea.Cmd {
	k := keyOf(msg)
	if !key.Matches(k, keyAccept, keyClose, keyPickUp, keyPickDown, keyWheelUp, keyWheelDown) {
		return p.edit(msg)
	}

	switch choices := p.choices(); {
	case *p.byLetter && key.Matches(k, keyAccept):
		return e.notices.tell("Choose with ↑ or ↓ first.")
	case *p.byLetter && key.Matches(k, keyPickUp, keyPickDown):
		*p.byLetter = false
	case key.Matches(k, keyClose):
		e.dialogs.close()
	case key.Matches(k, keyAccept):
		if len(choices) > 0 {
			e.dialogs.close()
			return p.choose(choices[p.cursor].Value)
		}
	case key.Matches(k, keyPickUp, keyWheelUp):
		p.cursor = max(0, p.cursor-1)
	case key.Matches(k, keyPickDown, keyWheelDown):
		p.cursor = max(0, min(len(choices)-1, p.cursor+1))
	}
	return nil
}

func (p *picker) edit(msg tea.Msg) tea.Cmd {
	for _, s := range p.shortcuts {
		if key.Matches(keyOf(msg), s.Binding) {
			*p.byLetter = false
			return s.run(at(p.choices(), p.cursor).Value, strings.TrimSpace(p.input.Value()))
		}
	}
	before := p.input.Value()
	p.input, _ = p.input.Update(msg)
	if p.input.Value() != before {
		p.cursor = 0
	}
	return nil
}

func (p *picker) rows(choices []model.Option, cursor, width, height int) (rows []string, shown int) {
	if p.twoRows == nil {
		rows = optionRows(choices, cursor, width, min(pickerRows, height))
		return rows, len(rows)
	}
	some, first := around(choices, cursor, min(pickerRows, height/2))
	for i, option := range some {
		pair := p.twoRows(option, first+i == cursor, width-2)
		rows = append(rows, pointer(first+i == cursor)+pair[0], "  "+pair[1])
	}
	return rows, len(some)
}

func (p *picker) view(width, height int) []string {
	inner, choices, cursor := width-frameWidth, p.choices(), p.cursor
	if *p.byLetter {
		cursor = -1
	}
	rows, shown := p.rows(choices, cursor, inner, height-frameHeight-1)
	if len(rows) == 0 {
		rows = []string{faint.Render("  nothing matches")}
	}

	more := ""
	if len(choices) > shown {
		more = faint.Render(view.Counted(len(choices), "choice"))
	}
	return frame(accent, bold.Render(p.title), "", more, append([]string{viewInput(&p.input, inner)}, rows...), width)
}

func (p *picker) hints() []key.Binding {
	if *p.byLetter {
		return []key.Binding{hint(keyDown, "pick one"), hint(keyClose, "close")}
	}
	if len(p.shortcuts) == 0 {
		return []key.Binding{hint(keyArrows, "move"), hint(keyAccept, "choose"), hint(keyClose, "close")}
	}
	hints := []key.Binding{hint(keyAccept, "open")}
	for _, s := range p.shortcuts {
		hints = append(hints, s.Binding)
	}
	return append(hints, hint(keyClose, "close"))
}

func optionRows(options []model.Option, cursor, width, height int) (rows []string) {
	shown, first := around(options, cursor, height)
	column := 0
	for _, option := range shown {
		column = max(column, widthOf(view.Line(option.Label)))
	}
	for i, option := range shown {
		name := plain.Bold(first+i == cursor).Render(fit(view.Line(option.Label), min(column, width-2)))
		rows = append(rows, fit(pointer(first+i == cursor)+name+"  "+faint.Render(firstLine(option.Description)), width))
	}
	return rows
}
