package tui

import (
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// bind makes a binding that is labelled with its first key. One with no key is for the menu alone.
func bind(description string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(keyLabel(at(keys, 0)), description))
}

// keyLabel is a key's name as it is shown.
func keyLabel(name string) string {
	for word, arrow := range map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"} {
		if name == word || name == "alt+"+word {
			return strings.TrimSuffix(name, word) + arrow
		}
	}
	return name
}

// chordAndLetter tells apart an action's key that works anywhere, and the one that works where nothing is being typed.
func chordAndLetter(b key.Binding) (chord, letter string) {
	for _, k := range b.Keys() {
		if len(k) == 1 {
			letter = k
		} else {
			chord = keyLabel(k)
		}
	}
	return chord, letter
}

func letterHint(b key.Binding, does string) key.Binding {
	_, letter := chordAndLetter(b)
	return bind(does, letter)
}

// onlyIf leaves a hint out unless it applies.
func onlyIf(applies bool, b key.Binding) key.Binding {
	b.SetEnabled(applies)
	return b
}

func label(b key.Binding) string { return b.Help().Key }

// group shows several bindings as one.
func group(description, separator string, bindings ...key.Binding) key.Binding {
	var keys, labels []string
	for _, b := range bindings {
		keys, labels = append(keys, b.Keys()...), append(labels, label(b))
	}
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(strings.Join(labels, separator), description))
}

// hint gives a binding the short description that suits the moment.
func hint(b key.Binding, does string) key.Binding { return group(does, "", b) }

// hintLine drops hints from the end, all but the first, until the rest fit.
func hintLine(width int, hints ...key.Binding) string {
	line := help.Model{ShortSeparator: "  ", Styles: help.Styles{ShortKey: bold, ShortDesc: faint}}
	line.SetWidth(max(width, widthOf(line.ShortHelpView(hints[:1]))))
	return line.ShortHelpView(hints)
}

// keyName is a key as a binding spells it. The wheel has two names among the keys, and a paste has none.
type keyName string

const wheelUp, wheelDown = "wheelup", "wheeldown"

func (k keyName) String() string { return string(k) }

func keyOf(msg tea.Msg) keyName {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return keyName(msg.String())
	case tea.MouseWheelMsg:
		return map[tea.MouseButton]keyName{tea.MouseWheelUp: wheelUp, tea.MouseWheelDown: wheelDown}[msg.Button]
	}
	return ""
}

// isText reports whether a key or a paste would add to a draft.
func isText(msg tea.Msg) bool {
	press, pressed := msg.(tea.KeyPressMsg)
	return isPaste(msg) || pressed && press.Text != ""
}

func isPaste(msg tea.Msg) bool {
	_, pasted := msg.(tea.PasteMsg)
	return pasted
}

func turnsPage(k keyName) bool { return key.Matches(k, keyPages, keyWheelUp, keyWheelDown) }

// scrollStep is how many lines a key scrolls.
func scrollStep(k keyName, height int) int {
	const wheel, far = 3, 1 << 30
	page := max(1, height-1)
	for _, step := range []struct {
		up, down key.Binding
		lines    int
	}{
		{keyUp, keyDown, 1}, {keyPrevious, keyNext, 1}, {keyWheelUp, keyWheelDown, wheel},
		{keyPageUp, keyPageDown, page}, {keyPageBack, keySpace, page}, {keyTop, keyBottom, far},
	} {
		switch {
		case key.Matches(k, step.up):
			return -step.lines
		case key.Matches(k, step.down):
			return step.lines
		}
	}
	return 0
}
