package testkit

import (
	"net/http"
	"net/http/httptest"
	"time"
)

// Slow is an http.RoundTripper with no network, so that testing/synctest can run its clock.
type Slow struct {
	http.Handler
	// Delay says how long a request waits before it is handled.
	Delay func(*http.Request) time.Duration
}

// RoundTrip returns the whole response, once the handler has.
func (s Slow) RoundTrip(r *http.Request) (*http.Response, error) {
	select {
	case <-time.After(s.Delay(r)):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, r)
	return reply.Result(), nil
}
