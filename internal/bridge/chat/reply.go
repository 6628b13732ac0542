package chat

import (
	"slices"
	"strings"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/view/markdown"
)

const (
	// maxReplyParts is how many messages a reply may take. Of a longer one, only the end is shown.
	maxReplyParts = 4
	// longestReply is what those hold in bytes, which no script needs more of.
	longestReply = 4 * maxReplyParts * MaxText
	// minConclusion is the least that is taken to say how a turn came out, unlike a closing "Done."
	minConclusion = 300
)

// PostMarkdown sends what an agent wrote, and reports false if there was nothing to see. Only its first part may ring.
func PostMarkdown(tx journal.Tx, to journal.Address, text string, notify bool) bool {
	return PostReply(tx, to, text, nil, notify)
}

// PostReply is PostMarkdown for a turn's text, in which the agent's messages begin at starts.
// Of a long one it shows the conclusion, and sends the whole as a file.
func PostReply(tx journal.Tx, to journal.Address, text string, starts []int, notify bool) bool {
	shown := conclusion(text, starts)
	parts := markdown.Parse(markdown.Tail(shown, longestReply)).Telegram(MaxText)
	tooLong := len(parts) > maxReplyParts || len(shown) > longestReply
	if tooLong {
		parts = lastParts(parts)
	}

	for i, part := range parts {
		message := telegram.Message{Text: part.HTML, Silent: !notify || i > 0}
		Enqueue(tx, journal.Outgoing{To: to, Unformatted: part.Text, Message: message})
	}
	if tooLong || len(shown) < len(text) {
		Post(tx, to, Screen{HTML: "That is only the end. Here is the whole reply.", File: Document("reply.md", text)})
		return true
	}
	return len(parts) > 0
}

// conclusion is a turn's last message, with as many before it as leave it one message in the chat.
func conclusion(text string, starts []int) (shown string) {
	for _, start := range slices.Backward(append([]int{0}, starts...)) {
		longer := text[min(start, len(text)):]
		if Size(longer) > MaxText && Size(strings.TrimSpace(shown)) >= minConclusion {
			break
		}
		shown = longer
	}
	return shown
}

// lastParts is the last of some parts, and the one before it if that says too little.
func lastParts(parts []markdown.Part) []markdown.Part {
	if n := len(parts); n > 1 && Size(parts[n-1].Text) < minConclusion {
		return parts[n-2:]
	}
	return parts[max(0, len(parts)-1):]
}

// EndOf lays out the end of some Markdown, in at most limit characters.
func EndOf(text string, limit int) string {
	for size := limit; size > 0; size /= 2 { // a table may grow, and there may be too much formatting
		if parts := markdown.Parse(markdown.Tail(text, size)).Telegram(limit); len(parts) == 1 {
			return parts[0].HTML
		}
	}
	return ""
}
