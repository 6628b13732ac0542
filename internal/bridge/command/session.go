package command

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// These commands work on a session's turn and queue.

var errCommandAsText = model.Errorf(model.CodeUsage, "A command cannot be sent as text.").
	Fix("/commands has the agent's own.")

func statusCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	if err != nil {
		return chat.Screen{}, err
	}
	text := []string{chat.Bold(chat.Title(d.Session)) + " · " + string(d.State), chat.Summary(d.Session), chat.Brief(d.Title, 200), "In " + chat.Code(d.Cwd)}
	for _, fact := range [][2]string{
		{"Permissions", string(d.Permissions)}, {"Confinement", view.SandboxOf(d.Permissions, d.Confinement).Sentence},
		{"Effort", d.Effort}, {"Agent's mode", d.AgentMode}, {"Branch", d.Branch}, {"Cost", view.Cost(d.Usage)},
	} {
		if fact[1] != "" {
			text = append(text, fact[0]+": "+chat.Brief(fact[1], 100))
		}
	}
	if d.Waiting+d.Queued > 0 {
		text = append(text, fmt.Sprintf("%s waiting, %s queued", view.Counted(d.Waiting, "approval"), view.Counted(d.Queued, "prompt")))
	}
	text = append(text, chat.Plan(d.Plan))
	return chat.Say("%s", chat.Lines(text...)), nil
}

// stopped says what a cancel did, as a sentence of its own, or "" if it did nothing.
func stopped(c model.Cancellation) string {
	var did []string
	if c.Running {
		did = append(did, "Stopping the turn.")
	}
	if c.Dropped > 0 {
		did = append(did, "Dropped "+view.Counted(c.Dropped, "queued prompt")+".")
	}
	return strings.Join(did, " ")
}

func cancelCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	result, err := r.env.Fleet.Sessions().Cancel(ctx, r.Session, 0)
	if did := stopped(result); did != "" {
		return chat.Say("%s", did), err
	}
	return chat.Say("Nothing is running now."), err
}

// stopTurnCommand is a live turn's Stop button. It ends that one turn, and leaves the queue.
func stopTurnCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	result, err := r.env.Fleet.Sessions().Cancel(ctx, r.Session, r.Turn)
	r.Toast = cmp.Or(stopped(result), "That turn is over.")
	if model.HasCode(err, model.CodeNotFound) {
		err = nil
	}
	return chat.Screen{}, err
}

// removeSessionCommand deletes a session's transcript, on a yes that is for this very session: another may have taken its name.
func removeSessionCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	if err != nil {
		return chat.Screen{}, err
	}
	if created := fmt.Sprint(d.Created.UnixNano()); !r.Confirmed || r.Args != created {
		question := chat.Lines("Remove "+chat.Bold(r.Session)+"? Its transcript is deleted for good.", chat.Summary(d.Session), chat.Brief(d.Title, 200))
		if r.Confirmed {
			question = chat.Paragraphs("⚠️ Another session has that name now, so nothing was removed.", question)
		}
		return r.confirmation(question, "Remove it", created), nil
	}
	closed, err := r.env.Fleet.Sessions().Remove(ctx, r.Session)
	return chat.Say("%s", chat.Lines(stopped(closed.Cancellation), "Removed "+chat.Bold(r.Session)+".", chat.Sentence(closed.Kept))), err
}

func freshCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	closed, err := r.env.Fleet.Sessions().Fresh(ctx, r.Session)
	const forgotten = "The agent has forgotten this conversation. Its files stay as they are."
	return chat.Say("%s", chat.Lines(stopped(closed.Cancellation), forgotten)), err
}

func closeCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	closed, err := r.env.Fleet.Sessions().Close(ctx, r.Session)
	done := "Closed " + chat.Bold(r.Session) + ". A message reopens it."
	return chat.Say("%s", chat.Lines(stopped(closed.Cancellation), done, chat.Sentence(closed.Kept))), err
}

func steerCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if r.Args == "" && len(r.Files()) == 0 {
		return r.askFor("Your next message steers the agent at once.", r.repeat("", "").Action)
	}
	if name, _ := inbox.ParseCommand(r.Args); name != "" {
		return chat.Screen{}, errCommandAsText
	}
	r.Menu = false
	steered, err := r.env.Fleet.Sessions().Steer(ctx, r.Session, r.WithQuote(r.Args), r.Files()...)
	if steered.Injected {
		return chat.Say("↪️ The running turn has it."), err
	}
	return chat.Say("↪️ It goes next, ahead of the queue."), err
}

func queueCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if name, _ := inbox.ParseCommand(r.Args); name != "" {
		return chat.Screen{}, errCommandAsText
	}
	if r.Args != "" || len(r.Files()) > 0 {
		_, err := r.env.Fleet.Sessions().Submit(ctx, r.Submission(r.Session, r.WithQuote(r.Args), r.Files()...))
		return chat.Screen{}, err
	}
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	if len(d.Queue) == 0 {
		return chat.Say("The queue is empty."), err
	}

	var items list
	for i, turn := range d.Queue {
		remove := r.link(fmt.Sprint("Remove ", i+1), "remove", fmt.Sprint(turn.ID))
		remove.Action.Confirmed = true
		items.add(fmt.Sprintf("%d. %s", i+1, chat.Brief(turn.Text, 200)), remove)
	}
	return items.page("", "\n", r.listing("queue")), nil
}

// removeCommand is the Remove button of an acknowledgement or, with Confirmed, of the list, which is then shown again.
func removeCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	turn, err := strconv.ParseInt(r.Args, 10, 64)
	if err == nil {
		_, err = r.env.Fleet.Sessions().Unqueue(ctx, r.Session, turn)
	}
	r.Toast = "Removed"
	if model.HasCode(err, model.CodeNotFound) {
		r.Toast, err = "It has left the queue already.", nil
	}
	r.Args = ""
	if err != nil || !r.Confirmed {
		return chat.Screen{}, err
	}
	return queueCommand(ctx, r)
}

func unqueueCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	d, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
	if len(d.Queue) == 0 {
		return chat.Say("The queue is empty."), err
	}
	var turn int64
	switch place, _ := strconv.Atoi(r.Args); {
	case strings.EqualFold(r.Args, "all"):
	case r.Args == "":
		turn = d.Queue[len(d.Queue)-1].ID
	case place >= 1 && place <= len(d.Queue):
		turn = d.Queue[place-1].ID
	default:
		return chat.Screen{}, model.Errorf(model.CodeUsage, "Give a number from 1 to %d as /queue shows it, or all.", len(d.Queue))
	}
	result, err := r.env.Fleet.Sessions().Unqueue(ctx, r.Session, turn)
	return chat.Say("Dropped %s.", view.Counted(result.Dropped, "queued prompt")), err
}

func speakCommand(_ context.Context, r *Request) (chat.Screen, error) {
	if r.env.Config.Current().Speech.Replies == config.RepliesOff {
		return chat.Screen{}, model.Errorf(model.CodeConfig, "Spoken replies are off.").
			Fix("Set replies = \"request\" under [speech] in the config file.")
	}
	r.Then = func(tx journal.Tx) {
		topic, _ := tx.Topic(r.Session)
		if replied := r.RepliedTo(); replied != nil {
			topic.LastReply = cmp.Or(replied.Text, replied.Caption, topic.LastReply)
		}
		if topic.LastReply == "" {
			chat.Post(tx, r.Address(), chat.Say("There is no reply to speak yet."))
			return
		}
		chat.PostSpeech(tx, r.Address(), topic.LastReply)
	}
	return chat.Screen{}, nil
}
