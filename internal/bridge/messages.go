package bridge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"acpbot/internal/api"
	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/command"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// messages makes prompts, commands and answers of what the operator writes.
type messages struct {
	fleet    *client.Fleet
	journal  *journal.Journal
	drafter  *inbox.Drafter
	commands *command.Runner
}

// onMessage handles one message, or the parts of an album or a long paste.
func (m *messages) onMessage(ctx context.Context, u *inbox.Update) error {
	if u.Message.ForumTopicCreated != nil || u.Message.ForumTopicEdited != nil || u.Message.PinnedMessage != nil {
		return u.Finish(m.journal, func(tx journal.Tx) { noteTopicName(tx, u) })
	}
	r := &command.Request{Update: u}
	var awaited journal.Action
	err := m.journal.Publish(func(tx journal.Tx) {
		r.Session, r.StrayReply = addressee(tx, u)
		awaited = awaitedAction(tx, u, r.Session)
		if u.Late != nil {
			r.Session, awaited = cmp.Or(u.Late.Session, r.Session), u.Late.Answers
		}
		parts := u.Parts()
		last := parts[len(parts)-1].Target.ID
		tx.EditTopic(r.Session, func(topic *journal.Topic) { topic.LastIncoming = max(topic.LastIncoming, last) })
	})
	switch {
	case err != nil:
		return err
	case u.Stale():
		return u.Offer(m.journal, journal.Late{Session: r.Session, Answers: awaited})
	case u.CommandName() != "" && u.HasFile() && !command.TakesFiles(u.CommandName()):
		return m.refuse(u, model.Errorf(model.CodeUsage, "A command cannot carry a file, so neither was used.").
			Fix("Send them one at a time."))
	}

	if u.Draft == nil {
		refusal, err := m.drafter.Compose(ctx, u, r.Session != "", reachesAgent(u, awaited))
		if refusal != nil {
			return m.refuse(u, refusal)
		}
		if err != nil {
			return err
		}
	}
	if u.IsQuoted() {
		return m.passOnQuoted(ctx, r, awaited)
	}
	return m.onOwnWords(ctx, r, awaited)
}

// noteTopicName keeps the name of a topic that the operator has made or renamed, unless their app made it up.
func noteTopicName(tx journal.Tx, u *inbox.Update) {
	switch made, edited := u.Message.ForumTopicCreated, u.Message.ForumTopicEdited; {
	case made != nil && !made.IsNameImplicit:
		chat.KeepTopicName(tx, u.Thread(), made.Name)
	case edited != nil && edited.Name != "":
		chat.KeepTopicName(tx, u.Thread(), edited.Name)
	}
}

// reachesAgent reports whether a message's words become a prompt, which then needs the file that they reply to.
func reachesAgent(u *inbox.Update, awaited journal.Action) bool {
	if u.CommandName() == "" {
		return u.IsQuoted() || awaited.Command == "" || awaited.Command == "steer"
	}
	name, args := inbox.ParseCommand(inbox.PartOf(u.Target).Text)
	return command.TakesFiles(name) && args != ""
}

// onOwnWords takes the operator's own text as a command, the end of a login, an awaited answer, or else a prompt.
func (m *messages) onOwnWords(ctx context.Context, r *command.Request, awaited journal.Action) (err error) {
	text := inbox.Words(*r.Draft)
	if name, args := inbox.ParseCommand(text); name != "" {
		r.Action, err = command.Typed(name, args, r.Session)
		if err != nil {
			return m.refuse(r.Update, err)
		}
		return m.perform(ctx, r)
	}
	login := command.FinishLogin(ctx, m.fleet, text)
	if login != nil {
		return r.Reply(m.journal, *login)
	}
	if awaited.Command != "" && (len(r.Draft.Files) == 0 || command.TakesFiles(awaited.Command)) {
		r.Action, r.Args = awaited, strings.TrimSpace(text)
		return m.perform(ctx, r)
	}
	return m.prompt(ctx, r)
}

// perform runs a command that was typed, which may have come with files.
func (m *messages) perform(ctx context.Context, r *command.Request) error {
	err := m.commands.Perform(ctx, r)
	if err == nil && ctx.Err() == nil && len(r.Files()) > 0 {
		os.RemoveAll(m.drafter.Downloads(r.Update)) // the host has its own copies
	}
	return err
}

// addressee names the session that a message is for, if any. Outside a topic, a reply is for the session that it replies to.
func addressee(tx journal.Tx, u *inbox.Update) (session string, strayReply bool) {
	var sent journal.Sent
	if u.Target.ReplyToMessage != nil && u.Thread() == 0 {
		sent, _ = tx.Sent(u.Target.ReplyToMessage.ID)
	}
	if sent.Session == "" {
		return tx.SessionAt(u.Thread()), false
	}
	topic, _ := tx.Topic(sent.Session)
	if topic.Guest != nil {
		topic.Session = topic.Guest.Of
	}
	return topic.Session, topic.Session == ""
}

