package tui

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// A paste past maxInline bytes is held aside, as is one with tabs, which the editor would turn into spaces.
const (
	maxInline = 2000
	maxTyped  = 5000 // lines
)

// composer is where prompts are written.
type composer struct {
	env  *env
	area textarea.Model
	// focused is unset while the transcript has the keys.
	focused bool
	// owner is the session that the draft is for, and others holds the drafts of the rest.
	owner  string
	others map[string]draft
	extras
	// commands holds the latest that the user has run, as they were typed.
	commands []string
	completion
}

// extras is what a draft has beside the text in the editor.
type extras struct {
	// held has pairs of a mark in the text and the paste that it stands for.
	held []string
	// files holds the absolute paths of the attachments.
	files []string
	// command is set if the draft is a command of the user's own. Only a typed "!" makes it one, so no paste is run by mistake.
	command bool
	// back counts the steps taken into the history, and replaced is what they took the place of.
	back     int
	replaced string
}

// draft is a prompt that is being written for a session that is not on screen.
type draft struct {
	text string
	extras
}

func newComposer(e *env) *composer {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "", false
	area.DynamicHeight, area.MinHeight, area.MaxContentHeight, area.MaxWidth = true, 1, maxTyped, 0
	area.KeyMap.InsertNewline = keyNewLine
	look := textarea.StyleState{Placeholder: faint, Selection: plain.Reverse(true)}
	area.SetStyles(textarea.Styles{Focused: look, Blurred: look})
	area.Focus()
	return &composer{env: e, area: area, focused: true, others: map[string]draft{}}
}

func (c *composer) resize(width, height int) {
	c.area.MaxHeight = max(1, height)
	c.area.SetWidth(width)
}

func (c *composer) empty() bool { return c.area.Value() == "" && len(c.files) == 0 }

// text is what would be sent.
func (c *composer) text() string { return strings.NewReplacer(c.held...).Replace(c.area.Value()) }

func (c *composer) prompt() model.Prompt { return model.Prompt{Text: c.text(), Attachments: c.files} }

func (c *composer) clear() {
	c.extras = extras{}
	c.set("")
}

// prepend puts a prompt before the draft.
func (c *composer) prepend(prompt model.Prompt) {
	whole := joinPrompts(prompt, c.prompt())
	c.clear()
	c.set(whole.Text)
	c.files = whole.Attachments
}

// switchTo puts the draft away, and takes up a session's own. One whose session is gone, or that had none, comes along.
func (c *composer) switchTo(name string, ownerExists bool) {
	if strings.EqualFold(name, c.owner) {
		return
	}
	left, leftEmpty, orphan := draft{c.area.Value(), c.extras}, c.empty(), c.prompt()
	next, found := c.others[strings.ToLower(name)]
	delete(c.others, strings.ToLower(name))
	if ownerExists && !leftEmpty {
		c.others[strings.ToLower(c.owner)] = left
	}
	c.owner = name
	if !ownerExists && !found {
		return
	}

	c.clear()
	c.area, _ = c.area.Update(tea.PasteMsg{Content: next.text})
	c.extras = next.extras
	if !ownerExists && !leftEmpty {
		c.prepend(orphan)
	}
}

func (c *composer) hasDraftFor(name string) bool {
	_, found := c.others[strings.ToLower(name)]
	return found
}

// set replaces the text, and leaves the attachments.
func (c *composer) set(text string) {
	c.area.Reset()
	c.held = nil
	c.insert(text)
}

// insert ends any offer, whose word is no longer before the cursor.
func (c *composer) insert(text string) {
	c.completion = completion{}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if len(text) > maxInline || strings.Contains(text, "\t") {
		text = c.hold("paste", text)
	}
	c.area, _ = c.area.Update(tea.PasteMsg{Content: text})
}

// beforeCursor is the cursor's line, up to the cursor.
func (c *composer) beforeCursor() string {
	line := []rune(at(strings.Split(c.area.Value(), "\n"), c.area.Line()))
	return string(line[:min(len(line), c.area.Column())])
}

