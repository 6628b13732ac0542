package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/client"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

func approveCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	unseen, err := journal.Read(r.env.Journal, func(tx journal.Tx) bool {
		card, _ := tx.Card(r.Approval)
		_, attached := tx.Showing(cards.WholeRef(r.Approval))
		return card.Shortened && !attached
	})
	if unseen {
		err = model.Errorf(model.CodeConflict, "The file with the whole of this has not reached you, so it still waits.").
			Fix("Tap again once it has, or see `acpbot approvals show %s` at the machine.", r.Approval)
	}
	if err != nil {
		return chat.Screen{}, err
	}
	return r.answer(ctx, model.Answer{Allow: true, Remember: model.Reach(r.Args), Wider: r.Wider}, "Approved")
}

func denyCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	return r.answer(ctx, model.Answer{Reason: r.Args}, "Denied")
}

// replyToCardCommand denies a card with a reply as the reason. Files that came with that follow as a prompt.
func replyToCardCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	var card journal.Card
	if err := r.env.Journal.Write(func(tx journal.Tx) { card, _ = tx.Card(r.Approval) }); err != nil {
		return chat.Screen{}, err
	}
	if view.CardOf(card.Approval).YesOrNo && strings.EqualFold(strings.Trim(r.Args, ".!"), "yes") {
		r.Args = ""
		return approveCommand(ctx, r)
	}

	tooLate, err := denyCommand(ctx, r)
	if err != nil {
		return chat.Screen{}, err
	}
	if tooLate.HTML != "" {
		return chat.Say("%s Your reply was not used. If the agent should have it, send it as a new message.", tooLate.HTML), nil
	}
	if len(r.Files()) > 0 && card.Session != "" {
		_, err = r.env.Fleet.Sessions().Submit(ctx, r.Submission(card.Session, r.WithQuote(r.Args), r.Files()...))
	}
	return chat.Say("🚫 Denied, with your reply as the reason: %s", chat.Code(view.Subject(card.Action))), err
}

// approveTogetherCommand approves the cards that an offer lists, once each has reached the chat.
func approveTogetherCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	unseen, err := journal.Read(r.env.Journal, func(tx journal.Tx) bool {
		return slices.ContainsFunc(r.Approvals, func(id string) bool {
			_, open := tx.Card(id)
			_, shown := tx.Showing(cards.Ref(id))
			return open && !shown
		})
	})
	if unseen {
		err = model.Errorf(model.CodeConflict, "Not all of those cards have reached you, so they still wait.").Fix("Tap again once they have.")
	}
	if err != nil {
		return chat.Screen{}, err
	}

	var refusals []string
	for i, id := range r.Approvals {
		_, err := r.env.Fleet.Approvals().Answer(ctx, id, model.Answer{Allow: true})
		if ctx.Err() != nil || client.LostHost(err) {
			return chat.Screen{}, err
		}
		if err != nil {
			refusals = append(refusals, fmt.Sprintf("⚠️ Number %d was not approved by this tap: %s", i+1, chat.Brief(err.Error(), 250)))
		}
	}
	r.Toast, r.obsolete = fmt.Sprint("Approved ", len(r.Approvals)-len(refusals)), true
	return chat.Screen{HTML: chat.Lines(refusals...)}, nil
}

// replyToOfferCommand keeps the operator from taking a reply to a list of cards for their denial.
func replyToOfferCommand(context.Context, *Request) (chat.Screen, error) {
	return chat.Say("A reply to that list answers no card, and was not used. To deny one, reply to the card itself."), nil
}

// retryCommand tells an agent that it may now reach a host.
func retryCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	prompt := "I have now allowed connections to " + r.Args + ". Try again what failed without them."
	_, err := r.env.Fleet.Sessions().Submit(ctx, r.Submission(r.Session, prompt))
	return chat.Say("%s is allowed, and the agent is asked to try again.", chat.Code(r.Args)), err
}

func reasonCommand(_ context.Context, r *Request) (chat.Screen, error) {
	return r.askAboutCard("Send your reason. The action is then denied, and the agent is told why.", "reply-to-card")
}

// askAboutCard waits for text, for as long as the card is open.
func (r *Request) askAboutCard(html, command string) (chat.Screen, error) {
	action := journal.Action{Command: command, Approval: r.Approval, Field: r.Field}
	r.Then = func(tx journal.Tx) {
		if _, open := tx.Card(r.Approval); open {
			r.expect(tx, html, cards.AskRef(r.Approval), action)
		}
	}
	return chat.Screen{}, nil
}

// answer gives the host an answer. The card goes when the decision's event comes, as for an answer from anywhere.
func (r *Request) answer(ctx context.Context, answer model.Answer, done string) (chat.Screen, error) {
	_, err := r.env.Fleet.Approvals().Answer(ctx, r.Approval, answer)
	if model.HasReason(err, model.ReasonSettled) {
		if now, lookErr := r.env.Fleet.Approvals().Get(ctx, r.Approval); lookErr == nil && now.State != model.Pending {
			done, err = fmt.Sprintf("Too late: this was %s (%s).", now.State, cmp.Or(now.By, "elsewhere")), nil
			if r.CallbackQuery == nil {
				return chat.Say("%s", chat.Prose(done)), nil
			}
		}
	}
	if err == nil {
		r.Toast, r.obsolete = done, true
	} else {
		r.Toast = err.Error()
	}
	return chat.Screen{}, err
}

// fieldCommand makes a command that takes one step in a card's form.
func fieldCommand(step func(form *view.Form, given string) (done bool, err error)) commandFunc {
	return func(ctx context.Context, r *Request) (chat.Screen, error) {
		var card journal.Card
		if err := r.env.Journal.Write(func(tx journal.Tx) { card, _ = tx.Card(r.Approval) }); err != nil {
			return chat.Screen{}, err
		}
		form := cards.FormOf(card)
		if form == nil || form.At != r.Field {
			r.Toast = "That has been answered."
			if r.CallbackQuery == nil {
				return chat.Say("That question no longer waits, so your answer was not used."), nil
			}
			return chat.Screen{}, nil
		}

		done, err := step(form, r.Args)
		switch {
		case errors.Is(err, view.ErrNeedsAnswer) && len(form.Field().Options) > 0:
			r.Toast = "Choose at least one."
			return chat.Screen{}, nil
		case err != nil:
			return r.askAboutCard(chat.Failure(err).HTML, "choose")
		case done:
			return r.answer(ctx, form.Answer(), "Answered")
		}
		card.Field, card.Values = form.At, form.Values
		r.Then = func(tx journal.Tx) { cards.Redraw(tx, card) }
		return chat.Screen{}, nil
	}
}

func choose(form *view.Form, given string) (done bool, err error) {
	if form.TakesMany() && !form.Field().FreeText { // free text may have commas of its own
		return form.Submit(form.Split(given)...)
	}
	return form.Submit(given)
}

func toggle(form *view.Form, given string) (done bool, err error) {
	form.Toggle(given)
	return false, nil
}

func finishField(form *view.Form, _ string) (done bool, err error) { return form.Submit() }

func typeCommand(_ context.Context, r *Request) (chat.Screen, error) {
	return r.askAboutCard("Send your answer.", "choose")
}
