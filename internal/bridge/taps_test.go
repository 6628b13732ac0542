package bridge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/command"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/testkit/journaltest"
)

func tapOn(token string, age time.Duration) *inbox.Update {
	body := fmt.Appendf(nil, `{"callback_query":{"id":"1","from":{"id":1},"data":%q,"message":{"message_id":5,"date":1,"chat":{"id":1,"type":"private"}}}}`, token)
	return inbox.Decode(journal.Received{Arrived: time.Now().Add(-age), Body: body})
}

func TestATapThatDoesNothingSaysSoOnASlowDisk(t *testing.T) {
	j := journaltest.Open(t)
	b := &taps{journal: j, commands: &command.Runner{Journal: j}, answers: make(chan tapAnswer, 1)}
	var ofSettledCard string
	journaltest.Edit(t, j, func(tx journal.Tx) {
		ofSettledCard = tx.AddButtons("", []journal.Action{{Command: "done", Approval: "k3m9xa"}})[0]
	})
	for token, want := range map[string]string{"gone": "That has expired", ofSettledCard: "That has been answered"} {
		handled := make(chan error)
		journaltest.Edit(t, j, func(journal.Tx) {
			go func() { handled <- b.handle(t.Context(), tapOn(token, 0)) }()
			time.Sleep(2 * tapWait) // the disk
		})
		if err := <-handled; err != nil {
			t.Fatal(err)
		}
		if answer := <-b.answers; !strings.HasPrefix(answer.toast, want) {
			t.Errorf("got %q, want %q", answer.toast, want)
		}
	}
}

func TestATapThatWaitedLongDoesNothing(t *testing.T) {
	j := journaltest.Open(t)
	b := &taps{journal: j} // it can run no command, so acting on the tap would panic
	var token string
	journaltest.Edit(t, j, func(tx journal.Tx) {
		token = tx.AddButtons(cards.Ref("k3m9xa"), []journal.Action{{Command: "approve", Approval: "k3m9xa"}})[0]
	})
	if err := b.handle(t.Context(), tapOn(token, 11*time.Minute)); err != nil {
		t.Fatal(err)
	}
	journaltest.Edit(t, j, func(tx journal.Tx) {
		out, _ := journaltest.Next(tx, time.Now())
		if _, live := tx.Button(token); !live || !strings.Contains(out.Text, "11 minutes old") {
			t.Errorf("the button's life is %v, and the answer %q", live, out.Text)
		}
	})
}
