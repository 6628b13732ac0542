package botapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

// rig is the fake with the real client library and one user.
type rig struct {
	*Server
	t    *testing.T
	bot  *bot.Bot
	user *User
}

func start(t *testing.T) rig {
	t.Helper()
	s := New()
	t.Cleanup(s.Close)
	client, err := bot.New(Token, bot.WithServerURL(s.URL))
	if err != nil {
		t.Fatal(err)
	}
	return rig{s, t, client, s.User(100, "operator")}
}

func (r rig) send(params bot.SendMessageParams) error {
	params.ChatID, params.ParseMode = r.user.ID, models.ParseModeHTML
	_, err := r.bot.SendMessage(r.t.Context(), &params)
	return err
}

func (r rig) fetch(method, url, body string) (status int, reply []byte) {
	req, _ := http.NewRequestWithContext(r.t.Context(), method, url, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Error(err)
		return 0, nil
	}
	defer resp.Body.Close()
	reply, _ = io.ReadAll(resp.Body)
	return resp.StatusCode, reply
}

func (r rig) poll(body string) (status int, updates []models.Update) {
	status, data := r.fetch(http.MethodPost, r.URL+"/bot"+Token+"/getUpdates", body)
	var reply struct{ Result []models.Update }
	if err := json.Unmarshal(data, &reply); err != nil {
		r.t.Errorf("%s: %v", data, err)
	}
	return status, reply.Result
}

// expect checks that err holds want, or is nil if want is empty.
func (r rig) expect(err error, want string) {
	r.t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		r.t.Fatalf("got %v, want %q", err, want)
	}
}

func keyboard(data string) models.InlineKeyboardMarkup {
	return models.InlineKeyboardMarkup{InlineKeyboard: [][]models.InlineKeyboardButton{{{Text: "Run it", CallbackData: data}}}}
}

func TestACardFromSendToDeletion(t *testing.T) {
	r, ctx := start(t), t.Context()
	topic, err := r.bot.CreateForumTopic(ctx, &bot.CreateForumTopicParams{ChatID: 100, Name: "demo/fix"})
	r.expect(err, "")
	thread := topic.MessageThreadID
	r.expect(r.send(bot.SendMessageParams{MessageThreadID: thread, Text: "<b>ls</b> &amp;", ReplyMarkup: keyboard("yes"), DisableNotification: true}), "")
	card := r.user.Sees(thread)[0]
	if card.Text != "ls &" || !card.Silent || !card.FromBot {
		t.Fatalf("got %+v", card)
	}
	edit := &bot.EditMessageTextParams{ChatID: 100, MessageID: card.ID, Text: "settled"}
	for _, want := range []string{"", "message is not modified"} {
		_, err = r.bot.EditMessageText(ctx, edit)
		r.expect(err, want)
	}
	for _, want := range []string{"", "message to delete not found"} {
		_, err = r.bot.DeleteMessage(ctx, &bot.DeleteMessageParams{ChatID: 100, MessageID: card.ID})
		r.expect(err, want)
	}
	id, err := r.user.Tap(card, "Run")
	r.expect(err, "")
	if _, updates := r.poll("{}"); updates[0].CallbackQuery.Data != "yes" || updates[0].CallbackQuery.Message.InaccessibleMessage.MessageID != card.ID {
		t.Fatalf("got %+v", updates)
	}
	for _, want := range []string{"", "query is too old"} {
		_, err = r.bot.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: id, Text: "too late"})
		r.expect(err, want)
	}
	if now := r.user.Messages()[0]; !now.Deleted || now.Edits != 1 || now.Buttons != nil || r.Answers()[0].Text != "too late" || r.Refusals() != nil {
		t.Errorf("got %+v, %+v, %+v", now, r.Answers(), r.Refusals())
	}
}

func TestLimits(t *testing.T) {
	r := start(t)
	r.expect(r.send(bot.SendMessageParams{Text: "<b>" + strings.Repeat("😀", 4096) + "</b>"}), "")
	cases := map[string]bot.SendMessageParams{
		"message is too long":   {Text: strings.Repeat("😀", 4097)},
		"text is too long":      {Text: `<a href="https://a.example/` + strings.Repeat("x", 32<<10) + `">a</a>`},
		"message text is empty": {Text: "<b> </b>"},
		"can't parse entities":  {Text: "List<T>"},
		"BUTTON_DATA_INVALID":   {Text: "a", ReplyMarkup: keyboard(strings.Repeat("x", 65))},
		"reply markup JSON":     {Text: "a", ReplyMarkup: (*models.InlineKeyboardMarkup)(nil)},
		"Array of Arrays":       {Text: "a", ReplyMarkup: models.InlineKeyboardMarkup{}},
	}
	for want, params := range cases {
		r.expect(r.send(params), want)
	}
	if len(r.Refusals()) != len(cases) {
		t.Errorf("got %d refusals", len(r.Refusals()))
	}
	_, err := r.bot.SetMyCommands(t.Context(), &bot.SetMyCommandsParams{Commands: []models.BotCommand{{Command: "New", Description: "a"}}})
	r.expect(err, "BOT_COMMAND_INVALID")
	r.Advance(deleteWithin)
	_, err = r.bot.DeleteMessage(t.Context(), &bot.DeleteMessageParams{ChatID: 100, MessageID: r.user.Messages()[0].ID})
	r.expect(err, "message can't be deleted")
	_, err = bot.New("1:wrong", bot.WithServerURL(r.URL))
	r.expect(err, "Unauthorized")
}

