package jsonrpc

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const maxName = 1 << 10 // of a method and an id together

// Error is the error member of a response.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// message is a frame to send.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// frame is one JSON-RPC message, split but not decoded.
type frame struct {
	id, method              string // id is JSON text
	params, result, failure gjson.Result
	tooLong                 bool
}

// split finds a frame's members. Of a line that was cut short it finds those that come first.
func split(line []byte, cut bool) (f frame, ok bool) {
	if line[0] != '{' || !cut && !valid(line) {
		return f, false
	}

	f.tooLong = cut
	gjson.ParseBytes(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "jsonrpc":
			ok = value.Str == "2.0"
		case "id":
			if (value.Type == gjson.Number || value.Type == gjson.String) && json.Valid([]byte(value.Raw)) {
				f.id = strings.Clone(value.Raw)
			}
		case "method":
			f.method = value.Str
		case "params":
			f.params = value
		case "result":
			f.result = value
		case "error":
			f.failure = value
		}
		return true
	})
	return f, (ok || cut) && len(f.id)+len(f.method) <= maxName
}

// valid checks a line's syntax. gjson is several times faster at it, but recurses,
// so it gets only lines too short to nest deeply.
func valid(line []byte) bool {
	const shallow = 4 << 10
	if len(line) <= shallow {
		return gjson.ValidBytes(line)
	}
	return json.Valid(line)
}

func (f frame) outcome(method string) (gjson.Result, error) {
	switch {
	case f.tooLong:
		return gjson.Result{}, fmt.Errorf("the reply to %s is longer than %d MiB", method, MaxLine>>20)
	case f.failure.Type != gjson.Null:
		return gjson.Result{}, &Error{
			Code:    int(f.failure.Get("code").Int()),
			Message: f.failure.Get("message").String(),
			Data:    json.RawMessage(f.failure.Get("data").Raw),
		}
	}
	return f.result, nil
}

func whyMalformed(line []byte) *Error {
	const codeParse, codeInvalid = -32700, -32600
	if !valid(line) {
		return &Error{Code: codeParse, Message: "the line is not JSON; each message must be on one line"}
	}
	return &Error{Code: codeInvalid, Message: `a message must be one object, with "jsonrpc":"2.0" and a method, a result or an error`}
}

// Fits reports whether a text, once it is escaped, leaves its message within MaxLine. It may escape to six times its size.
func Fits(text string) bool {
	const envelope, longestEscape = 2 * maxName, len(`\u0000`)
	size := envelope + len(text)
	for _, b := range []byte(text) {
		switch {
		case b == '"', b == '\\', b == '\n', b == '\r', b == '\t':
			size++
		case b < ' ', b == '<', b == '>', b == '&':
			size += longestEscape - 1
		}
	}
	return size <= MaxLine
}
