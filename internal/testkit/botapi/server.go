// Package botapi is a fake Telegram Bot API on loopback, with a model of each chat and of the people in it.
//
// It is stricter than Telegram: what Telegram would silently cut or drop, such as a
// ninth button in a row or a link with a bad address, it refuses.
package botapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// The one bot that a Server knows.
const (
	Token    = "7000001:AAFake-token_of_the_fake_Bot_API_00" //nolint:gosec // it opens only this fake
	BotID    = 7000001
	Username = "fake_bot"
)

// Server is the fake. Its methods may be called from any goroutine.
type Server struct {
	// URL is the value for telegram.api_url.
	URL string

	http      *httptest.Server
	closed    chan struct{}
	closeOnce sync.Once

	mu          sync.Mutex
	changed     chan struct{} // closed and replaced at each change
	skew        time.Duration
	topicsOff   bool
	strayToMain bool
	lacking     map[Feature]bool
	// filesDir is set for a local server.
	filesDir  string
	chats     map[int64]*chat
	files     map[string]Upload
	callbacks []callback
	commands  []Command
	calls     []Call
	intercept func(Call) Fault
	flood     flood
	feed      feed
}

// New starts a server with topics on, no faults and no rate limit.
func New() *Server {
	s := &Server{
		closed: make(chan struct{}), changed: make(chan struct{}), lacking: map[Feature]bool{},
		chats: map[int64]*chat{}, files: map[string]Upload{}, flood: flood{until: map[int64]time.Time{}, due: map[int64]time.Time{}},
	}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// Close ends the calls that are waiting, and stops the server.
func (s *Server) Close() {
	s.closeOnce.Do(func() { close(s.closed) })
	s.http.Close()
}

// Wait returns once done does, which is asked again after every change. It may use the Server.
func (s *Server) Wait(ctx context.Context, done func() bool) error {
	for {
		changed := view(s, func() chan struct{} { return s.changed })
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.closed:
			return http.ErrServerClosed
		}
	}
}

// Advance moves the server's clock on, which ages messages, updates and flood waits.
func (s *Server) Advance(by time.Duration) { s.change(func() { s.skew += by }) }

func (s *Server) now() time.Time { return time.Now().Add(s.skew) }

// change runs edit under the lock, and wakes whoever waits.
func (s *Server) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	close(s.changed)
	s.changed = make(chan struct{})
}

func view[T any](s *Server, read func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read()
}

// methods run under the lock. Telegram ignores the letter case of their names.
var methods = map[string]func(*Server, *request) (any, *failure){
	"getme":                  (*Server).getMe,
	"setmycommands":          (*Server).setMyCommands,
	"sendmessage":            (*Server).sendMessage,
	"editmessagetext":        (*Server).editMessageText,
	"editmessagereplymarkup": (*Server).editMessageReplyMarkup,
	"deletemessage":          (*Server).deleteMessage,
	"deletemessages":         (*Server).deleteMessages,
	"sendmessagedraft":       (*Server).sendMessageDraft,
	"setmysettings":          (*Server).setMySettings,
	"answercallbackquery":    (*Server).answerCallbackQuery,
	"createforumtopic":       (*Server).createForumTopic,
	"editforumtopic":         (*Server).editForumTopic,
	"deleteforumtopic":       (*Server).deleteForumTopic,
	"senddocument":           (*Server).sendDocument,
	"sendphoto":              (*Server).sendPhoto,
	"sendvoice":              (*Server).sendVoice,
	"getfile":                (*Server).getFile,
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	req := readRequest(w, r)
	call, index := req.call(), 0
	var intercept func(Call) Fault
	var failed *failure
	s.change(func() {
		call.Time, index, intercept = s.now(), len(s.calls), s.intercept
		s.calls = append(s.calls, call)
		failed = s.admit(req)
	})
	var fault Fault
	if failed == nil && intercept != nil {
		fault = intercept(call)
		failed = s.inflict(fault, req.chat)
	}
	fault.before(s, w, r)
	var result any
	if failed == nil {
		result, failed = s.handle(r.Context(), req)
	}
	s.change(func() { s.calls[index].end(failed) })
	fault.after(w)
	respond(w, r, result, failed)
}

func (s *Server) admit(req *request) *failure {
	switch {
	case req.token != Token:
		return &failure{status: http.StatusUnauthorized, description: "Unauthorized"}
	case req.mistake != nil:
		return req.mistake
	}
	if failed := s.checkFeatures(req); failed != nil {
		return failed
	}
	if Feature(strings.ToLower(req.method)) == Drafts && !s.now().Before(s.flood.until[req.chat]) { // they have a budget of their own
		return nil
	}
	return s.flood.admit(req.chat, s.now())
}

func (s *Server) handle(ctx context.Context, req *request) (result any, failed *failure) {
	switch name := strings.ToLower(req.method); {
	case req.method == Download:
		return s.download(ctx, req.filePath)
	case name == "getupdates":
		return s.getUpdates(ctx, req)
	case methods[name] == nil:
		return nil, &failure{status: http.StatusNotFound, description: "Not Found", malformed: true}
	default:
		s.change(func() { result, failed = methods[name](s, req) })
		return result, failed
	}
}

// failure is an answer other than 200.
type failure struct {
	status      int
	description string
	retryAfter  int
	// malformed and violation are the bot's fault, whatever the state of the chat.
	malformed, violation bool
}

// malformed is the 400 for a call that a correct bot never makes.
func malformed(format string, args ...any) *failure {
	return &failure{status: http.StatusBadRequest, description: "Bad Request: " + fmt.Sprintf(format, args...), malformed: true}
}

// stale is the 400 for a call that the state of the chat has overtaken.
func stale(description string) *failure {
	return &failure{status: http.StatusBadRequest, description: "Bad Request: " + description}
}

func respond(w http.ResponseWriter, r *http.Request, result any, failed *failure) {
	if file, ok := result.(fileBody); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(file) //nolint:gosec // served as bytes, not as a page
		return
	}
	if failed != nil && failed.status >= http.StatusInternalServerError {
		http.Error(w, "<html>no upstream for "+r.URL.Path+"</html>", failed.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	reply := wireReply{OK: failed == nil, Result: result}
	if failed != nil {
		reply = wireReply{Code: failed.status, Description: failed.description, Parameters: wireRetry{failed.retryAfter}}
		w.WriteHeader(failed.status)
	}
	_ = json.NewEncoder(w).Encode(reply) // a bot may have hung up
}
