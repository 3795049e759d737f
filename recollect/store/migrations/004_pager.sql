-- Where a passage starts in its file, if the file's format is cited that way.
ALTER TABLE passages ADD line integer, ADD page integer;

-- Each earlier pin and lifecycle with the time `until` which it held, oldest first.
ALTER TABLE sources ADD past_states jsonb NOT NULL DEFAULT '[]';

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

CREATE INDEX sources_ever_pinned ON sources (brain_id)
    WHERE pinned OR past_states @> '[{"pinned": true}]';
-- The condition always holds. It keeps a planner that takes the table for small from using this index
-- to look up an id.
CREATE INDEX versions_by_time ON versions (brain_id, said_at, id) WHERE version > 0;
