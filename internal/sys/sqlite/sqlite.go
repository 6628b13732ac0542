// Package sqlite is what the host's database and the bridge's have in common:
// how a file is opened and migrated, and transactions over rows of JSON.
package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"sync"

	"acpbot/internal/model"
)

// DB is a pool of connections to one file. Each is opened when it is first needed.
type DB struct {
	path string
	pool *sql.DB
	// begin is the statement that starts a transaction.
	begin string
	// turns has an element for each transaction under way.
	turns chan struct{}

	mu   sync.Mutex
	idle []*connection
}

// OpenWriter opens or creates a database with one connection, so that its transactions take turns.
// They lock as they begin: SQLite will not wait for the lock in one that has read, and even a reader may hold it for a moment.
func OpenWriter(path string) (*DB, error) { return open(path, 1, "BEGIN IMMEDIATE", "") }

// OpenReaders opens a database for several transactions at once, none of which may write.
func OpenReaders(path string, connections int) (*DB, error) {
	return open(path, connections, "BEGIN", "&_pragma=query_only(1)")
}

func open(path string, connections int, begin, more string) (*DB, error) {
	// With a write-ahead log, NORMAL survives the death of any process; only
	// losing power can cost the last commits, and even that corrupts nothing.
	const options = "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)" +
		"&_pragma=cache_size(-256)" // in KiB: the system caches the file as well
	if err := checkEmptied(path); err != nil {
		return nil, err
	}
	return connect(path, connections, begin, options+more)
}

func connect(path string, connections int, begin, options string) (_ *DB, err error) {
	source := &url.URL{Scheme: "file", Path: path, RawQuery: options}
	db := &DB{path: path, begin: begin, turns: make(chan struct{}, connections)}
	db.pool, err = sql.Open("sqlite", source.String())
	if err != nil {
		return nil, failure(db.path, err)
	}
	db.pool.SetMaxIdleConns(0) // db.idle keeps the connections instead
	return db, nil
}

// Close closes the database, once the transactions under way have ended.
func (db *DB) Close() error {
	for range cap(db.turns) {
		db.turns <- struct{}{}
		defer func() { <-db.turns }()
	}
	for _, c := range db.idle {
		c.close()
	}
	db.idle = nil
	return db.pool.Close()
}

// Run runs body in a transaction, which is undone if anything fails.
func (db *DB) Run(body func(*Tx) error) (err error) {
	db.turns <- struct{}{}
	defer func() { <-db.turns }()
	tx := &Tx{}
	tx.connection, err = db.take()
	if err != nil {
		return failure(db.path, err)
	}

	committed := false
	defer func() { db.giveBack(tx.connection, committed) }()
	tx.Exec(db.begin)
	err = body(tx)
	if err == nil {
		tx.Exec("COMMIT")
		committed = tx.err == nil
	}
	if tx.err != nil {
		return failure(db.path, tx.err)
	}
	return err
}

// take prefers the connection that was used last, so that a quiet host keeps one warm and opens no others.
func (db *DB) take() (*connection, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if last := len(db.idle) - 1; last >= 0 {
		c := db.idle[last]
		db.idle = db.idle[:last]
		return c, nil
	}
	conn, err := db.pool.Conn(context.Background())
	return &connection{conn: conn, prepared: map[string]*sql.Stmt{}}, err
}

func (db *DB) giveBack(c *connection, committed bool) {
	if !committed {
		if _, err := c.conn.ExecContext(context.Background(), "ROLLBACK"); err != nil {
			c.close() // which is sure to end the transaction
			return
		}
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.idle = append(db.idle, c)
}

// Migrate applies the scripts in migrations/*.sql that the database has not had.
// PRAGMA user_version counts them, and changes in the same transaction.
func (db *DB) Migrate(scripts fs.FS) error {
	names, err := fs.Glob(scripts, "migrations/*.sql")
	if err != nil {
		return err
	}
	return db.Run(func(tx *Tx) error {
		applied := int(tx.Number("PRAGMA user_version"))
		if applied > len(names) {
			return model.Errorf(model.CodeVersion, "%s has format %d, and this acpbot knows only up to %d",
				db.path, applied, len(names)).
				Fix("a newer acpbot wrote it: upgrade, or point ACPBOT_STATE_DIR at another folder")
		}

		for i, name := range names[applied:] {
			script, err := fs.ReadFile(scripts, name)
			if err != nil {
				return err
			}
			migration := fmt.Sprintf("%s\nPRAGMA user_version = %d", script, applied+i+1)
			if _, err := tx.conn.ExecContext(context.Background(), migration); err != nil {
				return failure(db.path, err)
			}
		}
		return nil
	})
}

// Vacuum rewrites the file without its unused pages, and empties its log.
func (db *DB) Vacuum() error {
	db.turns <- struct{}{}
	defer func() { <-db.turns }()
	c, err := db.take()
	if err == nil {
		defer db.giveBack(c, true)
		_, err = c.conn.ExecContext(context.Background(), "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
	if err != nil {
		return failure(db.path, err)
	}
	return nil
}
