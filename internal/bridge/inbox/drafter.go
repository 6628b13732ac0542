package inbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/speech"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/config"
	"acpbot/internal/model"
)

// downloadRetryWindow is how long a file is tried for before the operator is asked to send it again.
const downloadRetryWindow = 10 * time.Minute

// incoming is a file in a message.
type incoming struct {
	id, name string
	size     int64
}

func fileOf(m *models.Message) (incoming, bool) {
	switch {
	case len(m.Photo) > 0:
		largest := m.Photo[len(m.Photo)-1]
		return incoming{largest.FileID, "photo.jpg", int64(largest.FileSize)}, true
	case m.Document != nil:
		return incoming{m.Document.FileID, m.Document.FileName, m.Document.FileSize}, true
	case m.Voice != nil:
		return incoming{m.Voice.FileID, "voice.ogg", m.Voice.FileSize}, true
	case m.Audio != nil:
		return incoming{m.Audio.FileID, cmp.Or(m.Audio.FileName, "audio.mp3"), m.Audio.FileSize}, true
	case m.Video != nil:
		return incoming{m.Video.FileID, cmp.Or(m.Video.FileName, "video.mp4"), m.Video.FileSize}, true
	case m.VideoNote != nil:
		return incoming{m.VideoNote.FileID, "video.mp4", int64(m.VideoNote.FileSize)}, true
	}
	return incoming{}, false
}

// Drafter makes a draft of a message: it downloads the files and transcribes the voice.
type Drafter struct {
	Bot     *telegram.Bot
	Journal *journal.Journal
	Config  *config.Source
	// Root holds a folder of downloads for each update.
	Root string
}

// Downloads is the folder of an update's files.
func (d *Drafter) Downloads(u *Update) string {
	return filepath.Join(d.Root, strconv.FormatInt(u.Received.ID, 10))
}

// Compose sets an update's Draft from its parts, or says why they cannot be used. After err it is worth another try.
// isPrompt is false for a command or an answer.
func (d *Drafter) Compose(ctx context.Context, u *Update, hasSession, isPrompt bool) (refusal, err error) {
	draft, heard := &journal.Draft{}, ""
	for _, piece := range u.Parts() {
		part := PartOf(piece.Target)
		files := richFiles(piece.Target)
		if file, attached := fileOf(piece.Target); attached {
			files = []incoming{file}
		}
		var err error
		switch {
		case piece.Target.Voice != nil:
			var spoken string
			spoken, err = d.transcribe(ctx, u, files[0])
			part.Text, heard = chat.Lines(part.Text, spoken), chat.Lines(heard, spoken)
		case len(files) > 0 && !hasSession:
			err = model.Errorf(model.CodeUsage, "A file needs a session to go to.").
				Fix("Start one with /new or open one with /sessions, and send it there.")
		case len(files) > 0:
			err = d.attach(ctx, u, draft, files)
		case part.Text == "":
			err = model.Errorf(model.CodeUsage, "That kind of message cannot be passed on.").
				Fix("Send text, a photo, a file or a voice message.")
		}
		if worthRetrying(ctx, u, err) {
			return nil, err
		}
		if err != nil {
			return err, nil
		}
		draft.Parts = append(draft.Parts, part)
	}

	var fetched bool
	if replied := u.RepliedTo(); replied != nil {
		draft.Quote = chat.Lines(originOf(replied), appearance(replied))
		_, fetched = fileOf(replied)
		if fetched && (isPrompt || len(draft.Files) > 0) {
			err = d.addRepliedFile(ctx, u, draft, replied, hasSession)
		}
	}
	if err != nil {
		return nil, err
	}

	u.Draft = draft
	if len(u.more) == 0 && len(draft.Files) == 0 && heard == "" && !fetched {
		return nil, nil // a second try would make the same
	}
	return nil, d.Journal.Publish(func(tx journal.Tx) {
		for _, piece := range u.more { // the stored draft stands for them from now on
			tx.Handled(piece.Received.ID)
		}
		tx.PutReceived(u.Received)
		if heard != "" {
			chat.Post(tx, u.Address(), chat.Say("🎙 %s", chat.Prose(model.Head(heard, chat.MaxText-10))))
		}
	})
}

// worthRetrying reports whether a file that could not be fetched may yet be.
func worthRetrying(ctx context.Context, u *Update, err error) bool {
	_, final := errors.AsType[*model.Error](err)
	return err != nil && (ctx.Err() != nil || !final && time.Since(u.takenUp()) < downloadRetryWindow)
}

// addRepliedFile gives a draft the file that it replies to: the words of a voice message if they can be had, or else the file.
// Without keep it is not attached. One that cannot be had costs the prompt only that.
func (d *Drafter) addRepliedFile(ctx context.Context, u *Update, draft *journal.Draft, replied *models.Message, keep bool) error {
	file, _ := fileOf(replied)
	if replied.Voice != nil {
		if spoken, err := d.transcribe(ctx, u, file); err == nil {
			draft.Quote = chat.Lines(draft.Quote, spoken)
			return nil
		}
	}
	if !keep {
		return nil
	}
	switch err := d.attach(ctx, u, draft, []incoming{file}); {
	case worthRetrying(ctx, u, err):
		return err
	case err != nil:
		draft.Quote = chat.Lines(draft.Quote, "(Telegram did not hand over this file, so it is not attached.)")
	}
	return nil
}

// attach downloads files for a draft. Each gets a folder of its own, since their names may be the same.
func (d *Drafter) attach(ctx context.Context, u *Update, draft *journal.Draft, files []incoming) error {
	for _, file := range files {
		path, err := d.download(ctx, u, file, strconv.Itoa(len(draft.Files)))
		if err != nil {
			return err
		}
		draft.Files = append(draft.Files, path)
	}
	return nil
}

func (d *Drafter) download(ctx context.Context, u *Update, file incoming, folder string) (string, error) {
	name := chat.SafeName(file.name)
	tooBig := model.Errorf(model.CodeUsage,
		"%s is larger than %d MiB, the most that Telegram gives a bot, so nothing was sent to the agent.",
		name, telegram.MaxDownload>>20).
		Fix("Put it on the machine another way, and name its path.")
	if file.size > telegram.MaxDownload {
		return "", tooBig
	}
	path := filepath.Join(d.Downloads(u), folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	saved, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}

	err = cmp.Or(d.Bot.Download(ctx, file.id, saved), saved.Close())
	switch {
	case telegram.FaultOf(err) != telegram.Refused:
		return path, err
	case strings.Contains(err.Error(), "too big"):
		return "", tooBig
	}
	return "", model.Errorf(model.CodeFailed, "Telegram would not hand over %s: %v", name, err).Fix("Send it again.")
}

func (d *Drafter) transcribe(ctx context.Context, u *Update, file incoming) (string, error) {
	const folder = "voice"
	defer os.Remove(d.Downloads(u)) // unless it holds other files of the prompt
	defer os.RemoveAll(filepath.Join(d.Downloads(u), folder))
	path, err := d.download(ctx, u, file, folder)
	if err != nil {
		return "", err
	}
	heard, err := speech.New(d.Config.Current().Speech).Transcribe(ctx, path)
	if err != nil {
		return "", model.AsError(err)
	}
	return strings.TrimLeft(heard, "/"), nil // a transcript is never a command
}
