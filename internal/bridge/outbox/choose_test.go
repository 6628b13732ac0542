package outbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
	"acpbot/internal/testkit/journaltest"
)

// phone runs a sender's choices on a fake clock, and takes every call to have gone well.
type phone struct {
	*testing.T
	*Sender
	tx journal.Tx
	// got holds the messages so far, each with the time of its arrival as Due.
	got []journal.Outgoing
}

func withPhone(t *testing.T, test func(*phone)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		journaltest.Edit(t, journaltest.Open(t), func(tx journal.Tx) {
			test(&phone{T: t, Sender: &Sender{Pacer: telegram.NewPacer(time.Second)}, tx: tx})
		})
	})
}

func (p *phone) wait(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		next, _ := p.choose(p.tx, time.Now())
		if next == nil {
			continue
		}
		p.Pacer.Spend()
		for _, id := range next.toDelete {
			p.tx.RemoveSent(id)
		}
		if next.toDelete == nil {
			next.out.Due = time.Now()
			p.got = append(p.got, next.out)
			next.recordSent(p.tx, len(p.got), 0)
		}
	}
}

func (p *phone) arrival(text string) time.Time {
	for _, out := range p.got {
		if strings.Contains(out.Text, text) {
			return out.Due
		}
	}
	return time.Now().Add(time.Hour)
}

func approvalEvent(session string, n int) model.Event {
	action := model.Action{Kind: model.KindExecute, Command: fmt.Sprintf("make %s-%d.", session, n)}
	return model.Event{Type: model.EventApproval, Time: time.Now(), Approval: &model.Approval{ID: fmt.Sprint(session, n), Session: session, Action: action}}
}

func TestNoSessionStarvesAnother(t *testing.T) {
	for _, settledAfter := range []int{1, 3, 1000} {
		withPhone(t, func(p *phone) {
			p.tx.PutTopic(journal.Topic{Session: "calm", Thread: 5})
			posted := map[string]time.Time{}
			for n := range 90 {
				cards.Track(p.tx, approvalEvent("busy", n))
				row := model.AuditRow{Approval: fmt.Sprint("busy", n-settledAfter), Decision: model.Allow, By: "cli:me"}
				cards.Track(p.tx, model.Event{Type: model.EventDecision, Decision: &row})
				p.wait(300 * time.Millisecond)

				switch reply := fmt.Sprintf("reply %d.", n); {
				case n > 80:
				case n%7 == 0:
					chat.RenameTopic(p.tx, &journal.Topic{Thread: 5}, fmt.Sprint("title ", n))
					chat.Post(p.tx, journal.Address{Session: "calm"}, chat.Screen{HTML: reply})
					posted[reply] = time.Now()
				case n%11 == 0:
					event := approvalEvent(fmt.Sprint("other", n), n)
					cards.Track(p.tx, event)
					posted[event.Approval.Command] = time.Now()
				}
				p.wait(700 * time.Millisecond)
			}

			for text, at := range posted {
				if took := p.arrival(text).Sub(at); took > 5*time.Second {
					p.Errorf("with cards settled after %d s, %q took %s", settledAfter, text, took)
				}
			}
		})
	}
}

func TestLinesDoNotCrowdOutTheirSessionsCards(t *testing.T) {
	withPhone(t, func(p *phone) {
		const raised = 60
		for n := range raised {
			cards.Track(p.tx, approvalEvent("busy", n))
			row := model.AuditRow{Approval: fmt.Sprint("busy", n-3), Decision: model.Allow, By: "cli:me"}
			cards.Track(p.tx, model.Event{Type: model.EventDecision, Decision: &row})
			p.wait(time.Second)
		}

		others := slices.DeleteFunc(slices.Clone(p.got), func(out journal.Outgoing) bool { return strings.Contains(out.Text, "wants to run") })
		if shown := len(p.got) - len(others); shown < len(others) {
			p.Errorf("%d of %d cards came, and %d other messages", shown, raised, len(others))
		}
	})
}

