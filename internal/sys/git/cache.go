package git

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"os"
	"slices"
)

const cacheFile = "cache"

// cache is what the last snapshot found, so that the next reads only what has changed since.
// The store holds every object that it names. Losing it costs only time.
type cache struct {
	Format  objectFormat
	Survey  survey
	Folders map[string]cachedFolder
}

type cachedFolder struct {
	// Listing covers the folder's names and its .gitignore.
	Listing stamp
	Tree    objectID
	// Stamps holds one for each file, and Blobs their ids, end to end in the same order.
	Stamps []stamp
	Blobs  string
}

func (c cachedFolder) equals(other cachedFolder) bool {
	return c.Listing == other.Listing && c.Tree == other.Tree && slices.Equal(c.Stamps, other.Stamps)
}

// blobs finds the ids of the files that have not changed.
func (c cachedFolder) blobs() map[stamp]objectID {
	found := make(map[stamp]objectID, len(c.Stamps))
	for i, stamp := range c.Stamps {
		found[stamp] = objectID(c.Blobs[i*len(c.Tree):][:len(c.Tree)])
	}
	delete(found, unsettled)
	return found
}

// loadCache returns an empty cache if there is none, or if a power cut has damaged it.
func (s store) loadCache() (c cache) {
	data, _ := os.ReadFile(s.path(cacheFile))
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return cache{}
	}
	if gob.NewDecoder(bytes.NewReader(data[crc32.Size:])).Decode(&c) != nil {
		return cache{}
	}
	return c
}

// saveCache does not wait for the disk: the checksum tells a cache that did not reach it.
func (s store) saveCache(c cache) error {
	data := bytes.NewBuffer(make([]byte, crc32.Size))
	if err := gob.NewEncoder(data).Encode(c); err != nil {
		return err
	}
	binary.BigEndian.PutUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes()[crc32.Size:]))
	return os.WriteFile(s.path(cacheFile), data.Bytes(), 0o600)
}

func (s store) dropCache() { _ = os.Remove(s.path(cacheFile)) }
