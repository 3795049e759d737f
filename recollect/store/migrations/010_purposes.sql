-- Whether a passage states a rule, a decision or open work, as the bits of text/purposes.py.
-- The index jobs of the migration before this one fill it in for what is stored already.
ALTER TABLE passages ADD purposes smallint NOT NULL DEFAULT 0;
CREATE INDEX passages_with_a_purpose ON passages (brain_id, scope_id) WHERE purposes > 0 AND live;
