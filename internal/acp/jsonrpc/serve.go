package jsonrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const maxOpenRequests = 256

// codeInternal is the code of any error that is not an *Error.
const codeInternal = -32603

// Reply computes the answer to a request. It may wait as long as it needs.
type Reply func(ctx context.Context) (any, error)

// ErrWithdrawn is the cause with which a Reply's context ends if the peer takes its request back, and not if it only goes away.
var ErrWithdrawn = fmt.Errorf("%w by the peer", context.Canceled)

// Sequel is a Reply's result, with something to do once that has been sent.
type Sequel struct {
	Result any
	Then   func()
}

// Server answers the peer's requests.
type Server interface {
	// Serve takes a request in, in wire order.
	Serve(method string, params gjson.Result) Reply
	// Answering is called for each request that Serve took, once nothing can be sent ahead of its answer.
	Answering(method string)
}

// dispatch takes in a request of the peer's, and answers it from a goroutine that holds one of the slots.
func (c *Conn) dispatch(connected context.Context, f frame) {
	if f.tooLong {
		c.respond(f.id, nil, fmt.Errorf("the request is longer than %d MiB, the limit for a message", MaxLine>>20), nil)
		return
	}
	select {
	case c.slots <- struct{}{}:
	default:
		c.respond(f.id, nil, fmt.Errorf("more than %d requests are open at once", maxOpenRequests), nil)
		return
	}

	ctx, cancel := context.WithCancelCause(connected)
	c.mu.Lock()
	c.requests[f.id] = cancel
	c.mu.Unlock()

	id, method := f.id, strings.Clone(f.method) // so that the frame can be freed
	answer := c.options.Server.Serve(method, f.params)
	c.serving.Add(1)
	c.answering.Go(func() {
		result, err := answer(ctx)
		c.mu.Lock()
		delete(c.requests, id)
		c.mu.Unlock()
		cancel(nil)
		c.serving.Done()

		if sequel, ok := result.(Sequel); ok {
			result = sequel.Result
			defer sequel.Then()
		}
		c.respond(id, result, err, func() {
			<-c.slots // not later: the peer may ask again as soon as it hears
			c.options.Server.Answering(method)
		})
	})
}

// AwaitAnswers waits, once the connection is Done, for the last answers to be written. A peer may never read them.
func (c *Conn) AwaitAnswers(patience time.Duration) {
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.answering.Wait()
	}()
	select {
	case <-written:
	case <-time.After(patience):
	}
}

// cancelRequest ends the wait for a request that the peer has withdrawn.
func (c *Conn) cancelRequest(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, open := c.requests[id]; open {
		cancel(ErrWithdrawn)
	}
}

func (c *Conn) respond(id string, result any, err error, beforeWrite func()) {
	response := message{ID: json.RawMessage(id)}
	if err == nil {
		response.Result, err = json.Marshal(result)
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		response.Error = coded
	} else if err != nil {
		response.Error = &Error{Code: codeInternal, Message: err.Error()}
	}
	c.send(response, beforeWrite)
}
