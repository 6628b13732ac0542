package telegram

import (
	"context"
	"net/url"

	"github.com/go-telegram/bot"

	"acpbot/internal/config"
)

// CreateTopic makes a topic, and returns its thread.
func (b *Bot) CreateTopic(ctx context.Context, chat int64, title string) (int, error) {
	topic, err := call(ctx, b, callTimeout, b.api.CreateForumTopic, &bot.CreateForumTopicParams{ChatID: chat, Name: title})
	if err != nil {
		return 0, err
	}
	return topic.MessageThreadID, nil
}

// NameTopic gives a topic a title.
func (b *Bot) NameTopic(ctx context.Context, chat int64, thread int, title string) error {
	_, err := call(ctx, b, callTimeout, b.api.EditForumTopic, &bot.EditForumTopicParams{ChatID: chat, MessageThreadID: thread, Name: title})
	return ofNewerMethod(unless(err, "TOPIC_NOT_MODIFIED"))
}

// DeleteTopic deletes a topic with its messages.
func (b *Bot) DeleteTopic(ctx context.Context, chat int64, thread int) error {
	_, err := call(ctx, b, callTimeout, b.api.DeleteForumTopic, &bot.DeleteForumTopicParams{ChatID: chat, MessageThreadID: thread})
	return ofNewerMethod(err)
}

// EnableTopics turns on a bot's Threaded Mode, and lets its user make topics. An older server refuses.
func EnableTopics(ctx context.Context, settings config.Telegram, token config.Token) error {
	b, err := New(settings, token)
	if err != nil {
		return err
	}
	defer b.Close()

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err = post[bool](ctx, b, "setMySettings", url.Values{"has_topics_enabled": {"true"}, "allows_users_to_create_topics": {"true"}})
	return b.explain(err)
}
