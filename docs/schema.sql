-- The schema that the migrations in recollect/store/migrations add up to. It is for reading: only a
-- test runs it, to check that the two agree. After each migration, store/wall.py also puts row-level
-- security on every table that has a Brain's id.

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
    token_ceiling bigint,                        -- for a month; null while the provider is off
    extractor text NOT NULL,                     -- the name and version of what reads its claims
    consents text[] NOT NULL DEFAULT '{}',       -- what it may use a provider for
    chat_model text,                             -- the fingerprint of the model that they are for
    proposals_hide boolean NOT NULL DEFAULT false  -- whether that model's proposals supersede text
);
CREATE INDEX brains_changing_space ON brains (id)
    WHERE next_space_id IS NOT NULL OR tidy_at IS NOT NULL;

-- What is looked up before a Brain's id is known. On Citus, a table takes this view's place.
CREATE VIEW brain_names WITH (security_invoker = true) AS
    SELECT id AS brain_id, uid, name FROM brains;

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
    graph_seq bigint NOT NULL DEFAULT 0,         -- the newest entry of graph_log that concerns it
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
CREATE INDEX sources_ever_pinned ON sources (brain_id, scope_id)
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
    may_end boolean NOT NULL DEFAULT false,      -- a row of replacements has ended it, or will
    scope_id integer NOT NULL,                   -- its source's
    PRIMARY KEY (brain_id, id),
    UNIQUE (brain_id, source_id, version),
    FOREIGN KEY (brain_id, source_id) REFERENCES sources ON DELETE CASCADE
);
CREATE INDEX versions_by_content ON versions (brain_id, content_digest) WHERE replaced_at IS NULL;
CREATE INDEX versions_by_note ON versions (brain_id, note_digest) WHERE note_digest IS NOT NULL;
CREATE INDEX turns_in_order ON versions (brain_id, thread, scope_id, said_at, id)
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

CREATE INDEX audit_of_keys ON audit_events (brain_id, actor, id)
    WHERE action IN ('key.created', 'key.revoked');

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
    keeps_vectors boolean NOT NULL DEFAULT false,  -- an index job leaves unchanged passages' alone
    PRIMARY KEY (brain_id, id),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
);
-- Brains take turns, so the queue is read Brain by Brain.
CREATE INDEX jobs_in_turn ON jobs (kind, bulk, brain_id, id) WHERE run_at IS NOT NULL;
CREATE INDEX jobs_by_version ON jobs (brain_id, version_id);

-- When a worker last took a job of each kind. It tells a long queue from one that nobody serves.
CREATE TABLE lanes (kind text PRIMARY KEY, served_at timestamptz NOT NULL DEFAULT '-infinity');
INSERT INTO lanes (kind) VALUES ('index'), ('embed'), ('claims'), ('provider'), ('model');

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
    links bytea NOT NULL DEFAULT '',             -- its links, and what they reach it by; packed too
    purposes smallint NOT NULL DEFAULT 0,        -- such as a rule: the bits of text/purposes.py
    PRIMARY KEY (brain_id, id),
    UNIQUE (brain_id, version_id, start_at),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);
CREATE INDEX passages_with_a_purpose ON passages (brain_id, scope_id) WHERE purposes > 0 AND live;

-- No foreign key: checking one would double the cost of a load, and cascading would need a second
-- index. A passage's postings are found through its `terms`.
CREATE TABLE postings (
    term bigint NOT NULL,
    passage_id bigint NOT NULL,
    brain_id integer NOT NULL,
    scope_id integer NOT NULL,
    weight smallint NOT NULL,                    -- BM25's term-frequency part, in thousandths
    live boolean NOT NULL,
    PRIMARY KEY (brain_id, term, scope_id, passage_id) INCLUDE (weight, live)
);

CREATE TABLE vectors (
    brain_id integer NOT NULL,
    space_id integer NOT NULL,
    passage_id bigint NOT NULL,
    scope_id integer NOT NULL,
    embedding halfvec NOT NULL,
    -- Taken under the Brain's lock, so it ascends in commit order and a copy can follow it.
    serial bigint GENERATED BY DEFAULT AS IDENTITY,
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
    name text NOT NULL,                          -- empty for an address, which is no entity
    alias boolean NOT NULL DEFAULT false,        -- another name for its subject, and not the title
    digest bytea,                                -- its passage's, if it is `about`
    PRIMARY KEY (brain_id, passage_id, entity),
    FOREIGN KEY (brain_id, passage_id) REFERENCES passages ON DELETE CASCADE
);
CREATE INDEX mentions_of_titles ON mentions (brain_id, entity, scope_id)
    INCLUDE (passage_id, alias, digest) WHERE about;

