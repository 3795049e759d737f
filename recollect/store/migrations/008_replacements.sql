-- True once a row of replacements has ended the version, or will. Reads ask no further otherwise.
ALTER TABLE versions ADD COLUMN may_end boolean NOT NULL DEFAULT false;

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

CREATE OR REPLACE FUNCTION claim_standing(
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
