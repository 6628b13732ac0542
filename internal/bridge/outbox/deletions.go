package outbox

import (
	"context"
	"time"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
)

const (
	// deletionGap is how many times the chat's pace must pass between deletions while something else waits.
	deletionGap = 5
	// deletable is a little less than the age up to which Telegram deletes a message.
	deletable = 47 * time.Hour
)

// deletions gathers the messages that are to be deleted, so that many cost one call.
type deletions struct {
	last time.Time
	// singly counts those of a refused batch that are yet to be tried alone.
	singly      int
	unsupported bool
}

// next returns the messages to delete now, if it is their turn.
func (d *deletions) next(tx journal.Tx, now time.Time, pace time.Duration, cardWaits, messageWaits bool) (ids []int) {
	gap := deletionGap * pace
	if cardWaits { // which a deletion passes only so as not to wait for ever
		gap = max(2*gap, time.Second)
	}
	if (cardWaits || messageWaits) && now.Sub(d.last) < gap {
		return nil
	}

	doomed := tx.ToDelete(telegram.MaxDeletions)
	if len(doomed) == 0 {
		if cardWaits {
			d.last = now
		}
		return nil
	}
	d.last = now
	if d.unsupported || d.singly > 0 || now.Sub(doomed[0].Time) > deletable {
		d.singly, doomed = max(0, d.singly-1), doomed[:1]
	}
	for _, sent := range doomed {
		ids = append(ids, sent.ID)
	}
	return ids
}

// refused decides what becomes of messages that Telegram would not delete.
func (d *deletions) refused(tx journal.Tx, ids []int, fault telegram.Fault) {
	switch {
	case len(ids) == 1:
		tx.RemoveSent(ids[0])
	case fault == telegram.Unsupported:
		d.unsupported = true
	default:
		d.singly = len(ids)
	}
}

func (j *job) delete(ctx context.Context, bot *telegram.Bot) (record func(journal.Tx), err error) {
	if len(j.toDelete) == 1 {
		err = bot.Delete(ctx, j.chat(), j.toDelete[0])
	} else {
		err = bot.DeleteAll(ctx, j.chat(), j.toDelete)
	}
	return func(tx journal.Tx) {
		for _, id := range j.toDelete {
			tx.RemoveSent(id)
		}
	}, err
}
