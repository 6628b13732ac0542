package telegram

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-telegram/bot"
)

// Download copies a file that a user sent.
func (b *Bot) Download(ctx context.Context, fileID string, to io.Writer) error {
	file, err := call(ctx, b, callTimeout, b.api.GetFile, &bot.GetFileParams{FileID: fileID})
	if err != nil {
		return err
	}
	if filepath.IsAbs(file.FilePath) {
		return b.copyLocal(file.FilePath, to)
	}

	ctx, cancel := context.WithTimeout(ctx, fileTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.api.FileDownloadLink(file), nil)
	if err != nil {
		return b.explain(err)
	}
	response, err := b.web.Do(request)
	if err != nil {
		return b.explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return &Error{Fault: Outage, Text: "the download was answered with " + response.Status}
	}
	_, err = io.Copy(to, response.Body)
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		return &Error{Fault: Refused, Text: "file is too big"}
	}
	return b.explain(err)
}

// copyLocal reads a file that a local Bot API server has saved. Such a server keeps a folder for each bot, named
// after its token. Nothing outside that is read, or any server could have any file of this machine's given to an agent.
func (b *Bot) copyLocal(path string, to io.Writer) error {
	folder := "/" + string(b.token) + "/"
	root, name, found := strings.Cut(path, folder)
	if !found {
		return &Error{Fault: Refused, Text: "the Bot API server names a file outside this bot's folder"}
	}
	file, err := os.OpenInRoot(root+folder, name)
	if err != nil {
		return &Error{Fault: Refused, Text: "the Bot API server keeps it where acpbot cannot read: " + b.explain(err).Error()}
	}
	defer file.Close()

	size, err := io.Copy(to, io.LimitReader(file, MaxDownload+1))
	if size > MaxDownload {
		return &Error{Fault: Refused, Text: "file is too big"}
	}
	return b.explain(err)
}
