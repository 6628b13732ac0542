package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/tui/diffview"
	"acpbot/internal/view"
)

// minPlanRows is the least of a plan that is shown above its choices. With less room, they scroll with it.
const minPlanRows = 2

// card asks about one approval.
type card struct {
	view.Card
	scroller
	// focused is set while the card has the keyboard.
	focused bool
	// armed is when keys start to count, and lapses is when the card gives the keyboard back.
	armed, lapses time.Time
	// sent is set while an answer is on its way.
	sent    bool
	unified bool
	// head counts the lines above the diff, and headSeen is set once the last of them has been on screen.
	head     int
	headSeen bool
	// reason is set while a denial is being explained.
	reason *textinput.Model
	form   *form
}

func newCard(approval model.Approval, now time.Time) *card {
	c := &card{Card: view.CardOf(approval).CommandOnce(), armed: now.Add(guard)}
	if len(c.Fields) > 0 {
		c.form = newForm(c.Fields)
	}
	return c
}

func (c *card) takesText() bool { return c.form != nil || c.reason != nil }

func (c *card) inRun() bool { return slices.Contains(c.Reaches, model.ReachRun) }

func (c *card) inTurn() bool { return slices.Contains(c.Reaches, model.ReachTurn) }

// nextChange is when the card is armed, lapses or shows less time left. It is zero if none of that is to come.
func (c *card) nextChange(now time.Time) (due time.Time) {
	if now.Before(c.armed) {
		return c.armed
	}
	if left := c.Expires.Sub(now); left > 0 {
		due = now.Add(left%clockUnit(left) + time.Millisecond)
	}
	if c.focused && !c.takesText() && (due.IsZero() || c.lapses.Before(due)) {
		return c.lapses
	}
	return due
}

func (c *card) update(e *env, msg tea.Msg) (cmd tea.Cmd, taken bool) {
	switch k := keyOf(msg); {
	case c.reason != nil:
		cmd = c.editReason(e, msg)
	case key.Matches(k, keyDecline), key.Matches(k, keyDeny) && c.form == nil:
		c.reason = new(newInput("why not? (optional; the agent is told)"))
	case c.form != nil && !turnsPage(k):
		cmd = c.fillForm(e, msg)
	case key.Matches(k, keyAllow):
		cmd = c.allow(e, model.Answer{})
	case key.Matches(k, keyRememberTurn) && c.inTurn():
		cmd = c.allow(e, model.Answer{Remember: model.ReachTurn})
	case key.Matches(k, keyRemember) && len(c.Reaches) > 0:
		cmd = c.allow(e, model.Answer{Remember: model.ReachSession})
	case key.Matches(k, keyRememberRepo) && len(c.Reaches) > 0:
		cmd = c.allow(e, model.Answer{Remember: model.ReachRepo})
	case key.Matches(k, keyWider) && c.Wider != "":
		cmd = c.allow(e, model.Answer{Remember: model.ReachSession, Wider: true})
	case key.Matches(k, keyWiderRepo) && c.Wider != "":
		cmd = c.allow(e, model.Answer{Remember: model.ReachRepo, Wider: true})
	case key.Matches(k, keyRememberRun) && c.inRun():
		cmd = c.allow(e, model.Answer{Remember: model.ReachRun})
	case key.Matches(k, keyWiderRun) && c.inRun() && c.Wider != "":
		cmd = c.allow(e, model.Answer{Remember: model.ReachRun, Wider: true})
	case key.Matches(k, keyColumns) && c.Diff != "":
		c.unified, c.content = !c.unified, nil
	case isText(msg) && scrollStep(k, c.height) == 0: // this is prose, and its next letter must not answer
		c.focused = false
		return nil, false
	default:
		c.press(k)
	}
	return cmd, true
}

func (c *card) editReason(e *env, msg tea.Msg) tea.Cmd {
	switch k := keyOf(msg); {
	case key.Matches(k, keyAccept):
		return c.answer(e, model.Answer{Reason: strings.TrimSpace(c.reason.Value())})
	case key.Matches(k, keyClose):
		c.reason = nil
	default:
		*c.reason, _ = c.reason.Update(msg)
	}
	return nil
}

func (c *card) fillForm(e *env, msg tea.Msg) tea.Cmd {
	switch {
	case c.form.pinned && c.unread() && key.Matches(keyOf(msg), keyAccept):
		return e.notices.tell("There is more below: read to the end with " + label(keyPageDown) + " before you choose.")
	case !c.form.pinned && c.below() > 0: // this key only brings the form into view
		c.press("end")
		return nil
	case !c.form.pinned:
		c.press("end")
	}

	done, err := c.form.update(msg)
	if err != nil {
		return e.notices.tell(err.Error()) // without its hint, which is for the command line
	}
	if !done {
		return nil
	}
	return c.answer(e, c.form.Answer())
}

