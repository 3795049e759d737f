-- The console's sessions and one-time links. Neither a token nor a key can be read from a row.
CREATE TABLE sessions (
    digest bytea PRIMARY KEY,
    key_id uuid REFERENCES keys ON DELETE CASCADE,  -- null: the owner
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- The conditions `> 0` always hold. They keep a planner that takes a table for small from using
-- these indexes for queries that they were not made for.
CREATE INDEX claims_by_subject
    ON claim_revisions (brain_id, subject, coalesce(valid_from, said_at), number)
    WHERE replaced_at IS NULL AND revision > 0;
CREATE INDEX decisions_in_order ON decisions (brain_id, number) WHERE number > 0;
CREATE INDEX disputes_in_order ON decisions (brain_id, number)
    WHERE kind = 'disputes' AND ended_at IS NULL;