-- An entity exists for as long as a passage mentions it, so none can be orphaned.
CREATE VIEW entities WITH (security_invoker = true) AS
    SELECT brain_id, scope_id, entity AS id, min(name) AS name, count(*) AS passages
    FROM mentions WHERE name <> '' GROUP BY brain_id, scope_id, entity;

-- Which nodes changed, in commit order. Each graph store follows this log from its own mark.
CREATE TABLE graph_log (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    seq bigint NOT NULL,
    stamp uuid NOT NULL DEFAULT gen_random_uuid(),  -- shows up a graph built from another history
    passage_ids bigint[] NOT NULL,
    claim_ids uuid[] NOT NULL,
    PRIMARY KEY (brain_id, seq)
);

-- Declared changes --------------------------------------------------------------------------------

-- What was declared of whole sources. Ids, codes and times only, and no foreign key to a source:
-- a row outlives an erasure, which must neither bring back what was replaced nor break a chain.
CREATE TABLE replacements (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    scope_id integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('declared', 'document', 'expiry', 'kept')),
    earlier uuid NOT NULL,
    earlier_version integer NOT NULL,            -- it ends this version and those before it
    later uuid CHECK (later <> earlier),         -- null: nothing takes its place
    stated_in uuid,                              -- the document whose status says so
    effective_at timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL,
    decided_by text NOT NULL,
    ended_at timestamptz,
    undone_by text,                              -- null though ended: its grounds went away
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX replacements_by_earlier ON replacements (brain_id, earlier);
CREATE INDEX replacements_by_later ON replacements (brain_id, later) WHERE later IS NOT NULL;
-- The condition always holds, as in versions_by_time.
CREATE INDEX replacements_in_order ON replacements (brain_id, number) WHERE number > 0;

CREATE FUNCTION mark_may_end() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE versions SET may_end = true
    WHERE brain_id = NEW.brain_id AND source_id = NEW.earlier AND version <= NEW.earlier_version
        AND NOT may_end;
    RETURN NULL;
END $$;
CREATE TRIGGER may_end AFTER INSERT OR UPDATE OF earlier_version ON replacements FOR EACH ROW
    WHEN (NEW.kind <> 'kept') EXECUTE FUNCTION mark_may_end();

-- The hashed names of the documents that a document's status refers to, so that one of those finds
-- it when it is written later. Derived from the document's newest version.
CREATE TABLE document_references (
    brain_id integer NOT NULL,
    source_id uuid NOT NULL,
    scope_id integer NOT NULL,
    name bigint NOT NULL,
    PRIMARY KEY (brain_id, source_id, name),
    FOREIGN KEY (brain_id, source_id) REFERENCES sources ON DELETE CASCADE
);
CREATE INDEX document_references_by_name ON document_references (brain_id, name);

-- Claims ------------------------------------------------------------------------------------------
-- Claims and decisions are canonical: a rebuild keeps them as they are.

