-- An extractor's id is its name and version. 'english/1' stands for the rules of 0.1.0.
ALTER TABLE brains ADD extractor text NOT NULL DEFAULT 'english/1';
ALTER TABLE claim_revisions ADD extractor text NOT NULL DEFAULT 'english/1';
ALTER TABLE read_passages ADD extractor text NOT NULL DEFAULT 'english/1';

-- The note of a stated claim counts as read, so that a new extractor comes to that claim too.
INSERT INTO read_passages (brain_id, version_id, start_at)
SELECT brain_id, version_id, 0 FROM claim_revisions WHERE origin = 'stated' AND version_id IS NOT NULL
ON CONFLICT DO NOTHING;

ALTER TABLE brains ALTER extractor DROP DEFAULT;
ALTER TABLE claim_revisions ALTER extractor DROP DEFAULT;
ALTER TABLE read_passages ALTER extractor DROP DEFAULT;
