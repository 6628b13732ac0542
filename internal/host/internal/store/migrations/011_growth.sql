-- Without these, removing a session, starting a turn or starting the host reads a whole table.
CREATE INDEX approvals_by_session ON approvals (session);
CREATE INDEX passages_by_seq ON passages (seq);
CREATE INDEX changes_by_root ON changes (body ->> 'root');
CREATE INDEX workflows_by_origin ON workflows (body ->> 'origin');
CREATE INDEX sessions_by_origin ON sessions (body ->> 'origin') WHERE body ->> 'origin' IS NOT NULL;
CREATE INDEX sessions_up ON sessions (name) WHERE body ->> 'state' IN ('idle', 'running');
CREATE INDEX sessions_untitled ON sessions (name) WHERE body ->> '$.titles.prompt' IS NULL;
CREATE INDEX turns_open ON turns (session) WHERE state != 'ended';
CREATE INDEX changes_unfinished ON changes (session)
WHERE body ->> 'before' != '' AND body ->> 'after' IS NULL OR body ->> '$.rewind.pending';
