-- What ranking reads in place of a passage's text, packed by text/sketches.py.
ALTER TABLE passages ADD sketch bytea NOT NULL DEFAULT '', ADD spans bytea NOT NULL DEFAULT '';

-- Of a turn, the bits of text/turns.py. Null for any other passage.
ALTER TABLE passages ADD traits smallint;

-- The entity is another name for the source's subject, and not its title.
ALTER TABLE mentions ADD alias boolean NOT NULL DEFAULT false;

CREATE INDEX turns_in_order ON versions (brain_id, thread, said_at, id)
    WHERE kind = 'turn' AND thread IS NOT NULL;

-- Taken under the Brain's lock, so it ascends in commit order and a process's copy can follow it.
ALTER TABLE vectors ADD serial bigint GENERATED ALWAYS AS IDENTITY;
CREATE INDEX vectors_in_order ON vectors (brain_id, serial);
