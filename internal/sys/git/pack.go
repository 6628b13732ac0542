package git

import (
	"bufio"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// unpackLimit is git's own: fewer objects than this are stored loose, so that packs stay few.
const unpackLimit = 100

// pack collects new objects for the store, in git's pack format.
type pack struct {
	format   objectFormat
	file     *os.File
	buffered *bufio.Writer
	deflate  *zlib.Writer
	added    map[objectID]bool
}

// newPack keeps the objects in a file of dir that has no name.
func newPack(dir string, format objectFormat) (*pack, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	p := &pack{format: format, file: file, buffered: bufio.NewWriter(file), added: map[objectID]bool{}}
	p.deflate, err = zlib.NewWriterLevel(p.buffered, zlib.BestSpeed)
	if err := errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return p, nil
}

func (p *pack) add(kind objectKind, id objectID, content []byte) error {
	if p.added[id] {
		return nil
	}
	p.added[id] = true

	// The header has the kind and the size's low four bits, and then the rest of the size as a varint.
	size := uint64(len(content))
	header := []byte{kind.number<<4 | byte(size&0xf)}
	if size >>= 4; size > 0 {
		header = binary.AppendUvarint([]byte{header[0] | 0x80}, size)
	}
	_, _ = p.buffered.Write(header) // the buffer keeps its first error
	p.deflate.Reset(p.buffered)
	_, _ = p.deflate.Write(content)
	return p.deflate.Close()
}

// send has git check the objects and store them.
func (p *pack) send(ctx context.Context, git runner) error {
	if len(p.added) == 0 {
		return nil
	}
	if err := p.buffered.Flush(); err != nil {
		return err
	}
	if _, err := p.file.Seek(0, io.SeekStart); err != nil {
		return err
	}

	git.write = func(to io.Writer) {
		sum := p.format.newHash()
		summed := io.MultiWriter(to, sum)
		_, _ = summed.Write(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.added)))) //nolint:gosec // maxFiles bounds it
		_, _ = io.Copy(summed, p.file)                                                                           // git refuses a pack that is cut short
		_, _ = to.Write(sum.Sum(nil))
	}
	command := []string{"index-pack", "--stdin"}
	if len(p.added) < unpackLimit {
		command = []string{"unpack-objects", "-q"}
	}
	_, err := git.run(ctx, command...)
	return err
}
