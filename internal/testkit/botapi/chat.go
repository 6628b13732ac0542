package botapi

import (
	"slices"
	"strings"
	"time"
)

// Message is a copy of a message as it stood.
type Message struct {
	Chat       int64
	ID, Thread int
	FromBot    bool
	// Text is the text or caption that a reader sees. HTML is as it was sent, and empty for plain text.
	Text, HTML string
	Silent     bool
	// Buttons are in reading order.
	Buttons    []Button
	ForceReply bool
	File       File
	ReplyTo    int
	Deleted    bool
	Edits      int
	// Time is when the server received it.
	Time time.Time
	// Update is the id of the last update that told the bot of a user's message.
	Update int
}

// Button is one of a message's inline buttons.
type Button struct {
	Row                           int
	Label, Data, Style, URL, Copy string
}

// Button finds the first whose label starts with prefix.
func (m Message) Button(prefix string) (Button, bool) {
	for _, button := range m.Buttons {
		if strings.HasPrefix(button.Label, prefix) {
			return button, true
		}
	}
	return Button{}, false
}

// Messages lists all that a chat has held, deleted ones included, oldest first.
func (s *Server) Messages(chatID int64) []Message {
	return view(s, func() (messages []Message) {
		if c := s.chats[chatID]; c != nil {
			for _, m := range c.messages {
				messages = append(messages, m.snapshot())
			}
		}
		return messages
	})
}

type chat struct {
	id       int64
	lastID   int // of messages and topics alike, so that the two never coincide
	messages []*message
	topics   []*topic
	// drafts holds each thread's, and drafted the times of the recent ones.
	drafts  map[int]Draft
	drafted []time.Time
}

type message struct {
	Message
	from          wireUser
	edited        time.Time
	fileID, album string
	// extra holds further fields, as the members of a JSON object.
	extra string
}

func (m *message) snapshot() Message {
	copied := m.Message
	copied.Buttons = slices.Clone(m.Buttons)
	return copied
}

func (s *Server) openChat(id int64) *chat {
	if s.chats[id] == nil {
		s.chats[id] = &chat{id: id, drafts: map[int]Draft{}}
	}
	return s.chats[id]
}

func (s *Server) findChat(req *request) (*chat, *failure) {
	if c := s.chats[req.chat]; c != nil {
		return c, nil
	}
	return nil, malformed("chat not found")
}

func (c *chat) nextID() int {
	c.lastID++
	return c.lastID
}

func (c *chat) add(m *message, now time.Time) {
	m.Chat, m.ID, m.Time = c.id, c.nextID(), now
	c.messages = append(c.messages, m)
}

// live returns nil for a message that is deleted or never was.
func (c *chat) live(id int) *message {
	i, found := slices.BinarySearchFunc(c.messages, id, func(m *message, id int) int { return m.ID - id })
	if !found || c.messages[i].Deleted {
		return nil
	}
	return c.messages[i]
}

func (c *chat) wire() wireChat {
	if c.id < 0 {
		return wireChat{c.id, "supergroup"}
	}
	return wireChat{c.id, "private"}
}

// wire adds what a message replies to. As in Telegram, one in a topic that replies to nothing names the topic's first message.
func (s *Server) wire(m *message) wireMessage {
	wire, c := s.wireAlone(m), s.chats[m.Chat]
	if quoted := c.live(m.ReplyTo); quoted != nil {
		wire.ReplyTo = new(s.wireAlone(quoted))
	} else if t := c.topic(m.Thread); t != nil {
		wire.ReplyTo = &t.opening
	}
	return wire
}

func (s *Server) wireAlone(m *message) wireMessage {
	wire := wireMessage{
		ID: m.ID, Thread: m.Thread, IsTopic: m.Thread != 0, From: m.from, Chat: s.chats[m.Chat].wire(), Date: m.Time.Unix(),
		Album: m.album, extra: m.extra, Markup: wireKeyboard(m.Buttons),
	}
	if m.Edits > 0 {
		wire.EditDate = m.edited.Unix()
	}
	if m.File.Kind != "" {
		wire.Caption = m.Text
		s.attach(&wire, m)
		return wire
	}
	wire.Text = m.Text
	if command := leadingCommand.FindString(m.Text); command != "" {
		wire.Entities = []wireEntity{{Type: "bot_command", Length: len(command)}}
	}
	return wire
}