func TestTopics(t *testing.T) {
	r := start(t)
	thread := r.user.StartTopic("hello").Thread
	if _, updates := r.poll("{}"); !updates[0].Message.ForumTopicCreated.IsNameImplicit || updates[1].Message.MessageThreadID != thread {
		t.Fatalf("got %+v", updates)
	}
	r.user.DeleteTopic(thread)
	r.expect(r.send(bot.SendMessageParams{MessageThreadID: thread, Text: "a"}), "message thread not found")
	r.SetStrayToMain(true)
	r.expect(r.send(bot.SendMessageParams{MessageThreadID: thread, Text: "a"}), "")
	if len(r.user.Sees(0)) != 1 || len(r.user.Sees(thread)) != 0 {
		t.Errorf("got %+v", r.user.Messages())
	}
	r.SetTopics(false)
	_, err := r.bot.CreateForumTopic(t.Context(), &bot.CreateForumTopicParams{ChatID: 100, Name: "a"})
	r.expect(err, "the chat is not a forum")
}

func TestPolling(t *testing.T) {
	r := start(t)
	said := r.user.Say(0, "/ping")
	r.user.React(said, nil, []Reaction{Paid()})
	for range 2 {
		if _, updates := r.poll("{}"); len(updates) != 1 || updates[0].Message.Text != "/ping" {
			t.Fatalf("got %+v", updates)
		}
	}
	older := make(chan int)
	go func() {
		status, _ := r.poll(`{"offset":2,"timeout":50,"allowed_updates":["message_reaction"]}`)
		older <- status
	}()
	r.expect(r.Wait(t.Context(), func() bool { return r.Confirmed() == 1 }), "")
	if _, updates := r.poll("{}"); len(updates) != 0 || <-older != http.StatusConflict {
		t.Fatalf("got %+v, or no conflict", updates)
	}
	r.user.Say(0, "not asked for")
	go r.user.React(said, nil, []Reaction{Emoji("👍")})
	if _, updates := r.poll(`{"timeout":50}`); len(updates) != 1 || updates[0].MessageReaction.NewReaction[0].ReactionTypeEmoji.Emoji != "👍" {
		t.Fatalf("got %+v", updates)
	}
	r.Redeliver(said.Update)
	if _, updates := r.poll(`{"offset":3}`); len(updates) != 1 || updates[0].ID != 1 {
		t.Fatalf("got %+v", updates)
	}
	for range 101 {
		_, err := r.Push(`{"message_reaction":{}}`)
		r.expect(err, "")
	}
	if _, updates := r.poll("{}"); len(updates) != 100 {
		t.Errorf("got %d updates", len(updates))
	}
}

func TestFiles(t *testing.T) {
	r, ctx := start(t), t.Context()
	var picture bytes.Buffer
	r.expect(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))), "")
	for data, want := range map[string]string{picture.String(): "", "text": "IMAGE_PROCESS_FAILED"} {
		_, err := r.bot.SendPhoto(ctx, &bot.SendPhotoParams{ChatID: 100, Photo: &models.InputFileUpload{Filename: "a.png", Data: strings.NewReader(data)}})
		r.expect(err, want)
	}
	if file := r.user.Messages()[0].File; file.Kind != Photo || !bytes.Equal(file.Data, picture.Bytes()) {
		t.Errorf("got %+v", file)
	}
	r.user.SendVoice(0, Upload{Data: []byte("sound")})
	r.user.SendDocument(0, Upload{Name: "big.zip", Size: maxDownload + 1})
	_, updates := r.poll("{}")
	file, err := r.bot.GetFile(ctx, &bot.GetFileParams{FileID: updates[0].Message.Voice.FileID})
	r.expect(err, "")
	if _, data := r.fetch(http.MethodGet, r.bot.FileDownloadLink(file), ""); string(data) != "sound" {
		t.Errorf("downloaded %q", data)
	}
	_, err = r.bot.GetFile(ctx, &bot.GetFileParams{FileID: updates[1].Message.Document.FileID})
	r.expect(err, "file is too big")
}

func TestFaults(t *testing.T) {
	r, hello := start(t), bot.SendMessageParams{ChatID: 100, Text: "hello"}
	r.Intercept(Script("sendMessage", BadGateway(), Reset(), ResetAfter(), Refuse(403, Blocked), TooManyRequests(30), Hang()))
	for _, want := range []string{Token, "error do request", "error do request", Blocked, "retry after 30", "retry after 30"} {
		r.expect(r.send(hello), want)
	}
	if len(r.user.Messages()) != 1 || len(r.Violations()) != 1 || len(r.Refusals()) != 0 {
		t.Fatalf("got %+v", r.Calls())
	}
	r.Advance(30 * time.Second)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.bot.SendMessage(ctx, &hello); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a hanging call gave %v", err)
	}
	r.Intercept(nil)
	r.LimitRate(time.Minute, 2)
	for _, want := range []string{"", "", "retry after"} {
		r.expect(r.send(hello), want)
	}
}
