package git

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// notes say what a git tree cannot. They are stored beside it as gob, since
// JSON would damage a name that is not UTF-8.
type notes struct {
	// Omitted holds the files and folders that were there but not recorded.
	Omitted nameSet
	// Empty holds the folders that had nothing in them.
	Empty map[string]bool
	// Perms holds the permissions that differ from those that Usual implies.
	Perms map[string]fs.FileMode
	Usual fs.FileMode
}

// perm returns the permissions of a file, or of a folder, which counts as executable.
func (n notes) perm(name string, executable bool) fs.FileMode {
	if perm, ok := n.Perms[name]; ok {
		return perm
	}
	return n.usual(executable)
}

func (n notes) usual(executable bool) fs.FileMode {
	if executable {
		return n.Usual
	}
	return n.Usual &^ 0o111
}

func (s store) loadNotes(tree string) (n notes, err error) {
	err = s.load(filepath.Join("notes", tree), &n)
	if errors.Is(err, fs.ErrNotExist) {
		return n, model.Errorf(model.CodeNotFound, "there is no snapshot %q in %s", tree, s)
	}
	if err != nil {
		return n, model.Errorf(model.CodeStorage, "cannot read snapshot %q: %v", tree, err)
	}
	return n, nil
}

// saveNotes adds to the notes of earlier snapshots with the same tree, so that
// what any of them must spare is spared. Notes that cannot be read are replaced.
func (s store) saveNotes(tree string, n notes) error {
	earlier, err := s.loadNotes(tree)
	maps.Copy(n.Omitted, earlier.Omitted)
	maps.Copy(n.Empty, earlier.Empty)
	if err == nil && maps.Equal(n.Omitted, earlier.Omitted) && maps.Equal(n.Empty, earlier.Empty) &&
		maps.Equal(n.Perms, earlier.Perms) && n.Usual == earlier.Usual {
		return nil
	}
	return s.save(filepath.Join("notes", tree), n)
}

// load decodes a file of the store into what value points to.
func (s store) load(name string, value any) error {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(value)
}

func (s store) save(name string, value any) error {
	var data strings.Builder
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return workspace.Put(s.path(name), data.String())
}
