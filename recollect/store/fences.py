"""Fences: keyed fingerprints of erased text."""

from collections.abc import Sequence
from uuid import UUID

from recollect.erasure.fingerprints import Print
from recollect.models.erasure import FenceInfo
from recollect.store.database import Connection, column, page, rows, value


def add(
    connection: Connection,
    brain: int,
    erasure: UUID,
    prints: Sequence[Print],
    scopes: list[int] | None,
) -> int:
    """Returns how many are new. Needs the Brain's lock."""
    query = """
        INSERT INTO fences (brain_id, erasure_id, scopes, anchor, length, digest)
        SELECT DISTINCT %(brain)s::int, %(erasure)s::uuid, %(scopes)s::bigint[], new.*
        FROM unnest(%(anchor)s::int[], %(length)s::int[], %(digest)s::bytea[])
            new (anchor, length, digest)
        WHERE NOT EXISTS (
            SELECT FROM fences f WHERE f.brain_id = %(brain)s AND f.anchor = new.anchor
                AND f.digest = new.digest AND f.scopes IS NOT DISTINCT FROM %(scopes)s OFFSET 0
        )
    """
    columns = {name: [getattr(one, name) for one in prints] for name in Print._fields}
    params = {"brain": brain, "erasure": erasure, "scopes": scopes, **columns}
    return connection.execute(query, params).rowcount


def exist(connection: Connection, brain: int) -> bool:
    query = "SELECT EXISTS (SELECT FROM fences WHERE brain_id = %(brain)s)"
    return bool(value(connection, query, {"brain": brain}))


def anchored(connection: Connection, brain: int, anchors: list[int], scope: int) -> list[Print]:
    query = """
        SELECT anchor, length, digest FROM fences
        WHERE brain_id = %(brain)s AND anchor = ANY(%(anchors)b::int[])
            AND (scopes IS NULL OR %(scope)s::bigint = ANY(scopes))
    """
    return rows(connection, Print, query, {"brain": brain, "anchors": anchors, "scope": scope})


def of_erasure(connection: Connection, brain: int, erasure: UUID) -> list[Print]:
    query = (
        "SELECT anchor, length, digest FROM fences WHERE brain_id = %(b)s AND erasure_id = %(e)s"
    )
    return rows(connection, Print, query, {"b": brain, "e": erasure})


def listing(
    connection: Connection, brain: int, after: int, limit: int
) -> tuple[list[FenceInfo], int | None]:
    query = """
        SELECT number AS position, id, erasure_id, length AS tokens, created_at FROM fences
        WHERE brain_id = %(brain)s AND number > %(after)s ORDER BY number
    """
    return page(connection, FenceInfo, query, {"brain": brain, "after": after, "limit": limit})


def lift(connection: Connection, brain: int, id_: UUID) -> list[UUID]:
    query = (
        "DELETE FROM fences WHERE brain_id = %(brain)s AND %(id)s IN (id, erasure_id) RETURNING id"
    )
    return column(connection, query, {"brain": brain, "id": id_})
