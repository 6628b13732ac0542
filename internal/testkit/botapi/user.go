package botapi

import (
	"fmt"
	"slices"
	"strconv"
)

// Group is the id of the one group chat.
const Group int64 = -1001234567890

// User is a person with a private chat, whose id is the user's own. Thread 0 is the main chat.
type User struct {
	ID   int64
	Name string

	server *Server
	extra  string
}

// User opens a person's private chat with the bot.
func (s *Server) User(id int64, name string) *User {
	s.change(func() { s.openChat(id) })
	return &User{ID: id, Name: name, server: s}
}

// Messages is Server.Messages for the user's chat.
func (u *User) Messages() []Message { return u.server.Messages(u.ID) }

// Latest is the end of Messages, and costs no more as the chat grows.
func (u *User) Latest(count int) []Message {
	return view(u.server, func() (latest []Message) {
		all := u.server.chats[u.ID].messages
		for _, m := range all[max(0, len(all)-count):] {
			latest = append(latest, m.snapshot())
		}
		return latest
	})
}

// Topics is Server.Topics for the user's chat.
func (u *User) Topics() []Topic { return u.server.Topics(u.ID) }

// Sees lists what a thread shows now.
func (u *User) Sees(thread int) []Message {
	return slices.DeleteFunc(u.Messages(), func(m Message) bool { return m.Deleted || m.Thread != thread })
}

func (u *User) wire() wireUser { return wireUser{ID: u.ID, FirstName: u.Name} }

// With is the same user, whose messages have further fields, written as the members of a JSON object.
func (u *User) With(fields string) *User {
	with := *u
	with.extra = fields
	return &with
}

// Forwarding is the same user, whose messages are forwarded from someone who has a name.
func (u *User) Forwarding(name string) *User {
	return u.With(fmt.Sprintf(`"forward_origin":{"type":"user","date":1,"sender_user":{"id":7,"is_bot":false,"first_name":%q}}`, name))
}

// Say sends text.
func (u *User) Say(thread int, text string) Message {
	return u.send(Message{Chat: u.ID, Thread: thread, Text: text}, Upload{})
}

// Reply sends text that quotes a message.
func (u *User) Reply(to Message, text string) Message {
	return u.send(Message{Chat: to.Chat, Thread: to.Thread, Text: text, ReplyTo: to.ID}, Upload{})
}

// SayInGroup sends text to Group.
func (u *User) SayInGroup(text string) Message {
	return u.send(Message{Chat: Group, Text: text}, Upload{})
}

// SendPhoto sends a photo, which has no name.
func (u *User) SendPhoto(thread int, upload Upload) Message {
	upload.Name = "photo.jpg"
	return u.sendFile(thread, Photo, upload)
}

// SendDocument sends a file.
func (u *User) SendDocument(thread int, upload Upload) Message {
	return u.sendFile(thread, Document, upload)
}

// SendVoice sends a voice message, whose path Telegram ends in .oga.
func (u *User) SendVoice(thread int, upload Upload) Message {
	upload.Name = "voice.oga"
	return u.sendFile(thread, Voice, upload)
}

func (u *User) sendFile(thread int, kind FileKind, upload Upload) Message {
	return u.send(Message{Chat: u.ID, Thread: thread, Text: upload.Caption, File: File{kind, upload.Name, upload.Data}}, upload)
}

func (u *User) send(draft Message, upload Upload) (sent Message) {
	s := u.server
	s.change(func() {
		m := &message{Message: draft, from: u.wire(), album: upload.Album, extra: u.extra}
		if m.File.Kind != "" {
			m.fileID = s.keep(upload)
		}
		s.openChat(draft.Chat).add(m, s.now())
		m.Update = s.push("message", s.wire(m))
		sent = m.snapshot()
	})
	return sent
}