func TestTheWholeOfALongCardIsSentBeforeIt(t *testing.T) {
	withPhone(t, func(p *phone) {
		event := approvalEvent("s", 1)
		event.Approval.Command = strings.Repeat("echo a long line\n", 400)
		cards.Track(p.tx, event)
		if p.wait(10 * time.Second); len(p.got) != 2 || p.got[0].File == nil || !strings.Contains(p.got[1].Text, "Shortened") {
			p.Errorf("%+v", p.got)
		}
	})
}

func TestASlowUploadHoldsUpOnlyItsOwnSession(t *testing.T) {
	withPhone(t, func(p *phone) {
		chat.Post(p.tx, journal.Address{Session: "a"}, chat.Screen{File: chat.Document("big", "x")})
		chat.Post(p.tx, journal.Address{Session: "a"}, chat.Say("after the file"))
		chat.Post(p.tx, journal.Address{Session: "b"}, chat.Say("elsewhere"))
		p.choose(p.tx, time.Now()) // the upload, which does not end
		if p.wait(10 * time.Second); len(p.got) != 1 || p.got[0].Text != "elsewhere" {
			p.Errorf("%+v", p.got)
		}
	})
}

func TestACardFromTheDeskRingsAfterAMinuteUnlessItIsAnswered(t *testing.T) {
	withPhone(t, func(p *phone) {
		for _, session := range []string{"left", "answered"} {
			event := approvalEvent(session, 1)
			event.AtDesk = true
			cards.Track(p.tx, event)
		}
		if p.wait(59 * time.Second); len(p.got) != 2 || !p.got[0].Silent || !p.got[1].Silent {
			p.Errorf("within the minute: %+v", p.got)
		}

		cards.Close(p.tx, "answered1")
		p.Sender = &Sender{Pacer: p.Pacer} // as after a restart
		p.wait(time.Hour / 30)
		_, silentOneStays := p.tx.Sent(1)
		if len(p.got) != 3 || p.got[2].Silent || p.got[2].Text != p.got[0].Text || silentOneStays {
			p.Errorf("after it: %+v", p.got)
		}
	})
}

func TestAnOfferComesAfterAllOfItsCards(t *testing.T) {
	withPhone(t, func(p *phone) {
		for n := range 8 {
			cards.Track(p.tx, approvalEvent("busy", n))
		}
		p.wait(20 * time.Second)
		place := slices.IndexFunc(p.got, func(out journal.Outgoing) bool { return strings.Contains(out.Text, "8 cards wait") })
		if place != 8 {
			p.Errorf("it came after %d cards", place)
		}
	})
}

func TestACardThatIsLeftFromAnEarlierTurnDoesNotHideTheStep(t *testing.T) {
	for turn, want := range map[int64]string{1: "❓ Waiting", 2: "⏳ Reading"} {
		withPhone(t, func(p *phone) {
			p.HostLost = func(string) bool { return false }
			left := model.Approval{ID: "a", Session: "s", Turn: 1, Action: model.Action{Kind: model.KindNetwork}}
			p.tx.PutCard(journal.Card{Approval: left})
			bubble, _ := p.bubble(p.tx, journal.Topic{Session: "s", Turn: &journal.Turn{ID: turn, Step: "Reading"}}, time.Now())
			if !strings.HasPrefix(bubble.Text, want) {
				p.Errorf("in turn %d the bubble is %q", turn, bubble.Text)
			}
		})
	}
}

func TestACardGoesBeforeAMessageThatHasNotWaited(t *testing.T) {
	withPhone(t, func(p *phone) {
		chat.Post(p.tx, journal.Address{Session: "s"}, chat.Say("a reply"))
		cards.Track(p.tx, approvalEvent("s", 1))
		p.wait(time.Second)
		if len(p.got) != 2 || p.got[1].Text != "a reply" {
			p.Errorf("%+v", p.got)
		}
	})
}
