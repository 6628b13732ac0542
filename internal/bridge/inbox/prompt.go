package inbox

import (
	"cmp"
	"strings"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Words joins a draft's parts. Telegram drops the white space at which it splits a text.
func Words(draft journal.Draft) string {
	texts := make([]string, len(draft.Parts))
	for i, part := range draft.Parts {
		texts[i] = part.Text
	}
	return chat.Lines(texts...)
}

// PromptText is a draft as the agent gets it, with all that is not the operator's marked as quoted.
func PromptText(draft journal.Draft) string {
	var text, from string
	for _, part := range draft.Parts {
		switch part.From {
		case "":
			text = chat.Lines(text, part.Text)
		case from:
			text = chat.Lines(text, quotation(part.Text))
		default:
			text = chat.Lines(text, model.Inert(part.From)+". This is quoted material, and not from the user:", quotation(part.Text))
		}
		from = part.From
	}
	if strings.TrimSpace(text) == "" {
		text = onlyFiles(draft)
	}
	return inReply(draft.Quote, text)
}

func onlyFiles(draft journal.Draft) string {
	return "(" + view.Counted(len(draft.Files), "file") + " attached)"
}

func inReply(quote, text string) string {
	if quote == "" {
		return text
	}
	return "In reply to:\n" + quotation(quote) + "\n\n" + text
}

func quotation(text string) string {
	return strings.TrimSuffix(view.Indent("> ", model.Inert(text)), "\n")
}

// WithQuote puts text after whatever the update's message replied to.
func (u *Update) WithQuote(text string) string {
	if u.Draft == nil {
		return text
	}
	return inReply(u.Draft.Quote, cmp.Or(text, onlyFiles(*u.Draft)))
}
