package store

// Checkout says where a session's worktree comes from, and how far it has been readied.
type Checkout struct {
	// Start is the ref or commit that the user asked it to begin at. Without one it begins at HEAD.
	Start string `json:"start,omitempty"`
	// BaseBranch is where its work is to land. With NoBranch it began at none, and with neither that is not on record.
	BaseBranch string `json:"base_branch,omitempty"`
	NoBranch   bool   `json:"no_branch,omitempty"`
	// Unfinished is the commit that the worktree is being made from, until it has been made or that has failed.
	Unfinished string `json:"unfinished,omitempty"`
	// NeedsFiles and NeedsSetup are set from the checkout until those steps have ended.
	NeedsFiles bool `json:"needs_files,omitempty"`
	NeedsSetup bool `json:"needs_setup,omitempty"`
	// FromConfined is set if it began at what a confined agent may have written.
	FromConfined bool `json:"from_confined,omitempty"`
}

// ConfinedWork is the record of a session's confined turns. It outlasts a change to a mode with no sandbox.
type ConfinedWork struct {
	Ever bool `json:"ever,omitempty"`
	// Commits are the latest that such turns made.
	Commits []string `json:"commits,omitempty"`
	// Since is the HEAD before a turn whose commits are not listed yet.
	Since string `json:"since,omitempty"`
}
