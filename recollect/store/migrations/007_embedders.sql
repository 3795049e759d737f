-- How to make a space's vectors again, and how its cosines map to the default model's.
ALTER TABLE spaces ADD recipe jsonb NOT NULL DEFAULT '{"library": "builtin"}',
    ADD slope float8 NOT NULL DEFAULT 1, ADD intercept float8 NOT NULL DEFAULT 0;

ALTER TABLE brains
    ADD next_space_id integer REFERENCES spaces, -- being filled; it is scored once it is complete
    ADD tidy_at timestamptz,                     -- when to drop the vectors of spaces it has left
    ADD token_ceiling bigint;                    -- for a month; null while the provider is off
CREATE INDEX brains_changing_space ON brains (id)
    WHERE next_space_id IS NOT NULL OR tidy_at IS NOT NULL;

ALTER TABLE jobs ADD space_id integer;
UPDATE jobs SET space_id = (SELECT space_id FROM brains WHERE id = brain_id) WHERE kind = 'embed';
INSERT INTO lanes (kind) VALUES ('provider');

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
