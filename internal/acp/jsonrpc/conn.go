// Package jsonrpc is JSON-RPC 2.0 over a pair of pipes, one message to a line, in bounded memory.
// The ACP SDK's own connection would close on a burst of updates or a long line, lose a reply
// that is followed by EOF, and hold 1 MiB per agent.
package jsonrpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// ErrDisconnected ends the calls that are open when the peer's output ends.
var ErrDisconnected = errors.New("the agent closed its connection")

// Listener hears from the peer in wire order: the next frame is not read until a method returns.
type Listener interface {
	Notified(method string, params gjson.Result)
	// Replied comes before the call of that method gets its reply.
	Replied(method string)
	// Dropped reports a frame longer than MaxLine.
	Dropped()
}

// Options says who handles what a Conn reads.
type Options struct {
	Server   Server
	Listener Listener
	// CancelMethod is the notification by which the peer withdraws the request that its requestId names.
	CancelMethod string
	// Strict answers a line that is no message with an error, where otherwise it is skipped: agents print all sorts on stdout.
	Strict bool
	Trace  *Tracer
	Log    *slog.Logger
}

// Conn is a connection to one peer. Its owner must call Read.
type Conn struct {
	options Options

	writing sync.Mutex
	out     io.Writer

	// slots has an element for each of the peer's requests that is open.
	slots chan struct{}
	// serving counts those whose answers are being worked out, and answering those that have yet to be sent too.
	serving, answering sync.WaitGroup
	// eof closes when the input ends, and done once the peer's requests have been dealt with too.
	eof, done chan struct{}
	lastFrame atomic.Pointer[time.Time]

	mu       sync.Mutex
	lastID   int64
	calls    map[string]openCall
	requests map[string]context.CancelCauseFunc
}

// New returns a connection that writes to out.
func New(out io.Writer, options Options) *Conn {
	return &Conn{
		options:  options,
		out:      out,
		slots:    make(chan struct{}, maxOpenRequests),
		eof:      make(chan struct{}),
		done:     make(chan struct{}),
		calls:    map[string]openCall{},
		requests: map[string]context.CancelCauseFunc{},
	}
}

// Done closes when Read returns.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Silence is the time since a frame last went either way.
func (c *Conn) Silence() time.Duration { return time.Since(*c.lastFrame.Load()) }

// Serving reports whether the peer waits for an answer.
func (c *Conn) Serving() bool { return len(c.slots) > 0 }

// Read handles frames until EOF, then withdraws the peer's open requests and waits for their handlers.
func (c *Conn) Read(in io.Reader) {
	defer close(c.done)
	defer c.serving.Wait()
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	defer close(c.eof)

	lines := newLineReader(in)
	for {
		line, tooLong, err := lines.next()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > 0 {
			c.receive(connected, line, tooLong)
		}
		if err != nil {
			return
		}
	}
}

func (c *Conn) receive(connected context.Context, line []byte, tooLong bool) {
	c.lastFrame.Store(new(time.Now()))
	f, ok := split(line, tooLong)
	if ok && !tooLong {
		c.options.Trace.message(received, line)
	} else {
		c.options.Trace.text(skipped, line)
	}
	if tooLong {
		c.options.Listener.Dropped()
	}

	switch {
	case c.options.Strict && (!ok || f.method == "" && !f.result.Exists() && !f.failure.Exists()):
		c.respond(cmp.Or(f.id, "null"), nil, whyMalformed(line), nil)
	case !ok:
		c.options.Log.Debug("skipped a line that is not JSON-RPC", "bytes", len(line))
	case f.method == "":
		c.deliver(f)
	case f.id != "":
		c.dispatch(connected, f)
	case tooLong:
	case f.method == c.options.CancelMethod:
		c.cancelRequest(f.params.Get("requestId").Raw)
	default:
		c.options.Listener.Notified(f.method, f.params)
	}
}

// send writes a frame. If that fails the peer has gone, which the reader finds out.
// beforeWrite, unless nil, is called once nothing can be sent ahead of the frame, and before the peer can read it.
func (c *Conn) send(m message, beforeWrite func()) {
	m.Version = "2.0"
	line, err := json.Marshal(m)

	c.writing.Lock()
	defer c.writing.Unlock()
	c.lastFrame.Store(new(time.Now()))
	if beforeWrite != nil {
		beforeWrite()
	}

	if err == nil {
		c.options.Trace.message(sent, line)
		_, err = c.out.Write(append(line, '\n'))
	}
	if err != nil {
		c.options.Log.Debug("could not write to the agent", "error", err)
	}
}
