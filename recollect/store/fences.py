"""Fences: keyed fingerprints of erased text."""

from collections.abc import Collection, Sequence
from typing import get_args
from uuid import UUID, uuid4

from psycopg.types.json import Jsonb

from recollect.models.erasure import FenceInfo
from recollect.models.journal import Lifted, NewFence
from recollect.store.database import Connection, array, column, page, rows
from recollect.text.fingerprints.matching import Fingerprint, Form

_FINGERPRINT = "anchor, length, digest, form"
_GIVEN = """jsonb_to_recordset(%(fences)s) new (
    id uuid, spelling_of uuid, scopes bigint[], anchor int, length int, digest bytea, form text
)"""
_SAME = """
    f.brain_id = %(brain)s AND f.anchor = new.anchor AND f.digest = new.digest
    AND f.scopes IS NOT DISTINCT FROM new.scopes
"""


class StoredFence(FenceInfo):
    hashed_scopes: list[int] | None


def add(connection: Connection, brain: int, erasure: UUID, fences: Sequence[NewFence]) -> int:
    """Put up the fences that do not stand yet, and return how many. Needs the Brain's lock.

    One that stands already gains any spellings that it lacks.
    """
    listed = {uuid4(): fence for fence in fences}
    firsts = [_row(id_, None, one.fingerprints[0], one) for id_, one in listed.items()]
    query = f"SELECT new.id, f.id FROM {_GIVEN} JOIN fences f ON {_SAME} AND f.spelling_of IS NULL"
    found = connection.execute(query, {"brain": brain, "fences": Jsonb(firsts)})
    standing: dict[UUID, UUID] = dict(found.fetchall())
    others = [
        _row(uuid4(), standing.get(id_, id_), spelling, fence)
        for id_, fence in listed.items()
        for spelling in fence.fingerprints[1:]
    ]
    connection.execute(
        f"""
        INSERT INTO fences
            (brain_id, erasure_id, normaliser, id, spelling_of, scopes, {_FINGERPRINT})
        SELECT %(brain)s, %(erasure)s, CASE form WHEN 'tokens' THEN 1 ELSE 2 END, new.*
        FROM {_GIVEN} WHERE NOT EXISTS (
            SELECT FROM fences f
            WHERE {_SAME} AND f.spelling_of IS NOT DISTINCT FROM new.spelling_of OFFSET 0
        ) ON CONFLICT DO NOTHING
        """,
        {"brain": brain, "erasure": erasure, "fences": Jsonb(firsts + others)},
    )
    return len(listed) - len(standing)


def _row(
    id_: UUID, spelling_of: UUID | None, one: Fingerprint, fence: NewFence
) -> dict[str, object]:
    ids = {"id": str(id_), "spelling_of": spelling_of and str(spelling_of)}
    return one._asdict() | ids | {"digest": rf"\x{one.digest.hex()}", "scopes": fence.scopes}


def forms(connection: Connection, brain: int) -> list[Form]:
    """Return the forms of which a Brain has any fence."""
    query = """
        SELECT wanted FROM unnest(%(forms)s::text[]) wanted
        WHERE EXISTS (SELECT FROM fences WHERE brain_id = %(brain)s AND form = wanted OFFSET 0)
    """
    return column(connection, query, {"brain": brain, "forms": list(get_args(Form))})


def anchored(
    connection: Connection, brain: int, anchors: Collection[int], scopes: Collection[int]
) -> list[tuple[Fingerprint, list[int] | None]]:
    """Return the fingerprints with these anchors that reach any of these scopes, and their own."""
    query = f"""
        SELECT {_FINGERPRINT}, scopes FROM fences
        WHERE brain_id = %(brain)s AND anchor = ANY(%(anchors)s::int[])
            AND (scopes IS NULL OR scopes && %(scopes)s::bigint[])
    """
    params = {"brain": brain, "anchors": array(anchors), "scopes": array(scopes)}
    return [(Fingerprint(*row[:-1]), row[-1]) for row in connection.execute(query, params)]