-- A row changes only by an erasure, by a new reading of its text, or to record that a newer revision
-- took its place.
CREATE TABLE claim_revisions (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL,
    revision integer NOT NULL,
    number bigint NOT NULL,                      -- the claim's place in lists
    scope_id integer NOT NULL,
    origin text NOT NULL CHECK (origin IN ('note', 'turn', 'document', 'stated')),
    state text NOT NULL CHECK (state IN ('proposed', 'accepted', 'rejected', 'retracted')),
    blocked boolean NOT NULL,                    -- the value may not come back
    action text NOT NULL,
    actor text NOT NULL,
    author text NOT NULL,
    statement jsonb NOT NULL,                    -- what it says: models/stored_claim.py
    subject bigint NOT NULL,                     -- hashed, like `keys` and `probes`
    keys bigint[] NOT NULL,
    passive_keys bigint[] NOT NULL,              -- it is found by these, but does not act through them
    probes bigint[] NOT NULL,                    -- pairs of terms, end to end
    valid_from timestamptz,
    valid_to timestamptz,
    expires boolean NOT NULL,                    -- false for a report of the past, which stays true
    said_at timestamptz NOT NULL,
    dated boolean NOT NULL,
    arrival bigint NOT NULL,
    recorded_at timestamptz NOT NULL,
    replaced_at timestamptz,
    corrected boolean NOT NULL DEFAULT false,    -- the next revision says something else
    version_id bigint,                           -- the text that says it; a proposal has none
    start_at integer NOT NULL,
    end_at integer NOT NULL,
    whole boolean NOT NULL,                      -- its passage holds nothing but claims
    support jsonb NOT NULL,                      -- further spans, by id and offset
    erased boolean NOT NULL DEFAULT false,       -- it has lost its words, and keeps its span's status
    extractor text NOT NULL,                     -- the name and version of what read it
    PRIMARY KEY (brain_id, id, revision),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
);
CREATE INDEX claims_by_place ON claim_revisions (brain_id, version_id, start_at);
CREATE INDEX claims_in_order ON claim_revisions (brain_id, number);
-- A condition `> 0` always holds, as in versions_by_time.
CREATE INDEX claims_by_subject
    ON claim_revisions (brain_id, subject, coalesce(valid_from, said_at), number)
    WHERE replaced_at IS NULL AND revision > 0;
CREATE INDEX claims_with_support ON claim_revisions (brain_id) WHERE support <> '[]';
CREATE SEQUENCE claim_numbers;

-- Ids, codes and times only.
--
-- Claims that disagree on one thing form a group, at the cost of one decision for each claim.
--
-- The group's first decision brings in both of its claims, on two sides. Each further decision is
-- `part_of` the first and brings in its winner alone; its loser is just one of that claim's rivals.
-- Two claims of a group disagree unless they are on one side, or either lists the other, or the
-- other's side, as `compatible`. So a plain dispute is a group of two.
-- The decisions that one choice makes are also `part_of` its first, and are undone together.
CREATE TABLE decisions (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    scope_id integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('supersedes', 'retracts', 'disputes')),
    winner uuid NOT NULL,                        -- in a dispute, merely the later claim
    loser uuid NOT NULL,
    reason text NOT NULL,
    effective_at timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL,
    decided_by text,                             -- null: read from the text
    ended_at timestamptz,
    undone_by text,                              -- null though ended: later evidence withdrew it
    part_of uuid,
    side uuid,                                   -- the winner's; null stands for the decision's id
    compatible uuid[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX decisions_by_loser ON decisions (brain_id, loser);
CREATE INDEX decisions_by_winner ON decisions (brain_id, winner);
CREATE INDEX decisions_in_order ON decisions (brain_id, number) WHERE number > 0;
CREATE INDEX decisions_by_group ON decisions (brain_id, part_of, number) WHERE part_of IS NOT NULL;
CREATE INDEX disputes_in_order ON decisions (brain_id, number)
    WHERE kind = 'disputes' AND ended_at IS NULL;

-- Passages that have been read for claims. Each is read again when the Brain's extractor changes.
CREATE TABLE read_passages (
    brain_id integer NOT NULL,
    version_id bigint NOT NULL,
    start_at integer NOT NULL,
    extractor text NOT NULL,
    PRIMARY KEY (brain_id, version_id, start_at),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
);

-- What a chat model found in a passage, kept so that the same passage is not paid for again.
CREATE TABLE model_readings (
    brain_id integer NOT NULL,
    source_id uuid NOT NULL,
    digest bytea NOT NULL,                       -- keyed, of the model and the passage
    claims jsonb,                                -- null: the answer was of no use
    read_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (brain_id, source_id, digest),
    FOREIGN KEY (brain_id, source_id) REFERENCES sources ON DELETE CASCADE
);

-- Pairs of notes that someone chose to keep side by side.
CREATE TABLE kept_apart (
    brain_id integer NOT NULL,
    source_id uuid NOT NULL,
    other_id uuid NOT NULL,
    PRIMARY KEY (brain_id, source_id, other_id),
    FOREIGN KEY (brain_id, source_id) REFERENCES sources ON DELETE CASCADE
);

-- Derived from claim_revisions ------------------------------------------------------------------

-- Two claims are compared only if they share a key.
CREATE TABLE claim_keys (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    scope_id integer NOT NULL,
    key bigint NOT NULL,
    acts boolean NOT NULL,                       -- false: can only be acted on through this key
    number bigint NOT NULL,
    claim_id uuid NOT NULL,
    PRIMARY KEY (brain_id, scope_id, key, acts, number) INCLUDE (claim_id)
);

-- A document's passage is read only if it holds both terms of some probe.
CREATE TABLE claim_probes (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    scope_id integer NOT NULL,
    first bigint NOT NULL,
    second bigint NOT NULL,
    PRIMARY KEY (brain_id, scope_id, first, second)
);

-- Status ------------------------------------------------------------------------------------------
-- Each function answers for what was true at `valid`, as it was known at `known`. Null is now.

CREATE FUNCTION by_then(moment timestamptz, known timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN moment IS NOT NULL AND (known IS NULL OR moment <= known);

CREATE FUNCTION is_stale(status text) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN status IN ('superseded', 'retracted', 'upcoming');

-- When a version was replaced or expired, or null if it has not by then.
CREATE FUNCTION declared_end(
    brain integer, source uuid, version integer, valid timestamptz, known timestamptz
) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT min(x.effective_at) FROM replacements x
        WHERE x.brain_id = brain AND x.earlier = source AND x.earlier_version >= version
            AND x.kind <> 'kept' AND by_then(x.recorded_at, known) AND NOT by_then(x.ended_at, known)
            AND x.effective_at <= coalesce(valid, known, statement_timestamp())
    );
END $$;

-- Whether a claim's source had been replaced or had expired by the time that another claim was said.
-- It then holds that one down no longer, or both would be hidden.
CREATE FUNCTION had_ended(brain integer, claim uuid, said timestamptz, known timestamptz)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT CASE WHEN v.may_end
            THEN declared_end(brain, v.source_id, v.version, said, known) IS NOT NULL END
        FROM versions v WHERE v.brain_id = brain AND v.id = (
            SELECT CASE WHEN w.state = 'accepted' THEN w.version_id END FROM claim_revisions w
            WHERE w.brain_id = brain AND w.id = claim ORDER BY w.revision DESC LIMIT 1
        )
    ), false);
