ALTER TABLE keys ADD expires_at timestamptz;
CREATE INDEX keys_by_member ON keys (member);

-- Brains take turns, so the queue is read Brain by Brain.
DROP INDEX jobs_in_order;
CREATE INDEX jobs_in_turn ON jobs (kind, bulk, brain_id, id) WHERE run_at IS NOT NULL;

-- When a worker last took a job of each kind. It tells a long queue from one that nobody serves.
CREATE TABLE lanes (kind text PRIMARY KEY, served_at timestamptz NOT NULL DEFAULT '-infinity');
INSERT INTO lanes (kind) VALUES ('index'), ('embed'), ('claims');
