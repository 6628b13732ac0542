package jsonrpc

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// openCall is a call of ours that waits for its reply.
type openCall struct {
	method string
	reply  chan frame
}

// Call sends a request and waits for its result. If ctx ends first, the request stays open until the peer answers.
// beforeWrite, unless nil, is called once nothing can be sent ahead of the request.
func (c *Conn) Call(ctx context.Context, method string, params any, beforeWrite func()) (gjson.Result, error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return gjson.Result{}, err
	}

	id, open := c.newCall(method)
	// A peer that is not reading holds the write until its stdin is closed.
	go c.send(message{ID: json.RawMessage(id), Method: method, Params: encoded}, beforeWrite)
	return c.await(ctx, open)
}

// Request is a call that has been sent.
type Request struct {
	conn *Conn
	id   string
	open openCall
}

// Ask sends a request in order with what Send sends, however long the peer takes to read it.
func (c *Conn) Ask(method string, params any) (Request, error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return Request{}, err
	}
	id, open := c.newCall(method)
	c.send(message{ID: json.RawMessage(id), Method: method, Params: encoded}, nil)
	return Request{c, id, open}, nil
}

// Result waits for the answer.
func (r Request) Result(ctx context.Context) (gjson.Result, error) { return r.conn.await(ctx, r.open) }

// Withdraw tells the peer that no answer is wanted, unless it has given one.
func (r Request) Withdraw() {
	r.conn.mu.Lock()
	_, open := r.conn.calls[r.id]
	delete(r.conn.calls, r.id)
	r.conn.mu.Unlock()
	if open {
		r.conn.send(message{Method: r.conn.options.CancelMethod, Params: json.RawMessage(`{"requestId":` + r.id + `}`)}, nil)
	}
}

func (c *Conn) newCall(method string) (id string, open openCall) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	id, open = strconv.FormatInt(c.lastID, 10), openCall{method, make(chan frame, 1)}
	c.calls[id] = open
	return id, open
}

func (c *Conn) await(ctx context.Context, open openCall) (gjson.Result, error) {
	method := open.method
	select {
	case f := <-open.reply:
		return f.outcome(method)
	case <-ctx.Done():
		return gjson.Result{}, context.Cause(ctx)
	case <-c.eof:
	}
	select {
	case f := <-open.reply:
		return f.outcome(method)
	default:
		return gjson.Result{}, ErrDisconnected
	}
}

// deliver hands a reply to the call that waits for it.
func (c *Conn) deliver(f frame) {
	id := strings.Trim(f.id, `"`) // our ids are numbers, which some agents echo as strings
	c.mu.Lock()
	open, ok := c.calls[id]
	delete(c.calls, id)
	c.mu.Unlock()

	if ok {
		c.options.Listener.Replied(open.method)
		open.reply <- f
	}
}

// Notify sends a notification. It gives up waiting on a peer that is not reading.
func (c *Conn) Notify(method string, params any) {
	encoded, _ := json.Marshal(params) // plain structs always encode
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.send(message{Method: method, Params: encoded}, nil)
	}()
	select {
	case <-written:
	case <-time.After(time.Second):
	}
}

// Send sends a notification, however long the peer takes to read it.
func (c *Conn) Send(method string, params any) error {
	encoded, err := json.Marshal(params)
	if err == nil {
		c.send(message{Method: method, Params: encoded}, nil)
	}
	return err
}
