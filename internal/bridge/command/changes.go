package command

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// showChanges gives a diff in full: in the message if it fits, and otherwise as a file that is sent first.
func (r *Request) showChanges(changes model.Changes) string {
	const maxPaths, maxCaveat = 1500, 1500
	var caveat string
	if len(changes.Unrestored) > 0 {
		caveat = "\n" + chat.Pre("", model.Head(view.Exact(view.Caveat(changes)), maxCaveat))
	}
	if len(changes.Paths) == 0 {
		return "No recorded file changed." + caveat
	}

	heading := view.Counted(len(changes.Paths), "file") + " changed"
	if changes.Truncated {
		heading += " (the diff is cut short)"
	}
	if diff, fits := r.showDiff(changes.Diff, heading+caveat); fits {
		return heading + ":\n" + diff + caveat
	}
	return heading + ", as the file above shows:\n" + chat.Pre("", model.Head(chat.JoinLines(changes.Paths), maxPaths)) + caveat
}

// showDiff returns a diff if it fits in a message beside some other HTML. If not, it has it sent first, as a file.
func (r *Request) showDiff(diff, beside string) (html string, fits bool) {
	const slack = 200
	diff = view.Exact(diff)
	if brief := briefHeaders(diff); chat.Size(brief)+chat.Size(chat.Unformat(beside)) <= chat.MaxText-slack {
		return chat.Pre("diff", brief), true
	}
	r.Then = func(tx journal.Tx) {
		chat.Post(tx, r.Address(), chat.Screen{File: chat.Document(chat.SafeName(r.Session)+".diff", diff)})
	}
	return "", false
}

// briefHeaders leaves out the lines of git's that only repeat a file's name or give its hashes. They would fill a small screen.
func briefHeaders(diff string) string {
	var brief strings.Builder
	var inHeader bool
	for line := range strings.Lines(diff) {
		word, _, _ := strings.Cut(line, " ")
		inHeader = word == "diff" || inHeader && word != "@@"
		if !inHeader || word != "index" && word != "---" && word != "+++" {
			brief.WriteString(line)
		}
	}
	return brief.String()
}

func diffCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	turn := r.Turn
	if strings.EqualFold(r.Args, "last") {
		turn = model.LastChange
	} else if r.Args != "" {
		return chat.Screen{}, model.Errorf(model.CodeUsage, "Use /diff for the whole session, or `/diff last` for its last change.")
	}
	changes, err := r.env.Fleet.Sessions().Diff(ctx, r.Session, turn)
	if changes.Empty() {
		return chat.Say(view.NothingChanged), err
	}
	return chat.Say("%s", r.showChanges(changes)), nil
}

// undoCommand shows a turn's change or else the last, and reverts it on a tap that names that very change.
func undoCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if id, err := strconv.ParseInt(r.Args, 10, 64); err == nil && r.Confirmed {
		changes, err := r.env.Fleet.Sessions().Undo(ctx, r.Session, api.UndoRequest{ID: id, Force: true})
		return chat.Say("Reverted %s. /undo again brings that back.", view.Counted(changes.Restorable(), "file")), err
	}
	changes, err := r.env.Fleet.Sessions().Diff(ctx, r.Session, cmp.Or(r.Turn, model.LastChange))
	if changes.Empty() {
		return chat.Say("There is no change to undo."), err
	}
	if err := changes.CheckUndoable(); err != nil {
		return chat.Screen{}, err
	}
	text := r.showChanges(changes) + "\nThat is what " + chat.Brief(changes.Name(), 80) + " changed."
	if changes.Recovered {
		text += "\n⚠️ The host died during this turn, so this may include edits of your own."
	}
	return r.confirmation(text, "Revert it", fmt.Sprint(changes.ID)), nil
}
