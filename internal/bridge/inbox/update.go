// Package inbox stores Telegram's updates, hands them out in order, and reads what the operator said in them.
package inbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

	"github.com/go-telegram/bot/models"
	"github.com/tidwall/gjson"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
)

// Update is a stored update, decoded.
type Update struct {
	journal.Received
	models.Update
	// From is nil unless a person did this in their own private chat with the bot.
	From *models.User
	// Target is the message that was sent, edited or tapped. Telegram may withhold all but the id of an old one.
	Target *models.Message
	// more holds the further parts of an album or a long paste, which are handled together with this one.
	more []*Update
}

// Decode reads a stored update. One that cannot be read is from nobody.
func Decode(received journal.Received) *Update {
	u := &Update{Received: received, Target: &models.Message{}}
	if err := json.Unmarshal(received.Body, &u.Update); err != nil {
		slog.Warn("skipped an update that could not be read", "error", err)
		return u
	}
	switch {
	case u.Message != nil:
		u.Target, u.From = u.Message, u.Message.From
		spellOutRich(u.Message, gjson.GetBytes(received.Body, "message"))
	case u.EditedMessage != nil:
		u.Target, u.From = u.EditedMessage, u.EditedMessage.From
		spellOutRich(u.EditedMessage, gjson.GetBytes(received.Body, "edited_message"))
	case u.MessageReaction != nil:
		reaction := u.MessageReaction
		u.Target, u.From = &models.Message{ID: reaction.MessageID, Chat: reaction.Chat}, reaction.User
	case u.StoppedMessageGeneration != nil: // it names no user, but a private chat has only one
		stop := u.StoppedMessageGeneration
		u.Target = &models.Message{Chat: stop.Chat, MessageThreadID: stop.MessageThreadID, IsTopicMessage: stop.MessageThreadID != 0}
		u.From = &models.User{ID: stop.Chat.ID}
	case u.CallbackQuery == nil:
	case u.CallbackQuery.Message.Message != nil:
		u.Target, u.From = u.CallbackQuery.Message.Message, &u.CallbackQuery.From
	case u.CallbackQuery.Message.InaccessibleMessage != nil:
		old := u.CallbackQuery.Message.InaccessibleMessage
		u.Target, u.From = &models.Message{ID: old.MessageID, Chat: old.Chat}, &u.CallbackQuery.From
	}
	if u.From != nil && (u.From.IsBot || u.Target.Chat.Type != models.ChatTypePrivate || u.Target.Chat.ID != u.From.ID) {
		u.From = nil
	}
	return u
}

// Thread is the topic that the update happened in, or 0.
func (u *Update) Thread() int {
	if !u.Target.IsTopicMessage {
		return 0
	}
	return u.Target.MessageThreadID
}

// Address is where the operator is looking.
func (u *Update) Address() journal.Address { return journal.Address{Thread: u.Thread()} }

// Parts lists the update and its further parts.
func (u *Update) Parts() []*Update { return append([]*Update{u}, u.more...) }

// IsQuoted reports whether the message's words are not its sender's own.
func (u *Update) IsQuoted() bool { return originOf(u.Target) != "" }

// HasFile reports whether the message carries one.
func (u *Update) HasFile() bool {
	_, attached := fileOf(u.Target)
	return attached || len(richFiles(u.Target)) > 0
}

// Files lists the downloads that go with the update's words.
func (u *Update) Files() []string {
	if u.Draft == nil {
		return nil
	}
	return u.Draft.Files
}

// Finish marks the update's parts as handled, together with what they leave behind, which may be nil.
func (u *Update) Finish(j *journal.Journal, outcome func(journal.Tx)) error {
	return j.Publish(func(tx journal.Tx) {
		for _, part := range u.Parts() {
			tx.Handled(part.Received.ID)
		}
		if outcome != nil {
			outcome(tx)
		}
	})
}

// Reply is Finish with one message.
func (u *Update) Reply(j *journal.Journal, answer chat.Screen) error {
	return u.Finish(j, func(tx journal.Tx) { chat.Post(tx, u.Address(), answer) })
}

// Submission is a prompt under the update's key, so that it runs once however often it is submitted.
func (u *Update) Submission(session, text string, files ...string) model.Submission {
	return model.Submission{
		Session: model.SessionSpec{Name: session}, Prompt: model.Prompt{Text: text, Attachments: files},
		Key: fmt.Sprintf("%s-%d-%d", chat.Surface, u.Update.ID, u.Arrived.UnixMilli()),
	}
}

// CommandName is the command that the operator typed, if this update is one. Words that came from elsewhere never are.
func (u *Update) CommandName() string {
	if u.Message == nil || originOf(u.Message) != "" {
		return ""
	}
	name, _ := ParseCommand(cmp.Or(u.Message.Text, u.Message.Caption))
	return name
}

// ParseCommand splits "/Name@bot args". The name is empty for other text, a path such as /etc/hosts included.
func ParseCommand(text string) (name, args string) {
	text, slashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	if !slashed || strings.Contains(text[:end], "/") {
		return "", ""
	}
	name, _, _ = strings.Cut(strings.ToLower(text[:end]), "@")
	if name == "start" || name == "" {
		name = "help"
	}
	return name, strings.TrimSpace(text[end:])
}
