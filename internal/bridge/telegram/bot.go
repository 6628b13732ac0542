// Package telegram is acpbot's edge to the Bot API: calls, a poller, pacing, and
// errors that say what to do next and never hold the token.
package telegram

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

const (
	callTimeout = 30 * time.Second
	fileTimeout = 10 * time.Minute
)

// The Bot API's limits on a file, in bytes.
const (
	MaxDownload = 20 << 20
	MaxUpload   = 50_000_000
	MaxPhoto    = 10_000_000
)

// Bot calls the Bot API. It is safe for concurrent use.
type Bot struct {
	settings config.Telegram
	token    config.Token
	web      client
	api      *bot.Bot
}

// New makes a Bot, without calling anything.
func New(settings config.Telegram, token config.Token) (_ *Bot, err error) {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 4,
		// Without pings, a connection that died while the laptop slept would be used for ever.
		HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
	}
	if settings.Proxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(settings.Proxy) }
	}
	b := &Bot{settings: settings, token: token, web: client{&http.Client{Transport: transport}}}
	b.api, err = bot.New(string(token), bot.WithServerURL(settings.APIURL), bot.WithSkipGetMe(),
		bot.WithHTTPClient(callTimeout, b.web), bot.WithErrorsHandler(func(error) {}))
	return b, b.explain(err)
}

// Close lets go of the connections.
func (b *Bot) Close() { b.web.CloseIdleConnections() }

// client bounds every answer, and knows a refusal that comes as a proxy's page.
type client struct{ *http.Client }

func (c client) Do(request *http.Request) (*http.Response, error) {
	response, err := c.Client.Do(request) //nolint:gosec // the address is the user's own setting
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusRequestEntityTooLarge {
		response.Body.Close()
		return nil, &Error{Fault: Refused, Text: "the file is too large"}
	}
	response.Body = http.MaxBytesReader(nil, response.Body, MaxDownload)
	return response, nil
}

// call makes one call of the library's within a time limit.
func call[Params, Result any](ctx context.Context, b *Bot, limit time.Duration,
	method func(context.Context, *Params) (Result, error), params *Params,
) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := method(ctx, params)
	return result, b.explain(err)
}

// Identity is what Telegram says of a bot.
type Identity struct {
	ID       int64
	Username string
	// Topics is set if the bot's private chats can have topics.
	Topics bool
}

// Identify calls getMe.
func (b *Bot) Identify(ctx context.Context) (Identity, error) {
	const limit = 10 * time.Second
	me, err := call(ctx, b, limit, func(ctx context.Context, _ *struct{}) (*models.User, error) { return b.api.GetMe(ctx) }, nil)
	if err != nil {
		return Identity{}, err
	}
	return Identity{ID: me.ID, Username: me.Username, Topics: me.HasTopicsEnabled}, nil
}

// Check has Telegram check a token, for a person who waits for the result.
func Check(ctx context.Context, settings config.Telegram, token config.Token) (Identity, error) {
	b, err := New(settings, token)
	if err != nil {
		return Identity{}, err
	}
	defer b.Close()
	me, err := b.Identify(ctx)
	if err == nil {
		return me, nil
	}
	advice := Advice(err)
	if advice.Code != model.CodeAuth {
		advice.Message = "cannot check the bot token: " + advice.Message
	}
	return me, advice
}
