package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// Conn calls one host, on this machine or another. It connects when it is used, and is safe for concurrent use.
type Conn struct {
	surface string
	// Exactly one of local and remote is set.
	local  *local
	remote *remote
	// hurried keeps the wait for a remote host short, because others are being asked too.
	hurried bool
}

// Host names the host. It is empty for this machine's.
func (c *Conn) Host() string {
	if c.remote == nil {
		return ""
	}
	return c.remote.name
}

// Status describes the host.
func (c *Conn) Status(ctx context.Context) (api.Status, error) {
	return call(ctx, c, api.GetStatus, api.None{})
}

// Snapshot returns the host's sessions and waiting approvals, with the event that they are current to.
func (c *Conn) Snapshot(ctx context.Context) (model.Snapshot, error) {
	return call(ctx, c, api.GetSnapshot, api.None{})
}

// withoutAutostart returns a connection that fails with noHost rather than start a host.
func (c *Conn) withoutAutostart(noHost error) *Conn {
	if c.local == nil {
		return c
	}
	options := c.local.Options
	options.NoHost = noHost
	options.KeepAlive = false // it has a pool of its own, which nothing would close
	return &Conn{surface: c.surface, local: newLocal(options)}
}

type userKey struct{}

// As has the audit log put a user's name to the calls that are made with the result.
func As(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// call makes one call of a route. names fill the wildcards of its path.
func call[In, Out any](ctx context.Context, c *Conn, route api.Route[In, Out], in In, names ...string) (result Out, err error) {
	body, err := open(ctx, c, route, in, names...)
	if err != nil {
		return result, err
	}
	defer body.Close()

	if err := json.NewDecoder(body).Decode(&result); err != nil {
		return result, c.explainLoss(ctx, err)
	}
	if c.remote != nil {
		c.remote.notes.learn(result)
		api.Qualify(&result, c.Host())
	}
	return result, nil
}

// open makes a request, and returns the body of the response if that is a success.
func open[In, Out any](ctx context.Context, c *Conn, route api.Route[In, Out], in In, names ...string) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, route.Method, route.PathFor(names...), in)
	if err != nil {
		return nil, err
	}

	var response *http.Response
	if c.remote != nil {
		response, err = c.remote.do(request, c.hurried)
	} else {
		response, err = c.local.do(request)
	}
	switch {
	case err != nil:
		return nil, c.explainLoss(ctx, err)
	case response.StatusCode != http.StatusOK:
		defer response.Body.Close()
		return nil, c.nameHost(readFailure(response))
	}
	return response.Body, nil
}

func (c *Conn) newRequest(ctx context.Context, method, path string, in any) (*http.Request, error) {
	var body bytes.Buffer
	switch input := in.(type) {
	case api.None:
	case api.Query:
		path += "?" + input.Values().Encode()
	default:
		if c.remote != nil {
			input = api.Withhold(input)
		}
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(input); err != nil {
			return nil, err
		}
	}

	request, err := http.NewRequestWithContext(ctx, method, "http://acpbot"+path, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set(api.HeaderVersion, model.Version())
	request.Header.Set(api.HeaderSurface, c.surface)
	if user, named := ctx.Value(userKey{}).(string); named {
		request.Header.Set(api.HeaderUser, url.PathEscape(user))
	}
	return request, nil
}

func readFailure(response *http.Response) error {
	var failure api.Failure
	err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&failure)
	if err != nil || failure.Error == nil {
		return model.Errorf(model.CodeVersion, "the host answered %s, which acpbot %s does not understand", response.Status, model.Version()).
			Fix("it may be another version: %s", api.ReplaceHost)
	}
	return failure.Error
}

// explainLoss explains a failure of the connection.
func (c *Conn) explainLoss(ctx context.Context, err error) error {
	own, isOwn := errors.AsType[*model.Error](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case isOwn:
		return c.nameHost(own)
	case c.remote != nil:
		return c.nameHost(errLostLink)
	}
	return errLostHost
}

// nameHost says which host an error concerns, if that is a remote one.
func (c *Conn) nameHost(err error) error {
	if c.remote == nil {
		return err
	}
	if model.HasCode(err, model.CodeNoHost) { // it is stopping
		err = model.Errorf(model.CodeHostDown, "%v", err).Fix(wakeIt)
	}
	if own, ok := err.(*model.Error); ok && own.Reason != "" { //nolint:errorlint // one that the host has just sent
		api.Qualify(&own.About, c.Host())
	}
	if model.HasCode(err, model.CodeHostDown) {
		return fmt.Errorf("host %s is down: %w", c.Host(), err)
	}
	return fmt.Errorf("host %s: %w", c.Host(), err)
}