// deleteBack takes away a text that stands before the cursor. One backspace may take several runes, as of an emoji.
func (c *composer) deleteBack(text string) {
	for from := max(0, c.area.Column()-utf8.RuneCountInString(text)); c.area.Column() > from; {
		c.area, _ = c.area.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
}

// markBeforeCursor is the mark of a held text that ends at the cursor, if one does.
func (c *composer) markBeforeCursor() string {
	before := c.beforeCursor()
	for pair := range slices.Chunk(c.held, 2) {
		if strings.HasSuffix(before, pair[0]) {
			return pair[0]
		}
	}
	return ""
}

// hold keeps a text aside, and returns the mark that stands for it.
func (c *composer) hold(what, text string) string {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	mark := fmt.Sprintf("[%s %d: %s]", what, len(c.held)/2+1, view.Counted(lines, "line"))
	c.held = append(c.held, mark, text)
	return mark
}

func (c *composer) paste(text string) error {
	size := len(text)
	for _, held := range c.held {
		size += len(held)
	}
	if size > model.MaxPrompt {
		return promptTooLong().Fix("save it in a file, and name that with @")
	}
	c.insert(text)
	return nil
}

func promptTooLong() *model.Error {
	return model.Errorf(model.CodeUsage, "a prompt holds at most %d MiB", model.MaxPrompt>>20)
}

// recall steps back through the history, or forward to the draft.
func (c *composer) recall(history []string, step int) {
	back := min(c.back, len(history)) + step
	if back < 0 || back > len(history) {
		return
	}
	if c.back == 0 {
		c.replaced = c.text()
	}

	c.back = back
	if back == 0 {
		c.set(c.replaced)
	} else {
		c.set(history[len(history)-back])
	}
}

// update takes a key or a paste for a prompt to a session, whose earlier prompts are history.
func (c *composer) update(msg tea.Msg, to model.Session, history []string) tea.Cmd {
	row := c.area.LineInfo()
	paste, pasted := msg.(tea.PasteMsg)
	if c.command {
		history = c.commands
	}
	defer func() { c.command = c.command && strings.HasPrefix(c.area.Value(), label(keyShell)) }()

	switch k := keyOf(msg); {
	case pasted && c.takeDropped(paste.Content):
	case pasted:
		if err := c.paste(paste.Content); err != nil {
			return c.env.notices.fail(err)
		}
	case key.Matches(k, keyClear):
		c.clear()
	case key.Matches(k, keyShell) && c.empty():
		c.command, c.back = true, 0
		c.insert(label(keyShell))
	case key.Matches(k, keyDetach) && len(c.files) > 0 && c.area.Line() == 0 && c.area.Column() == 0:
		c.files = c.files[:len(c.files)-1]
	case key.Matches(k, keyDetach) && !c.area.HasSelection() && c.markBeforeCursor() != "": // part of a mark would be sent in place of its text
		c.deleteBack(c.markBeforeCursor())
	case key.Matches(k, keyUp) && c.area.Line() == 0 && row.RowOffset == 0:
		c.recall(history, 1)
	case key.Matches(k, keyDown) && c.area.Line() == c.area.LineCount()-1 && row.RowOffset >= row.Height-1:
		c.recall(history, -1)
	default:
		c.area, _ = c.area.Update(msg)
		return c.complete(c.env, c.wordToComplete(), to)
	}
	return nil
}

func (c *composer) view(width, height int, to model.Session) []string {
	edge, title := faint, attachmentsTitle(c.files)
	if c.focused {
		edge = accent
	} else {
		c.area.Blur()
	}
	if c.command {
		edge, title = warning, warning.Render("Run it yourself")+faint.Render(", with no card and no sandbox")
	}
	c.area.Placeholder = placeholder(to)
	box := frame(edge, title, "", "", strings.Split(c.area.View(), "\n"), width)
	c.area.Focus() // it is blurred only to be drawn, or it would drop all text that is put in
	if len(c.matches) == 0 {
		return box
	}

	offer := optionRows(c.matches, c.cursor, width-frameWidth, min(completionRows, height-len(box)-frameHeight))
	return append(frame(faint, "", "", hintLine(width, hint(keyComplete, "complete")), offer, width), box...)
}

func placeholder(to model.Session) string {
	switch {
	case to.Name == "":
		return "Write a prompt to start a session here"
	case to.State == stateStarting:
		return "Starting… a prompt waits until it is up"
	case to.State == stateFailed:
		return "It did not start; a prompt tries again"
	case to.State == stateRemoved:
		return "This session has been removed"
	case to.IsRun():
		return "A workflow takes no prompt; " + label(keyFocus) + " goes to its steps"
	case busy(to):
		return "Queue a prompt, or steer with " + label(keySteer)
	}
	return "Write to " + view.Line(to.Agent) + "; @ for files, / for its commands, ! for a shell"
}

func (c *composer) hints(to model.Session) []key.Binding {
	if c.command {
		return []key.Binding{hint(keySend, "run"), hint(keyUp, "earlier commands"), hint(keyClear, "clear")}
	}
	return []key.Binding{
		letterHint(keyHelp, "help"), hint(keyMenu, "menu"), onlyIf(busy(to), hint(keyCancel, "cancel")), hint(keySessions, "sessions"),
		onlyIf(to.Name != "", hint(keyChanges, "changes")), hint(keyNew, "new"), hint(keyFocus, "transcript"),
		hint(keyNextMode, "mode"), hint(keyAttach, "attach"), hint(keyEditor, "editor"),
	}
}