// awaitedAction finds the action that waits for a message's text, if any.
func awaitedAction(tx journal.Tx, u *inbox.Update, session string) journal.Action {
	if denial, isReply := cards.RepliedTo(tx, u.Target); isReply {
		return denial
	}
	expected, found := tx.Expected(u.Thread())
	switch {
	case found && !expected.Until.IsZero() && u.Arrived.After(expected.Until):
		tx.Withdraw(expected.Ref)
	case found && expected.After < u.Received.ID:
		return expected.Action
	}
	question, _ := cards.OpenQuestion(tx, u.Target, session)
	return question
}

// prompt gives the request's draft to its session, or offers to start one with it.
func (m *messages) prompt(ctx context.Context, r *command.Request) error {
	draft := *r.Draft
	if r.Session == "" {
		r.Action = journal.Action{Command: "new", Prompt: inbox.PromptText(draft)}
		return m.commands.Perform(ctx, r)
	}
	draft.Session = r.Session
	return m.submit(ctx, r.Update, draft, r.Then)
}

// passOnQuoted handles words that are not the operator's. They can be a prompt's material, and nothing else.
func (m *messages) passOnQuoted(ctx context.Context, r *command.Request, awaited journal.Action) error {
	if command.LoginAddress(inbox.Words(*r.Draft)) != "" {
		why := model.Errorf(model.CodeUsage, "That holds the address of a login, so it was not used, and no agent has seen it.")
		return m.refuse(r.Update, why.Fix("If the login is yours, paste the address in a message of your own."))
	}
	if awaited.Command != "" {
		r.Then = func(tx journal.Tx) {
			chat.Post(tx, r.Address(), chat.Say("Those are not your own words, so they are no answer, and yours is still awaited. "+
				"They count as a quotation for the agent."))
		}
	}
	return m.prompt(ctx, r)
}

// refuse ends the handling of an update with the reason why it cannot be used.
func (m *messages) refuse(u *inbox.Update, why error) error {
	answer := chat.Failure(why)
	answer.Notify = false
	defer os.RemoveAll(m.drafter.Downloads(u))
	return u.Reply(m.journal, answer)
}

// submit queues a draft. What the operator then sees comes from the host's events. also may be nil.
func (m *messages) submit(ctx context.Context, u *inbox.Update, draft journal.Draft, also func(journal.Tx)) error {
	receipt, err := m.fleet.Sessions().Submit(ctx, u.Submission(draft.Session, inbox.PromptText(draft), draft.Files...))
	switch {
	case ctx.Err() != nil || model.HasCode(err, model.CodeNoHost) || model.HasCode(err, model.CodeStorage):
		return cmp.Or(err, ctx.Err())
	case err != nil:
		return m.refuse(u, fmt.Errorf("that did not reach the agent: %w", err))
	}
	draft.Turn = receipt.Turn
	err = u.Finish(m.journal, func(tx journal.Tx) {
		tx.PutPrompt(draft)
		if also != nil {
			also(tx)
		}
	})
	if err == nil && len(draft.Files) > 0 {
		os.RemoveAll(m.drafter.Downloads(u)) // the host has its own copies
	}
	return err
}

// onEdit carries an edit of a message over to its prompt, while that is still queued.
func (m *messages) onEdit(ctx context.Context, u *inbox.Update) error {
	var draft journal.Draft
	if err := m.journal.Write(func(tx journal.Tx) { draft, _ = tx.Prompt(u.Target.ID) }); err != nil {
		return err
	}
	text := inbox.PartOf(u.Target).Text
	i := slices.IndexFunc(draft.Parts, func(part journal.Part) bool { return part.Message == u.Target.ID })
	// Telegram also reports edits that change no text, such as a new link preview.
	switch {
	case u.Target.Voice != nil || u.Target.Location != nil || i >= 0 && draft.Parts[i].Text == text:
		return u.Finish(m.journal, nil)
	case i < 0:
		return u.Finish(m.journal, func(tx journal.Tx) { inbox.EditOffer(tx, u) })
	case u.Stale():
		return u.Offer(m.journal, journal.Late{Session: draft.Session})
	}

	draft.Parts[i].Text = text
	if name, _ := inbox.ParseCommand(inbox.Words(draft)); name != "" && draft.Parts[i].From == "" {
		return m.refuse(u, model.Errorf(model.CodeUsage, "A prompt cannot be edited into a command.").
			Fix("Send it as a new message."))
	}
	_, err := m.fleet.Sessions().EditQueued(ctx, draft.Session, api.EditRequest{Turn: draft.Turn, Text: inbox.PromptText(draft)})
	switch {
	case ctx.Err() != nil || model.HasCode(err, model.CodeNoHost):
		return cmp.Or(err, ctx.Err())
	case model.HasCode(err, model.CodeNotFound):
		return m.refuse(u, model.Errorf(model.CodeConflict, "That prompt is no longer queued, so the agent does not see your edit.").
			Fix("Send it as a new message, or with /steer."))
	case err != nil:
		return m.refuse(u, err)
	}
	return u.Finish(m.journal, func(tx journal.Tx) { tx.PutPrompt(draft) })
}
