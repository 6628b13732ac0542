package telegram

import (
	"errors"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"acpbot/internal/model"
)

// Fault sorts failures by what to do about them.
type Fault int

// The faults.
const (
	// None is the fault of a nil error.
	None Fault = iota
	// Outage may pass: the network, a timeout, a 5xx.
	Outage
	// Flood is a 429, to be waited out.
	Flood
	// Refused is a 400: the same call will fail again.
	Refused
	// TopicGone is a 400 for a thread that is, or for a moment seems, deleted.
	TopicGone
	// NoTopics is a 400 from a bot whose topics are switched off.
	NoTopics
	// Blocked is a 403: the user has blocked the bot.
	Blocked
	// Conflict is a 409: another poller, or a webhook.
	Conflict
	// BadToken is a 401.
	BadToken
	// Unsupported is the refusal of a newer method or tag by an older server.
	Unsupported
)

// Error is a failed call.
type Error struct {
	Fault      Fault
	Text       string
	RetryAfter time.Duration
	// unknown is set for a 404. For a method that every server has, that is an outage or a wrong address.
	unknown bool
}

func (e *Error) Error() string { return e.Text }

// FaultOf sorts any error; one that is not Telegram's is an Outage.
func FaultOf(err error) Fault {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Fault
	}
	if err != nil {
		return Outage
	}
	return None
}

// explain sorts one of the library's errors, and takes the token out of it.
func (b *Bot) explain(err error) error {
	if err == nil {
		return nil
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	_, secret, _ := strings.Cut(string(b.token), ":") // a proxy's error page may escape the colon
	failure := &Error{Fault: Outage, Text: model.Head(strings.ReplaceAll(err.Error(), secret, "***"), 300)}
	switch flood, flooded := errors.AsType[*bot.TooManyRequestsError](err); {
	case flooded:
		failure.Fault, failure.RetryAfter = Flood, time.Duration(max(1, flood.RetryAfter))*time.Second
	case errors.Is(err, bot.ErrorUnauthorized):
		failure.Fault = BadToken
	case errors.Is(err, bot.ErrorForbidden):
		failure.Fault = Blocked
	case errors.Is(err, bot.ErrorConflict):
		failure.Fault = Conflict
	case errors.Is(err, bot.ErrorNotFound):
		failure.unknown = true
	case !errors.Is(err, bot.ErrorBadRequest):
	case strings.Contains(failure.Text, "message thread not found"):
		failure.Fault = TopicGone
	case strings.Contains(failure.Text, "not a forum"):
		failure.Fault = NoTopics
	case strings.Contains(failure.Text, `Unsupported start tag "tg-time"`):
		failure.Fault = Unsupported
	default:
		failure.Fault = Refused
	}
	return failure
}

// ofNewerMethod sorts the error of a method that a server may lack.
func ofNewerMethod(err error) error {
	if failure, ok := errors.AsType[*Error](err); ok && failure.unknown {
		failure.Fault = Unsupported
	}
	return err
}

// Advice words a failure for the person at the machine.
func Advice(err error) *model.Error {
	switch fault := FaultOf(err); {
	case fault == BadToken:
		return model.Errorf(model.CodeAuth, "Telegram does not accept this bot token").
			Fix("send /token to @BotFather for the current one, and give it to `acpbot setup`")
	case fault == Conflict && strings.Contains(err.Error(), "webhook"):
		return model.Errorf(model.CodeConflict, "this bot has a webhook, so Telegram gives its messages to another program").
			Fix("give acpbot a bot of its own, or remove the webhook with the Bot API's deleteWebhook")
	case fault == Conflict:
		return model.Errorf(model.CodeConflict, "a second program is polling with this bot's token, and may be taking its messages").
			Fix("stop it; if it is not yours, revoke the token at @BotFather")
	case fault == Blocked:
		return model.Errorf(model.CodeForbidden, "the operator has blocked the bot, so its messages wait").Fix("unblock it in Telegram")
	case fault == Flood:
		return model.Errorf(model.CodeFailed, "%v", err).Fix("if this recurs, raise telegram.pace")
	}
	return model.Errorf(model.CodeFailed, "%v", err).Fix("check the network, HTTPS_PROXY and telegram.api_url")
}

// Backoff is how long to wait after a failure that is the nth in a row.
func Backoff(err error, n int) time.Duration {
	const first, longest = 100 * time.Millisecond, 15 * time.Second
	if failure, ok := errors.AsType[*Error](err); ok && failure.Fault == Flood {
		return failure.RetryAfter
	}
	return min(first<<min(max(n-1, 0), 10), longest)
}
