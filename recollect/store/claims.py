"""Writing claims, and finding those that may bear on each other."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.extraction.english.statement import Statement
from recollect.reconciliation.revisions import Revision, lookups
from recollect.store.brains import Brain
from recollect.store.database import Connection, column, rows
from recollect.store.eligibility import Visible, in_scope
from recollect.text.hashing import Hasher

_WRITTEN = (
    *("id", "revision", "scope_id", "origin", "state", "blocked", "action", "actor", "author"),
    *("statement", "subject", "keys", "passive_keys", "probes", "valid_from", "valid_to"),
    *("expires", "said_at", "dated", "arrival", "recorded_at", "version_id", "start_at", "end_at"),
    *("whole", "support", "erased"),
)
_REWRITTEN = (
    *("author", "statement", "subject", "keys", "passive_keys", "probes", "valid_from"),
    *("valid_to", "start_at", "end_at", "whole", "support", "erased"),
)
_KEYS_OF_REVISION = """(
    SELECT unnest(r.keys) AS key, true AS acts UNION ALL SELECT unnest(r.passive_keys), false
)"""
_ADD_KEYS = f"""
    INSERT INTO claim_keys (brain_id, scope_id, key, acts, number, claim_id)
    SELECT r.brain_id, r.scope_id, k.key, k.acts, r.number, r.id
    FROM claim_revisions r, LATERAL {_KEYS_OF_REVISION} k WHERE {{}} ON CONFLICT DO NOTHING
"""
_ADD_PROBES = """
    INSERT INTO claim_probes (brain_id, scope_id, first, second)
    SELECT r.brain_id, r.scope_id, r.probes[i], r.probes[i + 1]
    FROM claim_revisions r, generate_series(1, cardinality(r.probes), 2) i WHERE {}
    ON CONFLICT DO NOTHING RETURNING scope_id, first, second
"""


def add(connection: Connection, brain: Brain, revisions: Sequence[Revision]) -> None:
    """Store revisions, each in place of the one before it. Needs the Brain's lock."""
    params = _columns(brain, revisions)
    cursor = connection.cursor()
    cursor.executemany(
        f"""
        WITH before AS (
            UPDATE claim_revisions SET replaced_at = %(recorded_at)s,
                corrected = coalesce(version_id <> %(version_id)s::bigint, false)
            WHERE brain_id = %(brain)s AND id = %(id)s AND revision = %(revision)s - 1
            RETURNING number
        )
        INSERT INTO claim_revisions (brain_id, number, {", ".join(_WRITTEN)}) VALUES (
            %(brain)s, coalesce((SELECT number FROM before), nextval('claim_numbers')),
            {", ".join(f"%({name})s" for name in _WRITTEN)}
        )
        """,
        params,
    )
    _index_keys(connection, brain.id, [one.id for one in revisions])


def rewrite(connection: Connection, brain: Brain, revisions: Sequence[Revision]) -> None:
    """Change revisions in place, as only an erasure may. Their lookups must then be rebuilt."""
    connection.cursor().executemany(
        f"""
        UPDATE claim_revisions SET {", ".join(f"{name} = %({name})s" for name in _REWRITTEN)}
        WHERE brain_id = %(brain)s AND id = %(id)s AND revision = %(revision)s
        """,
        _columns(brain, revisions),
    )


def _columns(brain: Brain, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    hasher = Hasher(brain.secret)
    return [
        {
            **vars(one),
            **lookups(one, hasher),
            "brain": brain.id,
            "statement": Jsonb(one.statement.to_json()),
            "support": Jsonb(one.support),
            "valid_from": one.statement.valid_from,
            "valid_to": one.statement.valid_to,
            "expires": one.expires,
            "start_at": one.statement.start,
            "end_at": one.statement.end,
        }
        for one in revisions
    ]


def rebuild_lookups(connection: Connection, brain: int, scopes: list[int] | None = None) -> None:
    """Make the keys and probes of these scopes again, or of all."""
    params = Visible(brain, scopes).params
    connection.execute(f"DELETE FROM claim_keys k WHERE {in_scope('k')}", params)
    connection.execute(f"DELETE FROM claim_probes c WHERE {in_scope('c')}", params)
    connection.execute(_ADD_KEYS.format(in_scope("r")), params)
    connection.execute(_ADD_PROBES.format(f"{in_scope('r')} AND r.version_id IS NOT NULL"), params)


def _index_keys(connection: Connection, brain: int, ids: list[UUID]) -> None:
    query = _ADD_KEYS.format("r.brain_id = %(brain)s AND r.id = ANY(%(ids)s)")
    connection.execute(query, {"brain": brain, "ids": ids})


def add_probes(connection: Connection, brain: int, version: int) -> list[tuple[int, int, int]]:
    """Index the probes of one version's claims. Returns those that are new."""
    query = _ADD_PROBES.format("r.brain_id = %(brain)s AND r.version_id = %(version)s")
    return connection.execute(query, {"brain": brain, "version": version}).fetchall()


def revisions(
    connection: Connection, brain: int, ids: Collection[UUID], *, erased_too: bool = False
) -> list[Revision]:
    """Every revision of these claims, each claim's oldest first."""
    derived = {"source_id": "v.source_id", "text_replaced": "v.replaced_at IS NOT NULL"}
    columns = (f"{derived.get(f.name, f'r.{f.name}')} AS {f.name}" for f in fields(Revision))
    query = f"""
        SELECT {", ".join(columns)} FROM claim_revisions r LEFT JOIN LATERAL (
            SELECT * FROM versions WHERE brain_id = r.brain_id AND id = r.version_id OFFSET 0
        ) v ON true
        WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s)
            {"" if erased_too else "AND NOT r.erased"} ORDER BY r.revision
    """
    found = rows(connection, dict, query, {"brain": brain, "ids": list(ids)})
    for row in found:
        row["statement"] = Statement.from_json(row["statement"])
    return [Revision(**row) for row in found]


def sharing_keys(
    connection: Connection, brain: int, scope: int, ids: Collection[UUID], each: int
) -> set[UUID]:
    """These claims, and the newest under each of their keys. One of any two must act through it."""
    keys = f"""
        SELECT k.key, bool_or(k.acts) AS acts FROM claim_revisions r, LATERAL {_KEYS_OF_REVISION} k
        WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s) GROUP BY k.key
    """
    params = {"brain": brain, "scope": scope, "ids": list(ids), "each": each}
    return {*ids, *column(connection, _under(keys), params)} if ids else set()


def with_keys_of(connection: Connection, brain: Brain, claim: Revision, each: int) -> set[UUID]:
    """The same for a claim that is not stored yet."""
    keys = lookups(claim, Hasher(brain.secret))["keys"]
    params = {"brain": brain.id, "scope": claim.scope_id, "keys": keys, "each": each}
    query = _under("SELECT unnest(%(keys)s::bigint[]) AS key, true AS acts")
    return set(column(connection, query, params))


def _under(keys: str) -> str:
    return f"""
        SELECT found.claim_id FROM ({keys}) wanted, (VALUES (true), (false)) side (acts), LATERAL (
            SELECT claim_id FROM claim_keys k
            WHERE k.brain_id = %(brain)s AND k.scope_id = %(scope)s AND k.key = wanted.key
                AND k.acts = side.acts AND (side.acts OR wanted.acts)
            ORDER BY k.number DESC LIMIT %(each)s
        ) found
    """
