package e2e

import (
	"bytes"
	"io"
	"net"
	"sync"
	"testing"
)

// wireState is what a wire does with the bytes that it is given.
type wireState int

const (
	carrying wireState = iota
	// severed closes every connection, and silent swallows all that is sent, as a sleeping laptop does.
	severed
	silent
	// deaf carries what the client sends, and none of what the host answers.
	deaf
)

// wire is a TCP relay between a client and a host.
type wire struct {
	net.Listener

	mu    sync.Mutex
	state wireState
	conns []net.Conn
	// sent is all that clients have sent.
	sent bytes.Buffer
	// deafAfter, once clients have sent more bytes than that, makes the wire deaf.
	deafAfter int
	// answersLeft, if above 0, is how many more bytes of the host's pass before their connection is cut.
	answersLeft int
}

func newWire(t *testing.T, to string) *wire {
	t.Helper()
	w := &wire{Listener: listenOnLoopback(t)}
	var copying sync.WaitGroup
	copying.Go(func() {
		for {
			near, err := w.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", to)
			if err != nil || !w.adopt(near, far) {
				near.Close()
				continue
			}
			copying.Go(func() { w.carry(far, near, true) })
			copying.Go(func() { w.carry(near, far, false) })
		}
	})
	t.Cleanup(func() {
		w.Close()
		w.set(severed)
		copying.Wait()
	})
	return w
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func (w *wire) adopt(near, far net.Conn) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state == severed {
		far.Close()
		return false
	}
	w.conns = append(w.conns, near, far)
	return true
}

func (w *wire) carry(to io.WriteCloser, from io.Reader, outward bool) {
	defer to.Close()
	for piece := make([]byte, 32<<10); ; {
		n, err := from.Read(piece)
		w.mu.Lock()
		if outward {
			if w.sent.Write(piece[:n]); w.deafAfter > 0 && w.sent.Len() > w.deafAfter {
				w.state, w.deafAfter = deaf, 0
			}
		}
		if !outward && w.answersLeft > 0 {
			if n >= w.answersLeft {
				n, err = w.answersLeft, io.EOF
			}
			w.answersLeft -= n
		}
		passes := w.state == carrying || w.state == deaf && outward
		w.mu.Unlock()
		if passes {
			_, _ = to.Write(piece[:n])
		}
		if err != nil {
			return
		}
	}
}

// set changes the state. Unless that is to silent, it ends the connections that there are.
func (w *wire) set(state wireState) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state = state; state != silent {
		for _, conn := range w.conns {
			conn.Close()
		}
		w.conns = nil
	}
}

func (w *wire) goDeafIn(size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deafAfter = w.sent.Len() + size
}

func (w *wire) cutAnswersIn(size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answersLeft = size
}

// heard is what clients have sent in plain WebSocket frames, unmasked, with the handshakes as they are.
// It holds only while one client connects at a time.
func (w *wire) heard() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var plain []byte
	for rest := w.sent.Bytes(); len(rest) > 0; {
		if bytes.HasPrefix(rest, []byte("GET ")) {
			head, after, _ := bytes.Cut(rest, []byte("\r\n\r\n"))
			plain, rest = append(plain, head...), after
			continue
		}
		size, start := int(rest[1]&0x7f), 2
		if size == 126 {
			size, start = int(rest[2])<<8|int(rest[3]), 4
		}
		for i, b := range rest[start+4:][:size] {
			plain = append(plain, b^rest[start+i%4])
		}
		rest = rest[start+4+size:]
	}
	return string(plain)
}
