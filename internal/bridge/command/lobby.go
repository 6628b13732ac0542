package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// menuCommand is /acp. Each of its buttons is an ordinary command, shown in the menu's place.
func menuCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	r.Menu = true
	s, start, status := chat.Say("<b>acpbot</b>\nNo session is open here."), r.link("Start", "new", ""), r.link("Status", "ping", "")
	if r.Session != "" {
		detail, err := r.env.Fleet.Sessions().Get(ctx, r.Session)
		if err != nil {
			return chat.Screen{}, err
		}
		s = chat.Say("%s · %s\n%s", chat.Bold(chat.Title(detail.Session)), detail.State, chat.Summary(detail.Session))
		start, status = r.link("Start", "open", ""), r.link("Status", "status", "")
	}
	return s.With(start, r.link("Stop", "close", ""), status).
		With(r.link("Steer", "steer", ""), r.link("CWD", "cwd", "")).
		With(r.link("Permissions", "permissions", ""), r.link("Model", "model", "")).
		With(r.link("Sessions", "sessions", "")), nil
}

func sessionsCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	snapshot, err := r.env.Fleet.Snapshot(ctx)
	if err != nil {
		return chat.Screen{}, err
	}
	links := map[string]string{}
	err = r.env.Journal.Write(func(tx journal.Tx) {
		for _, s := range snapshot.Sessions {
			links[s.Name] = chat.TopicLink(tx, s.Name, chat.Bold(chat.Title(s)))
		}
	})
	if err != nil {
		return chat.Screen{}, err
	}

	var live, closed list
	for _, s := range slices.Backward(snapshot.Sessions) {
		if s.Workflow != "" { // /workflows has those
			continue
		}
		about := chat.Lines(fmt.Sprintf("%s · %s", links[s.Name], s.State), chat.Summary(s), chat.Brief(s.Title, 80))
		open, closeIt, remove := r.link("▶ "+s.Name, "open", ""), r.link("Close", "close", ""), r.link("Remove", "remove-session", "")
		open.Action.Session, closeIt.Action.Session, remove.Action.Session = s.Name, s.Name, s.Name
		if s.State != model.StateClosed {
			live.add(about, open, closeIt)
		} else if !s.OneShot {
			closed.add(about, open, remove)
		}
	}
	if len(live)+len(closed) == 0 {
		return chat.Say("There are no sessions.%s", downLines(snapshot)).With(r.link("Start one", "new", "")), nil
	}

	s := append(live, closed...).page("", "\n\n", r.listing("sessions"))
	s.HTML = strings.TrimSpace(s.HTML + "\n" + downLines(snapshot))
	return s, nil
}

func pingCommand(ctx context.Context, r *Request) (chat.Screen, error) {
	journal.LogFailure(r.env.Identify(ctx))
	began := time.Now()
	snapshot, err := r.env.Fleet.Snapshot(ctx)
	if err != nil {
		return chat.Screen{}, err
	}
	took := time.Since(began).Round(100 * time.Microsecond)
	state, err := journal.Read(r.env.Journal, journal.Tx.State)
	busy := slices.DeleteFunc(snapshot.Sessions, func(s model.Session) bool {
		return s.IsRun() || s.State != model.StateRunning && s.State != model.StateWaiting
	})
	s := chat.Say("acpbot %s\nThe host answered in %s: %s at work, %s waiting.", chat.Prose(model.Version()), took,
		view.Counted(len(busy), "session"), view.Counted(len(snapshot.Approvals), "approval"))
	for _, host := range slices.Sorted(maps.Keys(snapshot.Cursor)) {
		if host != "" {
			s.HTML += "\nHost " + chat.Prose(host) + " is up."
		}
	}
	s.HTML += downLines(snapshot)
	if problem := r.env.Health.Current().PollError; problem != nil {
		s.HTML += "\n" + chat.Failure(problem).HTML
	}
	if !state.Topics {
		s.HTML += "\n\n" + chat.EnableTopics
	}
	return s, err
}

// downLines says which hosts a snapshot lacks.
func downLines(snapshot model.Snapshot) (html string) {
	for _, why := range snapshot.Down {
		html += "\n⚠️ " + chat.Sentence(chat.OneLine(why.Message, 200)) + "."
	}
	return html
}
