package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"acpbot/internal/model"
)

// MaxFileSize bounds the files that are read, compared or replaced.
const MaxFileSize = 64 << 20

// ReadText returns limit lines of a resolved path, from the 1-based line on, as
// an exact substring of the file. A negative limit is no limit.
func ReadText(path string, line, limit int) (string, error) {
	content, exists, err := load(path)
	switch {
	case err != nil:
		return "", err
	case !exists:
		return "", model.Errorf(model.CodeNotFound, "%s does not exist", path)
	case !utf8.ValidString(content):
		return "", fmt.Errorf("%s is not UTF-8 text, so writing back what was read would damage it", path)
	}

	content = content[lineOffset(content, line-1):]
	if limit >= 0 {
		content = content[:lineOffset(content, limit)]
	}
	return content, nil
}

// lineOffset returns where text goes on after its first n lines.
func lineOffset(text string, n int) (offset int) {
	for line := range strings.Lines(text) {
		n--
		if n < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

// Open opens a plain file for reading by its resolved path, and follows no link that has appeared since.
func Open(path string) (*os.File, error) {
	file, err := openIfAny(path)
	if file == nil && err == nil {
		err = model.Errorf(model.CodeNotFound, "%s does not exist", path)
	}
	return file, err
}

// openIfAny returns nil, nil if there is no such file.
func openIfAny(path string) (*os.File, error) {
	dir, err := openDir(filepath.Dir(path), false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	defer dir.Close()
	return openRegular(dir, path, os.O_RDONLY)
}

func load(path string) (content string, exists bool, err error) {
	file, err := openIfAny(path)
	if file == nil {
		return "", false, err
	}
	defer file.Close()
	content, err = readAll(file, path)
	return content, true, err
}

// openRegular opens a plain file in dir. It returns nil, nil if there is none.
func openRegular(dir *os.Root, path string, access int) (*os.File, error) {
	name := filepath.Base(path)
	seen, err := dir.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	case !seen.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case seen.Size() > MaxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a file", path, MaxFileSize>>20)
	}

	file, err := dir.OpenFile(name, access|syscall.O_NONBLOCK, 0) // a pipe swapped in must not hang us
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) {
		return nil, errors.Join(fmt.Errorf("%s was replaced while it was being opened", path), file.Close())
	}
	return file, nil
}

func readAll(file *os.File, path string) (string, error) {
	var content strings.Builder
	if info, err := file.Stat(); err == nil {
		content.Grow(int(min(info.Size(), MaxFileSize)))
	}
	if _, err := io.Copy(&content, io.LimitReader(file, MaxFileSize+1)); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	if content.Len() > MaxFileSize {
		return "", fmt.Errorf("%s grew past %d MiB, the limit for a file", path, MaxFileSize>>20)
	}
	return content.String(), nil
}
