CREATE EXTENSION IF NOT EXISTS vector;

-- Tells apart installations that share one Neo4j.
CREATE TABLE installation (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    id uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE spaces (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    fingerprint text NOT NULL,
    width integer NOT NULL,
    model text NOT NULL,
    provider text NOT NULL DEFAULT 'local',
    recipe jsonb NOT NULL DEFAULT '{"library": "builtin"}',  -- how to make its vectors again
    slope float8 NOT NULL DEFAULT 1,             -- these map its cosines to the default model's
    intercept float8 NOT NULL DEFAULT 0,
    UNIQUE (fingerprint, width)
);

CREATE TABLE brains (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uid uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),  -- unlike id, never reused after a restore
    forebears uuid[] NOT NULL DEFAULT '{}',      -- the uids of the Brains that it was imported from
    past_erasures uuid[] NOT NULL DEFAULT '{}',  -- those that its import reflected already
    name text NOT NULL UNIQUE,
    retention_days integer,
    secret bytea NOT NULL,                       -- keys the term and entity hashes
    space_id integer NOT NULL REFERENCES spaces, -- the only space that is scored
    graph_seq bigint NOT NULL DEFAULT 0,         -- the newest entry of graph_log
    created_at timestamptz NOT NULL DEFAULT now(),
    next_space_id integer REFERENCES spaces,     -- being filled; it is scored once it is complete
    tidy_at timestamptz,                         -- when to drop the vectors of spaces it has left
    token_ceiling bigint                         -- for a month; null while the provider is off
);
CREATE INDEX brains_changing_space ON brains (id)
    WHERE next_space_id IS NOT NULL OR tidy_at IS NOT NULL;

CREATE TABLE keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    hash bytea NOT NULL UNIQUE,
    name text NOT NULL,
    member text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,
    expires_at timestamptz
);
CREATE INDEX keys_by_member ON keys (member);

CREATE TABLE grants (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    key_id uuid NOT NULL REFERENCES keys,
    role text NOT NULL CHECK (role IN ('reader', 'writer', 'admin')),
    scopes text[],                               -- null: every scope
    PRIMARY KEY (brain_id, key_id)
);
CREATE INDEX grants_by_key ON grants (key_id);

