ALTER TABLE erasures
    DROP CONSTRAINT erasures_target_check,
    ADD CHECK (target IN ('source', 'claim', 'text', 'scope', 'author')),
    -- The hashed names of the scopes that a key needs to see it. Empty: every scope.
    -- Null for an erasure of 0.1.0, which goes by scope_ids.
    ADD COLUMN scopes bigint[],
    ADD COLUMN probes jsonb NOT NULL DEFAULT '[]',   -- what verification searches for
    ADD COLUMN leftovers uuid[] NOT NULL DEFAULT '{}';

ALTER TABLE fences
    ADD COLUMN form text NOT NULL DEFAULT 'tokens'
        CHECK (form IN ('tokens', 'exact', 'joined', 'number', 'sentence')),
    ADD COLUMN spelling_of uuid,                     -- the fence that it is listed and lifted with
    ADD CHECK ((normaliser = 1) = (form = 'tokens'));
CREATE INDEX fences_by_form ON fences (brain_id, form);

-- A claim that was cut from a surviving source keeps a row without words, for the status of its span.
ALTER TABLE claim_revisions ADD COLUMN erased boolean NOT NULL DEFAULT false;
