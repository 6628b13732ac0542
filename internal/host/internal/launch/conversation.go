package launch

import (
	"context"
	"maps"
	"slices"

	"acpbot/internal/acp"
	"acpbot/internal/host/internal/session/transcript"
	"acpbot/internal/host/internal/store"
	"acpbot/internal/model"
)

// openConversation gives a new agent process the session's conversation and settings, and returns the conversation's id.
func (v *Supervisor) openConversation(ctx context.Context, agent *acp.Agent, s store.Session, start Start) (string, error) {
	id, err := v.restore(ctx, agent, s, start)
	if err == nil && id == "" {
		id, err = agent.NewSession(ctx)
	}
	if err != nil {
		return "", err
	}

	categories := []model.Category{model.CategoryModel, model.CategoryEffort, model.CategoryMode}
	for _, category := range slices.Sorted(maps.Keys(s.Chosen)) {
		if !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
	}
	for _, category := range categories {
		value := s.Chosen[category]
		if value == "" {
			continue
		}
		if err := agent.Set(ctx, category, value); err != nil {
			v.out.Warnf("could not choose %s again: %v", value, err)
		}
	}
	return id, nil
}

// restore has the agent load the session's conversation. It returns "" if there is none, or none that will load.
func (v *Supervisor) restore(ctx context.Context, agent *acp.Agent, s store.Session, start Start) (string, error) {
	if s.AgentSession == "" {
		return "", nil
	}
	load := agent.Restore
	if start.Adopting {
		load = agent.Adopt
		defer v.out.EndMessage()
	}
	cause := load(ctx, s.AgentSession)
	if cause == nil || ctx.Err() != nil || start.MustRestore || model.HasCode(cause, model.CodeAuth) {
		return s.AgentSession, cause
	}

	earlier, err := store.View(v.sessions.Store, func(tx *store.Tx) string { return transcript.Digest(tx, s, start.Turn) })
	if err != nil {
		return "", err
	}
	if earlier != "" || s.Adopted {
		v.out.Warnf("the agent has lost this session's context, and is handed a digest of the transcript instead: %v "+
			"(`acpbot session resume %s --retry` tries the old conversation again)", cause, s.Name)
	}
	return "", v.sessions.Update(v.name, func(s *store.Session) {
		s.LostSession, s.AgentSession, s.NeedsDigest = s.AgentSession, "", true
	})
}

// RecordConversation makes one that the agent has begun by itself the one to resume, and keeps the old out of any digest.
func (v *Supervisor) RecordConversation(id string) {
	store.LogFailure(v.sessions.Store.Write(func(tx *store.Tx) {
		tx.Jump(v.name, 0)
		v.sessions.Edit(tx, v.name, func(s *store.Session) { s.AgentSession, s.LostSession, s.NeedsDigest = id, "", false })
	}))
	v.out.EndMessage(model.Event{Type: model.EventNotice, Text: "the agent has begun a new conversation"})
}

// RecordTitle stores an agent's title for the session. An empty one takes its last away.
func (v *Supervisor) RecordTitle(given string) {
	if title, usable := model.TitleOfAgent(given); usable && !v.switching.Load() {
		store.LogFailure(v.sessions.Update(v.name, func(s *store.Session) { s.Titles.Agent = title }))
	}
}

// RecordState stores what an agent has told of its settings and its usage.
func (v *Supervisor) RecordState(agent *acp.Agent) {
	if v.switching.Load() {
		return
	}
	store.LogFailure(v.sessions.Store.Write(func(tx *store.Tx) {
		state, usage := agent.State() // read inside the write, so that the last to store is the latest
		current := func(category model.Category) string {
			setting, _ := state.Setting(category)
			return setting.Current
		}
		tx.PutAgentState(v.name, state)
		var added float64
		v.sessions.Edit(tx, v.name, func(s *store.Session) {
			s.Model, s.Effort, s.AgentMode = current(model.CategoryModel), current(model.CategoryEffort), current(model.CategoryMode)
			added = s.CountUsage(usage)
		})
		if added > 0 {
			v.recordCost(tx, added)
		}
	}))
}

func (v *Supervisor) recordCost(tx *store.Tx, added float64) {
	s, _ := tx.Session(v.name)
	tx.AddUsage(s, model.UsageRow{Spent: model.Spent{Cost: added, Currency: s.Usage.Currency}})
	for _, name := range s.Ancestors {
		v.sessions.Edit(tx, name, func(above *store.Session) { above.ChildCost += added })
	}
}
