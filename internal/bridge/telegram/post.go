package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-telegram/bot"
)

// post makes a call that the library does not offer, and fails with the library's errors.
func post[Result any](ctx context.Context, b *Bot, method string, form url.Values) (none Result, _ error) {
	address := b.settings.APIURL + "/bot" + string(b.token) + "/" + method
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return none, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.web.Do(request)
	if err != nil {
		return none, err
	}
	defer response.Body.Close()

	var answer struct {
		OK          bool   `json:"ok"`
		Result      Result `json:"result"`
		Description string `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	switch err := json.NewDecoder(response.Body).Decode(&answer); {
	case err != nil:
		return none, fmt.Errorf("%s was answered with %s, and not by the Bot API: %w", method, response.Status, err)
	case answer.OK:
		return answer.Result, nil
	case response.StatusCode == http.StatusUnauthorized:
		return none, bot.ErrorUnauthorized
	case response.StatusCode == http.StatusConflict:
		return none, fmt.Errorf("%w: %s", bot.ErrorConflict, answer.Description)
	case response.StatusCode == http.StatusTooManyRequests:
		return none, &bot.TooManyRequestsError{Message: answer.Description, RetryAfter: answer.Parameters.RetryAfter}
	}
	return none, fmt.Errorf("%s failed: %s", method, answer.Description)
}
