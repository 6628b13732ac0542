package tui

import (
	"cmp"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
)

// viewport is the part of a transcript that is on screen. Bubbles' viewport needs every line laid out.
// This counts from a block and not from the start, so no key costs more in a long transcript than in a short one.
type viewport struct {
	width, height int
	// following keeps the end in view; otherwise top is the first line shown.
	following bool
	top       position
	selected  *block
	// expanded is how blocks are shown unless they are toggled.
	expanded bool
	// anchor is a block that a search has led to. It is kept in view until the user scrolls.
	anchor *block
	// marked is the text, in lower case, that is marked wherever it is on screen, and found is the line that a search is at.
	marked string
	found  position
	// now is the time by which running commands are timed.
	now time.Time
}

type position struct{ block, line int }

func (p position) before(q position) bool {
	return cmp.Or(cmp.Compare(p.block, q.block), cmp.Compare(p.line, q.line)) < 0
}

// linesOf lays out a block, with the space above it.
func (t *transcript) linesOf(i int) []string {
	b := t.blocks[i]
	packed := i == 0 || b.minor() && t.blocks[i-1].minor()
	want := layout{width: t.width, open: b.toggled != t.expanded, selected: b == t.selected, spaced: !packed}
	if b.running != nil {
		want.elapsed = b.running.elapsed(t.now)
	}
	if b.lines == nil || b.layout != want {
		b.lines, b.layout = b.draw(want), want
	}
	return b.lines
}

// move goes a number of lines from p, stopping at the first line or just past the last.
func (t *transcript) move(p position, lines int) position {
	for p.line += lines; p.line < 0 && p.block > 0; {
		p.block--
		p.line += len(t.linesOf(p.block))
	}
	for p.block < len(t.blocks) && p.line >= len(t.linesOf(p.block)) {
		p.line -= len(t.linesOf(p.block))
		p.block++
	}
	p.line = max(0, p.line)
	return p
}

// scroll moves the view, which follows the transcript once it reaches the end.
func (t *transcript) scroll(lines int) {
	lastPage := t.move(position{block: len(t.blocks)}, -t.height)
	if t.following {
		t.top = lastPage
	}
	t.top = t.move(t.top, lines)
	t.following = !t.top.before(lastPage)
	if t.following {
		t.top = lastPage
	}
}

func (t *transcript) view(width, height int) (lines []string) {
	t.width, t.height = width, height
	if t.anchor != nil {
		t.showMatchIn(slices.Index(t.blocks, t.anchor))
	}
	t.scroll(0)
	for p := t.top; p.block < len(t.blocks) && len(lines) < height; p = (position{block: p.block + 1}) {
		for all := t.linesOf(p.block); p.line < len(all) && len(lines) < height; p.line++ {
			lines = append(lines, markMatches(all[p.line], t.marked, p == t.found))
		}
	}
	if t.trimmed && t.top == (position{}) && len(lines) > 0 {
		lines[0] = faint.Render("  `acpbot session log` has what came before")
	}
	return lines
}

var transcriptHints = []key.Binding{
	letterHint(keyHelp, "help"), hint(keyFocus, "write"), hint(keySelect, "select"), hint(keyOpen, "open"),
	letterHint(keyFind, "find"), letterHint(keyQuit, "quit"), letterHint(keyCopy, "copy"), letterHint(keyChanges, "changes"),
}

var runHints = []key.Binding{
	letterHint(keyHelp, "help"), hint(keySelect, "select"), hint(keyOpen, "open"), hint(keySteps, "steps"),
	hint(keyPause, "pause"), hint(keyResume, "resume"), letterHint(keyCancel, "cancel"),
}

func (t *transcript) press(k keyName) {
	t.anchor, t.marked = nil, ""
	switch {
	case key.Matches(k, keyTop):
		t.following, t.top = false, position{}
	case key.Matches(k, keyBottom):
		t.following = true
	case key.Matches(k, keyPrevious):
		t.selectNext(-1)
	case key.Matches(k, keyNext):
		t.selectNext(1)
	case key.Matches(k, keyOpen):
		if t.selected != nil {
			t.selected.toggled = !t.selected.toggled
			t.following = false // so that it opens downwards
		}
	default:
		t.scroll(scrollStep(k, t.height))
	}
}

// selectNext selects the next block that can open, starting from the screen if the selection is not on it.
func (t *transcript) selectNext(step int) {
	end := min(t.move(t.top, t.height-1).block+1, len(t.blocks))
	i := t.top.block + slices.Index(t.blocks[t.top.block:end], t.selected)
	if i < t.top.block && step < 0 {
		i = end
	}
	for i += step; i >= 0 && i < len(t.blocks); i += step {
		if t.blocks[i].opens() {
			t.selected = t.blocks[i]
			if i <= t.top.block || i >= end-1 {
				t.following, t.top = false, t.move(position{block: i}, -t.height/2)
			}
			return
		}
	}
}

func (t *transcript) toggleAll(*env, model.Session) tea.Cmd {
	t.expanded, t.top.line = !t.expanded, 0
	return nil
}
