-- Nothing in these tables holds text: only ids, counts, times and keyed fingerprints.

CREATE TABLE erasures (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL,
    number bigint GENERATED ALWAYS AS IDENTITY,
    root_id uuid NOT NULL,                       -- differs from id in a Brain that held a copy
    target text NOT NULL CHECK (target IN ('source', 'claim', 'text', 'scope')),
    actor text NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    imported boolean NOT NULL DEFAULT false,     -- another Brain's erasure, done again in an import
    scope_ids integer[] NOT NULL,
    counts jsonb NOT NULL,
    graph_seq bigint NOT NULL,                   -- the graph has confirmed once its mark is here
    erased uuid[] NOT NULL,
    rewritten uuid[] NOT NULL,
    claim_ids uuid[] NOT NULL,
    passage_ids bigint[] NOT NULL,
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX erasures_by_root ON erasures (root_id);

CREATE TABLE tombstones (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL,                            -- of a source or a claim
    kind text NOT NULL CHECK (kind IN ('source', 'claim')),
    scope_id integer NOT NULL,
    erasure_id uuid NOT NULL,
    erased_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (brain_id, id)
);

CREATE TABLE fences (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    erasure_id uuid NOT NULL,
    normaliser smallint NOT NULL DEFAULT 1,      -- a fence cannot be computed again
    anchor integer NOT NULL,                     -- of its first token
    length integer NOT NULL,                     -- in tokens
    digest bytea NOT NULL,
    scopes bigint[],                             -- hashed names; null: the whole Brain
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX fences_by_anchor ON fences (brain_id, anchor);

-- A row for each ancestor of a copy, so that a lineage outlives a Brain in the middle of it.
CREATE TABLE shares (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    source_id uuid NOT NULL,
    copy_brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    copy_id uuid NOT NULL,
    PRIMARY KEY (brain_id, source_id, copy_brain_id, copy_id)
);
CREATE INDEX shares_by_copy ON shares (copy_brain_id, copy_id);

CREATE FUNCTION keep_audit_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND NOT EXISTS (SELECT FROM brains WHERE id = OLD.brain_id) THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'audit events are append-only';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON audit_events
    FOR EACH ROW EXECUTE FUNCTION keep_audit_events();
