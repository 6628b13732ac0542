package telegram

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

// Button is one of an inline keyboard.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
	Style Style  `json:"style,omitempty"`
}

// Style colours a button.
type Style string

// The styles in use.
const (
	Success Style = "success"
	Danger  Style = "danger"
)

// FileKind is how a file is shown.
type FileKind string

// The kinds of file.
const (
	Document FileKind = "document"
	Photo    FileKind = "photo"
	Voice    FileKind = "voice"
)

// KindOf is how a file with some content is best shown.
func KindOf(data []byte) FileKind {
	photos := []string{"image/jpeg", "image/png", "image/webp", "image/gif"}
	if len(data) <= MaxPhoto && slices.Contains(photos, http.DetectContentType(data)) {
		return Photo
	}
	return Document
}

// File is what a message carries besides its text.
type File struct {
	Kind FileKind `json:"kind"`
	Name string   `json:"name"`
	Data []byte   `json:"-"`
}

// Message is something to send. With a File, its text is the caption.
type Message struct {
	Text string `json:"text"`
	// Plain is set if Text is not HTML.
	Plain   bool       `json:"plain,omitempty"`
	Silent  bool       `json:"silent,omitempty"`
	Buttons [][]Button `json:"buttons,omitempty"`
	File    *File      `json:"file,omitempty"`
}

func (m Message) parseMode() models.ParseMode {
	if m.Plain {
		return ""
	}
	return models.ParseModeHTML
}

// keyboard is an untyped nil for no buttons, as the server refuses a null one.
func (m Message) keyboard() models.ReplyMarkup {
	if len(m.Buttons) == 0 {
		return nil
	}
	rows := make([][]models.InlineKeyboardButton, len(m.Buttons))
	for i, row := range m.Buttons {
		for _, button := range row {
			rows[i] = append(rows[i], models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data, Style: string(button.Style)})
		}
	}
	return models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

// A preview would have Telegram fetch an address that an agent chose, with whatever it put in it.
var noPreview = &models.LinkPreviewOptions{IsDisabled: new(true)}

// Send sends a message to a thread of a chat, or with thread 0 to the chat itself.
func (b *Bot) Send(ctx context.Context, chat int64, thread int, m Message) (*models.Message, error) {
	if m.File == nil {
		return call(ctx, b, callTimeout, b.api.SendMessage, &bot.SendMessageParams{
			ChatID: chat, MessageThreadID: thread, Text: m.Text, ParseMode: m.parseMode(),
			DisableNotification: m.Silent, ReplyMarkup: m.keyboard(), LinkPreviewOptions: noPreview,
		})
	}
	upload := &models.InputFileUpload{Filename: m.File.Name, Data: bytes.NewReader(m.File.Data)}
	switch m.File.Kind {
	case Photo:
		return call(ctx, b, fileTimeout, b.api.SendPhoto, &bot.SendPhotoParams{
			ChatID: chat, MessageThreadID: thread, Photo: upload, Caption: m.Text, ParseMode: m.parseMode(), DisableNotification: m.Silent,
		})
	case Voice:
		return call(ctx, b, fileTimeout, b.api.SendVoice, &bot.SendVoiceParams{
			ChatID: chat, MessageThreadID: thread, Voice: upload, Caption: m.Text, ParseMode: m.parseMode(), DisableNotification: m.Silent,
		})
	default:
		return call(ctx, b, fileTimeout, b.api.SendDocument, &bot.SendDocumentParams{
			ChatID: chat, MessageThreadID: thread, Document: upload, Caption: m.Text, ParseMode: m.parseMode(), DisableNotification: m.Silent,
		})
	}
}

// Edit replaces a message's text and buttons.
func (b *Bot) Edit(ctx context.Context, chat int64, id int, m Message) error {
	_, err := call(ctx, b, callTimeout, b.api.EditMessageText, &bot.EditMessageTextParams{
		ChatID: chat, MessageID: id, Text: m.Text, ParseMode: m.parseMode(), ReplyMarkup: m.keyboard(), LinkPreviewOptions: noPreview,
	})
	return unless(err, "message is not modified")
}

// Delete deletes a message. One that is too old for that loses its buttons instead.
func (b *Bot) Delete(ctx context.Context, chat int64, id int) error {
	_, err := call(ctx, b, callTimeout, b.api.DeleteMessage, &bot.DeleteMessageParams{ChatID: chat, MessageID: id})
	if err = unless(err, "not found"); FaultOf(err) == Refused {
		_, err = call(ctx, b, callTimeout, b.api.EditMessageReplyMarkup, &bot.EditMessageReplyMarkupParams{ChatID: chat, MessageID: id})
	}
	return err
}

// MaxDeletions is how many messages DeleteAll takes.
const MaxDeletions = 100

// DeleteAll deletes several messages in one call. If it is refused, Delete may still work for each.
func (b *Bot) DeleteAll(ctx context.Context, chat int64, ids []int) error {
	_, err := call(ctx, b, callTimeout, b.api.DeleteMessages, &bot.DeleteMessagesParams{ChatID: chat, MessageIDs: ids})
	return ofNewerMethod(err)
}

// Draft shows HTML as being written, with a stop button. It lasts for 30 seconds, or until a message is sent.
func (b *Bot) Draft(ctx context.Context, chat int64, thread int, id int64, html string) error {
	_, err := call(ctx, b, callTimeout, b.api.SendMessageDraft, &bot.SendMessageDraftParams{
		ChatID: chat, MessageThreadID: thread, DraftID: strconv.FormatInt(id, 10), Text: html, ParseMode: models.ParseModeHTML, CanStop: true,
	})
	return ofNewerMethod(err)
}

// unless forgives a refusal which means that there was nothing to do.
func unless(err error, harmless string) error {
	if FaultOf(err) == Refused && strings.Contains(err.Error(), harmless) {
		return nil
	}
	return err
}

// Acknowledge ends the spinner of a tapped button, with a short text if there is one.
func (b *Bot) Acknowledge(ctx context.Context, tap, text string) error {
	_, err := call(ctx, b, callTimeout, b.api.AnswerCallbackQuery, &bot.AnswerCallbackQueryParams{CallbackQueryID: tap, Text: text})
	return err
}

// SetCommands fills the bot's command menu.
func (b *Bot) SetCommands(ctx context.Context, commands []models.BotCommand) error {
	_, err := call(ctx, b, callTimeout, b.api.SetMyCommands, &bot.SetMyCommandsParams{Commands: commands})
	return err
}
