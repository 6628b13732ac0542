package tui

import (
	"context"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"acpbot/internal/model"
	"acpbot/internal/view"
	"acpbot/internal/view/patch"
)

// review is the changes screen: the files that a turn or a whole session has changed, and the diff of one of them.
type review struct {
	env     *env
	session model.Session
	// transcript knows the session's turns.
	transcript func() *transcript
	outbox     *outbox
	comments   *comments
	closed     bool

	// turn is zero for the whole session, and wanted is the one that was last asked for.
	turn, wanted turn
	// loads counts the requests, of which only the last one's answer is taken.
	loads   int
	changes model.Changes
	// empty says why there are no files.
	empty   string
	files   []*changedFile
	current int
}

// load fetches the changes, and stays on the same file if that is still among them.
func (r *review) load() tea.Cmd {
	r.loads++
	load, wanted, name := r.loads, r.wanted, r.session.Name
	if r.empty == "" {
		r.empty = "Reading the changes…"
	}
	return attempt(r.env, func(ctx context.Context) (model.Changes, error) {
		return r.env.watcher.Sessions().Diff(ctx, name, wanted.ID)
	}, func(changes model.Changes, err error) tea.Cmd {
		switch {
		case load != r.loads:
		case err != nil:
			r.wanted, r.empty = r.turn, "There are no changes to show."
			return r.env.notices.fail(err)
		default:
			r.turn = wanted
			r.show(changes)
		}
		return nil
	})
}

func (r *review) show(changes model.Changes) {
	if r.empty = view.NothingChanged; changes.Expired {
		r.empty = "Nothing has changed since."
	}
	if changes.Diff == r.changes.Diff && slices.Equal(changes.Stat, r.changes.Stat) {
		r.changes = changes
		return
	}

	was := r.file()
	r.changes, r.files = changes, changedFiles(changes)
	same := slices.IndexFunc(r.files, func(f *changedFile) bool { return was != nil && f.Path == was.Path })
	if same < 0 {
		same = max(0, min(r.current, len(r.files)-1))
	}
	r.current = same
}

// changedFiles goes by the counts, which are whole even if the diff is cut short.
func changedFiles(changes model.Changes) (files []*changedFile) {
	parsed := patch.Parse(changes.Diff)
	unclaimed := map[string]int{}
	for i, file := range parsed {
		unclaimed[file.Path] = i
	}

	for _, stat := range changes.Stat {
		file := patch.File{Path: stat.Path, Rows: []patch.Row{{Kind: patch.Note, Text: "its diff is not shown"}}}
		if i, found := unclaimed[stat.Path]; found {
			file = parsed[i]
			delete(unclaimed, stat.Path)
		}
		files = append(files, &changedFile{File: file, stat: stat})
	}
	for _, file := range parsed {
		if _, left := unclaimed[file.Path]; left {
			files = append(files, &changedFile{File: file})
		}
	}
	return files
}

// follow takes on the session as it now is, and fetches the changes again once a turn has ended.
func (r *review) follow(s model.Session) tea.Cmd {
	was := r.session
	r.session = s
	if !busy(s) && s.State != stateRemoved && (busy(was) || !s.LastActive.Equal(was.LastActive)) {
		return r.load()
	}
	return nil
}

// file is the one whose diff is shown, or nil.
func (r *review) file() *changedFile { return at(r.files, r.current) }

// move takes the keys that move through the files and their lines, and reports whether this was one.
func (r *review) move(k keyName) bool {
	switch file := r.file(); {
	case key.Matches(k, keyLastFile):
		r.current = max(0, r.current-1)
	case key.Matches(k, keyNextFile):
		r.current = max(0, min(len(r.files)-1, r.current+1))
	case file == nil:
		return key.Matches(k, keyRange, keyLastChange, keyNextChange)
	default:
		return file.press(k)
	}
	return true
}