// unread reports whether the card's end has yet to be on screen. Only a diff may be skimmed, once all above it was seen.
func (c *card) unread() bool {
	return !c.reachedEnd && (c.Command != "" || c.Diff == "" || !c.headSeen)
}

func (c *card) allow(e *env, answer model.Answer) tea.Cmd {
	if c.unread() {
		return e.notices.tell("There is more below: scroll to the end before you allow it.")
	}
	answer.Allow = true
	return c.answer(e, answer)
}

func (c *card) answer(e *env, answer model.Answer) tea.Cmd {
	c.sent, c.focused = true, false
	return attempt(e, func(ctx context.Context) (model.Approval, error) {
		return e.watcher.Approvals().Answer(ctx, c.ID, answer)
	}, func(_ model.Approval, err error) tea.Cmd {
		if err == nil {
			return nil
		}
		c.sent = false
		return e.notices.fail(err)
	})
}

func (c *card) view(theme theme, width, height int, note string) []string {
	inner := width - frameWidth
	c.layOut(inner, func(width int) document {
		head := describe(c.Card, width)
		c.head = len(head)
		return append(document{textLines(head)}, diffOfCard(c.Card, theme.diffOptions(width, !c.unified))...)
	})

	var below, pinned []string
	switch {
	case !c.focused:
		pinned = []string{c.howToAnswer(inner)}
	case c.reason != nil:
		pinned = []string{bad.Render("Deny ") + viewInput(c.reason, inner-len("Deny "))}
	}
	room := height - frameHeight - len(pinned)
	if c.form != nil && c.reason == nil {
		below = c.form.view(inner, room, c.focused)
		c.form.pinned = c.IsPlan && room-len(below) >= minPlanRows
		if c.form.pinned {
			below, pinned, room = nil, append(below, pinned...), room-len(below)
		}
	}

	body := append(c.page(room, below...), pinned...)
	c.headSeen = c.headSeen || c.offset+room >= c.head
	headline := bold.Render(view.Line(c.Agent) + " " + c.ShortWish)
	return frame(warning, headline, note, c.progress(faint.Render(c.ID)), body, width)
}

// howToAnswer is the last line of a card that does not have the keyboard.
func (c *card) howToAnswer(width int) string {
	switch {
	case c.sent:
		return faint.Render("answering…")
	case c.takesText():
		return hintLine(width, hint(keyAnswer, "answer"), hint(keyLater, "later"))
	}
	lead := warning.Bold(true).Render(label(keyAnswer)) + faint.Render(" then ")
	return lead + hintLine(width-widthOf(lead), c.answerHints()...)
}

func (c *card) answerHints() []key.Binding {
	deny := hint(keyDeny, "deny")
	switch {
	case c.unread():
		return []key.Binding{hint(keyDown, "read to the end to allow"), deny}
	case c.YesOrNo:
		return []key.Binding{hint(keyAllow, "yes"), hint(keyDeny, "no")}
	case c.inRun():
		wider := onlyIf(c.Wider != "", hint(keyWiderRun, "remember wider"))
		return []key.Binding{hint(keyAllow, "allow once"), hint(keyRememberRun, "remember for the run"), deny, wider}
	case len(c.Reaches) > 0: // the rarest come last, as hints are dropped from the end
		return []key.Binding{
			hint(keyAllow, "allow once"), hint(keyRemember, "remember"), deny,
			onlyIf(c.inTurn(), hint(keyRememberTurn, "this turn")), onlyIf(c.Wider != "", hint(keyWider, "remember wider")),
		}
	}
	return []key.Binding{hint(keyAllow, "allow once"), deny}
}

func (c *card) hints() []key.Binding {
	switch {
	case c.reason != nil:
		return []key.Binding{hint(keyAccept, "deny"), hint(keyClose, "back")}
	case c.form != nil:
		return append([]key.Binding{onlyIf(c.form.pinned && c.unread(), hint(keyPageDown, "read on"))}, c.form.hints()...)
	}
	columns := onlyIf(c.Diff != "" && c.width >= diffview.SplitWidth, hint(keyColumns, "one or two columns"))
	return append(c.answerHints(), hint(keyLater, "later"), columns)
}

// clockUnit is coarse while there is time, so that a card that waits costs next to nothing.
func clockUnit(left time.Duration) time.Duration {
	if left > time.Minute {
		return time.Minute
	}
	return time.Second
}

func timeLeft(expires, now time.Time) string {
	left := max(0, expires.Sub(now))
	switch {
	case expires.IsZero():
		return ""
	case clockUnit(left) == time.Minute:
		return fmt.Sprintf("%dm left", left/time.Minute)
	}
	return fmt.Sprintf("%ds left", left/time.Second)
}
