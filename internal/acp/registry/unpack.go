package registry

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxUnpacked = 4 << 30
	maxEntries  = 200_000
	maxLink     = 4096
)

// programStarts are the first bytes of a script, of an ELF file, and of a Mach-O file for one or several processors.
var programStarts = []string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

var errTooLarge = errors.New("it holds more than 4 GiB, or more than 200,000 files")

// unpacker writes an archive's entries. Its root keeps each inside the folder, whatever its name or the links before it.
type unpacker struct {
	root           *os.Root
	bytes, entries int64
}

// unpack fills a new folder from a zip or tar file. A download may also be the program itself.
func unpack(ctx context.Context, archive *os.File, dir, program string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := archive.Stat()
	if err != nil {
		return err
	}

	u, content := &unpacker{root: root}, io.NewSectionReader(archive, 0, info.Size())
	start := make([]byte, 4)
	_, _ = content.ReadAt(start, 0) // a shorter file is no archive
	switch {
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		err = u.zip(ctx, content)
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		var plain io.Reader
		plain, err = gzip.NewReader(content)
		if err == nil {
			err = u.tar(ctx, plain)
		}
	case bytes.HasPrefix(start, []byte("BZh")):
		err = u.tar(ctx, bzip2.NewReader(content))
	case slices.ContainsFunc(programStarts, func(magic string) bool { return strings.HasPrefix(string(start), magic) }):
		err = u.add(ctx, program, 0, content)
	default:
		err = errors.New("it is not a .zip, a .tar.gz, a .tar.bz2 or a program")
	}
	if err != nil {
		return err
	}
	if err := root.Chmod(program, 0o700); err != nil { // a zip file often has no modes
		return fmt.Errorf("it does not have the program: %w", err)
	}
	return nil
}

func (u *unpacker) zip(ctx context.Context, content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		body, err := entry.Open()
		if err != nil {
			return err
		}
		if err := cmp.Or(u.add(ctx, entry.Name, entry.Mode(), body), body.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(ctx context.Context, content io.Reader) error {
	archive := tar.NewReader(content)
	for {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case entry.Typeflag == tar.TypeXGlobalHeader:
		case entry.Typeflag == tar.TypeLink:
			err = u.prepare(ctx, entry.Name)
			if err == nil {
				err = u.root.Link(entry.Linkname, entry.Name)
			}
		case entry.Typeflag == tar.TypeSymlink:
			err = u.add(ctx, entry.Name, fs.ModeSymlink, bytes.NewBufferString(entry.Linkname))
		default:
			err = u.add(ctx, entry.Name, entry.FileInfo().Mode(), archive)
		}
		if err != nil {
			return err
		}
	}
}

// prepare counts an entry, and makes the folders above it.
func (u *unpacker) prepare(ctx context.Context, name string) error {
	u.entries++
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case u.entries > maxEntries:
		return errTooLarge
	case !filepath.IsLocal(name):
		return fmt.Errorf("%q is outside the archive's folder", name)
	}
	return u.root.MkdirAll(filepath.Dir(filepath.Clean(name)), 0o700)
}

// add makes a file, a folder or a symbolic link, whose body is its target.
func (u *unpacker) add(ctx context.Context, name string, mode fs.FileMode, body io.Reader) error {
	if err := u.prepare(ctx, name); err != nil {
		return err
	}
	switch {
	case mode.IsDir():
		return u.root.MkdirAll(filepath.Clean(name), 0o700)
	case mode.Type() == fs.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(body, maxLink))
		if err != nil {
			return err
		}
		if filepath.IsAbs(string(target)) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), string(target))) {
			return fmt.Errorf("%q links to a place outside the archive's folder", name)
		}
		return u.root.Symlink(string(target), name)
	case mode.IsRegular():
		return u.addFile(name, mode, body)
	}
	return fmt.Errorf("%q is not a file, a folder or a link", name)
}

func (u *unpacker) addFile(name string, mode fs.FileMode, body io.Reader) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600|mode&0o100)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(body, maxUnpacked-u.bytes+1))
	u.bytes += size
	if u.bytes > maxUnpacked {
		err = errTooLarge
	}
	return cmp.Or(err, file.Close())
}
