-- The newest entry of graph_log that concerns the scope. A graph store that has got that far is
-- level for the scope's readers, however much of other scopes it has yet to apply.
ALTER TABLE scopes ADD COLUMN graph_seq bigint NOT NULL DEFAULT 0;
UPDATE scopes c SET graph_seq = (SELECT graph_seq FROM brains WHERE id = c.brain_id);
