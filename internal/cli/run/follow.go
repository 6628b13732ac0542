package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/cli/asking"
	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

// cancelWait bounds the wait for a cancelled turn to end.
const cancelWait = 15 * time.Second

// forEveryTurn are the events that belong to no turn, and are shown in any.
var forEveryTurn = []model.EventType{
	model.EventWarning, model.EventChildApproval, model.EventChildDecision, model.EventHostDown, model.EventHostUp,
}

// follower shows one turn as it happens.
type follower struct {
	cmdutil.Call
	keyboard input.Keyboard
	// ask deals with an approval. No event is shown while it runs, so nothing can push the card off the screen.
	ask func(context.Context, model.Approval) error
	// attended is set if a person answers here.
	attended bool

	// receipt names the turn, and the last event that was read.
	receipt  model.Receipt
	timeline view.Timeline
	commands view.Commands
	result   view.Result
	// midLine is set while the reply's last line is unfinished, and midMessage once some of its message is printed.
	midLine, midMessage bool
	// held is a carriage return whose line feed may come with the next piece.
	held string
}

func newFollower(c cmdutil.Call, ask asking.Mode) *follower {
	f := &follower{Call: c, keyboard: input.Keyboard{Factory: c.Factory}}
	f.ask = f.showHowToAnswer
	if ask.Prompts(c) {
		f.ask, f.attended = f.askInline, cmdutil.IsTerminal(c.In)
	}
	return f
}

// runTurn submits a prompt, follows its turn, and returns the name of its session.
func (f *follower) runTurn(ctx context.Context, submission model.Submission) (string, error) {
	submission.Prompt.Attended = f.attended
	receipt, err := submit(ctx, f.Call, submission)
	if err != nil {
		return "", err
	}
	if submission.Continue {
		f.Explain("continuing session %s", receipt.Session)
	}
	if submission.Session.Name != "" || submission.Continue { // the turn may wait on one of these, with no card of its own
		f.noteConnections(ctx, receipt.Session, receipt.Turn)
	}
	return receipt.Session, f.follow(ctx, receipt)
}

// follow shows a turn to its end, and returns its result. An interrupt cancels the turn.
func (f *follower) follow(ctx context.Context, receipt model.Receipt) (err error) {
	_, host := model.SplitHost(receipt.Session)
	f.Fleet, err = f.Fleet.On(host)
	if err != nil {
		return err
	}
	if receipt.Ahead > 0 {
		f.Note("queued behind %d in session %s", receipt.Ahead, receipt.Session)
	}

	f.receipt = receipt
	ended, err := f.watch(ctx)
	if ctx.Err() != nil {
		return f.cancelTurn(ctx, ended)
	}
	if err != nil {
		return err
	}
	f.noteWhatGoesOn(ctx)
	return cmp.Or(f.printResult(ctx), Result(ended))
}

// cancelTurn cancels the turn after an interrupt, and shows how it ends.
func (f *follower) cancelTurn(ctx context.Context, ended model.Event) error {
	afterwards, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelWait)
	defer cancel()

	if _, err := f.Fleet.Sessions().Cancel(afterwards, f.receipt.Session, f.receipt.Turn); err != nil {
		return model.Errorf(model.CodeInterrupted, "interrupted").Fix("the turn could not be cancelled: %v", err)
	}
	if ended.Type != model.EventTurnEnded {
		f.ask = func(context.Context, model.Approval) error { return nil }
		_, _ = f.watch(afterwards)
	}
	return cmp.Or(f.printResult(afterwards), context.Cause(ctx))
}

// printResult ends the JSON output with the sum of it.
func (f *follower) printResult(ctx context.Context) error {
	if !f.JSON || len(f.result.Turns) == 0 {
		return nil
	}
	for _, turn := range f.result.Turns {
		changes, _ := f.Fleet.Sessions().Diff(ctx, f.receipt.Session, turn) // outside git, none is known
		f.result.AddChanged(changes.Paths)
	}
	return termtext.JSON(f.Out, f.result)
}

// noteWhatGoesOn says how to follow the work, and answer the cards, that outlive the turn.
func (f *follower) noteWhatGoesOn(ctx context.Context) {
	detail, err := f.Fleet.Sessions().Get(ctx, f.receipt.Session)
	if err != nil {
		return
	}
	if detail.Awaited > 0 {
		f.Note("Child agents are still at work. To follow: acpbot session log %s --follow", detail.Name)
	}
	if detail.Waiting > 0 {
		f.noteConnections(ctx, detail.Name, f.receipt.Turn+1)
	}
}

