package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
)

// These put into words what the operator sees in a message.

// PartOf is what a message gives a prompt, apart from any file.
func PartOf(m *models.Message) journal.Part {
	part := journal.Part{Message: m.ID, From: originOf(m)}
	switch {
	case part.From != "":
		part.Text = appearance(m)
	case m.Sticker != nil:
		part.Text = m.Sticker.Emoji
	case m.Location != nil && m.Venue == nil:
		part.Text = fmt.Sprintf("My location: %f, %f", m.Location.Latitude, m.Location.Longitude)
	default:
		part.Text = chat.Lines(objectOf(m), textOf(m))
	}
	return part
}

// appearance is all of a message that is being quoted.
func appearance(m *models.Message) string {
	var label string
	switch file, attached := fileOf(m); {
	case m.Voice != nil:
		label = "[voice message]"
	case len(m.Photo) > 0:
		label = "[photo]"
	case attached:
		label = "[file: " + chat.SafeName(file.name) + "]"
	}
	all := []string{label, objectOf(m), textOf(m)}
	if m.ReplyMarkup != nil {
		for _, b := range slices.Concat(m.ReplyMarkup.InlineKeyboard...) {
			if b.URL != "" {
				all = append(all, fmt.Sprintf("[button: %s (%s)]", b.Text, b.URL))
			}
		}
	}
	return chat.Lines(all...)
}

// originOf says where a message's words came from, or is empty if its sender wrote them.
func originOf(m *models.Message) string {
	switch {
	case m.ForwardOrigin != nil:
		return "Forwarded from " + authorOf(*m.ForwardOrigin)
	case m.ViaBot != nil:
		return "Written by the bot " + nameOf(m.ViaBot.FirstName, m.ViaBot.Username)
	}
	return ""
}

func authorOf(origin models.MessageOrigin) string {
	switch {
	case origin.MessageOriginUser != nil:
		user := origin.MessageOriginUser.SenderUser
		return nameOf(user.FirstName+" "+user.LastName, user.Username)
	case origin.MessageOriginHiddenUser != nil:
		return nameOf(origin.MessageOriginHiddenUser.SenderUserName, "")
	case origin.MessageOriginChat != nil:
		return "the chat " + nameOf(origin.MessageOriginChat.SenderChat.Title, origin.MessageOriginChat.SenderChat.Username)
	case origin.MessageOriginChannel != nil:
		return "the channel " + nameOf(origin.MessageOriginChannel.Chat.Title, origin.MessageOriginChannel.Chat.Username)
	}
	return "elsewhere"
}

// nameOf quotes a name, since anyone can choose any.
func nameOf(name, username string) string {
	quoted := fmt.Sprintf("%q", chat.OneLine(name, 130))
	if username == "" {
		return quoted
	}
	return quoted + " (t.me/" + username + ")"
}

// textOf is a message's text or caption.
func textOf(m *models.Message) string {
	return cmp.Or(withLinks(m.Text, m.Entities), withLinks(m.Caption, m.CaptionEntities))
}

// withLinks writes each address that is behind words after them. Telegram counts in UTF-16.
func withLinks(text string, entities []models.MessageEntity) string {
	units, done := utf16.Encode([]rune(text)), 0
	var out strings.Builder
	for _, entity := range entities {
		if end := entity.Offset + entity.Length; entity.URL != "" && done <= end && end <= len(units) {
			out.WriteString(string(utf16.Decode(units[done:end])) + " (" + entity.URL + ")")
			done = end
		}
	}
	return out.String() + string(utf16.Decode(units[done:]))
}

