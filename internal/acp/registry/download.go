package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/dustin/go-humanize"

	"acpbot/internal/model"
)

const maxRedirects = 10

// download is one file to fetch. what names it in an error.
type download struct {
	what, address string
	limit         int64
	timeout       time.Duration
}

// checkAddress refuses one whose answer could be changed on its way, since that answer decides what code runs.
func checkAddress(address string) error {
	parsed, err := url.Parse(address)
	if err == nil && parsed.Host != "" {
		ip, _ := netip.ParseAddr(parsed.Hostname())
		if parsed.Scheme == "https" || parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost") {
			return nil
		}
	}
	return model.Errorf(model.CodeUsage, "%q is not an https address", address).Fix("plain http is accepted only on this machine")
}

func (d download) copyTo(ctx context.Context, to io.Writer) error {
	if err := checkAddress(d.address); err != nil {
		return err
	}
	late := model.Errorf(model.CodeTimeout, "%s did not come from %s within %s", d.what, d.address, d.timeout).Fix("check your network")
	ctx, cancel := context.WithTimeoutCause(ctx, d.timeout, late)
	defer cancel()

	err := d.fetch(ctx, to)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		return refusal
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return model.Errorf(model.CodeFailed, "cannot reach %s at %s: %v", d.what, d.address, failure.Err).
			Fix("this needs a network: check yours, and HTTPS_PROXY if you use a proxy")
	}
	if err != nil {
		return model.Errorf(model.CodeFailed, "cannot download %s from %s: %v", d.what, d.address, err).Fix("try again")
	}
	return nil
}

func (d download) fetch(ctx context.Context, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address, nil)
	if err != nil {
		return err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) >= maxRedirects {
			return errors.New("too many redirects")
		}
		return checkAddress(next.URL.String())
	}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}

	size := response.ContentLength
	if size <= d.limit {
		size, err = io.Copy(to, io.LimitReader(response.Body, d.limit+1))
	}
	if size > d.limit {
		return model.Errorf(model.CodeFailed, "%s at %s is larger than the limit of %s", d.what, d.address, humanize.IBytes(uint64(d.limit))) //nolint:gosec // a constant
	}
	return err
}
