"""Writing and copying vectors, and counting what the model did."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector

from recollect.embedding.space import Embedding
from recollect.store.database import Connection, array, rows
from recollect.store.eligibility import Visible

_PAGE = 10_000
_HEADER_BYTES = 4


class Rows(NamedTuple):
    """Vectors in the order in which they were stored."""

    serials: Sequence[int]
    passages: Sequence[int]
    scopes: Sequence[int]
    vectors: NDArray[np.float16]
    is_last: bool
    """Whether no page follows."""


@dataclass(frozen=True)
class Unembedded:
    id: int
    scope_id: int
    title: str | None
    author: str | None
    heading: str
    text: str
    earlier: HalfVector | None
    """The vector of the same passage in the source's previous version."""


@dataclass(frozen=True)
class NewVector:
    passage: Unembedded
    embedding: Embedding | None
    """None to reuse the earlier vector."""


def unembedded(
    connection: Connection, brain: int, space: int, ids: list[int], *, keep_own: bool
) -> dict[int, Unembedded]:
    """With `keep_own`, a passage that has a vector is left out, as when a new one costs money."""
    query = """
        SELECT p.id, p.scope_id, v.title, v.author, p.heading, p.text, (
            SELECT e.embedding FROM versions old
            JOIN passages twin ON (twin.brain_id, twin.version_id) = (old.brain_id, old.id)
            JOIN vectors e ON (e.brain_id, e.passage_id) = (twin.brain_id, twin.id)
            WHERE (old.brain_id, old.source_id) = (v.brain_id, v.source_id)
                AND old.version = v.version - 1 AND twin.digest = p.digest
                AND e.space_id = %(space)s
            LIMIT 1
        ) AS earlier
        FROM passages p, LATERAL (
            SELECT * FROM versions WHERE brain_id = p.brain_id AND id = p.version_id OFFSET 0
        ) v
        WHERE p.brain_id = %(brain)s AND p.id = ANY(%(ids)s) AND NOT (%(keep_own)s AND EXISTS (
            SELECT FROM vectors WHERE brain_id = p.brain_id AND passage_id = p.id
                AND space_id = %(space)s OFFSET 0
        ))
    """
    params = {"brain": brain, "space": space, "ids": ids, "keep_own": keep_own}
    found = rows(connection, Unembedded, query, params)
    return {passage.id: passage for passage in found}


def add(connection: Connection, brain: int, space: int, vectors: Sequence[NewVector]) -> None:
    """Needs the Brain's lock."""
    values = []
    passages, tokens = Counter[int](), Counter[int]()
    for new in vectors:
        scope = new.passage.scope_id
        vector = HalfVector(new.embedding.vector) if new.embedding else new.passage.earlier
        values.append((brain, space, new.passage.id, scope, vector))
        if new.embedding:
            passages[scope] += 1
            tokens[scope] += new.embedding.tokens
    cursor = connection.cursor()
    cursor.executemany(
        "INSERT INTO vectors (brain_id, space_id, passage_id, scope_id, embedding)"
        " VALUES (%s, %s, %s, %s, %b)"
        " ON CONFLICT (brain_id, passage_id, space_id)"
        " DO UPDATE SET embedding = excluded.embedding, serial = excluded.serial",
        values,
    )
    cursor.executemany(
        """
        INSERT INTO model_usage AS u (brain_id, space_id, scope_id, passages, tokens)
        VALUES (%s, %s, %s, %s, %s) ON CONFLICT (brain_id, space_id, scope_id)
        DO UPDATE SET passages = u.passages + excluded.passages, tokens = u.tokens + excluded.tokens
        """,
        [(brain, space, scope, count, tokens[scope]) for scope, count in passages.items()],
    )


def since(connection: Connection, visible: Visible, space: int, serial: int) -> Rows:
    """Return a page of the visible vectors, from a serial number on and including it."""
    query = f"""
        SELECT serial, passage_id, scope_id, halfvec_send(embedding) FROM vectors x
        WHERE {visible.rows_of("x")} AND serial >= %(serial)s AND space_id = %(space)s
        ORDER BY serial LIMIT {_PAGE}
    """
    params = visible.params | {"serial": serial, "space": space}
    found = connection.execute(query, params, binary=True).fetchall()
    if not found:
        return Rows((), (), (), np.empty(0, np.float16), is_last=True)
    serials, passages, scopes, packed = zip(*found, strict=True)
    halves = np.frombuffer(b"".join(packed), ">f2").reshape(len(found), -1)
    return Rows(serials, passages, scopes, halves[:, _HEADER_BYTES // 2 :], len(found) < _PAGE)


def of_passages(
    connection: Connection, brain: int, space: int, width: int, ids: Sequence[int]
) -> NDArray[np.float32]:
    """Return a row for each of these passages, which is all zeros for one that has no vector."""
    query = """
        SELECT place - 1, (
            SELECT halfvec_send(embedding) FROM vectors
            WHERE brain_id = %s AND passage_id = wanted.id AND space_id = %s
        ) FROM unnest(%s::bigint[]) WITH ORDINALITY wanted (id, place)
    """
    table = np.zeros((len(ids), width), np.float32)
    for place, packed in connection.execute(query, (brain, space, array(ids)), binary=True):
        if packed is not None:
            table[place] = np.frombuffer(packed[_HEADER_BYTES:], ">f2")
    return table
