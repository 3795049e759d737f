-- Claims that disagree on one thing form a group, at the cost of one decision for each claim.
--
-- The group's first decision brings in both of its claims, on two sides. Each further decision is
-- `part_of` the first and brings in its winner alone; its loser is just one of that claim's rivals.
-- Two claims of a group disagree unless they are on one side, or either lists the other, or the
-- other's side, as `compatible`. So a dispute that was stored before is a group of two.
-- The decisions that one choice makes are also `part_of` its first, and are undone together.
ALTER TABLE decisions
    ADD part_of uuid,
    ADD side uuid,                               -- the winner's; null stands for the decision's id
    ADD compatible uuid[] NOT NULL DEFAULT '{}';
CREATE INDEX decisions_by_group ON decisions (brain_id, part_of, number) WHERE part_of IS NOT NULL;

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

CREATE OR REPLACE FUNCTION claim_status(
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
