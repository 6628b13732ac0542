package bridge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"acpbot/internal/bridge/cards"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/testkit/journaltest"
)

func TestATapThatWaitedLongDoesNothing(t *testing.T) {
	j := journaltest.Open(t)
	b := &taps{journal: j} // it can run no command, so acting on the tap would panic
	var token string
	journaltest.Edit(t, j, func(tx journal.Tx) {
		token = tx.AddButtons(cards.Ref("k3m9xa"), []journal.Action{{Command: "approve", Approval: "k3m9xa"}})[0]
	})
	body := fmt.Appendf(nil, `{"callback_query":{"id":"1","from":{"id":1},"data":%q,"message":{"message_id":5,"date":1,"chat":{"id":1,"type":"private"}}}}`, token)
	if err := b.handle(t.Context(), inbox.Decode(journal.Received{Arrived: time.Now().Add(-11 * time.Minute), Body: body})); err != nil {
		t.Fatal(err)
	}
	journaltest.Edit(t, j, func(tx journal.Tx) {
		out, _ := journaltest.Next(tx, time.Now())
		if _, live := tx.Button(token); !live || !strings.Contains(out.Text, "11 minutes old") {
			t.Errorf("the button's life is %v, and the answer %q", live, out.Text)
		}
	})
}
