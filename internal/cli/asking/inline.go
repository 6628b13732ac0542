package asking

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/input"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/termtext"
)

var (
	errSettled = errors.New("answered elsewhere")
	errEnded   = errors.New("the work has ended")
)

// Inline takes answers from the keyboard.
type Inline struct {
	cmdutil.Call
	Keyboard *input.Keyboard
	// AwaitEnd returns when the work that is being followed ends, or can no longer be followed.
	AwaitEnd func(context.Context)
	// Shown makes the card of an approval that is about to be shown.
	Shown func(model.Approval) view.Card
}

// Ask shows a card and takes the answer here, unless one comes from elsewhere first.
func (in Inline) Ask(ctx context.Context, approval model.Approval) error {
	now, err := in.Fleet.Approvals().Get(ctx, approval.ID)
	if model.HasCode(err, model.CodeHostDown) { // an answer will show whether it still waits
		now, err = approval, nil
	}
	if err != nil || now.State != model.Pending {
		return err
	}
	card := in.Shown(approval)
	fmt.Fprint(in.Err, in.ErrStyle.Card(card))

	asking, settled := context.WithCancelCause(ctx)
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer settled(nil)
	watchers.Go(func() {
		_, _ = in.Fleet.Approvals().Wait(asking, approval.ID) // a lost host closes the prompt too
		settled(errSettled)
	})
	if approval.Kind == model.KindNetwork { // the agent goes on without an answer, so the question must not hold back its reply
		watchers.Go(func() {
			in.AwaitEnd(asking)
			settled(errEnded)
		})
	}

	err = in.answer(ctx, asking, card)
	switch {
	case err == nil:
		return nil
	case asking.Err() != nil:
		fmt.Fprintln(in.Err)
		return context.Cause(ctx)
	}
	in.Note("\nNo more input here. From another shell: %s", termtext.HowToAnswer(card))
	return nil
}

// answer asks until the card no longer waits, or asking ends. Its error is why it could read no answer.
func (in Inline) answer(ctx, asking context.Context, card view.Card) error {
	done, err := in.Keyboard.Open(asking)
	if err != nil {
		return err
	}
	defer done()

	for {
		answer, err := in.readAnswer(asking, card)
		if err != nil {
			return err
		}
		_, err = in.Fleet.Approvals().Answer(ctx, card.ID, answer)
		if err == nil {
			return nil
		}

		in.PrintError(err)
		if now, err := in.Fleet.Approvals().Get(ctx, card.ID); err == nil && now.State != model.Pending {
			return nil
		}
	}
}

// readAnswer has no default: a stray Enter decides nothing.
func (in Inline) readAnswer(ctx context.Context, card view.Card) (model.Answer, error) {
	if len(card.Fields) > 0 {
		return in.fill(ctx, view.Form{Fields: card.Fields})
	}
	prompt, remembering := choicesFor(card)
	above, prompt := breakBetweenChoices(prompt, in.ErrStyle.Width)
	for {
		for _, line := range above {
			fmt.Fprintln(in.Err, in.ErrStyle.Paint(termtext.Bold, line))
		}
		line, err := in.Keyboard.Ask(ctx, prompt)
		if answer, chosen := remembering[strings.ToLower(line)]; chosen {
			return answer, nil
		}
		if err != nil {
			return model.Answer{}, err
		}

		word, rest, _ := strings.Cut(line, " ")
		switch strings.ToLower(strings.TrimRight(word, ",:")) {
		case "y", "yes", "a", "allow":
			if rest == "" { // "yes but..." is not a yes
				return model.Answer{Allow: true}, nil
			}
		case "n", "no", "d", "deny":
			return model.Answer{Reason: strings.TrimSpace(rest)}, nil
		}
	}
}

// reachLetters holds what is typed to remember a rule. With a "w" before it, that is the wider rule.
var reachLetters = map[model.Reach]string{model.ReachTurn: "t", model.ReachRun: "f", model.ReachSession: "s", model.ReachRepo: "r"}

// choicesFor returns a card's prompt, and the answers that save a rule by what is typed for each.
func choicesFor(card view.Card) (prompt string, remembering map[string]model.Answer) {
	const no = "n = no (you may add a reason): "
	switch {
	case card.YesOrNo:
		return "y = yes, n = no: ", nil
	case len(card.Reaches) == 0:
		return "Allow? y = yes, " + no, nil
	}

	remembering = map[string]model.Answer{}
	var letters, names []string
	for _, reach := range card.Reaches {
		letter := reachLetters[reach]
		letters, names = append(letters, letter), append(names, string(reach))
		remembering[letter] = model.Answer{Allow: true, Remember: reach}
		if card.Wider != "" {
			remembering["w"+letter] = model.Answer{Allow: true, Remember: reach, Wider: true}
		}
	}
	prompt = fmt.Sprintf("Allow? y = once, %s = remember for the %s, ", strings.Join(letters, " / "), strings.Join(names, " / "))
	if card.Wider != "" {
		prompt += "w" + strings.Join(letters, " / w") + " = wider, "
	}
	return prompt + no, remembering
}

// breakBetweenChoices fits a prompt to a terminal's width, if that is known. The answer is typed on the last line.
func breakBetweenChoices(prompt string, width int) (above []string, last string) {
	const indent = "       " // as wide as "Allow? "
	for choice := range strings.SplitAfterSeq(prompt, ", ") {
		if width > 0 && last != "" && len(last)+len(choice) >= width {
			above, last = append(above, strings.TrimRight(last, " ")), indent
		}
		last += choice
	}
	return above, last
}

func (in Inline) fill(ctx context.Context, form view.Form) (model.Answer, error) {
	for {
		line, err := in.Keyboard.Ask(ctx, view.Line(model.Head(form.Field().Prompt, 60))+" (/deny to refuse): ")
		if err != nil {
			return model.Answer{}, err
		}
		if reason, refused := strings.CutPrefix(line, "/deny"); refused {
			return model.Answer{Reason: strings.TrimSpace(reason)}, nil
		}

		done, err := form.Submit(form.Split(line)...)
		if done {
			return form.Answer(), nil
		}
		if err != nil && !errors.Is(err, view.ErrNeedsAnswer) {
			in.PrintError(err)
		}
	}
}
