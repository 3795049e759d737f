-- A passage's links, and the addresses and anchors that lead to it, packed by text/sketches.py.
ALTER TABLE passages ADD links bytea NOT NULL DEFAULT '';

-- A mention without a name is of an address, which ties a link to its target and is no entity.
CREATE OR REPLACE VIEW entities WITH (security_invoker = true) AS
    SELECT brain_id, scope_id, entity AS id, min(name) AS name, count(*) AS passages
    FROM mentions WHERE name <> '' GROUP BY brain_id, scope_id, entity;

-- An index job with this set has only those passages embedded whose indexed text has changed.
ALTER TABLE jobs ADD keeps_vectors boolean NOT NULL DEFAULT false;

-- What is stored already gains its links and labels in the background. A part has 128,000 characters.
INSERT INTO jobs (brain_id, kind, version_id, scope_id, bulk, cost, part, keeps_vectors)
SELECT v.brain_id, 'index', v.id, s.scope_id, true, least(size, 128000), part, true
FROM versions v JOIN sources s ON (s.brain_id, s.id) = (v.brain_id, v.source_id),
    char_length(v.text) size, generate_series(0, (size - 1) / 128000) part
ORDER BY v.brain_id, v.id, part;
