package client

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"acpbot/internal/config"
	"acpbot/internal/model"
)

// downFor is how long one command's finding that a host does not answer spares the next ones the wait.
const downFor = time.Minute

// notes is what this machine's clients remember of a remote host between commands.
// They are only hints, so a failure to keep them is no error.
type notes struct {
	paths config.Paths
	host  string
}

func (n notes) file(name string) string { return n.paths.HostFile(n.host, name) }

func (n notes) latelyDown() bool {
	info, err := os.Stat(n.file("down"))
	return err == nil && time.Since(info.ModTime()).Abs() < downFor
}

func (n notes) setDown(down bool) {
	if _ = os.Remove(n.file("down")); down {
		_ = os.WriteFile(n.file("down"), nil, 0o600)
	}
}

// hadSession reports whether a session was on the host when it was last seen, so that no local one takes its place.
func (n notes) hadSession(name string) bool {
	text, _ := os.ReadFile(n.file("sessions"))
	return slices.Contains(strings.Fields(string(text)), strings.ToLower(name))
}

// learn keeps the names of the sessions in a host's answer.
func (n notes) learn(answer any) {
	switch answer := answer.(type) {
	case model.Receipt:
		n.addSession(answer.Session)
	case model.Session:
		n.addSession(answer.Name)
	case model.SessionDetail:
		n.addSession(answer.Name)
	case model.Snapshot:
		n.setSessions(answer.Sessions)
	case model.List[model.Session]:
		n.setSessions(answer)
	}
}

// learnAlong is learn for a list that is passed on as it arrives. One that is not read to its end teaches nothing.
func learnAlong[T any](n notes, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	if _, ofSessions := any(items).(iter.Seq2[model.Session, error]); !ofSessions {
		return items
	}
	return func(yield func(T, error) bool) {
		var names []string
		for item, err := range items {
			s, _ := any(item).(model.Session)
			names = append(names, s.Name)
			if !yield(item, err) || err != nil {
				return
			}
		}
		n.setNames(names)
	}
}

func (n notes) addSession(name string) {
	if n.hadSession(name) {
		return
	}
	if file, err := os.OpenFile(n.file("sessions"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer file.Close()
		_, _ = file.WriteString(strings.ToLower(name) + "\n")
	}
}

func (n notes) setSessions(sessions []model.Session) {
	names := make([]string, len(sessions))
	for i, s := range sessions {
		names[i] = s.Name
	}
	n.setNames(names)
}

func (n notes) setNames(names []string) {
	file, text := n.file("sessions"), strings.ToLower(strings.Join(names, "\n"))+"\n"
	if old, _ := os.ReadFile(file); string(old) == text {
		return
	}
	draft := filepath.Join(filepath.Dir(file), "."+model.ShortID())
	if os.WriteFile(draft, []byte(text), 0o600) != nil || os.Rename(draft, file) != nil {
		_ = os.Remove(draft)
	}
}