// Edit changes a message of the user's, unless it is deleted.
func (u *User) Edit(old Message, text string) Message {
	s := u.server
	s.change(func() {
		if m := s.chats[old.Chat].live(old.ID); m != nil {
			m.Text, m.edited = text, s.now()
			m.Edits++
			m.Update = s.push("edited_message", s.wire(m))
			old = m.snapshot()
		}
	})
	return old
}

// Tap presses the first button whose label starts with prefix, and returns the callback's id.
// It goes by the copy that it is given, so a message that was since edited or deleted can be tapped.
func (u *User) Tap(seen Message, prefix string) (callbackID string, err error) {
	button, found := seen.Button(prefix)
	if !found || button.Data == "" {
		return "", fmt.Errorf("message %d has no button %q to tap among %v", seen.ID, prefix, seen.Buttons)
	}
	return u.TapData(seen, button.Data), nil
}

// TapData is Tap with any data, as a modified client can send.
func (u *User) TapData(seen Message, data string) (callbackID string) {
	s := u.server
	s.change(func() {
		c := s.chats[seen.Chat]
		tapped := wireMessage{ID: seen.ID, Chat: c.wire()} // with no date, it is an InaccessibleMessage
		if m := c.live(seen.ID); m != nil {
			tapped = s.wire(m)
		}
		callbackID = strconv.Itoa(1000 + len(s.callbacks))
		s.callbacks = append(s.callbacks, callback{Answer{Callback: callbackID}, s.now()})
		s.push("callback_query", wireCallback{ID: callbackID, From: u.wire(), Message: tapped, Instance: "1", Data: data})
	})
	return callbackID
}

// Reaction is one reaction. A Type that Telegram does not have yet may be used.
type Reaction struct {
	Type   string `json:"type"`
	Emoji  string `json:"emoji,omitempty"`
	Custom string `json:"custom_emoji_id,omitempty"`
}

// Emoji is an ordinary reaction.
func Emoji(emoji string) Reaction { return Reaction{Type: "emoji", Emoji: emoji} }

// CustomEmoji is a reaction with a custom emoji.
func CustomEmoji(id string) Reaction { return Reaction{Type: "custom_emoji", Custom: id} }

// Paid is a paid reaction.
func Paid() Reaction { return Reaction{Type: "paid"} }

// React changes the user's reactions to a message. The bot hears of it only if it has already asked to.
func (u *User) React(to Message, before, after []Reaction) {
	s := u.server
	s.change(func() {
		s.push("message_reaction", wireReaction{
			Chat: s.chats[to.Chat].wire(), Message: to.ID, User: u.wire(), Date: s.now().Unix(),
			Old: append([]Reaction{}, before...), New: append([]Reaction{}, after...),
		})
	})
}

// StartTopic types text outside any topic, which opens one with an implicit name. It returns the message in there.
func (u *User) StartTopic(text string) Message { return u.Say(u.makeTopic("New Chat", true), text) }

// MakeTopic makes a topic with a name of the user's choice, and returns its thread.
func (u *User) MakeTopic(name string) int { return u.makeTopic(name, false) }

func (u *User) makeTopic(name string, implicit bool) (thread int) {
	s := u.server
	s.change(func() {
		t := s.addTopic(s.chats[u.ID], u.wire(), name, implicit)
		s.push("message", t.opening)
		thread = t.ID
	})
	return thread
}

// RenameTopic gives a topic another name.
func (u *User) RenameTopic(thread int, name string) {
	s := u.server
	s.change(func() {
		c := s.chats[u.ID]
		c.topic(thread).Name = name
		s.push("message", wireMessage{
			ID: c.nextID(), Thread: thread, IsTopic: true, From: u.wire(), Chat: c.wire(), Date: s.now().Unix(),
			TopicEdited: &wireTopic{Name: name},
		})
	})
}

// DeleteTopic deletes a topic and its messages. No update tells the bot.
func (u *User) DeleteTopic(thread int) {
	u.server.change(func() {
		c := u.server.chats[u.ID]
		if t := c.topic(thread); t != nil {
			c.removeTopic(t)
		}
	})
}