def of_erasure(connection: Connection, brain: int, erasure: UUID) -> list[Fingerprint]:
    query = f"SELECT {_FINGERPRINT} FROM fences WHERE brain_id = %(b)s AND erasure_id = %(e)s"
    return rows(connection, Fingerprint, query, {"b": brain, "e": erasure})


def scopes_reached(connection: Connection, brain: int, erasure: UUID) -> set[int | None]:
    """Return the hashed scopes of an erasure's fences. None stands for the whole Brain."""
    query = """
        SELECT DISTINCT unnest(coalesce(scopes, '{NULL}')) FROM fences
        WHERE brain_id = %(brain)s AND erasure_id = %(erasure)s
    """
    return {*column(connection, query, {"brain": brain, "erasure": erasure})}


def listing(
    connection: Connection, brain: int, after: int, limit: int, *, wide: bool | None
) -> tuple[list[StoredFence], int | None]:
    """An imported fence has no receipt, so its erasure's target is read from the audit log."""
    query = """
        WITH targets AS MATERIALIZED (
            SELECT DISTINCT ON (1) ids[1] AS erasure_id, split_part(action, '.', 1) AS target
            FROM audit_events WHERE brain_id = %(brain)s AND action LIKE '%%.erased'
        )
        SELECT * FROM (
            SELECT f.number AS position, f.id, f.erasure_id, f.length AS tokens, f.created_at,
                t.target, f.scopes AS hashed_scopes, NULL AS scopes,
                CASE WHEN f.scopes IS NULL THEN 'brain' ELSE 'scope' END AS reach,
                CASE f.form WHEN 'sentence' THEN 'sentence' ELSE 'words' END AS matches,
                f.form = 'tokens' AND f.scopes IS NULL
                    AND coalesce(t.target <> 'text' OR e.root_id <> e.id, false) AS wide
            FROM fences f LEFT JOIN targets t USING (erasure_id)
            LEFT JOIN erasures e ON (e.brain_id, e.id) = (f.brain_id, f.erasure_id)
            WHERE f.brain_id = %(brain)s AND f.number > %(after)s AND f.spelling_of IS NULL
        ) fence WHERE coalesce(wide = %(wide)s, true) ORDER BY position
    """
    params = {"brain": brain, "after": after, "limit": limit, "wide": wide}
    return page(connection, StoredFence, query, params)


def lift(connection: Connection, brain: int, id_: UUID) -> dict[UUID, Lifted]:
    """Remove a fence, or all of an erasure's, and return them by id."""
    query = """
        WITH lifted AS (
            SELECT id FROM fences
            WHERE brain_id = %(brain)s AND %(id)s IN (id, erasure_id) AND spelling_of IS NULL
        )
        DELETE FROM fences
        WHERE brain_id = %(brain)s AND coalesce(spelling_of, id) IN (SELECT id FROM lifted)
        RETURNING id, spelling_of, erasure_id, encode(digest, 'hex') AS digest, scopes
    """
    gone = rows(connection, dict, query, {"brain": brain, "id": id_})
    return {row["id"]: Lifted(**row) for row in gone if row["spelling_of"] is None}


def lift_again(connection: Connection, brain: int, lifted: Sequence[Lifted]) -> None:
    """Remove fences by what they are, since a replayed erasure gives them new ids."""
    query = """
        SELECT f.id FROM fences f JOIN jsonb_to_recordset(%(lifted)s)
            old (erasure_id uuid, digest text, scopes bigint[]) USING (erasure_id)
        WHERE f.brain_id = %(brain)s AND f.spelling_of IS NULL
            AND f.digest = decode(old.digest, 'hex') AND f.scopes IS NOT DISTINCT FROM old.scopes
    """
    given = Jsonb([one.model_dump(mode="json") for one in lifted])
    if ids := column(connection, query, {"brain": brain, "lifted": given}):
        query = "DELETE FROM fences WHERE brain_id = %s AND coalesce(spelling_of, id) = ANY(%s)"
        connection.execute(query, (brain, ids))
