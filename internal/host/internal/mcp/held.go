package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"acpbot/internal/model"
)

// HeldCommand is the command of acpbot that calls StartHeld.
const HeldCommand = "mcp-held"

// Hold returns an entry that is fit to be written to a file. A local server's arguments and variables may
// have secrets, so they stay in the host, until the entry's program fetches them. A relay has none.
func (s *Socket) Hold(ctx context.Context, session string, entry model.StdioServer) (model.StdioServer, error) {
	if slices.Contains(entry.Env, envSocket+"="+s.Path) {
		return entry, nil
	}
	held, err := s.Offer(ctx, session, entry.Name, func(_ context.Context, conn io.ReadWriteCloser) error {
		return json.NewEncoder(conn).Encode(entry)
	})
	held.Args = []string{HeldCommand, entry.Name}
	return held, err
}

// StartHeld replaces this process with the server that the host holds under a name. It returns only if that fails.
func StartHeld(ctx context.Context, server string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	var fetched bytes.Buffer
	if err := Relay(ctx, server, strings.NewReader(""), &fetched); err != nil {
		return err
	}
	var entry model.StdioServer
	if err := json.Unmarshal(fetched.Bytes(), &entry); err != nil {
		return err
	}

	for _, pair := range entry.Env {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return Start(dir, append([]string{entry.Command}, entry.Args...))
}
