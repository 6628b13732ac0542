package editor

import (
	"cmp"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

// callOf shows a card whole as a tool call. Editors render Markdown, so all that the agent wrote stands in blocks of code,
// apart from a plan. Its explanation is left out, being the message just above.
func callOf(approval model.Approval, card view.Card, isChilds bool) sdk.SessionUpdateToolCall {
	call := sdk.SessionUpdateToolCall{
		Title: titleOf(approval, card), Kind: cmp.Or(toolKinds[approval.Kind], sdk.ToolKindOther), Status: sdk.ToolCallStatusPending,
	}
	add := func(language, text string) {
		if text != "" {
			call.Content = append(call.Content, textContent(view.Fenced(language, view.Exact(text))))
		}
	}

	add("sh", card.Command)
	call.Content = append(call.Content, diffsOf(view.EditsOf(approval.Diff))...)
	if len(view.EditsOf(approval.Diff)) == 0 {
		add("diff", card.Diff)
	}
	if card.IsPlan {
		call.Content = append(call.Content, textContent(view.Prose(card.Detail)))
	} else {
		add("", card.Detail)
	}
	add("", factsOf(card, isChilds))

	for _, path := range approval.Paths {
		call.Locations = append(call.Locations, sdk.ToolCallLocation{Path: path})
	}
	return call
}

// titleOf is a command itself only if that is short, since an editor may cut a title off.
func titleOf(approval model.Approval, card view.Card) string {
	const longest = 100
	if command := view.Line(card.Command); command != "" && len(command) <= longest && !approval.Outside && len(approval.Env) == 0 {
		return command
	}
	return view.Line(card.Agent) + " " + card.Wish
}

func factsOf(card view.Card, isChilds bool) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-9s %s\n", label, view.Line(value))
		}
	}

	line("title", card.Title)
	line("tool", card.Tool)
	for _, fact := range card.Facts {
		for _, value := range fact.Values {
			if fact.Emphasis != view.Background || isChilds {
				line(fact.Label, strings.TrimSpace(value+" "+fact.Aside))
			}
		}
	}
	for _, field := range card.Fields {
		line("question", field.Prompt)
		for _, option := range field.Options {
			line("", "- "+option.Label)
		}
	}
	for _, warning := range card.Warnings {
		line("note", warning)
	}
	line("why", card.Reason)
	line("remember", card.Remember)
	line("card", card.ID)
	return text.String()
}

func permissionFor(session sdk.SessionId, call sdk.SessionUpdateToolCall, card view.Card) question {
	request := sdk.RequestPermissionRequest{SessionId: session, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: call.ToolCallId, Title: sdk.PatchSet(call.Title), Kind: sdk.PatchSet(call.Kind), Content: sdk.PatchSet(call.Content),
	}}
	if len(call.Locations) > 0 {
		request.ToolCall.Locations = sdk.PatchSet(call.Locations)
	}

	answers := map[string]model.Answer{}
	offer := func(id, name string, kind sdk.PermissionOptionKind, answer model.Answer) {
		request.Options = append(request.Options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(id), Name: name, Kind: kind})
		answers[id] = answer
	}
	offer("allow", card.Yes, sdk.PermissionOptionKindAllowOnce, model.Answer{Allow: true})
	for _, reach := range card.Reaches {
		name := fmt.Sprintf("%s, and remember for the %s", card.Yes, reach)
		offer("remember-"+string(reach), name, sdk.PermissionOptionKindAllowAlways, model.Answer{Allow: true, Remember: reach})
	}
	offer("deny", "Deny", sdk.PermissionOptionKindRejectOnce, model.Answer{})

	read := func(result gjson.Result) (model.Answer, bool) {
		answer, offered := answers[result.Get("outcome.optionId").Str]
		return answer, offered && result.Get("outcome.outcome").Str == "selected"
	}
	return question{sdk.ClientMethodSessionRequestPermission, request, read}
}
