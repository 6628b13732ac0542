package acp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/acp/jsonrpc"
	"acpbot/internal/acp/profile"
	"acpbot/internal/model"
)

// limitWords are how agents that have no field for it say that their provider refuses more work for now.
var limitWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(rate|usage)[ _-]?limit|too many requests|resource[ _]exhausted|` +
		`(status|error|code|http)\W{1,3}429\b|quota (exceeded|exhausted)|exhausted your \w+ ?quota`)
})

// isUsageLimit reports whether a prompt failed for a reason that passes with time.
func isUsageLimit(failure *jsonrpc.Error) bool {
	const tooManyRequests = 429
	data := gjson.ParseBytes(failure.Data)
	for p := range profile.All() {
		if signal := p.Extensions.UsageLimit; signal.Path != "" && data.Get(signal.Path).Str == signal.Value {
			return true
		}
	}
	said := model.Head(failure.Message, 2000) + "\n" + model.Head(data.Get("details").Str, 2000) + "\n" + model.Head(cmp.Or(data.Str, data.Get("message").Str), 2000)
	return failure.Code == tooManyRequests || limitWords().MatchString(said)
}

// readReset keeps the time at which a usage limit ends, if a _meta object has one.
func (s *agentState) readReset(meta gjson.Result) {
	for p := range profile.All() {
		if p.Extensions.LimitReset == nil {
			continue
		}
		if at, said := p.Extensions.LimitReset(meta); said {
			s.limitReset = at
		}
	}
}

// tokensIn reads ACP's usage object.
func tokensIn(usage gjson.Result) model.Tokens {
	const implausible = 1e12
	count := func(name string) int64 { return min(max(usage.Get(name).Int(), 0), implausible) }
	return model.Tokens{Input: count("inputTokens") + count("cachedWriteTokens"), Output: count("outputTokens"), Cached: count("cachedReadTokens")}
}

// readReply counts the tokens in a prompt's reply.
func (s *sessionState) readReply(p *profile.Profile, reply gjson.Result) {
	tokens := tokensIn(reply.Get("usage"))
	if p.UsageInMeta {
		tokens = tokensIn(reply.Get("_meta.usage"))
		tokens.Input = max(tokens.Input-tokens.Cached, 0)
	}
	if p.UsageAddsUp && reply.Get("usage").Exists() {
		tokens = s.growthTo(tokens)
	}
	s.addTokens(tokens)
}

// growthTo returns what a running count has gained. One that has shrunk has begun again.
func (s *sessionState) growthTo(total model.Tokens) model.Tokens {
	s.mu.Lock()
	defer s.mu.Unlock()
	gain := model.Tokens{Input: total.Input - s.total.Input, Output: total.Output - s.total.Output, Cached: total.Cached - s.total.Cached}
	s.total = total
	if min(gain.Input, gain.Output, gain.Cached) < 0 {
		return total
	}
	return gain
}

// LimitReset is when the agent last said that its usage limit ends, or zero.
func (a *Agent) LimitReset() time.Time {
	a.state.mu.Lock()
	defer a.state.mu.Unlock()
	return a.state.current.limitReset
}

// TakeTokens returns the tokens that the agent has reported since the last call.
func (a *Agent) TakeTokens() model.Tokens {
	a.state.mu.Lock()
	defer a.state.mu.Unlock()
	tokens := a.state.tokens
	a.state.tokens = model.Tokens{}
	return tokens
}

func (s *sessionState) addTokens(tokens model.Tokens) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens = s.tokens.Plus(tokens)
}

// limitTexts are how replies begin that tell of a usage limit.
var limitTexts = sync.OnceValue(func() (texts []string) {
	for p := range profile.All() {
		texts = append(texts, p.Extensions.LimitTexts...)
	}
	return texts
})

// noteLastWords keeps the latest chunk of a reply if it tells of a usage limit.
func (s *sessionState) noteLastWords(text string) {
	var told string
	if slices.ContainsFunc(limitTexts(), func(start string) bool { return strings.HasPrefix(text, start) }) {
		told = strings.Clone(model.Head(strings.TrimSpace(text), 500))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limitText = told
}

// takeLimit returns the usage limit that the last words of a turn have told of, if any.
func (s *sessionState) takeLimit(agent string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	told := s.limitText
	if s.limitText = ""; told == "" {
		return nil
	}
	return model.Errorf(model.CodeAgent, "%s ended its turn with: %s", agent, told).Because(model.ReasonUsageLimit, model.About{}).Fix(limitHint)
}

const limitHint = "it has reached a usage limit: send the prompt again later, or so that it waits"
