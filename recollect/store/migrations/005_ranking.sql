-- What ranking reads in place of a passage's text, packed by text/sketches.py.
ALTER TABLE passages ADD sketch bytea NOT NULL DEFAULT '', ADD spans bytea NOT NULL DEFAULT '';

-- Of a turn, the bits of text/turns.py. Null for any other passage.
ALTER TABLE passages ADD traits smallint;

-- The entity is another name for the source's subject, and not its title.
ALTER TABLE mentions ADD alias boolean NOT NULL DEFAULT false;

CREATE INDEX turns_in_order ON versions (brain_id, thread, said_at, id)
    WHERE kind = 'turn' AND thread IS NOT NULL;
