// Package jsonarray writes and reads a JSON array one element at a time, so that a long one is never in memory.
package jsonarray

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
)

// Writer writes an array on one line.
type Writer[T any] struct {
	to     io.Writer
	encode func(io.Writer, T) error
	buffer bytes.Buffer
	begun  bool
}

// NewWriter takes an encode that ends each element with a newline, as json.Encoder does.
func NewWriter[T any](to io.Writer, encode func(io.Writer, T) error) *Writer[T] {
	return &Writer[T]{to: to, encode: encode}
}

// Begun reports whether anything has been written.
func (w *Writer[T]) Begun() bool { return w.begun }

// Add writes some elements at once.
func (w *Writer[T]) Add(items ...T) error {
	for _, item := range items {
		if w.begun {
			w.buffer.WriteByte(',')
		} else {
			w.buffer.WriteByte('[')
		}
		w.begun = true
		if err := w.encode(&w.buffer, item); err != nil {
			return err
		}
		w.buffer.Truncate(w.buffer.Len() - 1)
	}
	_, err := w.buffer.WriteTo(w.to)
	return err
}

// Close ends the array and its line.
func (w *Writer[T]) Close() error {
	end := "]\n"
	if !w.begun {
		end = "[]\n"
	}
	_, err := io.WriteString(w.to, end)
	return err
}

// Read yields the elements of an array. One that is cut short ends in an error.
func Read[T any](from io.Reader) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		decoder := json.NewDecoder(from)
		err := expect(decoder, '[')
		for err == nil && decoder.More() {
			var item T
			if err = decoder.Decode(&item); err == nil && !yield(item, nil) {
				return
			}
		}
		if err == nil {
			err = expect(decoder, ']')
		}
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

func expect(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return fmt.Errorf("found %v in place of %v", token, want)
	}
	return err
}
