-- One scope's rows are found without reading those of the Brain's other scopes.
ALTER TABLE versions ADD scope_id integer;
UPDATE versions v SET scope_id = s.scope_id
FROM sources s WHERE (s.brain_id, s.id) = (v.brain_id, v.source_id);
ALTER TABLE versions ALTER scope_id SET NOT NULL;

ALTER TABLE postings DROP CONSTRAINT postings_pkey,
    ADD PRIMARY KEY (brain_id, term, scope_id, passage_id) INCLUDE (weight, live);
DROP INDEX turns_in_order, mentions_of_titles, sources_ever_pinned;
CREATE INDEX turns_in_order ON versions (brain_id, thread, scope_id, said_at, id)
    WHERE kind = 'turn' AND thread IS NOT NULL;
CREATE INDEX mentions_of_titles ON mentions (brain_id, entity, scope_id) INCLUDE (passage_id)
    WHERE about;
CREATE INDEX sources_ever_pinned ON sources (brain_id, scope_id)
    WHERE pinned OR past_states @> '[{"pinned": true}]';
CREATE INDEX claims_with_support ON claim_revisions (brain_id) WHERE support <> '[]';

CREATE INDEX sources_by_scope ON sources (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX versions_by_scope ON versions (brain_id, scope_id, said_at, id) WHERE scope_id > 0;
CREATE INDEX passages_by_scope ON passages (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX vectors_by_scope ON vectors (brain_id, scope_id, serial) WHERE scope_id > 0;
CREATE INDEX mentions_by_scope ON mentions (brain_id, scope_id, entity) WHERE scope_id > 0;
CREATE INDEX claims_by_scope ON claim_revisions (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX decisions_by_scope ON decisions (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX replacements_by_scope ON replacements (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX tombstones_by_scope ON tombstones (brain_id, scope_id) WHERE scope_id > 0;
CREATE INDEX audit_events_by_scope ON audit_events (brain_id, scope_id) WHERE scope_id > 0;
