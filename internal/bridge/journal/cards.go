package journal

import (
	"acpbot/internal/model"
	"acpbot/internal/sys/sqlite"
)

// Card is an approval that waits.
type Card struct {
	model.Approval
	Shortened bool `json:"shortened,omitempty"`
	// Field is the part of a question that is being asked, and Values holds the answers so far.
	Field  int          `json:"field,omitempty"`
	Values model.Values `json:"values,omitempty"`
}

// PutCard stores a new or changed card.
func (t Tx) PutCard(card Card) {
	t.db.Exec("INSERT OR REPLACE INTO cards (id, session, body) VALUES (?, ?, ?)", card.ID, card.Session, t.db.Encode(card))
}

// Card finds a card by its approval's id.
func (t Tx) Card(id string) (Card, bool) {
	return sqlite.One[Card](t.db, "SELECT body FROM cards WHERE id = ?", id)
}

// Cards lists a session's cards.
func (t Tx) Cards(session string) []Card {
	return sqlite.All[Card](t.db, "SELECT body FROM cards WHERE session = ?", session)
}

// CardsOf lists the cards of a session, or of a workflow's run and its steps, oldest first.
func (t Tx) CardsOf(sessionOrRun string) []Card {
	return sqlite.All[Card](t.db, "SELECT body FROM cards WHERE session = ?1 OR body ->> 'workflow' = ?1 ORDER BY rowid", sessionOrRun)
}

// AllCards lists every card, oldest first.
func (t Tx) AllCards() []Card { return sqlite.All[Card](t.db, "SELECT body FROM cards ORDER BY rowid") }

// RemoveCard forgets a card.
func (t Tx) RemoveCard(id string) { t.db.Exec("DELETE FROM cards WHERE id = ?", id) }
