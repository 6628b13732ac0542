package follow

import (
	"context"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/narrate"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// Open has the chat follow a session, from its present state on, and reports whether its topic is the given thread.
func (h *Hosts) Open(ctx context.Context, name string, thread int) (detail model.SessionDetail, here bool, err error) {
	err = h.whileStill(ctx, name, func() error {
		detail, err = h.fleet.Sessions().Get(ctx, name)
		if err != nil {
			return err
		}
		pieces, err := replySoFar(ctx, h.fleet, detail)
		if err != nil {
			return err
		}
		return h.journal.Publish(func(tx journal.Tx) { here = adopt(tx, detail, pieces, thread) })
	})
	return detail, here, err
}

// whileStill holds the follower of a session's host still, or it could pass events between the session's detail and the making of its topic.
func (h *Hosts) whileStill(ctx context.Context, session string, work func() error) error {
	_, host := model.SplitHost(session)
	conn, err := h.fleet.Conn(host)
	if err == nil && conn.Host() != "" { // or its follower, if that is yet to start, would begin after the topic does
		_, err = h.syncRemote(ctx, conn)
	}
	if err != nil {
		return err
	}

	following := &h.source(conn.Host()).following
	following.Lock()
	defer following.Unlock()
	return work()
}

// replySoFar reads the text of a session's running turn from the log, for a topic that is opened in the middle of it.
func replySoFar(ctx context.Context, fleet *client.Fleet, detail model.SessionDetail) (pieces []model.Event, err error) {
	if detail.Running == nil {
		return nil, nil
	}
	size := 0
	for event, err := range fleet.Events(ctx, api.EventQuery{Session: detail.Name, After: detail.Running.Seq}) {
		if err != nil || event.Seq > detail.Seq || size > narrate.MaxReply {
			return pieces, err
		}
		if event.Type == model.EventText {
			pieces, size = append(pieces, event), size+len(event.Text)
		}
	}
	return pieces, nil
}

// adopt gives a session a topic if it has none, and reports whether that is where the operator is.
func adopt(tx journal.Tx, detail model.SessionDetail, pieces []model.Event, thread int) (here bool) {
	topic, followed := tx.Topic(detail.Name)
	if !followed || topic.Guest != nil {
		topic = journal.Topic{Session: detail.Name, Title: chat.TopicName(detail.Session), Since: detail.Seq}
		for _, turn := range detail.Queue {
			topic.Queued = append(topic.Queued, turn.ID)
		}
		if detail.Running != nil {
			topic.Turn = &journal.Turn{ID: detail.Running.Turn, Began: detail.Running.Time}
		}
		tx.TakeReply(topic.Session)
		tx.PutUnfollowed(journal.Unfollowed{Session: topic.Session})
		for _, piece := range pieces {
			narrate.AddToReply(tx, topic, piece)
		}
	}

	// Writing outside any topic can make Telegram start one, which is then as good as a new one.
	if _, taken := tx.TopicAt(thread); !taken && thread != 0 && topic.Thread == 0 {
		topic.Thread = thread
		topic.Title, topic.Named = tx.TopicName(thread)
		chat.RenameTopic(tx, &topic, chat.TopicName(detail.Session))
	}
	tx.PutTopic(topic)
	tx.EditState(func(s *journal.State) { s.Current = topic.Session })
	return !tx.State().Topics || topic.Thread != 0 && topic.Thread == thread
}