-- The console's sessions and one-time links. Neither a token nor a key can be read from a row.
CREATE TABLE sessions (
    digest bytea PRIMARY KEY,
    key_id uuid REFERENCES keys ON DELETE CASCADE,  -- null: the owner
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- Canonical data ------------------------------------------------------------------------------

CREATE TABLE scopes (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id integer GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    live_passages bigint NOT NULL DEFAULT 0,     -- BM25's corpus size
    PRIMARY KEY (brain_id, id),
    UNIQUE (brain_id, name)
);

CREATE TABLE sources (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL,
    scope_id integer NOT NULL,
    key text,
    key_digest bytea,                            -- of scope and key; a key may outgrow an index row
    pinned boolean NOT NULL DEFAULT false,
    lifecycle text NOT NULL DEFAULT 'active' CHECK (lifecycle IN ('active', 'archived', 'deleted')),
    -- Each earlier pin and lifecycle with the time `until` which it held, oldest first.
    past_states jsonb NOT NULL DEFAULT '[]',
    PRIMARY KEY (brain_id, id),
    FOREIGN KEY (brain_id, scope_id) REFERENCES scopes ON DELETE CASCADE
);
CREATE UNIQUE INDEX sources_by_key ON sources (brain_id, key_digest) WHERE key_digest IS NOT NULL;
CREATE INDEX sources_ever_pinned ON sources (brain_id)
    WHERE pinned OR past_states @> '[{"pinned": true}]';

CREATE FUNCTION keep_past_state() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.past_states := OLD.past_states || jsonb_build_object(
        'until', clock_timestamp(), 'pinned', OLD.pinned, 'lifecycle', OLD.lifecycle
    );
    RETURN NEW;
END $$;
CREATE TRIGGER past_states BEFORE UPDATE OF pinned, lifecycle ON sources FOR EACH ROW
    WHEN ((OLD.pinned, OLD.lifecycle) <> (NEW.pinned, NEW.lifecycle))
    EXECUTE FUNCTION keep_past_state();

-- Null if the source has not changed since.
CREATE FUNCTION state_at(past_states jsonb, known timestamptz) RETURNS jsonb
LANGUAGE sql STABLE RETURN (
    SELECT state FROM jsonb_array_elements(past_states) WITH ORDINALITY s (state, place)
    WHERE (state ->> 'until')::timestamptz > known ORDER BY place LIMIT 1
);

CREATE TABLE versions (
    brain_id integer NOT NULL,
    id bigint GENERATED BY DEFAULT AS IDENTITY,  -- the arrival number
    source_id uuid NOT NULL,
    version integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('document', 'note', 'turn')),
    title text,
    text text NOT NULL,
    author text,
    role text CHECK (role IN ('user', 'assistant', 'tool')),
    thread text,
    tags text[] NOT NULL,
    metadata jsonb NOT NULL,
    written_by text NOT NULL,
    occurred_at timestamptz,                     -- only if the writer gave it
    recorded_at timestamptz NOT NULL,
    said_at timestamptz NOT NULL GENERATED ALWAYS AS (coalesce(occurred_at, recorded_at)) STORED,
    replaced_at timestamptz,                     -- when the next version was recorded
    valid_until timestamptz,                     -- the next version's said_at
    content_digest bytea NOT NULL,               -- finds a repeat that has no key
    details_digest bytea NOT NULL,               -- of the fields that content_digest leaves out
    note_digest bytea,                           -- of a note's text, ignoring case and spacing
    PRIMARY KEY (brain_id, id),
    UNIQUE (brain_id, source_id, version),
    FOREIGN KEY (brain_id, source_id) REFERENCES sources ON DELETE CASCADE
);
CREATE INDEX versions_by_content ON versions (brain_id, content_digest) WHERE replaced_at IS NULL;
CREATE INDEX versions_by_note ON versions (brain_id, note_digest) WHERE note_digest IS NOT NULL;
CREATE INDEX turns_in_order ON versions (brain_id, thread, said_at, id)
    WHERE kind = 'turn' AND thread IS NOT NULL;
-- The condition always holds. It keeps a planner that takes the table for small from using this index
-- to look up an id.
CREATE INDEX versions_by_time ON versions (brain_id, said_at, id) WHERE version > 0;

-- Actor, action, ids and time: never stored text.
CREATE TABLE audit_events (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    action text NOT NULL,
    scope_id integer,
    ids uuid[] NOT NULL,
    PRIMARY KEY (brain_id, id)
);

CREATE TABLE model_usage (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    space_id integer NOT NULL REFERENCES spaces,
    scope_id integer NOT NULL,
    passages bigint NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (brain_id, space_id, scope_id)
);

-- A row is committed before its call is made, so a crash can overcount but never undercount.
CREATE TABLE provider_calls (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz NOT NULL DEFAULT now(),
    model text NOT NULL,
    purpose text NOT NULL,
    inputs integer NOT NULL,
    tokens bigint NOT NULL,                      -- the most that it can cost, until it is answered
    outcome text NOT NULL DEFAULT 'sent' CHECK (outcome IN ('sent', 'answered', 'refused')),
    PRIMARY KEY (brain_id, id)
);

-- The sum of provider_calls, as one row that concurrent calls queue for.
CREATE TABLE provider_months (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    month date NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (brain_id, month)
);

CREATE TABLE jobs (
    brain_id integer NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    version_id bigint NOT NULL,
    scope_id integer NOT NULL,
    part integer NOT NULL DEFAULT 0,
    passage_ids bigint[] NOT NULL DEFAULT '{}',
    bulk boolean NOT NULL,                       -- part of a large write, so it yields to small ones
    cost integer NOT NULL,                       -- characters to work through
    attempts integer NOT NULL DEFAULT 0,
    run_at timestamptz DEFAULT now(),            -- due, or the lease's end; null: failed for good
    lease uuid,
    error text,
    created_at timestamptz NOT NULL DEFAULT now(),
    space_id integer,                            -- of the vectors to make
    PRIMARY KEY (brain_id, id),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
);
-- Brains take turns, so the queue is read Brain by Brain.
CREATE INDEX jobs_in_turn ON jobs (kind, bulk, brain_id, id) WHERE run_at IS NOT NULL;
CREATE INDEX jobs_by_version ON jobs (brain_id, version_id);

