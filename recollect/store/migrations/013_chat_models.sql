ALTER TABLE brains
    ADD COLUMN consents text[] NOT NULL DEFAULT '{}',
    ADD COLUMN chat_model text,
    ADD COLUMN proposals_hide boolean NOT NULL DEFAULT false;
UPDATE brains SET consents = '{embeddings}' WHERE token_ceiling IS NOT NULL;

INSERT INTO lanes (kind) VALUES ('model');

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