// noteConnections points out the network cards that a session's turns before this one have left waiting.
func (f *follower) noteConnections(ctx context.Context, session string, turn int64) {
	waiting, _ := f.Fleet.Approvals().List(ctx, session) // the turn's result does not depend on it
	for _, approval := range waiting {
		if approval.Kind == model.KindNetwork && approval.Turn < turn {
			f.Note("A card still waits, for the connection to %s: %s", approval.Address, termtext.HowToAnswer(view.CardOf(approval)))
		}
	}
}

// watch shows the turn's events from receipt.After on, and those of any turn that
// carries it on after a steer. It returns the last.
func (f *follower) watch(ctx context.Context) (model.Event, error) {
	defer f.endLine()
	receipt := &f.receipt
	for event, err := range f.Fleet.Events(ctx, api.EventQuery{Session: receipt.Session, After: receipt.After, Follow: true}) {
		if err != nil {
			return event, err
		}
		if event.Type == model.EventRemoved {
			return event, model.Errorf(model.CodeNotFound,
				"session %s was removed before all of its reply had been read", event.Session)
		}

		receipt.After = max(receipt.After, event.Seq)
		if event.Turn != receipt.Turn && (event.Turn != 0 || !slices.Contains(forEveryTurn, event.Type)) {
			continue
		}
		if err := f.show(ctx, event); err != nil {
			return event, err
		}
		if event.Type != model.EventTurnEnded {
			continue
		}
		if event.Next == 0 {
			return event, nil
		}
		receipt.Turn = event.Next
	}
	return model.Event{}, context.Cause(ctx)
}

func (f *follower) show(ctx context.Context, event model.Event) error {
	if f.JSON {
		f.result.Add(event)
		if err := termtext.JSON(f.Out, event); err != nil {
			return err
		}
	}

	entry := f.timeline.Add(event)
	steps, isCommand := f.commands.Add(event)
	for _, step := range steps {
		f.showProgress(f.ErrStyle.CommandStep(step))
	}
	switch {
	case entry.Kind == view.EntryCard:
		f.endSharedLine()
		return f.ask(ctx, *event.Approval)
	case f.JSON, isCommand, entry.Repeats, entry.StartsFileCall():
	case entry.Kind == view.EntryMessage:
		return f.print(entry)
	case entry.Kind == view.EntryWarning:
		entry.Text = f.commands.Warning(entry.Text)
		fallthrough
	default:
		f.showProgress(f.ErrStyle.Progress(entry))
	}
	return nil
}

func (f *follower) showProgress(lines string) {
	if lines != "" && !f.JSON {
		f.endSharedLine()
		fmt.Fprint(f.Err, lines)
	}
}

// print writes a piece of the reply, starting each message on a new line.
func (f *follower) print(piece view.Entry) error {
	f.midMessage = f.midMessage && piece.Continues
	text := f.held + piece.Text
	f.held = ""
	if strings.HasSuffix(text, "\r") {
		text, f.held = text[:len(text)-1], "\r"
	}
	text = view.Prose(text)
	if text == "" {
		return nil
	}

	if !f.midMessage && text[0] != '\n' {
		f.endLine()
	}
	f.midMessage, f.midLine = true, !strings.HasSuffix(text, "\n")
	_, err := fmt.Fprint(f.Out, text)
	return err
}

func (f *follower) endLine() {
	if f.midLine {
		fmt.Fprintln(f.Out)
		f.midLine = false
	}
}

// endSharedLine ends the reply's line if what comes next shares the screen with it.
func (f *follower) endSharedLine() {
	if cmdutil.IsTerminal(f.Out) {
		f.endLine()
	}
}

// Result turns the end of a turn into the command's result.
func Result(ended model.Event) error {
	switch {
	case ended.Error != nil:
		return ended.Error
	case ended.Denied > 0:
		return model.Errorf(model.CodeDenied, "the turn ended with %s denied", view.Counted(ended.Denied, "action")).
			Fix("see `acpbot audit --session %s`", ended.Session)
	case ended.StopReason == model.StopCancelled:
		return model.Errorf(model.CodeInterrupted, "the turn was cancelled")
	case ended.StopReason == model.StopRefusal:
		return model.Errorf(model.CodeAgent, "the agent refused the prompt").
			Fix("reword it; the agent has left it out of its context")
	case ended.StopReason != model.StopEndTurn:
		return model.Errorf(model.CodeAgent, "the agent stopped before it had finished: %s", ended.StopReason).
			Fix("to go on: acpbot run --session %s continue", ended.Session)
	}
	return nil
}
