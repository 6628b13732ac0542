package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// Limits on what an agent sends. Those on one photo or file are Telegram's.
const (
	megabyte     = 1_000_000
	maxPhoto     = 10 * megabyte
	maxSentFile  = 50 * megabyte
	maxSentFiles = 500 * megabyte
)

var (
	photoTypes = []string{"image/jpeg", "image/png", "image/webp", "image/gif"}
	errNoRoom  = model.Errorf(model.CodeConflict, "the files that this session has sent would pass %d MB", maxSentFiles/megabyte)
)

// Sent holds the copies of the files that agents have sent to the user.
type Sent struct {
	// Dir has a folder for each session. It is in the state folder, where no agent can change what it has sent.
	Dir string
	// adding is held while a copy is made, so that a session's files together keep to their limit.
	adding sync.Mutex
}

// Copy keeps a file that an agent sends as a photo or a file, and describes the copy.
func (s *Sent) Copy(session string, kind model.SentKind, path string) (model.Sent, error) {
	file, err := workspace.Open(path)
	if err != nil {
		return model.Sent{}, err
	}
	defer file.Close()
	size, err := checkSendable(file, kind)
	if err != nil {
		return model.Sent{}, err
	}

	sent := model.Sent{Kind: kind, Size: size, File: newID()}
	err = s.add(session, sent, file)
	switch {
	case errors.Is(err, errNoRoom):
		return sent, errNoRoom.Fix("tell the user where it is")
	case err != nil:
		return sent, fmt.Errorf("cannot keep a copy of %s: %w", path, err)
	}
	return sent, nil
}

// Keep stores a file that came inside a reply, and so is nowhere else.
func (s *Sent) Keep(session, name string, content []byte) (model.Sent, error) {
	ending := regexp.MustCompile(`\.\w{1,10}$`).FindString(name) // so that the user can open the copy where it is
	sent := model.Sent{Kind: model.SentFile, Name: name, Size: int64(len(content)), File: newID() + ending}
	sent.Path = filepath.Join(s.Dir, session, sent.File)
	if isPhoto(content, sent.Size) {
		sent.Kind = model.SentPhoto
	}
	return sent, s.add(session, sent, bytes.NewReader(content))
}

func (s *Sent) add(session string, sent model.Sent, content io.Reader) error {
	s.adding.Lock()
	defer s.adding.Unlock()
	total := sent.Size
	eachFile(filepath.Join(s.Dir, session), func(_ string, kept fs.FileInfo) { total += kept.Size() })
	if total > maxSentFiles {
		return errNoRoom
	}
	return save(filepath.Join(s.Dir, session, sent.File), content, sent.Size)
}

// Open opens one of a session's copies.
func (s *Sent) Open(session, id string) (*os.File, error) {
	file, err := os.OpenInRoot(filepath.Join(s.Dir, session), id)
	if err != nil {
		return nil, model.Errorf(model.CodeNotFound, "session %s has no sent file %q", session, id).
			Fix("a copy is kept as long as the transcript")
	}
	return file, nil
}

// Remove deletes all of a session's copies.
func (s *Sent) Remove(session string) error { return os.RemoveAll(filepath.Join(s.Dir, session)) }

// checkSendable returns the size of a file that can be sent as kind.
func checkSendable(file *os.File, kind model.SentKind) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0)

	switch {
	case info.Size() == 0:
		return 0, model.Errorf(model.CodeUsage, "the file is empty").Fix("write it before you send it")
	case kind == model.SentPhoto && !isPhoto(start[:n], info.Size()):
		return 0, model.Errorf(model.CodeUsage, "a photo must be a JPEG, PNG, WebP or GIF of %d MB at most", maxPhoto/megabyte).
			Fix("use telegram_send_file")
	case info.Size() > maxSentFile:
		return 0, model.Errorf(model.CodeUsage, "the file is larger than %d MB", maxSentFile/megabyte).
			Fix("compress or split it, or tell the user where it is")
	}
	return info.Size(), nil
}

func isPhoto(start []byte, size int64) bool {
	return size <= maxPhoto && slices.Contains(photoTypes, workspace.ContentType(start))
}

func newID() string { return model.ShortID() + model.ShortID() }

func save(path string, content io.Reader, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}

	_, err = io.CopyN(file, content, size)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

func eachFile(dir string, visit func(string, fs.FileInfo)) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return nil
	})
}