END $$;

-- A revision's status, disputes apart.
CREATE FUNCTION claim_standing(
    r claim_revisions, valid timestamptz, known timestamptz, OUT status text, OUT since timestamptz
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    moment timestamptz := coalesce(valid, known, statement_timestamp());
BEGIN
    IF r.state <> 'accepted' THEN
        status := CASE WHEN r.state = 'proposed' THEN 'proposed' ELSE 'retracted' END;
        since := CASE WHEN r.state <> 'proposed' THEN r.recorded_at END;
        RETURN;
    END IF;
    SELECT fall.status, fall.since INTO status, since FROM (
        SELECT CASE d.kind WHEN 'retracts' THEN 'retracted' ELSE 'superseded' END AS status,
            d.effective_at AS since
        FROM decisions d
        WHERE d.brain_id = r.brain_id AND d.loser = r.id AND d.kind <> 'disputes'
            AND by_then(d.recorded_at, known) AND NOT by_then(d.ended_at, known)
            AND (d.kind = 'retracts' OR d.effective_at <= moment)
            AND NOT had_ended(r.brain_id, d.winner, r.said_at, known)
        UNION ALL
        SELECT 'retracted', r.replaced_at WHERE r.corrected AND by_then(r.replaced_at, known)
        UNION ALL
        SELECT 'superseded', r.valid_to WHERE r.expires AND r.valid_to <= moment
        UNION ALL
        SELECT 'superseded', ended.since FROM (
            SELECT least(
                CASE WHEN by_then(v.replaced_at, known) AND by_then(v.valid_until, valid)
                    THEN v.valid_until END,
                CASE WHEN v.may_end
                    THEN declared_end(v.brain_id, v.source_id, v.version, valid, known) END
            ) AS since
            FROM versions v WHERE v.brain_id = r.brain_id AND v.id = r.version_id OFFSET 0
        ) ended WHERE ended.since IS NOT NULL
    ) fall ORDER BY fall.status, fall.since LIMIT 1;
    IF status IS NOT NULL THEN
        RETURN;
    END IF;
    -- Plain text that was said by then speaks for itself, whatever dates it names.
    IF (r.origin = 'stated' OR r.said_at > valid) AND (
        coalesce(r.valid_from, CASE WHEN r.valid_to IS NULL THEN r.said_at END) > moment
        OR r.valid_to <= moment
    ) THEN
        status := CASE WHEN r.valid_to <= moment THEN 'superseded' ELSE 'upcoming' END;
        since := CASE WHEN r.valid_to <= moment THEN r.valid_to END;
    ELSE
        status := 'current';
    END IF;
END $$;

-- Whether a claim can keep a dispute alive.
CREATE FUNCTION claim_stands(brain integer, claim uuid, valid timestamptz, known timestamptz)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM claim_revisions r
        WHERE r.brain_id = brain AND r.id = claim
            AND by_then(r.recorded_at, known) AND NOT by_then(r.replaced_at, known)
            AND (claim_standing(ROW(r.*)::claim_revisions, valid, known)).status = 'current'
            AND 'active' = (
                SELECT s.lifecycle FROM sources s WHERE s.brain_id = brain AND s.id = (
                    SELECT v.source_id FROM versions v WHERE v.brain_id = brain AND v.id = r.version_id
                )
            )
    );
