package journal

import (
	"path/filepath"
	"testing"
	"time"
)

func inJournal(t *testing.T, use func(Tx)) {
	t.Helper()
	j, err := Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if err := j.Write(use); err != nil {
		t.Fatal(err)
	}
}

func TestTheIndexOfMessagesIsBounded(t *testing.T) {
	inJournal(t, func(tx Tx) {
		known := func(id int) bool {
			_, found := tx.Sent(id)
			return found
		}
		now := time.Now()
		tx.PutSent(Sent{ID: 1, Time: now, Ref: "a card"})
		for id := 2; id <= MaxMessages+2; id++ {
			tx.PutSent(Sent{ID: id, Time: now})
		}
		if tx.Prune(now.Add(Memory - time.Second)); !known(1) || known(2) || !known(3) {
			t.Error("the newest messages, and those on show, must stay")
		}
		if tx.Prune(now.Add(Memory + time.Second)); !known(1) || known(MaxMessages+2) {
			t.Error("old messages must go, unless they are on show")
		}
	})
}

func TestAnUpdateIsKnownUntilItsIdCouldBeReused(t *testing.T) {
	inJournal(t, func(tx Tx) {
		receive := func() bool {
			_, isNew := tx.Receive(7, "lane", []byte("{}"))
			return isNew
		}
		receive()
		if tx.Prune(time.Now().Add(Memory)); len(tx.Waiting("lane", 9)) != 1 {
			t.Fatal("an update that waits was pruned")
		}
		tx.Handled(tx.Waiting("lane", 1)[0].ID)
		if tx.Prune(time.Now().Add(24 * time.Hour)); receive() {
			t.Error("it was taken twice")
		}
		if tx.Prune(time.Now().Add(Memory)); !receive() {
			t.Error("a new update with an old id was dropped")
		}
	})
}

func TestAMessageIsQueuedWithoutReadingThoseThatWait(t *testing.T) {
	inJournal(t, func(tx Tx) {
		to := Address{Session: "s"}
		tx.Post(Outgoing{To: to})
		tx.db.Exec("UPDATE outbox SET body = 'a query that reads this fails'")
		tx.Post(Outgoing{To: to, Edit: 7, Rank: RankCard})
		tx.Post(Outgoing{To: to, Batch: true})
		tx.Post(Outgoing{To: to, Markdown: true})

		batch, _ := tx.OpenBatch("s")
		late, _ := tx.Unfinished("s")
		if !batch.Batch || !late.Markdown {
			t.Errorf("found %+v and %+v", batch, late)
		}
		batch.Batch = false
		tx.PutOutgoing(batch)
		if _, open := tx.OpenBatch("s"); open {
			t.Error("a closed batch takes more lines")
		}
	})
}
