package netproxy

import (
	"bufio"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"acpbot/internal/sys/hostset"
)

// Whatever a program in the sandbox sends, the address that is asked about must be the one that would be dialled.
func FuzzDestination(f *testing.F) {
	for _, seed := range []string{
		"CONNECT example.com:443", "CONNECT [::1]:80", "CONNECT /path", "CONNECT a@b:1", "GET http://a@B.example./x", "GET https://a:0",
		"GET /", "GET ws://a:080", "GET http://[fe80::1%25eth0]/", "GET http://a%2eb/", "GET http:a", "GET http://0x7f.1/",
	} {
		f.Add(seed + " HTTP/1.1\r\nHost: other.example\r\n\r\n")
	}
	f.Fuzz(func(t *testing.T, sent string) {
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(sent)))
		if err != nil {
			return
		}
		address, ok := destination(request)
		if !ok {
			return
		}
		dialled := url.URL{Host: address.String()}
		again, err := hostset.ParseAddress(net.JoinHostPort(dialled.Hostname(), dialled.Port()))
		if err != nil || again != address || strings.ContainsAny(address.String(), " \r\n@/%") {
			t.Fatalf("asked about %#v, and would dial %#v: %v", address, again, err)
		}
	})
}

// The user's own proxy may answer anything. Only a 2xx opens a tunnel, and no byte after its header is taken.
func FuzzAnswerOfTheUsersProxy(f *testing.F) {
	for _, seed := range []string{"HTTP/1.1 200 OK\r\n\r\nhello", "HTTP/1.0 407 No\r\nContent-Length: 2\r\n\r\nno", "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		conn := &recorded{Reader: strings.NewReader(answer)}
		if askForTunnel(conn, nil, hostset.Address{Host: "a", Port: 1}) != nil {
			return
		}
		header := answer[:len(answer)-conn.Len()]
		if words := strings.Fields(header); !strings.HasPrefix(words[1], "2") || !strings.HasSuffix(strings.ReplaceAll(header, "\r", ""), "\n\n") {
			t.Fatalf("took %q for a yes", header)
		}
	})
}

// recorded is a connection that says what it was given, and drops what it is sent.
type recorded struct {
	net.Conn
	*strings.Reader
}

func (r *recorded) Read(into []byte) (int, error) { return r.Reader.Read(into) }
func (*recorded) Write(sent []byte) (int, error)  { return len(sent), nil }
