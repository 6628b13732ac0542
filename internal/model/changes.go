package model

import (
	"fmt"
	"strings"
)

// Changes is what happened to a work tree.
type Changes struct {
	// ID names the change of one turn or undo, so that an undo reverts only what was shown.
	ID   int64 `json:"id,omitempty"`
	Turn int64 `json:"turn,omitempty"`
	// TurnNumber is that of Turn or, if Rewind is set, of the turn that was gone back to.
	TurnNumber int64 `json:"turn_number,omitempty"`
	// Rewind is set if the change is a rewind, or the undo of one. With Conversation, undoing it puts the conversation back too.
	Rewind       bool `json:"rewind,omitempty"`
	Conversation bool `json:"conversation,omitempty"`
	// Recovered is set if the host died during the turn, so that the change may include what you did before it started again.
	Recovered bool `json:"recovered,omitempty"`
	// Undo is set if the change was itself an undo.
	Undo bool `json:"undo,omitempty"`
	// File is set if it put back only that file, or took such a revert back.
	File      string       `json:"file,omitempty"`
	Paths     List[string] `json:"paths"`
	Diff      string       `json:"diff"`
	Truncated bool         `json:"truncated,omitempty"`
	// Expired is set if some of the change, or all of it, is so old that its snapshots have been deleted.
	Expired bool `json:"expired,omitempty"`
	// Stat counts the lines of each of Paths.
	Stat []FileStat `json:"stat,omitempty"`
	// Kept holds those of Paths that an undo leaves as they are.
	Kept []string `json:"kept,omitempty"`
	// Unrestored holds a sentence for each thing that the change did and an undo does not take back.
	Unrestored []string `json:"unrestored,omitempty"`
}

// LastChange stands for the latest turn or undo that changed anything, where a turn is asked for.
const LastChange int64 = -1

// Name says whose change it is.
func (c Changes) Name() string {
	name := fmt.Sprint("turn ", c.TurnNumber)
	switch {
	case c.File != "" && c.Undo:
		return "the revert of " + c.File
	case c.File != "":
		return "the change to " + c.File
	case c.Rewind && c.TurnNumber == 0:
		name = "the rewind to the start"
	case c.Rewind:
		name = "the rewind to " + name
	}
	if c.Undo {
		return "the undo of " + name
	}
	return name
}

// Empty reports whether nothing at all is known to have changed.
func (c Changes) Empty() bool { return len(c.Paths) == 0 && len(c.Unrestored) == 0 && !c.Conversation }

// Restorable counts the files that an undo puts back.
func (c Changes) Restorable() int { return len(c.Paths) - len(c.Kept) }

// CheckUndoable fails if an undo would put no file back.
func (c Changes) CheckUndoable() error {
	switch {
	case c.Empty():
		return Errorf(CodeNotFound, "there is no change to undo")
	case c.Restorable() == 0 && !c.Conversation:
		return Errorf(CodeNotFound, "%s changed nothing that undo can restore, so nothing was reverted: %s",
			c.Name(), strings.Join(c.Unrestored, "; ")).
			Because(ReasonNoneRestorable, About{}).Fix("an earlier turn can still be undone by its number")
	}
	return nil
}
