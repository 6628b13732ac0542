package command

import (
	"context"

	"acpbot/internal/api"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/client"
	"acpbot/internal/model"
)

// resume brings a session's agent up, unless it is at work already.
func resume(ctx context.Context, fleet *client.Fleet, name string) error {
	_, err := fleet.Sessions().Resume(ctx, name, api.ResumeRequest{})
	if !model.HasReason(err, model.ReasonInTurn) {
		return err
	}
	return nil
}

// openCommand brings a session's agent back, and the session into the chat.
func openCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	if err := resume(ctx, r.env.Fleet, r.Session); err != nil {
		return chat.Screen{}, err
	}
	return r.open(ctx, r.Session)
}

// open has the chat follow a session, from its present state on.
func (r *Request) open(ctx context.Context, name string) (chat.Screen, error) {
	journal.LogFailure(r.env.Identify(ctx)) // topics may have been switched on since
	detail, here, err := r.env.Hosts.Open(ctx, name, r.Thread())
	if err != nil {
		return chat.Screen{}, err
	}
	next := "Write here to prompt it; /acp opens the menu."
	if r.Prompt != "" && !here {
		next = chat.Lines("Its first prompt:", chat.Collapsed(model.Head(r.Prompt, 1000)), next)
	}
	r.Then = func(tx journal.Tx) {
		// It is posted with the rank of a card, since the first prompt's may be on its way.
		intro := chat.Screen{Rank: journal.RankCard}
		intro.HTML = chat.Lines(chat.Bold(chat.Title(detail.Session)), chat.Summary(detail.Session), chat.Place(detail.Session), next)
		if !tx.State().Topics {
			intro.HTML += "\n\n" + chat.EnableTopics
		}
		chat.Post(tx, journal.Address{Session: detail.Name}, intro)
	}
	switch {
	case !here:
		opened := chat.Say("%s is open, in its own topic.", chat.Bold(chat.Title(detail.Session)))
		opened.LinksTo = detail.Name
		return opened, nil
	case r.CallbackQuery != nil:
		return chat.Say("%s is open.", chat.Bold(chat.Title(detail.Session))), nil
	}
	return chat.Screen{}, nil
}
