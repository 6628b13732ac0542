package journal

import (
	"context"
	"time"

	"acpbot/internal/bridge/wake"
	"acpbot/internal/sys/sqlite"
)

// Prepare does the slow work for each entry of a rank that cannot be sent yet, oldest first, until ctx ends.
// The work returns what is to be posted in the entry's place.
func (j *Journal) Prepare(ctx context.Context, rank Rank, work func(Outgoing) (post func(Tx))) {
	for ctx.Err() == nil {
		var out Outgoing
		var found bool
		err := j.Write(func(tx Tx) {
			out, found = sqlite.One[Outgoing](tx.db, selectOutgoing+"WHERE rank = ? ORDER BY id LIMIT 1", rank)
		})
		if found {
			post := work(out)
			err = j.Publish(func(tx Tx) {
				if ctx.Err() == nil && tx.Take(out.ID) { // work that was cut short is done again after a restart
					post(tx)
				}
			})
		}

		LogFailure(err)
		if err != nil {
			wake.Pause(ctx, time.Second)
		} else if !found {
			j.preparers[rank].Await(ctx, time.Time{})
		}
	}
}
