package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// rulesCommand lists the remembered rules, the newest first.
func rulesCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	rules, err := r.env.Fleet.Permissions().Rules(ctx)
	if len(rules) == 0 {
		return chat.Say("No rule is remembered. A card's Always buttons save one."), err
	}

	var items list
	for i, rule := range slices.Backward(rules) {
		number, where := len(rules)-i, "In the session "
		switch {
		case rule.Turn != 0:
			where = "For this turn of "
		case rule.Session == "":
			where = "In the repo "
		}
		place := chat.Code(model.Tail(cmp.Or(rule.Session, model.Qualify(rule.Repo, rule.Host)), 120))
		revoke := r.link(fmt.Sprint("Revoke ", number), "revoke", rule.ID)
		revoke.Action.Page = r.Page
		items.add(fmt.Sprintf("%d. Allows %s\n%s%s", number, chat.Sentence(model.Head(view.Line(rule.Covers()), 250)), where, place), revoke)
	}
	return items.page("", "\n\n", r.listing("rules")), nil
}

func revokeCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	_, err := r.env.Fleet.Permissions().RemoveRule(ctx, r.Args)
	if err != nil && !model.HasCode(err, model.CodeNotFound) {
		return chat.Screen{}, err
	}
	r.Toast = "Revoked"
	return rulesCommand(ctx, r)
}
