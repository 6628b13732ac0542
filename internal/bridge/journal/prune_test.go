package journal

import (
	"fmt"
	"testing"
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// leaveBehind stores what a session leaves if nothing of it is ever answered, ended or removed.
func leaveBehind(tx Tx, n int) {
	name, now := fmt.Sprint("s", n), time.Now()
	update, _ := tx.Receive(int64(n), "lane", []byte("{}"))
	tx.Handled(update.ID)
	tx.PutPrompt(Draft{Parts: []Part{{Message: n}}})
	tx.PutTopic(Topic{Session: name, Thread: n})
	tx.PutTopicName(n, name)
	tx.AddToReply(name, "words")
	tx.PutUnfollowed(Unfollowed{Session: name, Turn: &Turn{}})
	tx.PutCard(Card{Approval: model.Approval{ID: name, Expires: now}})
	tx.Expect(n, Expectation{Ref: "asking " + name})
	for i, ref := range []string{"", "card " + name, "refused"} {
		tx.PutSent(Sent{ID: 3*n + i, Ref: ref, Time: now})
		tx.AddButtons(ref, []Action{{}})
	}
}

func TestEveryTableIsBounded(t *testing.T) {
	inJournal(t, func(tx Tx) {
		tx.PutTopic(Topic{Session: "running", Turn: &Turn{}})
		tx.PutTopic(Topic{Session: "used lately"})
		tx.PutCard(Card{Approval: model.Approval{ID: "waits"}})
		tx.Expect(0, Expectation{Ref: "asking waits"})
		tx.PutSent(Sent{ID: 1, Ref: "card waits", Time: time.Now()})
		tx.AddButtons("card waits", []Action{{}})
		for n := 1; n <= maxSessions+50; n++ {
			leaveBehind(tx, n)
		}
		tx.EditTopic("used lately", func(*Topic) {})
		tx.Prune(time.Now().AddDate(1, 0, 0))

		// A table that is not named here must be empty.
		want := map[string]int64{
			"topics": maxSessions + 1, "replies": maxSessions - 1, "unfollowed": maxSessions, "topic_names": maxSessions,
			"cards": 1, "expected": 1, "sent": 1, "buttons": 1,
		}
		const tables = "SELECT json_quote(name) FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
		for _, table := range sqlite.All[string](tx.db, tables) {
			if rows := tx.db.Number("SELECT count(*) FROM " + table); rows != want[table] {
				t.Errorf("%s has %d rows, want %d", table, rows, want[table])
			}
		}
		for _, session := range []string{"running", "used lately"} {
			if _, kept := tx.Topic(session); !kept {
				t.Errorf("the topic %q is forgotten", session)
			}
		}
	})
}

func TestWhatStillWaitsIsNotPruned(t *testing.T) {
	inJournal(t, func(tx Tx) {
		now := time.Now().In(time.FixedZone("", -11*3600))
		tx.PutCard(Card{Approval: model.Approval{ID: "a", Expires: now.Add(time.Minute)}})
		tx.Expect(1, Expectation{Ref: "asking in 1", Until: now.Add(time.Minute)})
		tokens := tx.AddButtons("bubble wf-paused", []Action{{}})
		tx.Prune(now.Add(Memory))

		_, hasCard := tx.Card("a")
		_, expects := tx.Expected(1)
		_, hasButton := tx.Button(tokens[0])
		if !hasCard || !expects || !hasButton {
			t.Errorf("card %t, request for text %t, button %t", hasCard, expects, hasButton)
		}
	})
}