END $$;

-- The side of the loser of a group's first decision.
CREATE FUNCTION first_side() RETURNS uuid
LANGUAGE sql IMMUTABLE RETURN '00000000-0000-0000-0000-000000000000'::uuid;

CREATE FUNCTION is_live_dispute(d decisions, known timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT d.kind = 'disputes' AND by_then(d.recorded_at, known) AND NOT by_then(d.ended_at, known)
$$;

-- The claims of one group that disagree with one of its claims. Each counts only if it stands,
-- which is costly to ask, so callers ask it of no more than they need.
CREATE FUNCTION rivals_in(
    brain integer, first_id uuid, claim uuid, own_side uuid, own_compatible uuid[],
    known timestamptz
) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT other.id FROM (
        SELECT party.*, d.compatible
        FROM decisions d, LATERAL (VALUES (d.loser, first_side()), (d.winner, d.id)) party (id, side)
        WHERE d.brain_id = brain AND d.id = first_id
            AND is_live_dispute(ROW(d.*)::decisions, known)
        UNION ALL
        SELECT d.winner, coalesce(d.side, d.id), d.compatible FROM decisions d
        WHERE d.brain_id = brain AND d.part_of = first_id
            AND is_live_dispute(ROW(d.*)::decisions, known)
        OFFSET 0
    ) other
    WHERE other.side <> own_side
        AND NOT ARRAY[other.id, other.side] && own_compatible
        AND NOT ARRAY[claim, own_side] && other.compatible
$$;

-- The same in all of the claim's groups.
CREATE FUNCTION claim_rivals(brain integer, claim uuid, known timestamptz)
RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT rival FROM (
        SELECT coalesce(d.part_of, d.id) AS first_id, coalesce(d.side, d.id) AS side, d.compatible
        FROM decisions d WHERE d.brain_id = brain AND d.winner = claim
            AND is_live_dispute(ROW(d.*)::decisions, known)
        UNION ALL
        SELECT d.id, first_side(), d.compatible FROM decisions d
        WHERE d.brain_id = brain AND d.loser = claim AND d.part_of IS NULL
            AND is_live_dispute(ROW(d.*)::decisions, known)
    ) own, rivals_in(brain, own.first_id, claim, own.side, own.compatible, known) rival
$$;

-- Whether a decision's winner is still disputed in the decision's group.
CREATE FUNCTION is_open_dispute(d decisions) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT (is_live_dispute(d, NULL) AND claim_stands(d.brain_id, d.winner, NULL, NULL)) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
        SELECT FROM rivals_in(
            d.brain_id, coalesce(d.part_of, d.id), d.winner, coalesce(d.side, d.id), d.compatible,
            NULL
        ) rival WHERE claim_stands(d.brain_id, rival, NULL, NULL)
    );
END $$;

