package client

import (
	"context"
	"io"
	"iter"
	"slices"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/model"
	"acpbot/internal/sys/jsonarray"
)

// source is one host's part of a long list.
type source[T any] struct {
	conn *Conn
	next func() (T, error, bool)
	head T
}

// stream is gatherWith for a list that may be too long to hold. It yields the items as they arrive, and ends at the first error.
func stream[In, T any](
	ctx context.Context, f *Fleet, route api.Route[In, model.List[T]], session string, query func(name string) In, age func(T) time.Time,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		conns, name, err := f.scope(ctx, session)
		if err != nil {
			yield(none, err)
			return
		}

		in := query(name)
		bodies, errs := inParallel(conns, func(conn *Conn) (io.ReadCloser, error) { return open(ctx, conn, route, in) })
		var sources []*source[T]
		for i, conn := range conns {
			if errs[i] == nil {
				next, stop := iter.Pull2(readList[T](ctx, conn, bodies[i]))
				defer bodies[i].Close()
				defer stop()
				sources = append(sources, &source[T]{conn: conn, next: next})
			} else if err == nil {
				err = f.leaveOut(ctx, conn, len(conns), errs[i])
			}
		}
		if err == nil {
			err = merge(sources, age, yield, func(conn *Conn, err error) error { return f.leaveOut(ctx, conn, len(conns), err) })
		}
		if err != nil {
			yield(none, err)
		}
	}
}

// merge yields the oldest of the sources' next items, until none is left. failed says whether the loss of one is an error.
func merge[T any](waiting []*source[T], age func(T) time.Time, yield func(T, error) bool, failed func(*Conn, error) error) error {
	var ready []*source[T]
	for {
		for _, s := range waiting {
			head, err, more := s.next()
			if s.head = head; more && err == nil {
				ready = append(ready, s)
			} else if err := failed(s.conn, err); err != nil {
				return err
			}
		}
		if len(ready) == 0 {
			return nil
		}

		oldest := 0
		for i, s := range ready {
			if age(s.head).Before(age(ready[oldest].head)) {
				oldest = i
			}
		}
		waiting = append(waiting[:0], ready[oldest])
		ready = slices.Delete(ready, oldest, oldest+1)
		if !yield(waiting[0].head, nil) {
			return nil
		}
	}
}

// readList is the second half of call, for one item at a time.
func readList[T any](ctx context.Context, c *Conn, body io.Reader) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		items := jsonarray.Read[T](body)
		if c.remote != nil {
			items = learnAlong(c.remote.notes, items)
		}
		for item, err := range items {
			if err != nil {
				yield(item, c.explainLoss(ctx, err))
				return
			}
			if api.Qualify(&item, c.Host()); !yield(item, nil) {
				return
			}
		}
	}
}
