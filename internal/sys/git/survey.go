package git

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"acpbot/internal/sys/workspace"
)

// survey is what only git can tell of a work tree. Git is asked again once a file that it went by has changed.
type survey struct {
	// Ignored holds the outermost names that are neither tracked nor wanted.
	Ignored nameSet
	// Repository is nil if it is not known.
	Repository *repositoryState
	// Sources are the files and folders that git went by, other than the work tree's own. Stamp covers them.
	Sources []string
	Stamp   stamp
}

// survey brings the cache's survey up to date, and reports whether it had to ask git.
func (s *Snapshots) survey(ctx context.Context, known cache, began time.Time) (_ survey, asked bool, err error) {
	found, stamps := known.Survey, newStamper(began)
	sameRepository := found.Repository != nil && found.Stamp.matches(stampOfAll(stamps, found.Sources))
	if sameRepository && s.hasSameNames(known, stamps) {
		return found, false, nil
	}

	var asking errgroup.Group
	asking.Go(func() (err error) {
		found.Ignored, err = s.listIgnored(ctx)
		return err
	})
	if !sameRepository {
		found.Repository, _ = readRepository(ctx, s.root) // the files are worth having without it
		found.Sources, found.Stamp = nil, unsettled
		if found.Repository != nil && !found.Repository.Missing {
			found.Sources = sourcesOf(ctx, s.root, found.Repository)
			found.Stamp = stampOfAll(stamps, found.Sources)
		}
	}
	err = asking.Wait()
	return found, true, err
}

func stampOfAll(stamps *stamper, paths []string) stamp {
	for _, path := range paths {
		stamps.addAll(path)
	}
	return stamps.finish()
}

// hasSameNames reports whether every folder still has the names and the .gitignore that it had.
func (s *Snapshots) hasSameNames(known cache, stamps *stamper) bool {
	for name, folder := range known.Folders {
		if !folder.Listing.matches(stampOfListing(stamps, filepath.Join(s.root, name))) {
			return false
		}
	}
	return len(known.Folders) > 0
}

func stampOfListing(stamps *stamper, folder string) stamp {
	stamps.addPath(folder)
	stamps.addPath(folder + "/.gitignore")
	return stamps.finish()
}

func (s *Snapshots) listIgnored(ctx context.Context) (nameSet, error) {
	// Names must come as the disk spells them.
	user := runner{dir: s.root, env: []string{"GIT_WORK_TREE=" + s.root}, config: []string{"core.precomposeUnicode", "false"}}
	if !workspace.Exists(s.root + "/.git") { // a turn has removed it, and its other work can still be undone
		user = s.inTree()
	}

	names, err := user.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := nameSet{}
	for _, name := range names {
		ignored[path.Clean(name)] = true
	}

	// A folder listed along with its content is not ignored: it only holds nothing else yet.
	for _, name := range names {
		for folder := range parents(path.Clean(name)) {
			delete(ignored, folder)
		}
	}
	return ignored, err
}

// sourcesOf lists what a repository's state and its ignored files depend on.
func sourcesOf(ctx context.Context, root string, r *repositoryState) []string {
	home := os.Getenv("HOME")
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git")
	sources := []string{home + "/.gitconfig", own + "/config", own + "/ignore"}
	if r.GitDir != root+"/.git" {
		sources = append(sources, root+"/.git")
	}

	sources = append(sources, configSources(ctx, root)...)

	for _, name := range []string{"HEAD", "index", "reftable", "commondir"} {
		sources = append(sources, filepath.Join(r.GitDir, name))
	}
	for mark := range operationMarks {
		sources = append(sources, filepath.Join(r.GitDir, mark))
	}
	for _, name := range []string{
		"config", "hooks", "info/exclude", "packed-refs", "refs/heads", "refs/tags", stashRef, "logs/" + stashRef, "reftable", "worktrees",
	} {
		sources = append(sources, filepath.Join(r.CommonDir, name))
	}
	return sources
}

// configSources lists the config files that git reads, and the files that they name, which may not exist yet.
func configSources(ctx context.Context, root string) []string {
	git, files := runner{dir: root}, nameSet{}
	settings, _ := git.list(ctx, "config", "-z", "--list", "--name-only", "--show-origin")
	for _, record := range settings {
		if file, ok := strings.CutPrefix(record, "file:"); ok {
			files[workspace.Absolute(root, file)] = true
		}
	}

	// This fails if none is set.
	named, _ := git.list(ctx, "config", "-z", "--show-origin", "--path", "--get-regexp", `^(core\.excludesfile|include(if\..*)?\.path)$`)
	for i := 0; i+1 < len(named); i += 2 {
		key, file, _ := strings.Cut(named[i+1], "\n")
		from := root
		if key != "core.excludesfile" {
			from = filepath.Dir(workspace.Absolute(root, strings.TrimPrefix(named[i], "file:")))
		}
		files[workspace.Absolute(from, file)] = true
	}
	return slices.Sorted(maps.Keys(files))
}
