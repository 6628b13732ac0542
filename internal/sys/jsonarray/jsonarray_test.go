package jsonarray

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
)

func read(text string) (items []string, err error) {
	for item, err := range Read[string](strings.NewReader(text)) {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

func TestOnlyAWholeArrayIsReadWithoutAnError(t *testing.T) {
	for _, want := range [][]string{nil, {"a"}, {"a", "]", "b\n"}} {
		var text strings.Builder
		w := NewWriter(&text, func(w io.Writer, item string) error { return json.NewEncoder(w).Encode(item) })
		for page := range slices.Chunk(want, 2) {
			if err := w.Add(page...); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}

		if got, err := read(text.String()); err != nil || !slices.Equal(got, want) || strings.Count(text.String(), "\n") != 1 {
			t.Errorf("%q gave %q, %v", text.String(), got, err)
		}
		for cut := range text.Len() - 1 {
			if _, err := read(text.String()[:cut]); err == nil {
				t.Errorf("%q was taken for whole", text.String()[:cut])
			}
		}
	}
}
