// Package command runs the chat's commands, whether they are typed or are behind a button.
package command

import (
	"context"
	"strconv"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/follow"
	"acpbot/internal/bridge/health"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/client"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// expectFor is how long a request for text stands. Whoever writes later has forgotten it.
const expectFor = 10 * time.Minute

// Runner holds what commands work with.
type Runner struct {
	Fleet   *client.Fleet
	Config  *config.Source
	Journal *journal.Journal
	Hosts   *follow.Hosts
	Lanes   *inbox.Lanes
	Health  *health.Monitor
	// Identify asks Telegram whether the bot has topics by now.
	Identify func(context.Context) error
}

// Request is one run of a command: an action, and the update that asked for it.
type Request struct {
	*inbox.Update
	journal.Action
	// Tapped is the message whose place the answer may take.
	Tapped *journal.Sent
	// StrayReply is set for a reply, in the lobby, to a session that is not open in the chat.
	StrayReply bool
	// Then, if set, runs in the transaction that marks the update as handled.
	Then func(journal.Tx)
	// Toast is set by the command, for whoever tapped.
	Toast string

	env *Runner
	// obsolete says that the tapped message is of no more use.
	obsolete bool
}

// repeat is a button for the request's command with other arguments.
func (r *Request) repeat(label, args string) chat.Button { return r.link(label, r.Command, args) }

// link runs another command on the same session.
func (r *Request) link(label, command, args string) chat.Button {
	return chat.Button{Label: label, Action: journal.Action{Command: command, Session: r.Session, Args: args, Menu: r.Menu}}
}

// confirmation asks before the request's command is run with args.
func (r *Request) confirmation(html, yes, args string) chat.Screen {
	confirm := r.repeat(yes, args)
	confirm.Action.Confirmed, confirm.Action.New, confirm.Action.Prompt, confirm.Action.Work = true, r.New, r.Prompt, r.Work
	return chat.Screen{HTML: html}.With(confirm, r.link("Cancel", "never-mind", ""))
}

// askFor gives the next text in the thread to an action.
func (r *Request) askFor(html string, action journal.Action) (chat.Screen, error) {
	r.Then = func(tx journal.Tx) { r.expect(tx, html, "asking in "+strconv.Itoa(r.Thread()), action) }
	return chat.Screen{}, nil
}

func (r *Request) expect(tx journal.Tx, html, ref string, action journal.Action) {
	stopExpecting(tx, r.Thread())
	expected := journal.Expectation{Action: action, Ref: ref, After: r.Received.ID}
	if action.Approval == "" { // a card's lapses with the card
		expected.Until = time.Now().Add(expectFor)
	}
	tx.Expect(r.Thread(), expected)
	cancel := chat.Button{Label: "Cancel", Action: journal.Action{Command: "never-mind", Args: ref}}
	chat.Post(tx, r.Address(), chat.Screen{HTML: html, Ref: ref, Rank: journal.RankCard}.With(cancel))
}

func stopExpecting(tx journal.Tx, thread int) {
	if expected, found := tx.Expected(thread); found {
		tx.Withdraw(expected.Ref)
	}
}

func neverMindCommand(_ context.Context, r *Request) (chat.Screen, error) {
	if ref := r.Args; ref != "" {
		r.Then = func(tx journal.Tx) { tx.Withdraw(ref) }
		return chat.Screen{}, nil
	}
	return chat.Say("Nothing was changed."), nil
}

// Perform runs a command, and marks its update as handled together with its answer.
func (env *Runner) Perform(ctx context.Context, r *Request) error {
	r.env = env
	shown, err := run(ctx, r)
	if ctx.Err() != nil || client.LostHost(err) || model.HasCode(err, model.CodeStorage) {
		return err
	}
	if err != nil {
		shown = chat.Failure(err)
		shown.Notify = false
	}
	if r.Menu && r.Command != "acp" && shown.HTML != "" && shown.File == nil {
		shown = shown.With(chat.Button{Label: "‹ Menu", Action: journal.Action{Command: "acp"}})
	}

	return r.Finish(env.Journal, func(tx journal.Tx) {
		if r.CallbackQuery == nil && !r.IsQuoted() {
			stopExpecting(tx, r.Thread())
		}
		if r.Then != nil {
			r.Then(tx)
		}
		if r.obsolete && r.CallbackQuery != nil && r.Tapped == nil {
			tx.DeleteDuplicate(r.Target.ID)
		}
		if shown.HTML == "" {
			return
		}
		out := shown.Outgoing(tx, r.Address())
		if r.Tapped != nil && r.Tapped.Ref == "" && !r.Aside && shown.File == nil {
			out.Edit, out.Rank = r.Tapped.ID, journal.RankCard // someone is watching it
			tx.SpendButtons(r.CallbackQuery.Data)              // or a double tap would do it twice
		}
		chat.Enqueue(tx, out)
	})
}

func run(ctx context.Context, r *Request) (chat.Screen, error) {
	c := findCommand(r.Command)
	switch {
	case c == nil:
		return chat.Screen{}, model.Errorf(model.CodeVersion, "That button is from another version of acpbot.")
	case c.scope == inSession && r.Session == "":
		list, err := sessionsCommand(ctx, r)
		list.HTML = "/" + c.name + " works in a session. Open one first.\n\n" + list.HTML
		return list, err
	case c.once && r.Begun:
		return chat.Say("⚠️ /%s was interrupted, and is not run twice. "+
			"It may have taken effect: see /status before you repeat it.", c.name), nil
	case c.once:
		if err := r.markBegun(); err != nil {
			return chat.Screen{}, err
		}
	}
	return c.run(ctx, r)
}

// markBegun records that something is about to be done which a crash must not repeat.
func (r *Request) markBegun() error {
	r.Begun = true
	return r.env.Journal.Write(func(tx journal.Tx) { tx.PutReceived(r.Received) })
}

// acceptCommand lets an offer's old updates through.
func acceptCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	r.Toast, r.obsolete = "Going ahead", true
	r.Then = func(tx journal.Tx) { r.env.Lanes.Readmit(ctx, tx, r.Held) }
	return chat.Screen{}, nil
}
