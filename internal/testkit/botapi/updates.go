package botapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	maxUpdates     = 100
	maxPoll        = 50
	updateLifetime = 24 * time.Hour
)

// feed is the bot's stream of updates.
type feed struct {
	all       []update // the one with id n is at n-1
	confirmed int
	again     []json.RawMessage
	allowed   []string
	polls     int
	held      bool
}

type update struct {
	body    json.RawMessage
	expires time.Time
}

// Push queues an update written as JSON, such as {"message":{...}}, gives it the next id and returns that.
func (s *Server) Push(raw string) (id int, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(raw), &fields); err != nil {
		return 0, err
	}
	delete(fields, "update_id")
	if len(fields) != 1 {
		return 0, errors.New("an update has one field beside its id")
	}
	kind := slices.Collect(maps.Keys(fields))[0]
	s.change(func() { id = s.push(kind, fields[kind]) })
	return id, nil
}

// Redeliver serves an update once more, whatever the offset of the next poll.
func (s *Server) Redeliver(id int) {
	s.change(func() { s.feed.again = append(s.feed.again, s.feed.all[id-1].body) })
}

// Together has the updates that send causes reach the bot in one poll, however slowly it runs.
func (s *Server) Together(send func()) {
	s.change(func() { s.feed.held = true })
	defer s.change(func() { s.feed.held = false })
	send()
}

// LastUpdate is the id of the newest update.
func (s *Server) LastUpdate() int { return view(s, func() int { return len(s.feed.all) }) }

// Confirmed is the id of the newest update that the bot has confirmed with a higher offset.
func (s *Server) Confirmed() int { return view(s, func() int { return s.feed.confirmed }) }

// AllowedUpdates is the list that the bot sent last.
func (s *Server) AllowedUpdates() []string {
	return view(s, func() []string { return slices.Clone(s.feed.allowed) })
}

// push returns 0 for a kind that the bot has not asked for: Telegram filters an update when it arises.
func (s *Server) push(kind string, payload any) int {
	wanted := slices.Contains(s.feed.allowed, kind)
	if len(s.feed.allowed) == 0 {
		wanted = !slices.Contains([]string{"message_reaction", "message_reaction_count", "chat_member"}, kind)
	}
	if !wanted {
		return 0
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		panic(err) // payloads are the wire types, or JSON that has been parsed
	}
	id, lifetime := len(s.feed.all)+1, updateLifetime
	if kind == "callback_query" {
		lifetime = tapLifetime
	}
	s.feed.all = append(s.feed.all, update{fmt.Appendf(nil, `{"update_id":%d,%s:%s}`, id, strconv.Quote(kind), encoded), s.now().Add(lifetime)})
	return id
}

func (s *Server) getUpdates(ctx context.Context, req *request) (any, *failure) {
	var allowed []string
	if failed := req.decode("allowed_updates", &allowed); failed != nil {
		return nil, failed
	}
	limit := int(req.number("limit"))
	if limit < 1 || limit > maxUpdates {
		limit = maxUpdates
	}
	var poll int
	s.change(func() {
		if allowed != nil {
			s.feed.allowed = allowed
		}
		s.feed.confirm(int(req.number("offset")))
		s.feed.polls++
		poll = s.feed.polls
	})
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(req.number("timeout"), maxPoll))*time.Second)
	defer cancel()
	var updates []json.RawMessage
	var superseded bool
	_ = s.Wait(ctx, func() bool { // a poll that runs out is answered with no updates
		s.mu.Lock()
		defer s.mu.Unlock()
		if superseded = poll != s.feed.polls; !superseded {
			updates = s.feed.take(limit, s.now())
		}
		return superseded || len(updates) > 0
	})
	if superseded {
		return nil, &failure{status: http.StatusConflict, description: OtherPoller}
	}
	return updates, nil
}

// confirm applies an offset. A negative one keeps only that many of the newest updates.
func (f *feed) confirm(offset int) {
	through := offset - 1
	if offset < 0 {
		through = len(f.all) + offset
	}
	f.confirmed = max(f.confirmed, min(through, len(f.all)))
}

func (f *feed) take(limit int, now time.Time) []json.RawMessage {
	repeated := min(limit, len(f.again))
	updates := append([]json.RawMessage{}, f.again[:repeated]...)
	f.again = f.again[repeated:]
	for _, u := range f.all[f.confirmed:] {
		if !f.held && len(updates) < limit && now.Before(u.expires) {
			updates = append(updates, u.body)
		}
	}
	return updates
}
