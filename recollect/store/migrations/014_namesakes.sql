-- Sources that share a title are put in order from the index alone.
ALTER TABLE mentions ADD COLUMN digest bytea;
UPDATE mentions m SET digest = p.digest FROM passages p
WHERE m.about AND (p.brain_id, p.id) = (m.brain_id, m.passage_id);

DROP INDEX mentions_of_titles;
CREATE INDEX mentions_of_titles ON mentions (brain_id, entity, scope_id)
    INCLUDE (passage_id, alias, digest) WHERE about;
