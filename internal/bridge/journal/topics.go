package journal

import (
	"database/sql"
	"slices"
	"strings"
	"time"

	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Topic is a session that the chat follows.
type Topic struct {
	Session string `json:"session"`
	// Title is the topic's name, which follows the session's title unless the operator has Named it.
	Title string `json:"title"`
	Named bool   `json:"named,omitempty"`
	// Live is set if turns are shown as they are written.
	Live bool `json:"live,omitempty"`
	Mute Mute `json:"mute,omitzero"`
	// Thread is zero until Telegram has made the topic, and while topics are off.
	Thread int `json:"thread,omitempty"`
	// Guest is set for a session that has no topic of its own.
	Guest *Guest `json:"guest,omitempty"`
	// Since is the event that the session's state was taken from; earlier ones are not for this topic.
	Since int64 `json:"since"`
	// Queued lists the turns that wait.
	Queued []int64 `json:"queued,omitempty"`
	Turn   *Turn   `json:"turn,omitempty"`
	// Run is set for a workflow's run, which is always a guest.
	Run *Run `json:"run,omitempty"`
	// LastIncoming is the operator's latest message here.
	LastIncoming int `json:"heard,omitempty"`
	// LastReply is the start of the latest reply, for speaking on request.
	LastReply string `json:"last_reply,omitempty"`
}

// Guest describes a session whose messages go, under its name, to the topic Of, or else to the lobby.
type Guest struct {
	Of string `json:"of,omitempty"`
	// Headless is set for a child, of whose turns only the actions are shown.
	Headless bool `json:"headless,omitempty"`
	Closed   bool `json:"closed,omitempty"`
}

// Run is what the message of a workflow's run shows.
type Run struct {
	model.Workflow
	// Steps are those under way, and Log is the last line that the script logged.
	Steps   []model.Step        `json:"steps,omitempty"`
	Log     string              `json:"log,omitempty"`
	Buttons [][]telegram.Button `json:"buttons,omitempty"`
	// Changed is set until a message with all this is in the outbox.
	Changed bool `json:"changed,omitempty"`
}

// Turn is a turn under way.
type Turn struct {
	ID    int64     `json:"id,omitempty"`
	Began time.Time `json:"began"`
	// Written is the size of the reply so far, and Message the agent's message that it ends in.
	Written int `json:"written,omitempty"`
	Message int `json:"message,omitempty"`
	// Starts holds where in the reply the agent's latest messages begin.
	Starts []int `json:"starts,omitempty"`
	// Step is what the agent was last seen doing, and Status is what it says that it is doing.
	Step   string            `json:"step,omitempty"`
	Status string            `json:"status,omitempty"`
	Plan   []model.PlanEntry `json:"plan,omitempty"`
	// Output is the end of what the latest command has printed, and Stop the button that ends the turn. Only a live topic has them.
	Output string              `json:"output,omitempty"`
	Stop   [][]telegram.Button `json:"stop,omitempty"`
	// Approved holds the commands that were allowed, until their results are in.
	Approved []Command `json:"approved,omitempty"`
}

// Command is an approved command.
type Command struct {
	ToolCall string `json:"tool_call,omitempty"`
	Line     string `json:"line"`
	// NoCard is set if nobody was asked, so that only a failure is news.
	NoCard bool `json:"no_card,omitempty"`
}

// Topic finds a session's topic.
func (t Tx) Topic(session string) (Topic, bool) {
	return sqlite.One[Topic](t.db, "SELECT body FROM topics WHERE session = ?", session)
}

// TopicAt finds the topic that a thread is.
func (t Tx) TopicAt(thread int) (Topic, bool) {
	return sqlite.One[Topic](t.db, "SELECT body FROM topics WHERE thread = ? AND thread != 0", thread)
}

// SessionAt names the session that a thread drives, if any.
func (t Tx) SessionAt(thread int) string {
	topic, found := t.TopicAt(thread)
	if state := t.State(); !found && !state.Topics {
		topic, _ = t.Topic(state.Current)
	}
	return topic.Session
}

// Running lists the topics that have a turn under way, less the guests, and the runs whose message is out of date.
func (t Tx) Running() []Topic {
	return sqlite.All[Topic](t.db, "SELECT body FROM topics WHERE running")
}

// Muted names the sessions whose topics have been muted.
func (t Tx) Muted() []string {
	return sqlite.All[string](t.db, "SELECT json_quote(session) FROM topics WHERE body ->> '$.mute.on'")
}

// PutTopic stores a new or changed topic.
func (t Tx) PutTopic(topic Topic) {
	running := topic.Turn != nil && topic.Guest == nil || topic.Run != nil && topic.Run.Changed
	t.db.Exec("INSERT OR REPLACE INTO topics (session, thread, running, body) VALUES (?, ?, ?, ?)",
		topic.Session, topic.Thread, running, t.db.Encode(topic))
}

// EditTopic changes a session's topic, if it has one.
func (t Tx) EditTopic(session string, change func(*Topic)) {
	if topic, found := t.Topic(session); found {
		change(&topic)
		t.PutTopic(topic)
	}
}

// RemoveTopic stops following a session.
func (t Tx) RemoveTopic(session string) {
	t.db.Exec("DELETE FROM topics WHERE session = ?", session)
	t.db.Exec("DELETE FROM replies WHERE session = ?", session)
}

// PutTopicName remembers a name that the operator gave to a topic.
func (t Tx) PutTopicName(thread int, name string) {
	t.db.Exec("INSERT OR REPLACE INTO topic_names (thread, name) VALUES (?, ?)", thread, name)
}

// TopicName finds the name that the operator gave to a topic.
func (t Tx) TopicName(thread int) (string, bool) {
	return sqlite.One[string](t.db, "SELECT json_quote(name) FROM topic_names WHERE thread = ?", thread)
}

// AddToReply adds a piece to a session's reply.
func (t Tx) AddToReply(session, text string) {
	t.db.Exec("INSERT INTO replies (session, text) VALUES (?, ?)", session, text)
}

// ReplyEnd returns the last pieces of a session's reply: enough for so many bytes, if it has them.
func (t Tx) ReplyEnd(session string, size int) string {
	var pieces []string
	var piece string
	t.db.Each([]any{&piece}, func() bool {
		pieces, size = append(pieces, piece), size-len(piece)
		return size > 0
	}, "SELECT text FROM replies WHERE session = ? ORDER BY id DESC", session)
	slices.Reverse(pieces)
	return strings.Join(pieces, "")
}

// TakeReply returns a session's reply, and starts another.
func (t Tx) TakeReply(session string) string {
	var reply strings.Builder
	var piece sql.RawBytes
	t.db.Each([]any{&piece}, func() bool {
		reply.Write(piece)
		return true
	}, "SELECT text FROM replies WHERE session = ? ORDER BY id", session)
	t.db.Exec("DELETE FROM replies WHERE session = ?", session)
	return reply.String()
}
