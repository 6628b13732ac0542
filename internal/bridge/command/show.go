package command

import (
	"bytes"
	"context"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// showCommand sends a file that the session's agent could read: as text if it is short, as a photo, or else as it is.
func showCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	name := strings.Trim(r.Args, "\"“”'‘’`")
	if name == "" {
		return r.askFor("Send the file's path.", r.repeat("", "").Action)
	}
	file, err := r.env.Fleet.Sessions().OpenFile(ctx, r.Session, name)
	if err != nil {
		return chat.Screen{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, telegram.MaxUpload+1))

	const room = chat.MaxText - 400 // the rest is for its name
	isShortText := len(data) <= utf8.UTFMax*room && utf8.Valid(data) && !bytes.ContainsRune(data, 0)
	switch {
	case err != nil:
		return chat.Screen{}, err
	case len(data) > telegram.MaxUpload:
		return chat.Screen{}, model.Errorf(model.CodeUsage, "That file is over %d MB, the most that a bot may send.", telegram.MaxUpload/1_000_000)
	case len(bytes.TrimSpace(data)) == 0:
		return chat.Say("%s is empty.", chat.Code(name)), nil
	case isShortText:
		text := view.Exact(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
		if chat.Size(text) <= room {
			language := strings.TrimPrefix(path.Ext(chat.SafeName(name)), ".")
			return chat.Say("%s\n%s", chat.Code(name), chat.Pre(language, text)), nil
		}
	}
	return chat.Screen{HTML: chat.Code(name), File: &telegram.File{Kind: telegram.KindOf(data), Name: chat.SafeName(name), Data: data}}, nil
}
