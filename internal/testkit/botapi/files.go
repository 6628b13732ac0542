package botapi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	_ "image/gif" // the formats that a photo may have
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	maxPhoto      = 10_000_000
	maxPhotoSides = 10_000
	maxPhotoRatio = 20
	maxDownload   = 20 << 20
)

// Download stands for the method in a Call that fetches a file.
const Download = "download"

// FileKind says how a file is shown.
type FileKind string

// The kinds of file.
const (
	Document FileKind = "document"
	Photo    FileKind = "photo"
	Voice    FileKind = "voice"
)

// File is a message's attachment; Kind is empty if there is none. Copies of a message share Data.
type File struct {
	Kind FileKind
	Name string
	Data []byte
}

// Upload is a file that a user sends.
type Upload struct {
	Name, MIME string
	Data       []byte
	Caption    string
	// Album is the media_group_id.
	Album string
	// Size is declared in place of the length of Data, unless it is zero.
	Size int64
	// Gate, if there is one, holds the download until it is closed.
	Gate <-chan struct{}
}

func (u Upload) size() int64 { return cmp.Or(u.Size, int64(len(u.Data))) }

type fileBody []byte

func (s *Server) keep(upload Upload) (id string) {
	id = fmt.Sprint("file_", len(s.files)+1)
	s.files[id] = upload
	return id
}

func (s *Server) attach(wire *wireMessage, m *message) {
	upload := s.files[m.fileID]
	file := wireFile{ID: m.fileID, UniqueID: "u" + m.fileID, Size: upload.size()}
	switch m.File.Kind {
	case Document:
		file.Name, file.MIME = upload.Name, upload.MIME
		wire.Document = &file
	case Voice:
		file.MIME, file.Duration = cmp.Or(upload.MIME, "audio/ogg"), 1
		wire.Voice = &file
	case Photo: // smallest first; a bot that takes the wrong one cannot fetch it
		file.Width, file.Height = 1280, 960
		wire.Photo = []wireFile{{ID: "thumbnail", UniqueID: "thumbnail", Size: 1, Width: 90, Height: 68}, file}
	}
}

func (s *Server) sendDocument(req *request) (any, *failure) { return s.sendFile(req, Document) }
func (s *Server) sendPhoto(req *request) (any, *failure)    { return s.sendFile(req, Photo) }
func (s *Server) sendVoice(req *request) (any, *failure)    { return s.sendFile(req, Voice) }

func (s *Server) sendFile(req *request, kind FileKind) (any, *failure) {
	file, sent := req.uploads[string(kind)]
	file.Kind = kind
	switch {
	case !sent:
		return nil, malformed("there is no %s in the request", kind)
	case len(file.Data) == 0:
		return nil, malformed("file must be non-empty")
	case len(file.Data) > maxUpload:
		return nil, tooLarge()
	case kind == Voice && !isVoice(file.Data):
		return nil, malformed("a voice message must be OGG/Opus, MP3 or M4A")
	case kind == Photo:
		if failed := checkPhoto(file.Data); failed != nil {
			return nil, failed
		}
	}
	return s.send(req, "caption", file)
}

var voiceHeader = regexp.MustCompile(`(?s)^(OggS.*OpusHead|ID3|.{4}ftyp)`)

func isVoice(data []byte) bool {
	mpegFrame := len(data) > 1 && data[0] == 0xff && data[1]&0xe6 == 0xe2
	return mpegFrame || voiceHeader.Match(data[:min(len(data), 64)])
}

func checkPhoto(data []byte) *failure {
	if len(data) > maxPhoto {
		return malformed("file of size %d bytes is too big for a photo", len(data))
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return malformed("IMAGE_PROCESS_FAILED")
	}
	if size.Width+size.Height > maxPhotoSides || max(size.Width, size.Height) > maxPhotoRatio*min(size.Width, size.Height) {
		return malformed("PHOTO_INVALID_DIMENSIONS")
	}
	return nil
}

func (s *Server) getFile(req *request) (any, *failure) {
	id := req.values["file_id"]
	upload, found := s.files[id]
	if !found {
		return nil, malformed("invalid file_id")
	}
	if upload.size() > maxDownload {
		return nil, stale("file is too big")
	}
	file := wireFile{ID: id, UniqueID: "u" + id, Size: upload.size(), Path: "files/" + id + safeExtension.FindString(upload.Name)}
	if s.filesDir == "" {
		return file, nil
	}
	file.Path = filepath.Join(s.filesDir, Token, file.Path)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file.Path), 0o700), os.WriteFile(file.Path, upload.Data, 0o600)); err != nil {
		return nil, &failure{status: http.StatusInternalServerError, description: err.Error()}
	}
	return file, nil
}

// KeepFilesIn makes this a local Bot API server, whose getFile saves a file under dir and names its absolute path.
func (s *Server) KeepFilesIn(dir string) { s.change(func() { s.filesDir = dir }) }

// Keep stores a file for a message that is written as JSON, and returns its file_id.
func (s *Server) Keep(upload Upload) (id string) {
	s.change(func() { id = s.keep(upload) })
	return id
}

var safeExtension = regexp.MustCompile(`\.\w+$`)

func (s *Server) download(ctx context.Context, filePath string) (any, *failure) {
	s.mu.Lock()
	upload, found := s.files[strings.TrimSuffix(strings.TrimPrefix(filePath, "files/"), path.Ext(filePath))]
	s.mu.Unlock()
	if !found || upload.size() > maxDownload {
		return nil, &failure{status: http.StatusNotFound, description: "Not Found", malformed: true}
	}
	if upload.Gate != nil {
		select {
		case <-upload.Gate:
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		case <-s.closed:
			panic(http.ErrAbortHandler)
		}
	}
	return fileBody(upload.Data), nil
}