-- When a worker last took a job of each kind. It tells a long queue from one that nobody serves.
CREATE TABLE lanes (kind text PRIMARY KEY, served_at timestamptz NOT NULL DEFAULT '-infinity');
INSERT INTO lanes (kind) VALUES ('index'), ('embed'), ('claims'), ('provider');

-- Derived data --------------------------------------------------------------------------------

CREATE TABLE passages (
    brain_id integer NOT NULL,
    id bigint GENERATED BY DEFAULT AS IDENTITY,
    version_id bigint NOT NULL,
    scope_id integer NOT NULL,
    start_at integer NOT NULL,                   -- in code points
    end_at integer NOT NULL GENERATED ALWAYS AS (start_at + char_length(text)) STORED,
    lead boolean NOT NULL,                       -- the version's first passage
    live boolean NOT NULL,                       -- false once a newer version has been indexed
    digest bytea NOT NULL,                       -- of all that is indexed; breaks ties
    heading text NOT NULL,
    text text NOT NULL,
    terms bigint[] NOT NULL,
    weights smallint[] NOT NULL,
    line integer,                                -- where it starts, if its format is cited that way
    page integer,
    sketch bytea NOT NULL DEFAULT '',            -- what ranking reads, packed by text/sketches.py
    spans bytea NOT NULL DEFAULT '',
    traits smallint,                             -- of a turn, the bits of text/turns.py
    PRIMARY KEY (brain_id, id),
    UNIQUE (brain_id, version_id, start_at),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);

-- No foreign key: checking one would double the cost of a load, and cascading would need a second
-- index. A passage's postings are found through its `terms`.
CREATE TABLE postings (
    term bigint NOT NULL,
    passage_id bigint NOT NULL,
    brain_id integer NOT NULL,
    scope_id integer NOT NULL,
    weight smallint NOT NULL,                    -- BM25's term-frequency part, in thousandths
    live boolean NOT NULL,
    PRIMARY KEY (brain_id, term, passage_id) INCLUDE (scope_id, weight, live)
);

CREATE TABLE vectors (
    brain_id integer NOT NULL,
    space_id integer NOT NULL,
    passage_id bigint NOT NULL,
    scope_id integer NOT NULL,
    embedding halfvec NOT NULL,
    -- Taken under the Brain's lock, so it ascends in commit order and a copy can follow it.
    serial bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (brain_id, passage_id, space_id),
    FOREIGN KEY (brain_id, passage_id) REFERENCES passages ON DELETE CASCADE
);
CREATE INDEX vectors_in_order ON vectors (brain_id, serial);

CREATE TABLE mentions (
    brain_id integer NOT NULL,
    passage_id bigint NOT NULL,
    entity bigint NOT NULL,
    scope_id integer NOT NULL,
    about boolean NOT NULL,                      -- the entity is the source's title
    name text NOT NULL,
    alias boolean NOT NULL DEFAULT false,        -- another name for its subject, and not the title
    PRIMARY KEY (brain_id, passage_id, entity),
    FOREIGN KEY (brain_id, passage_id) REFERENCES passages ON DELETE CASCADE
);
CREATE INDEX mentions_of_titles ON mentions (brain_id, entity) INCLUDE (passage_id, scope_id)
    WHERE about;

-- An entity exists for as long as a passage mentions it, so none can be orphaned.
CREATE VIEW entities WITH (security_invoker = true) AS
    SELECT brain_id, scope_id, entity AS id, min(name) AS name, count(*) AS passages
    FROM mentions GROUP BY brain_id, scope_id, entity;

-- Which nodes changed, in commit order. Each graph store follows this log from its own mark.
CREATE TABLE graph_log (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    seq bigint NOT NULL,
    stamp uuid NOT NULL DEFAULT gen_random_uuid(),  -- shows up a graph built from another history
    passage_ids bigint[] NOT NULL,
    claim_ids uuid[] NOT NULL,
    PRIMARY KEY (brain_id, seq)
);
