package git

import (
	"crypto/sha256"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The limits of one inventory. Past them, less is known of what a turn did to the files that are left out.
const (
	maxInventory  = 100_000
	maxDigests    = 1000
	maxDigestSize = 64 << 10
)

// generatedFolders hold what tools make and remove all the time. Losing a file there is no sign that it was moved.
var generatedFolders = setOf(strings.Fields(`.git node_modules __pycache__ .venv venv .tox .nox .mypy_cache .pytest_cache
	.ruff_cache .cache .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .terraform target dist build _build coverage`))

// inventory describes the files that a snapshot leaves out, so that what a turn did to them can be told.
type inventory struct {
	// omitted holds the outermost names that are left out, and files all that was found at or under them.
	omitted nameSet
	files   map[string]unrecordedFile
	// recordedInodes are those of the files that the snapshot does hold.
	recordedInodes []uint64
}

// fileIdentity is the same for a file after a rename, and differs once it has been written to.
type fileIdentity struct {
	inode          uint64
	size, modified int64
}

type unrecordedFile struct {
	fileIdentity
	// touched is when the file was last written, renamed or given another mode, in Unix nanoseconds.
	touched int64
	// digest is set for small files only.
	digest *[sha256.Size]byte
	// onlyNamed is set if nothing is known but that something was there.
	onlyNamed bool
}

func identityOf(stat *unix.Stat_t) fileIdentity {
	return fileIdentity{inode: stat.Ino, size: stat.Size, modified: stat.Mtim.Nano()}
}

func isGenerated(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return generatedFolders[part] })
}

// takeInventory goes breadth first, so that one huge folder does not hide the rest.
func (s *Snapshots) takeInventory(omitted nameSet, recordedInodes []uint64) inventory {
	inv := inventory{omitted: maps.Clone(omitted), files: map[string]unrecordedFile{}, recordedInodes: recordedInodes}
	queue := slices.Sorted(maps.Keys(omitted))
	digests := 0
	for i := 0; i < len(queue); i++ {
		name, full := queue[i], filepath.Join(s.root, queue[i])
		if path.Base(name) == ".git" {
			inv.addNestedHead(name, full)
			continue
		}

		var stat unix.Stat_t
		if s.private.covers(name) || unix.Lstat(full, &stat) != nil {
			continue
		}

		if stat.Mode&unix.S_IFMT == unix.S_IFDIR && len(queue) < maxInventory {
			if entries, err := os.ReadDir(full); err == nil && len(queue)+len(entries) <= maxInventory {
				for _, entry := range entries {
					queue = append(queue, name+"/"+entry.Name())
				}
				continue
			}
		}

		// A folder that was not read counts as one file, whose time tells when its entries changed.
		file := unrecordedFile{fileIdentity: identityOf(&stat), touched: stat.Ctim.Nano()}
		if stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Size <= maxDigestSize && digests < maxDigests && !isGenerated(name) {
			digests++
			if content, err := readFile(os.OpenFile, full, maxDigestSize); err == nil {
				file.digest = new(sha256.Sum256(content))
			}
		}
		inv.files[name] = file
	}
	return inv
}

// addNestedHead notes the files that change when a nested repository or a submodule commits or switches.
// The rest of its .git changes at a mere `git status`.
func (inv inventory) addNestedHead(name, dotGit string) {
	pointer, _ := readFile(os.OpenFile, dotGit, maxDigestSize) // which fails for a folder
	if target, ok := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: "); ok && filepath.IsAbs(target) {
		dotGit = target
	} else if ok {
		dotGit = filepath.Join(filepath.Dir(dotGit), target)
	}
	for _, file := range []string{"/HEAD", "/logs/HEAD"} {
		var stat unix.Stat_t
		if unix.Lstat(dotGit+file, &stat) == nil {
			inv.files[name+file] = unrecordedFile{fileIdentity: identityOf(&stat), touched: stat.Ctim.Nano()}
		}
	}
}

// shown returns the name under which the user knows a file that is left out: its outermost folder that is.
func (inv inventory) shown(name string) string {
	if folder := inv.omitted.covering(name); folder != "" && folder != name {
		return folder + "/"
	}
	return name
}
