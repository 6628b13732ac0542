package botapi

import (
	"slices"
	"strconv"
	"time"
)

const (
	draftLifetime = 30 * time.Second
	// draftBudget is how many drafts a chat may get in one lifetime, once LimitRate is on.
	draftBudget = 40
)

// Draft is a message that the bot shows as being written.
type Draft struct {
	ID, Thread int
	Text       string
	CanStop    bool
	Time       time.Time
}

func (s *Server) sendMessageDraft(req *request) (any, *failure) {
	c, failed := s.findChat(req)
	if failed != nil {
		return nil, failed
	}
	draft := Draft{ID: int(req.number("draft_id")), CanStop: req.flag("can_stop"), Time: s.now()}
	if draft.ID == 0 || c.id < 0 || req.values["reply_markup"] != "" {
		return nil, malformed("a draft needs a private chat and a draft_id, and takes no keyboard")
	}
	if req.values["text"] != "" {
		if draft.Text, _, failed = readText(req, "text"); failed != nil {
			return nil, failed
		}
	}
	if draft.Thread, failed = s.destination(c, req.thread); failed != nil {
		return nil, failed
	}

	c.drafted = slices.DeleteFunc(c.drafted, func(sent time.Time) bool { return s.now().Sub(sent) > draftLifetime })
	if s.flood.interval > 0 && len(c.drafted) >= draftBudget {
		refused := tooMany(int(draftLifetime.Seconds()))
		refused.violation = true
		return nil, refused
	}
	c.drafts[draft.Thread], c.drafted = draft, append(c.drafted, draft.Time)
	return true, nil
}

// Draft is the one that a thread shows now. It is empty if there is none.
func (u *User) Draft(thread int) Draft {
	return view(u.server, func() Draft {
		if draft := u.server.chats[u.ID].drafts[thread]; u.server.now().Sub(draft.Time) < draftLifetime {
			return draft
		}
		return Draft{}
	})
}

// StopDraft presses a draft's stop button.
func (u *User) StopDraft(draft Draft) {
	s := u.server
	s.change(func() {
		delete(s.chats[u.ID].drafts, draft.Thread)
		s.push("stopped_message_generation", wireStop{Chat: s.chats[u.ID].wire(), Thread: draft.Thread, Draft: strconv.Itoa(draft.ID)})
	})
}
