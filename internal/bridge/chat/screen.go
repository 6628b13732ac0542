// Package chat words messages for Telegram, and queues them in the journal's outbox.
package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
)

// MaxText is what a message may hold, with room left for the name of its session.
const MaxText = 3800

// Screen is a message before its buttons have tokens. It is silent unless it says otherwise.
type Screen struct {
	HTML    string
	Buttons [][]Button
	File    *telegram.File
	Notify  bool
	// Ref, Rank and LinksTo are those of journal.Outgoing.
	Ref     string
	Rank    journal.Rank
	LinksTo string
}

// Button runs an action when it is tapped.
type Button struct {
	Label  string
	Action journal.Action
	Style  telegram.Style
}

// Say makes a screen of HTML, whose arguments must be escaped already.
func Say(format string, args ...any) Screen { return Screen{HTML: fmt.Sprintf(format, args...)} }

// With adds a row of buttons.
func (s Screen) With(row ...Button) Screen {
	if len(row) > 0 {
		s.Buttons = append(slices.Clip(s.Buttons), row)
	}
	return s
}

// Failure shows an error with its hint.
func Failure(err error) Screen {
	cause := model.AsError(err)
	s := Screen{HTML: "⚠️ " + Sentence(cause.Message), Notify: true}
	if strings.TrimSpace(cause.Detail) != "" {
		s.HTML += "\n" + Collapsed(model.Tail(cause.Detail, 1000))
	}
	s.HTML = Lines(s.HTML, Sentence(cmp.Or(hints[cause.Reason], cause.Hint)))
	return s
}

// Document is text as a file.
func Document(name, text string) *telegram.File {
	return &telegram.File{Kind: telegram.Document, Name: name, Data: []byte(model.Head(text, telegram.MaxUpload-len("…")))}
}

// Outgoing gives a screen's buttons their tokens.
func (s Screen) Outgoing(tx journal.Tx, to journal.Address) journal.Outgoing {
	const maxLabel = 60
	out := journal.Outgoing{
		To: to, Ref: s.Ref, Rank: s.Rank, LinksTo: s.LinksTo,
		Message: telegram.Message{Text: s.HTML, Silent: !s.Notify, File: s.File},
	}
	var actions []journal.Action
	for _, b := range slices.Concat(s.Buttons...) {
		actions = append(actions, b.Action)
	}

	tokens := tx.AddButtons(s.Ref, actions)
	for _, row := range s.Buttons {
		made := make([]telegram.Button, len(row))
		for i, b := range row {
			made[i] = telegram.Button{Label: cmp.Or(OneLine(b.Label, maxLabel), "(blank)"), Data: tokens[0], Style: b.Style}
			tokens = tokens[1:]
		}
		out.Buttons = append(out.Buttons, made)
	}
	return out
}

// hints say what to do with the chat's own commands, which the host does not know.
var hints = map[model.Reason]string{
	model.ReasonInTurn:         "Wait for it to end, or stop it with /cancel.",
	model.ReasonQueueFull:      "Wait for some to run, or make room with /unqueue.",
	model.ReasonNoWorktree:     "Its changes are in its directory already. `/new REPO --worktree` starts a session that has one.",
	model.ReasonNoBaseBranch:   "Name one: `/merge BRANCH`.",
	model.ReasonNoneRestorable: "`acpbot session undo` can revert an earlier turn, at the machine.",
}