// objectOf describes what a message holds that is neither text nor a file.
func objectOf(m *models.Message) string {
	switch {
	case m.Sticker != nil:
		return "[sticker: " + m.Sticker.Emoji + "]"
	case m.Venue != nil:
		at := m.Venue.Location
		return fmt.Sprintf("[place: %s, %s, at %f, %f]", m.Venue.Title, m.Venue.Address, at.Latitude, at.Longitude)
	case m.Location != nil:
		return fmt.Sprintf("[location: %f, %f]", m.Location.Latitude, m.Location.Longitude)
	case m.Contact != nil:
		return fmt.Sprintf("[contact: %s, %s]", strings.TrimSpace(m.Contact.FirstName+" "+m.Contact.LastName), m.Contact.PhoneNumber)
	case m.Dice != nil:
		return fmt.Sprintf("[%s shows %d]", m.Dice.Emoji, m.Dice.Value)
	case m.Poll != nil:
		return pollText(m.Poll)
	case m.Checklist != nil:
		return checklistText(m.Checklist)
	case m.Game != nil:
		return fmt.Sprintf("[game: %s, %s]", m.Game.Title, m.Game.Description)
	case m.Invoice != nil:
		return fmt.Sprintf("[invoice: %s, %s]", m.Invoice.Title, m.Invoice.Description)
	case m.Story != nil:
		return "[a story, which Telegram does not show to bots]"
	}
	return ""
}

func pollText(poll *models.Poll) string {
	text := []string{"[poll: " + poll.Question + "]", withLinks(poll.Description, poll.DescriptionEntities)}
	for _, option := range poll.Options {
		text = append(text, fmt.Sprintf("- %s (votes: %d)", option.Text, option.VoterCount))
	}
	return chat.Lines(text...)
}

func checklistText(list *models.Checklist) string {
	text := []string{"[checklist: " + list.Title + "]"}
	for _, task := range list.Tasks {
		box := "- [ ] "
		if task.CompletionDate != 0 {
			box = "- [x] "
		}
		text = append(text, box+withLinks(task.Text, task.TextEntities))
	}
	return chat.Lines(text...)
}

// RepliedTo is the message that an update replies to, in this chat or another, or nil.
// Its text is the part that was quoted, if any. Every message in a topic replies to the topic's first,
// which shows nothing.
func (u *Update) RepliedTo() *models.Message {
	var replied models.Message
	switch m := u.Target; {
	case m.ExternalReply != nil:
		e := m.ExternalReply
		replied = models.Message{
			ForwardOrigin: &e.Origin, Audio: e.Audio, Document: e.Document, Photo: e.Photo, Sticker: e.Sticker, Story: e.Story,
			Video: e.Video, VideoNote: e.VideoNote, Voice: e.Voice, Checklist: e.Checklist, Contact: e.Contact, Dice: e.Dice,
			Game: e.Game, Invoice: e.Invoice, Location: e.Location, Poll: e.Poll, Venue: e.Venue,
		}
	case m.ReplyToStory != nil:
		replied.Story = m.ReplyToStory
	case m.ReplyToMessage != nil:
		replied = *m.ReplyToMessage
	}
	if quote := u.Target.Quote; quote != nil {
		replied.Text, replied.Entities = quote.Text, quote.Entities
	}
	if appearance(&replied) == "" {
		return nil
	}
	return &replied
}

// ReactionChange says which reactions were added and removed.
func ReactionChange(reaction *models.MessageReactionUpdated) string {
	before, after := reactionNames(reaction.OldReaction), reactionNames(reaction.NewReaction)
	return chat.Lines(difference("added", after, before), difference("removed", before, after))
}

func reactionNames(reactions []models.ReactionType) (names []string) {
	for _, reaction := range reactions {
		switch {
		case reaction.ReactionTypeEmoji != nil:
			names = append(names, reaction.ReactionTypeEmoji.Emoji)
		case reaction.ReactionTypeCustomEmoji != nil:
			names = append(names, "custom_emoji:"+reaction.ReactionTypeCustomEmoji.CustomEmojiID)
		default:
			names = append(names, string(reaction.Type))
		}
	}
	return names
}

// difference lists what is among these and not among those, under a label.
func difference(label string, these, those []string) string {
	only := slices.DeleteFunc(slices.Clone(these), func(name string) bool { return slices.Contains(those, name) })
	if len(only) == 0 {
		return ""
	}
	return label + ": " + strings.Join(only, " ")
}
