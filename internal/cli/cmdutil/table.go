package cmdutil

import (
	"context"
	"io"
	"iter"

	"acpbot/internal/model"
	"acpbot/internal/sys/jsonarray"
	"acpbot/internal/view/termtext"
)

// pageRows is how many rows of a long list are aligned together and printed at once.
const pageRows = 200

// Table says how to print a list. An empty list is a success, and Empty is then said on stderr.
type Table[T any] struct {
	Header, Empty string
	Row           func(T) []string
}

// Print writes a list as the table, or as JSON.
func (t Table[T]) Print(f *Factory, list model.List[T]) error {
	return t.PrintPages(f, func(yield func([]T, error) bool) { yield(list, nil) })
}

// PrintPages is Print for a list that arrives in parts. After an error, JSON is left unfinished, so that no program takes it for the whole.
func (t Table[T]) PrintPages(f *Factory, pages iter.Seq2[[]T, error]) error {
	array := jsonarray.NewWriter(f.Out, func(w io.Writer, item T) error { return termtext.JSON(w, item) })
	columns, printed := termtext.NewColumns(t.Header), false
	for page, err := range pages {
		switch {
		case err != nil || len(page) == 0:
		case f.JSON:
			err = array.Add(page...)
		default:
			rows := make([][]string, len(page))
			for i, item := range page {
				rows[i] = t.Row(item)
			}
			_, err = f.Out.WriteString(columns.Align(rows))
			printed = true
		}
		if err != nil {
			return err
		}
	}

	if f.JSON {
		return array.Close()
	}
	if !printed {
		f.Note("%s", t.Empty)
	}
	return nil
}

// InPages gathers items for PrintPages. A page ends only before an item that mayBegin one.
func InPages[T any](items iter.Seq2[T, error], mayBegin func(T) bool) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var page []T
		for item, err := range items {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page) >= pageRows && mayBegin(item) {
				if !yield(page, nil) {
					return
				}
				page = page[:0]
			}
			page = append(page, item)
		}
		yield(page, nil)
	}
}

// Fetch gets a list from the host, to print or to complete from.
type Fetch[T any] func(context.Context, Call) (model.List[T], error)

// Of makes the action that fetches a list and prints it.
func (t Table[T]) Of(fetch Fetch[T]) Action {
	return func(ctx context.Context, c Call) error {
		list, err := fetch(ctx, c)
		if err != nil {
			return err
		}
		return t.Print(c.Factory, list)
	}
}
