package git

import (
	"crypto/sha1" //nolint:gosec // it is what git names objects by
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
)

// objectFormat is the hash by which a repository names its objects, as git calls it.
type objectFormat string

const (
	formatSHA1   objectFormat = "sha1"
	formatSHA256 objectFormat = "sha256"
)

// formatOf tells the format from an id in hex.
func formatOf(id string) objectFormat {
	if len(id) == hex.EncodedLen(sha1.Size) {
		return formatSHA1
	}
	return formatSHA256
}

// objectID is an object's hash, as bytes.
type objectID string

func (id objectID) hex() string { return hex.EncodeToString([]byte(id)) }

// objectKind is a type of object, with the number that it has in a pack.
type objectKind struct {
	name   string
	number byte
}

var (
	kindTree = objectKind{"tree", 2}
	kindBlob = objectKind{"blob", 3}
)

func (f objectFormat) newHash() hash.Hash {
	if f == formatSHA1 {
		return sha1.New() //nolint:gosec // it is what git names objects by
	}
	return sha256.New()
}

// begin returns a hash that gives an object's id once it has been fed the content.
func (f objectFormat) begin(kind objectKind, size int64) hash.Hash {
	sum := f.newHash()
	_, _ = sum.Write([]byte(kind.name + " " + strconv.FormatInt(size, 10) + "\x00"))
	return sum
}

func (f objectFormat) idOf(kind objectKind, content []byte) objectID {
	sum := f.begin(kind, int64(len(content)))
	_, _ = sum.Write(content)
	return objectID(sum.Sum(nil))
}

// isBlobOf reports whether an id in hex names this content.
func isBlobOf(id string, content []byte) bool {
	return formatOf(id).idOf(kindBlob, content).hex() == id
}
