-- A queue holds the messages for one place in the chat. Queues take turns, and the lowest turn goes first.
ALTER TABLE outbox ADD COLUMN queue TEXT NOT NULL DEFAULT '' COLLATE NOCASE;
ALTER TABLE outbox ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
DROP INDEX outbox_in_order;
CREATE INDEX outbox_in_turn ON outbox (rank, turn, id);
CREATE INDEX outbox_by_queue ON outbox (queue, rank, turn);

-- What is known of sessions that the chat does not follow.
CREATE TABLE unfollowed (
    session TEXT PRIMARY KEY COLLATE NOCASE,
    body    TEXT NOT NULL
) STRICT;

-- The names that the operator gave to topics.
CREATE TABLE topic_names (
    thread INTEGER PRIMARY KEY,
    name   TEXT NOT NULL
) STRICT;
