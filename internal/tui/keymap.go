package tui

import "charm.land/bubbles/v2/key"

// The keymap, with the tables of actions in actions.go and review_actions.go. The hints, the help screen,
// the menu and the tables in docs/tui.md all come from it. A description is for the last three.
var (
	// keyAnswer gives a card the keyboard. Nothing else does, so no typing can answer one.
	keyAnswer       = bind("Give the card the keyboard, for the keys below", "ctrl+r")
	keyAllow        = bind("Allow once", "a")
	keyRememberTurn = bind("Allow, and remember until the turn ends", "T")
	keyRemember     = bind("", "s")
	keyRememberRepo = bind("", "S")
	keyRememberRun  = bind("", "f")
	keyWiderRun     = bind("", "F")
	keyWider        = bind("", "w")
	keyWiderRepo    = bind("", "W")
	keyDeny         = bind("Deny, with an optional reason", "d")
	keyDecline      = bind("Decline a question or a plan", "ctrl+d")
	keyLater        = bind("Leave it for later", "esc")
	keyColumns      = bind("One or two columns of diff", "t")
	keyLastField    = bind("Back to a question's last field", "shift+tab")

	keySend     = bind("Send, or queue behind the running turn", "enter")
	keyNewLine  = bind("New line", "ctrl+j", "alt+enter", "shift+enter")
	keyClear    = bind("Clear; quit if empty", "ctrl+c")
	keyComplete = bind("", "tab")
	keyShell    = bind("As the first key: run a command yourself", "!")
	keyDetach   = bind("At the start: take off the last attachment", "backspace")

	keyUp, keyDown           = bind("", "up"), bind("", "down")
	keyPageUp, keyPageDown   = bind("", "pgup"), bind("", "pgdown")
	keyWheelUp, keyWheelDown = bind("", wheelUp), bind("", wheelDown)
	keyTop, keyBottom        = bind("", "g", "home"), bind("", "G", "end")
	keyPrevious, keyNext     = bind("", "k"), bind("", "j")
	keyPageBack, keySpace    = bind("", "b"), bind("", "space")
	keyArrows                = group("", "", keyUp, keyDown)
	keyPages                 = group("", " ", keyPageUp, keyPageDown)
	keyScroll                = group("Scroll", " ", keyUp, keyDown, keyPageUp, keyPageDown, keyTop, keyBottom)
	keySelect                = group("Select a tool call, thought or step", " ", keyNext, keyPrevious)
	keyOpen                  = bind("Open or fold it", "space", "enter")

	keyAccept, keyClose    = bind("", "enter"), bind("", "esc")
	keyPickUp, keyPickDown = bind("", "up", "ctrl+p"), bind("", "down", "ctrl+n")
	// keyYes is no letter, since a confirmation can open under the fingers of someone who is typing.
	keyYes, keyNo = bind("", "ctrl+y"), bind("", "n", "q", "esc")

	keyListSearch = bind("Search every transcript for what is typed", "ctrl+f")
	keyListRename = bind("Rename the session", "ctrl+e")
	keyListRemove = bind("Remove the session", "ctrl+x")
	keyWorktree   = bind("", "tab")

	keyLastFile, keyNextFile     = bind("", "left", "shift+tab", "K"), bind("", "right", "tab", "J")
	keyLastChange, keyNextChange = bind("", "["), bind("", "]")
	keyFiles                     = group("Previous and next file", " ", keyLastFile, keyNextFile)
	keyRange                     = bind("Begin or drop a range of lines", "v")
	keyComment                   = bind("Comment on the line or range", "c", "enter")
	keySendComments              = bind("Send the comments as one prompt", "s")
	keyScope                     = bind("Show one turn, or the whole session", "t")
	keyRevert                    = bind("Revert the file", "r")
	keyMerge                     = bind("Merge into the base branch", "m")
	keyCommit                    = bind("Commit the worktree", "C")
	keyPull                      = bind("Open a pull request", "P")
	keyDiscard                   = bind("Discard the worktree and its branch", "X")
	keyRewind                    = bind("Rewind to an earlier turn", "w")
	keyUndo                      = bind("Undo the last change", "u")
	keyLeave                     = bind("Back to the transcript", "esc", "q")

	keySessions = bind("Switch session", "ctrl+s", "S")
	keyNew      = bind("New session", "ctrl+n", "n")
	keyCancel   = bind("Cancel the turn or workflow", "esc", "c")
	keySteer    = bind("Steer the turn with the draft", "ctrl+t")
	keyEditor   = bind("Edit the draft in your editor", "ctrl+g")
	keyAttach   = bind("Attach a file or an image", "ctrl+x")
	keyChanges  = bind("Changes: review and land them", "ctrl+d", "D")
	keyFind     = bind("Find in the transcript", "ctrl+f", "/")
	keyCopy     = bind("Copy a reply or a block of code", "alt+y", "y")
	keyNextMode = bind("Next permission mode", "shift+tab")
	keySteps    = bind("Steps of the workflow", "s")
	keyPause    = bind("Pause the workflow", "P")
	keyResume   = bind("Resume the session or workflow", "r")
	keyFocus    = bind("Composer or transcript", "tab")
	keyMenu     = bind("Menu", "ctrl+p", ":")
	keyHelp     = bind("Help", "f1", "?")
	keyQuit     = bind("Quit; agents keep running", "ctrl+q", "q")
)

// keySection is a part of the help screen, and a table of the manual.
type keySection struct {
	title string
	keys  []key.Binding
}

func cardKeys() keySection {
	return keySection{"Cards", []key.Binding{
		keyAnswer, keyAllow, keyRememberTurn,
		group("Allow, and remember for the session or the repo", " ", keyRemember, keyRememberRepo),
		group("The same, with the card's wider rule", " ", keyWider, keyWiderRepo),
		group("Remember the rule or the wider for a workflow's run", " ", keyRememberRun, keyWiderRun),
		keyDeny, keyDecline, keyLastField, keyLater, keyScroll, keyColumns,
	}}
}

func composerKeys() keySection {
	return keySection{"Composer", []key.Binding{
		keySend, keyNewLine, group("Earlier prompts", " ", keyUp, keyDown),
		group("Complete a file or an agent's command, with "+label(keyComplete), " ", bind("", fileSigil), bind("", commandSigil)),
		keyShell, keyDetach, keyClear,
	}}
}

func transcriptKeys() keySection {
	return keySection{"Transcript", []key.Binding{keyScroll, keySelect, keyOpen}}
}

func listKeys() keySection {
	return keySection{"List of sessions", []key.Binding{keyListSearch, keyListRename, keyListRemove}}
}

func reviewKeys() keySection {
	section := keySection{"Changes", []key.Binding{
		hint(keyScroll, "Move through the lines"), keyFiles, group("Previous and next change", " ", keyLastChange, keyNextChange), keyRange,
	}}
	for _, act := range new(review).actions() {
		section.keys = append(section.keys, act.Binding)
	}
	return section
}
