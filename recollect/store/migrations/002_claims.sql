-- Claims and decisions are canonical: a rebuild keeps them as they are.

-- A row never changes, except to record that a newer revision took its place.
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
    statement jsonb NOT NULL,                    -- subject, predicate, value, and how they compare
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
    PRIMARY KEY (brain_id, id, revision),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
);
CREATE INDEX claims_by_place ON claim_revisions (brain_id, version_id, start_at);
CREATE INDEX claims_in_order ON claim_revisions (brain_id, number);
-- A condition `> 0` always holds, as in versions_by_time.
CREATE INDEX claims_by_subject
    ON claim_revisions (brain_id, subject, coalesce(valid_from, said_at), number)
    WHERE replaced_at IS NULL AND revision > 0;
CREATE SEQUENCE claim_numbers;

-- Ids, codes and times only.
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
    PRIMARY KEY (brain_id, id)
);
CREATE INDEX decisions_by_loser ON decisions (brain_id, loser);
CREATE INDEX decisions_by_winner ON decisions (brain_id, winner);
CREATE INDEX decisions_in_order ON decisions (brain_id, number) WHERE number > 0;
CREATE INDEX disputes_in_order ON decisions (brain_id, number)
    WHERE kind = 'disputes' AND ended_at IS NULL;

-- Passages that have been read for claims. Each is read once.
CREATE TABLE read_passages (
    brain_id integer NOT NULL,
    version_id bigint NOT NULL,
    start_at integer NOT NULL,
    PRIMARY KEY (brain_id, version_id, start_at),
    FOREIGN KEY (brain_id, version_id) REFERENCES versions ON DELETE CASCADE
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
        UNION ALL
        SELECT 'retracted', r.replaced_at WHERE r.corrected AND by_then(r.replaced_at, known)
        UNION ALL
        SELECT 'superseded', r.valid_to WHERE r.expires AND r.valid_to <= moment
        UNION ALL
        SELECT 'superseded', v.valid_until FROM versions v
        WHERE v.brain_id = r.brain_id AND v.id = r.version_id
            AND by_then(v.replaced_at, known) AND by_then(v.valid_until, valid)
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
            AND (claim_standing(r, valid, known)).status = 'current'
            AND 'active' = (
                SELECT s.lifecycle FROM sources s WHERE s.brain_id = brain AND s.id = (
                    SELECT v.source_id FROM versions v WHERE v.brain_id = brain AND v.id = r.version_id
                )
            )
    );
END $$;

CREATE FUNCTION claim_status(
    r claim_revisions, valid timestamptz, known timestamptz, OUT status text, OUT since timestamptz
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT s.status, s.since INTO status, since FROM claim_standing(r, valid, known) s;
    IF status = 'current' AND EXISTS (
        SELECT FROM (
            SELECT d.*, d.winner AS other FROM decisions d
            WHERE d.brain_id = r.brain_id AND d.loser = r.id
            UNION ALL
            SELECT d.*, d.loser FROM decisions d WHERE d.brain_id = r.brain_id AND d.winner = r.id
        ) d
        WHERE d.kind = 'disputes' AND by_then(d.recorded_at, known)
            AND NOT by_then(d.ended_at, known) AND claim_stands(r.brain_id, d.other, valid, known)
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
