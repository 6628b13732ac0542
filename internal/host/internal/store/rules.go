package store

import (
	"time"

	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Rules lists every remembered rule, oldest first.
func (t *Tx) Rules() model.List[model.Rule] {
	return sqlite.All[model.Rule](t.db, "SELECT body FROM rules ORDER BY rowid")
}

// RulesFor lists a session's own rules and those of every repo.
func (t *Tx) RulesFor(session string) []model.Rule {
	return sqlite.All[model.Rule](t.db, "SELECT body FROM rules WHERE session IN ('', ?) ORDER BY rowid", session)
}

// AddRule stores a rule and returns it with its id. If the same rule is there already, it returns that.
func (t *Tx) AddRule(rule model.Rule) model.Rule {
	for _, old := range t.RulesFor(rule.Session) {
		if old.Kind == rule.Kind && old.Pattern == rule.Pattern && old.Exact == rule.Exact && old.Session == rule.Session && old.Repo == rule.Repo &&
			(old.Turn == 0 || old.Turn == rule.Turn) {
			return old
		}
	}
	for rule.ID = ""; rule.ID == "" || t.db.Number("SELECT 1 FROM rules WHERE id = ?", rule.ID) != 0; {
		rule.ID = model.ShortID()
	}
	rule.Created = time.Now().UTC()
	t.db.Exec("INSERT INTO rules (id, session, body) VALUES (?, ?, ?)", rule.ID, rule.Session, t.db.Encode(rule))
	t.Emit(model.Event{Type: model.EventRuleAdded, Session: rule.Session, Rule: &rule})
	return rule
}

// RemoveRule deletes a rule and returns it.
func (t *Tx) RemoveRule(id string) (model.Rule, bool) {
	rule, found := sqlite.One[model.Rule](t.db, "DELETE FROM rules WHERE id = ? RETURNING body", id)
	if found {
		t.Emit(model.Event{Type: model.EventRuleRemoved, Session: rule.Session, Rule: &rule})
	}
	return rule, found
}

// RemoveTurnRules deletes the rules that were remembered for one turn.
func (t *Tx) RemoveTurnRules(session string, turn int64) {
	for _, id := range sqlite.All[string](t.db, "SELECT json_quote(id) FROM rules WHERE session = ? AND body ->> 'turn' = ?", session, turn) {
		t.RemoveRule(id)
	}
}