CREATE FUNCTION claim_status(
    r claim_revisions, valid timestamptz, known timestamptz, OUT status text, OUT since timestamptz
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT s.status, s.since INTO status, since FROM claim_standing(r, valid, known) s;
    IF status = 'current' AND EXISTS (
        SELECT FROM claim_rivals(r.brain_id, r.id, known) rival
        WHERE claim_stands(r.brain_id, rival, valid, known)
    ) THEN
        status := 'disputed';
    END IF;
END $$;

-- The revisions that a span of a version says. No claim is longer than 4,000 characters.
CREATE FUNCTION claims_in(
    brain integer, version bigint, span_start integer, span_end integer, known timestamptz
) RETURNS SETOF claim_revisions LANGUAGE sql STABLE AS $$
    SELECT * FROM claim_revisions r
    WHERE r.brain_id = brain AND r.version_id = version
        AND r.start_at >= span_start - 4000 AND r.start_at < span_end AND r.end_at > span_start
        AND by_then(r.recorded_at, known) AND (r.corrected OR NOT by_then(r.replaced_at, known))
$$;

CREATE FUNCTION span_status(
    brain integer, version bigint, span_start integer, span_end integer,
    valid timestamptz, known timestamptz
) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT CASE
            WHEN bool_and(is_stale(s.status) AND r.whole) THEN
                CASE WHEN min(s.status) = max(s.status) THEN min(s.status) ELSE 'superseded' END
            WHEN bool_or(s.status = 'disputed') THEN 'disputed'
            WHEN bool_or(is_stale(s.status)) THEN 'partly_superseded'
            ELSE 'current'
        END
        FROM claims_in(brain, version, span_start, span_end, known) r,
            claim_status(r, valid, known) s
    );
END $$;

-- The present status of a whole version: it is stale only if each of its passages is.
CREATE FUNCTION version_status(brain integer, version bigint, replaced boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    status text := CASE WHEN replaced THEN 'superseded'
        ELSE span_status(brain, version, 0, 2147483647, NULL, NULL) END;
BEGIN
    IF NOT replaced AND is_stale(status) AND EXISTS (
        SELECT FROM passages p WHERE p.brain_id = brain AND p.version_id = version AND NOT EXISTS (
            SELECT FROM claims_in(brain, version, p.start_at, p.end_at, NULL) OFFSET 0
        )
    ) THEN
        RETURN 'partly_superseded';
    END IF;
    RETURN status;
END $$;

-- Erasure -----------------------------------------------------------------------------------------
-- Nothing in these tables holds text: only ids, counts, times and keyed fingerprints.

CREATE TABLE erasures (
    brain_id integer NOT NULL REFERENCES brains ON DELETE CASCADE,
    id uuid NOT NULL,
    number bigint GENERATED ALWAYS AS IDENTITY,
    root_id uuid NOT NULL,                       -- differs from id in a Brain that held a copy
    target text NOT NULL CHECK (target IN ('source', 'claim', 'text', 'scope', 'author')),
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
    -- The hashed names of the scopes that a key needs to see it. Empty: every scope.
    -- Null for an erasure of 0.1.0, which goes by scope_ids.
    scopes bigint[],
    probes jsonb NOT NULL DEFAULT '[]',          -- what verification searches for
    leftovers uuid[] NOT NULL DEFAULT '{}',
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
    form text NOT NULL DEFAULT 'tokens'
        CHECK (form IN ('tokens', 'exact', 'joined', 'number', 'sentence')),
    spelling_of uuid,                            -- the fence that it is listed and lifted with
    CHECK ((normaliser = 1) = (form = 'tokens')),
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX fences_by_form ON fences (brain_id, form);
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

-- Indexes by scope ----------------------------------------------------------------------------------
-- Their condition always holds. Only a query that asks for them repeats it: see store/eligibility.py.

CREATE INDEX sources_by_scope ON sources (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX versions_by_scope ON versions (brain_id, scope_id, said_at, id) WHERE scope_id > 0;
CREATE INDEX passages_by_scope ON passages (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX vectors_by_scope ON vectors (brain_id, scope_id, serial) WHERE scope_id > 0;
CREATE INDEX mentions_by_scope ON mentions (brain_id, scope_id, entity) WHERE scope_id > 0;
CREATE INDEX claims_by_scope ON claim_revisions (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX decisions_by_scope ON decisions (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX replacements_by_scope ON replacements (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX tombstones_by_scope ON tombstones (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX audit_events_by_scope ON audit_events (brain_id, scope_id) WHERE scope_id > 0;
