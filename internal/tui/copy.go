package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/markdown"
)

const (
	maxRepliesOffered = 20
	// maxCopied is in bytes. Terminals drop a longer sequence, and say nothing.
	maxCopied = 512 << 10
)

// replies returns the agent's latest messages as it wrote them, newest first, from the last one on screen.
func (t *transcript) replies() (replies []string) {
	var pieces []string
	end := len(t.blocks)
	if !t.following {
		end = min(end, t.move(t.top, t.height).block+1)
		for end < len(t.blocks) && t.blocks[end].piece.continues {
			end++
		}
	}
	for _, b := range slices.Backward(t.blocks[:end]) {
		if b.Kind != view.EntryMessage {
			continue
		}
		pieces = append(pieces, b.Text[min(b.piece.added, len(b.Text)):])
		if b.piece.continues {
			continue
		}
		slices.Reverse(pieces)
		replies, pieces = append(replies, strings.TrimSpace(strings.Join(pieces, ""))), nil
		if len(replies) == maxRepliesOffered {
			break
		}
	}
	return replies
}

// pickToCopy offers the selected tool's output, and the latest replies, each with its blocks of code.
func (t *transcript) pickToCopy(e *env, _ model.Session) tea.Cmd {
	var options []model.Option
	var texts []string
	offer := func(what, text string) {
		if text != "" {
			options, texts = append(options, model.Option{Value: strconv.Itoa(len(texts)), Label: what, Description: text}), append(texts, text)
		}
	}

	if b := t.selected; b != nil && b.Tool != nil {
		offer("output", view.PlainOutput(b.Tool.Output))
	}
	for _, reply := range t.replies() {
		offer("reply", reply)
		for _, code := range markdown.Parse(model.Head(reply, 2*maxCopied)).CodeBlocks() {
			offer("└ "+cmp.Or(model.Head(code.Language, 12), "code"), code.Text)
		}
	}
	if len(options) == 0 {
		return e.notices.tell("There is no reply to copy yet.")
	}
	for i := range options {
		options[i].Description = model.Head(options[i].Description, 1000) // typing filters by it
	}
	return e.dialogs.pick(picker{title: "Copy", options: options, choose: func(value string) tea.Cmd {
		return copyText(e, texts[indexOfOption(options, value)])
	}})
}

// copyText has the terminal set its clipboard (OSC 52), which also works over SSH.
// Control characters are spelled out, as the text may next be pasted into a shell.
func copyText(e *env, text string) tea.Cmd {
	if len(text) > maxCopied {
		return e.notices.fail(model.Errorf(model.CodeUsage, "a terminal's clipboard takes at most %d KiB", maxCopied>>10).
			Fix("`acpbot session log` prints all of it"))
	}
	e.notices.tell("Sent " + view.Counted(strings.Count(text, "\n")+1, "line") + " to the terminal's clipboard.")
	return tea.SetClipboard(view.Prose(text))
}
