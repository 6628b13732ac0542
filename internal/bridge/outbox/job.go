package outbox

import (
	"cmp"
	"context"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
)

// job is one call to make: a deletion, a draft, the making of a topic, or else what out asks for.
type job struct {
	state    journal.State
	toDelete []int
	draft    *draft
	out      journal.Outgoing
	// newTopic is the topic that out needs first.
	newTopic *journal.Topic
	thread   int
	// heading names out's session, where its place in the chat does not.
	heading           string
	muted, lacksTimes bool
}

func (j *job) chat() int64 { return j.state.Operator.UserID }

func (j *job) upload() bool { return j.out.File != nil && j.newTopic == nil }

// place works out where in the chat a job's message goes, and whether it may ring there.
func (j *job) place(tx journal.Tx, now time.Time) {
	session := j.out.To.Session
	topic, followed := tx.Topic(cmp.Or(j.out.To.Visiting, session, tx.SessionAt(j.out.To.Thread)))
	followed = followed && topic.Guest == nil && !j.out.To.TopicRefused
	j.muted = j.state.Mute.Holds(now) || topic.Mute.Holds(now)

	labelled := j.out.To.Visiting != ""
	switch {
	case j.out.Edit != 0:
		sent, _ := tx.Sent(j.out.Edit)
		labelled = sent.Labelled
	case session == "":
		j.thread = j.out.To.Thread
	case followed && j.state.Topics && topic.Thread == 0:
		j.newTopic = &topic
	case followed && j.state.Topics:
		j.thread = topic.Thread
	default:
		labelled = j.state.Topics || session != j.state.Current
	}
	if labelled {
		j.heading = session
	}
}

// call makes a job's call. record notes in the journal that it went well.
func (s *Sender) call(ctx context.Context, j *job) (record func(journal.Tx), err error) {
	if j.draft != nil {
		return func(journal.Tx) {}, s.Bot.Draft(ctx, j.chat(), j.thread, j.draft.turn, j.draft.html)
	}

	s.Pacer.Spend()
	take := func(tx journal.Tx) { tx.Take(j.out.ID) }
	switch {
	case j.toDelete != nil:
		return j.delete(ctx, s.Bot)
	case j.newTopic != nil:
		return j.createTopic(ctx, s.Bot)
	case j.out.Title != "":
		return take, s.Bot.NameTopic(ctx, j.chat(), j.thread, j.out.Title)
	case j.out.DeleteTopic:
		return take, s.Bot.DeleteTopic(ctx, j.chat(), j.thread)
	case j.out.Edit != 0:
		return j.edit(ctx, s.Bot)
	}

	recordSent, err := j.send(ctx, s.Bot)
	return func(tx journal.Tx) {
		clear(s.drafts.shown) // a message ends them
		recordSent(tx)
	}, err
}

func (j *job) createTopic(ctx context.Context, bot *telegram.Bot) (record func(journal.Tx), err error) {
	thread, err := bot.CreateTopic(ctx, j.chat(), j.newTopic.Title)
	return func(tx journal.Tx) {
		tx.EditTopic(j.newTopic.Session, func(topic *journal.Topic) {
			title := topic.Title // it may have changed during the call
			topic.Thread, topic.Title = thread, j.newTopic.Title
			chat.RenameTopic(tx, topic, title)
		})
	}, err
}

func (j *job) edit(ctx context.Context, bot *telegram.Bot) (record func(journal.Tx), err error) {
	edited := j.sent()
	return func(tx journal.Tx) {
		tx.Take(j.out.ID)
		if old, known := tx.Sent(j.out.Edit); known {
			old.Time, old.Preview, old.Digest = edited.Time, edited.Preview, edited.Digest
			tx.PutSent(old)
		}
	}, bot.Edit(ctx, j.chat(), j.out.Edit, j.message())
}

func (j *job) send(ctx context.Context, bot *telegram.Bot) (record func(journal.Tx), err error) {
	result, err := bot.Send(ctx, j.chat(), j.thread, j.message())
	return func(tx journal.Tx) { j.recordSent(tx, result.ID, result.MessageThreadID) }, err
}

func (j *job) recordSent(tx journal.Tx, id, thread int) {
	sent := j.sent()
	sent.ID, sent.Thread, sent.ToDelete = id, thread, !tx.Take(j.out.ID)
	tx.PutSent(sent)
	if j.out.Supersedes && !sent.ToDelete {
		tx.Supersede(sent)
	}
	if thread != j.thread { // Telegram may put a message for a deleted topic in the chat itself
		loseThread(tx, j.thread)
	}
}

// message is the job's as it goes to Telegram.
func (j *job) message() telegram.Message {
	message := j.out.Message
	message.Silent = message.Silent || j.muted
	if j.lacksTimes && !message.Plain {
		message.Text = chat.WithoutLocalTimes(message.Text)
	}
	switch {
	case j.heading != "" && message.Plain:
		message.Text = chat.Lines(j.heading, message.Text)
	case j.heading != "":
		message.Text = chat.Lines(chat.Bold(j.heading), message.Text)
	}
	return message
}

// sent is what the journal keeps of the job's message, less what Telegram will say of it.
func (j *job) sent() journal.Sent {
	text := j.out.Text
	if !j.out.Plain {
		text = chat.Unformat(text)
	}
	if file := j.out.File; file != nil && text == "" {
		text = "(" + string(file.Kind) + ") " + file.Name
	}
	return journal.Sent{
		Session: j.out.To.Session, Ref: j.out.Ref, Time: time.Now(),
		Preview: model.Head(text, chat.MaxPreview), Digest: j.out.Digest, Labelled: j.heading != "",
	}
}
