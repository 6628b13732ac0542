package botapi

import (
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxText      = 4096
	maxCaption   = 1024
	maxRawText   = 32 << 10
	maxDeletions = 100
	deleteWithin = 48 * time.Hour
)

// units measures text in UTF-16, which is never less than Telegram's own count.
func units(text string) int { return len(utf16.Encode([]rune(text))) }

// readText returns a text or caption as a reader would see it, and its HTML if it has any.
func readText(req *request, name string) (plain, html string, failed *failure) {
	plain = req.values[name]
	if len(plain) > maxRawText {
		return "", "", malformed("text is too long")
	}
	switch strings.ToLower(req.values["parse_mode"]) {
	case "":
	case "html":
		var err error
		html = plain
		if plain, err = ParseHTML(html); err != nil {
			return "", "", malformed("can't parse entities: %v", err)
		}
	default:
		return "", "", malformed("unsupported parse_mode")
	}
	switch length, blank := utf8.RuneCountInString(plain), strings.TrimSpace(plain) == ""; {
	case name == "caption" && length > maxCaption:
		failed = malformed("message caption is too long")
	case length > maxText:
		failed = malformed("message is too long")
	case name == "text" && blank:
		failed = malformed("message text is empty")
	}
	return strings.TrimSpace(plain), html, failed
}

func (s *Server) sendMessage(req *request) (any, *failure) { return s.send(req, "text", File{}) }

func (s *Server) send(req *request, textName string, file File) (any, *failure) {
	c, failed := s.findChat(req)
	if failed != nil {
		return nil, failed
	}
	m := &message{from: botUser, Message: Message{FromBot: true, Silent: req.flag("disable_notification"), File: file}}
	if m.Text, m.HTML, failed = readText(req, textName); failed != nil {
		return nil, failed
	}
	if m.Buttons, m.ForceReply, failed = readMarkup(req); failed != nil {
		return nil, failed
	}
	if m.Thread, failed = s.destination(c, req.thread); failed != nil {
		return nil, failed
	}
	var reply wireReplyTo
	if failed := req.decode("reply_parameters", &reply); failed != nil {
		return nil, failed
	}
	if c.live(reply.Message) != nil {
		m.ReplyTo = reply.Message
	} else if reply.Message != 0 && !reply.Optional {
		return nil, stale("message to be replied not found")
	}
	if file.Kind != "" {
		m.fileID = s.keep(Upload{Name: file.Name, Data: file.Data})
	}
	c.add(m, s.now())
	delete(c.drafts, m.Thread)
	return s.wire(m), nil
}

func (s *Server) editMessageText(req *request) (any, *failure) {
	text, html, failed := readText(req, "text")
	if failed != nil {
		return nil, failed
	}
	m, failed := s.editable(req)
	if failed != nil {
		return nil, failed
	}
	if m.File.Kind != "" {
		return nil, malformed("there is no text in the message to edit")
	}
	return s.edit(req, m, text, html)
}

func (s *Server) editMessageReplyMarkup(req *request) (any, *failure) {
	m, failed := s.editable(req)
	if failed != nil {
		return nil, failed
	}
	return s.edit(req, m, m.Text, m.HTML)
}

func (s *Server) editable(req *request) (*message, *failure) {
	c, failed := s.findChat(req)
	if failed != nil {
		return nil, failed
	}
	m := c.live(req.message)
	if m == nil {
		return nil, stale("message to edit not found")
	}
	if !m.FromBot || m.ForceReply && len(m.Buttons) == 0 {
		return nil, malformed("message can't be edited")
	}
	return m, nil
}

// edit takes the buttons away unless the request repeats them.
func (s *Server) edit(req *request, m *message, text, html string) (any, *failure) {
	buttons, forceReply, failed := readMarkup(req)
	if failed != nil {
		return nil, failed
	}
	if forceReply && len(buttons) == 0 {
		return nil, malformed("inline keyboard expected")
	}
	sameFormat := html == m.HTML || !strings.Contains(html+m.HTML, "<")
	if text == m.Text && sameFormat && slices.Equal(buttons, m.Buttons) {
		return nil, stale("message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message")
	}
	m.Text, m.HTML, m.Buttons, m.ForceReply, m.edited = text, html, buttons, forceReply, s.now()
	m.Edits++
	return s.wire(m), nil
}

func (s *Server) deleteMessage(req *request) (any, *failure) {
	c, failed := s.findChat(req)
	if failed != nil {
		return nil, failed
	}
	m := c.live(req.message)
	if m == nil {
		return nil, stale("message to delete not found")
	}
	if s.now().Sub(m.Time) >= deleteWithin {
		return nil, stale("message can't be deleted")
	}
	m.Deleted = true
	return true, nil
}

// deleteMessages skips what it cannot find, and deletes nothing if one is too old.
func (s *Server) deleteMessages(req *request) (any, *failure) {
	c, failed := s.findChat(req)
	if failed != nil {
		return nil, failed
	}
	var ids []int
	if failed := req.decode("message_ids", &ids); failed != nil {
		return nil, failed
	}
	if len(ids) == 0 || len(ids) > maxDeletions {
		return nil, malformed("there must be 1 to %d message identifiers", maxDeletions)
	}

	ids = slices.DeleteFunc(ids, func(id int) bool { return c.live(id) == nil })
	if slices.ContainsFunc(ids, func(id int) bool { return s.now().Sub(c.live(id).Time) >= deleteWithin }) {
		return nil, stale("message can't be deleted")
	}
	for _, m := range c.messages {
		m.Deleted = m.Deleted || slices.Contains(ids, m.ID)
	}
	return true, nil
}
