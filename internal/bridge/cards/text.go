package cards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/markdown"
)

// clipper shortens the parts of a card, and remembers whether it had to.
type clipper struct{ shortened bool }

// clip keeps both ends, since a command can be padded to push its point out of either.
func (c *clipper) clip(text string, limit int) string {
	if chat.Size(text) <= limit {
		return text
	}
	c.shortened = true
	runes := []rune(text)
	return string(runes[:limit*2/3]) + "…\n⋮\n…" + string(runes[len(runes)-limit/3:])
}

func (c *clipper) exact(label, text string, limit int) string {
	if text == "" {
		return ""
	}
	return label + " <code>" + chat.Prose(c.clip(view.Exact(text), limit)) + "</code>"
}

// factLimits gives more room than usual to the facts that tend to be long.
var factLimits = map[string]int{"path": 500, "open": 600}

func (c *clipper) fact(fact view.Fact) string {
	if fact.Emphasis == view.Background {
		return ""
	}
	label := strings.ToUpper(fact.Label[:1]) + fact.Label[1:] + ":"
	text := c.exact(label, chat.JoinLines(fact.Values), cmp.Or(factLimits[fact.Label], 300))
	return strings.TrimSpace(text + " " + chat.Prose(fact.Aside))
}

const shortenedNotice = "✂️ <b>Shortened.</b> The whole is in the attached file."

// cardText fits a card into one message. What will happen comes first, and the agent's own words get the room that is left.
func cardText(card view.Card, form *view.Form) (_ string, shortened bool) {
	const slack, maxExplanation, minExplanation = 50, 600, 80
	var c clipper
	head := fmt.Sprintf("❓ <b>%s %s</b>", chat.Brief(card.Agent, 64), card.Wish)
	head = chat.Lines(head, chat.Prose(c.clip(card.Title, 300)), c.exact("Tool:", card.Tool, 150))
	facts, terms := c.facts(card, form), c.terms(card, form)

	room := chat.MaxText - slack - chat.Size(chat.Unformat(shortenedNotice+head+facts+terms))
	body := c.body(card, room)
	room -= chat.Size(chat.Unformat(body))
	if c.shortened {
		body = chat.Lines(body, shortenedNotice)
	}

	var explanation string
	if said := strings.TrimSpace(view.Prose(card.Explanation)); said != "" && room >= minExplanation {
		if runes, most := []rune(said), min(room, maxExplanation); len(runes) > most {
			said = "…" + string(runes[len(runes)-most:])
		}
		explanation = chat.Collapsed("💬 " + said)
	}
	return chat.Lines(head, body, facts, explanation, terms), c.shortened
}

// body is a card's command, diff or plan. What one of them does not need of the room, the others get.
func (c *clipper) body(card view.Card, room int) (html string) {
	if card.IsPlan && card.Command+card.Diff == "" {
		return c.plan(card.Detail, room)
	}
	type block struct{ language, text string }
	blocks := []block{{"sh", view.Exact(card.Command)}, {"diff", view.Exact(card.Diff)}, {"", view.Exact(card.Detail)}}
	blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.text == "" })
	for i, b := range blocks {
		var reserved int
		for _, later := range blocks[i+1:] {
			reserved += min(chat.Size(later.text), room/(len(blocks)-i))
		}
		text := c.clip(b.text, max(0, room-reserved))
		html, room = chat.Lines(html, chat.Pre(b.language, text)), max(0, room-chat.Size(text))
	}
	return html
}

// plan lays out a plan's Markdown, or as much of its start as fits.
func (c *clipper) plan(text string, room int) string {
	const longest = 8 * chat.MaxText // in bytes
	parts := markdown.Parse(model.Head(text, longest)).Telegram(room)
	c.shortened = c.shortened || len(parts) > 1 || len(text) > longest
	if len(parts) == 0 {
		return ""
	}
	return "\n" + parts[0].HTML + "\n"
}

// facts are what else there is to know of the action itself.
func (c *clipper) facts(card view.Card, form *view.Form) (html string) {
	if len(card.Warnings) > 0 {
		html = "⚠️ <b>" + chat.Prose(c.clip(chat.JoinLines(card.Warnings), 400)) + "</b>"
	}
	var facts string
	for _, fact := range card.Facts {
		facts = chat.Lines(facts, c.fact(fact))
	}
	if form != nil {
		facts = chat.Lines(facts, fieldText(form, c))
	}
	return chat.Lines(html, facts)
}

// terms say why acpbot asks, and what each answer would do.
func (c *clipper) terms(card view.Card, form *view.Form) (html string) {
	if card.Reason != "" {
		html = "Asked because: " + chat.Sentence(chat.OneLine(card.Reason, 250))
	}
	if card.Remember != "" && !remembersItsHost(card) {
		html = chat.Lines(html, "Always would allow "+c.rules(card.Remember))
	}
	if card.Wider != "" {
		html = chat.Lines(html, "Wider would allow "+c.rules(card.Wider))
	}

	footer := chat.Brief(card.ID, 80)
	if !card.Expires.IsZero() {
		footer += expiryNote + chat.Time(card.Expires)
	}
	if form == nil && !card.YesOrNo {
		footer += replyNote
	}
	return chat.Lines(html, "<i>"+footer+"</i>")
}

// These follow a card's id on its last line.
const expiryNote, replyNote = " · denied if not answered by ", " · a reply denies it"

// idInFooter reads which approval a message of the bot's is the card of. Unlike an agent's reply, a card has buttons.
func idInFooter(m *models.Message) (id string, found bool) {
	if m.From == nil || !m.From.IsBot || m.ReplyMarkup == nil {
		return "", false
	}
	footer := m.Text[strings.LastIndex(m.Text, "\n")+1:]
	id, _, _ = strings.Cut(footer, " ")
	return id, strings.HasPrefix(footer, id+expiryNote) || footer == id+replyNote
}

// remembersItsHost reports whether a card's one rule is for the host that it shows, which its buttons then say well enough.
func remembersItsHost(card view.Card) bool {
	return len(card.Rules) == 1 && card.Rules[0].Kind == model.KindNetwork &&
		slices.ContainsFunc(card.Facts, func(fact view.Fact) bool { return slices.Equal(fact.Values, []string{card.Rules[0].Pattern}) })
}

func (c *clipper) rules(text string) string {
	const most = chat.MaxSentence/utf8.UTFMax - 5 // so that Sentence cuts nothing unnoticed
	return chat.Sentence(c.clip(view.Line(text), most))
}

// wholeCard is a card's attachment. Each line before the command or diff has a label, so none can pass for a part of it.
func wholeCard(card view.Card) string {
	var head strings.Builder
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&head, "%-9s %s\n", label, view.Line(value))
			}
		}
	}
	add("card", card.ID+": "+card.Agent+" "+card.Wish)
	add("title", card.Title)
	add("tool", card.Tool)
	for _, fact := range card.Facts {
		add(fact.Label, fact.Values...)
		add(fact.Label, fact.Aside)
	}
	for _, field := range card.Fields {
		add("question", field.Prompt)
		add("option", optionLines(field)...)
	}
	add("note", card.Warnings...)
	add("says", card.Explanation)
	add("why", card.Reason)
	add("remember", card.Remember)
	add("wider", card.Wider)
	add("tip", card.Tip)
	return head.String() + "\n" + view.Exact(chat.Lines(card.Command, card.Diff, card.Detail))
}
