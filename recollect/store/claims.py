"""Writing claims, and finding those that may bear on each other."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.keys import attribute_key, lookup_keys, probes
from recollect.models.revisions import Revision
from recollect.models.stored_claim import StoredClaim
from recollect.store.brains import Brain
from recollect.store.database import Connection, column, rows, value
from recollect.store.eligibility import Visible
from recollect.text.fingerprints.tokens import MARKER
from recollect.text.hashing import Hasher
from recollect.text.names import name_key

_WRITTEN = (
    *("id", "revision", "scope_id", "origin", "state", "blocked", "action", "actor", "author"),
    *("statement", "subject", "keys", "passive_keys", "probes", "valid_from", "valid_to"),
    *("expires", "said_at", "dated", "arrival", "recorded_at", "version_id", "start_at", "end_at"),
    *("whole", "support", "erased", "extractor"),
)
_REWRITTEN = (
    *("author", "statement", "subject", "keys", "passive_keys", "probes", "valid_from"),
    *("valid_to", "start_at", "end_at", "whole", "support", "erased", "expires", "extractor"),
)
_LOADED = """
    r.id, r.revision, r.scope_id, r.origin, r.state, r.blocked, r.action, r.actor, r.author,
    r.said_at, r.dated, r.arrival, r.recorded_at, r.replaced_at, r.corrected, r.version_id,
    r.whole, r.support, r.erased
"""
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


def _numbers(connection: Connection, brain: int, ids: list[UUID]) -> dict[UUID, int]:
    """Return each claim's place in lists. The new ones get theirs in the order given."""
    query = "SELECT id, number FROM claim_revisions WHERE brain_id = %s AND id = ANY(%s)"
    known: dict[UUID, int] = dict(connection.execute(query, (brain, ids)).fetchall())
    new = [id_ for id_ in ids if id_ not in known]
    query = "SELECT nextval('claim_numbers') FROM generate_series(1, %(count)s::int) ORDER BY 1"
    return known | dict(zip(new, column(connection, query, {"count": len(new)}), strict=True))


def add(connection: Connection, brain: Brain, revisions: Sequence[Revision]) -> None:
    """Store revisions, each in place of the one before it. Needs the Brain's lock."""
    params = _columns(brain, revisions)
    cursor = connection.cursor()
    numbers = _numbers(connection, brain.id, [*dict.fromkeys(one.id for one in revisions)])
    cursor.executemany(
        f"""
        INSERT INTO claim_revisions (brain_id, number, {", ".join(_WRITTEN)})
        VALUES (%(brain)s, %(number)s, {", ".join(f"%({name})s" for name in _WRITTEN)})
        """,
        [one | {"number": numbers[one["id"]]} for one in params],
    )
    cursor.executemany(
        """
        UPDATE claim_revisions SET replaced_at = %(recorded_at)s,
            corrected = coalesce(version_id <> %(version_id)s::bigint, false)
        WHERE brain_id = %(brain)s AND id = %(id)s AND revision = %(revision)s - 1
        """,
        [one for one in params if one["revision"] > 1],
    )
    _index_keys(connection, brain.id, [one.id for one in revisions])


def rewrite(connection: Connection, brain: Brain, revisions: Sequence[Revision]) -> None:
    """Change revisions in place, for an erasure. Their lookups must then be rebuilt."""
    connection.cursor().executemany(
        f"""
        UPDATE claim_revisions SET {", ".join(f"{name} = %({name})s" for name in _REWRITTEN)}
        WHERE brain_id = %(brain)s AND id = %(id)s AND revision = %(revision)s
        """,
        _columns(brain, revisions),
    )


def reword(connection: Connection, brain: Brain, revisions: Sequence[Revision]) -> None:
    """Change revisions in place, with their keys, because their text has been read again."""
    if ids := [one.id for one in revisions]:
        _drop_keys(connection, brain.id, ids)
        rewrite(connection, brain, revisions)
        _index_keys(connection, brain.id, ids)


def remove(connection: Connection, brain: int, ids: Collection[UUID]) -> None:
    """Remove claims that a new reading of their text has not found."""
    _drop_keys(connection, brain, list(ids))
    query = "DELETE FROM claim_revisions WHERE brain_id = %s AND id = ANY(%s)"
    connection.execute(query, (brain, list(ids)))


def _columns(brain: Brain, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    hasher = Hasher(brain.secret)
    return [
        {
            **vars(one),
            **_lookups(one, hasher),
            "brain": brain.id,
            "statement": Jsonb(StoredClaim.of(one.content, one.pseudonym).model_dump(mode="json")),
            "extractor": one.content.extractor,
            "support": Jsonb(one.support),
            "valid_from": one.content.valid_from,
            "valid_to": one.content.valid_to,
            "expires": one.expires,
            "start_at": one.content.start,
            "end_at": one.content.end,
        }
        for one in revisions
    ]


def _lookups(revision: Revision, hasher: Hasher) -> dict[str, Any]:
    """Return the hashed columns by which a revision is found."""
    content = revision.content
    active, every = ((), ()) if revision.erased else lookup_keys(content)
    if revision.origin == "stated" and not revision.erased:
        active = tuple(dict.fromkeys((*active, attribute_key(content))))
    pairs = set() if revision.origin == "document" or revision.erased else set(probes(content))
    return {
        "subject": hasher.entity(name_key(content.subject)),
        "keys": [hasher.claim_key(key) for key in active],
        "passive_keys": [hasher.claim_key(key) for key in every if key not in active],
        "probes": [hasher.term(term) for pair in sorted(pairs) for term in pair],
    }


def rebuild_lookups(connection: Connection, brain: int, scopes: list[int] | None = None) -> None:
    """Make the keys and probes of these scopes again, or of all."""
    visible = Visible(brain, scopes)
    wanted, params = visible.rows_of("r"), visible.params
    connection.execute(f"DELETE FROM claim_keys r WHERE {wanted}", params)
    connection.execute(f"DELETE FROM claim_probes r WHERE {wanted}", params)
    connection.execute(_ADD_KEYS.format(wanted), params)
    connection.execute(_ADD_PROBES.format(f"{wanted} AND r.version_id IS NOT NULL"), params)


def _index_keys(connection: Connection, brain: int, ids: list[UUID]) -> None:
    query = _ADD_KEYS.format("r.brain_id = %(brain)s AND r.id = ANY(%(ids)s)")
    connection.execute(query, {"brain": brain, "ids": ids})


def _drop_keys(connection: Connection, brain: int, ids: list[UUID]) -> None:
    query = f"""
        DELETE FROM claim_keys WHERE brain_id = %(brain)s AND ctid = ANY(ARRAY(
            SELECT (
                SELECT ctid FROM claim_keys WHERE (brain_id, scope_id, key, acts, number)
                    = (r.brain_id, r.scope_id, k.key, k.acts, r.number)
            ) FROM claim_revisions r, LATERAL {_KEYS_OF_REVISION} k
            WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s)
        ))
    """
    connection.execute(query, {"brain": brain, "ids": ids})


def add_probes(connection: Connection, brain: int, version: int) -> list[tuple[int, int, int]]:
    """Index the probes of one version's claims. Returns those that are new."""
    query = _ADD_PROBES.format("r.brain_id = %(brain)s AND r.version_id = %(version)s")
    return connection.execute(query, {"brain": brain, "version": version}).fetchall()


def revisions(
    connection: Connection, brain: int, ids: Collection[UUID], *, erased_too: bool = False
) -> list[Revision]:
    """Return every revision of these claims, each claim's oldest first."""
    query = f"""
        SELECT {_LOADED}, r.statement, r.extractor,
            v.source_id, v.replaced_at AS text_replaced_at, EXISTS (
                SELECT FROM sources
                WHERE brain_id = r.brain_id AND id = v.source_id AND lifecycle = 'deleted' OFFSET 0
            ) AS source_deleted
        FROM claim_revisions r LEFT JOIN LATERAL (
            SELECT * FROM versions WHERE brain_id = r.brain_id AND id = r.version_id OFFSET 0
        ) v ON true
        WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s)
            {"" if erased_too else "AND NOT r.erased"} ORDER BY r.revision
    """
    found = rows(connection, dict, query, {"brain": brain, "ids": list(ids)})
    return [loaded(StoredClaim.model_validate(row.pop("statement")), **row) for row in found]


def loaded(stored: StoredClaim, extractor: str, **columns: Any) -> Revision:
    """Return a revision from its stored content and its other columns."""
    pseudonym = stored.pseudonym if MARKER in columns["author"] else ""
    return Revision(content=stored.content(extractor), pseudonym=pseudonym, **columns)


def in_version(connection: Connection, brain: int, version: int) -> set[UUID]:
    query = "SELECT id FROM claim_revisions WHERE brain_id = %(brain)s AND version_id = %(version)s"
    return set(column(connection, query, {"brain": brain, "version": version}))


def stated_in(connection: Connection, brain: int, notes: list[int]) -> dict[int, ExtractedClaim]:
    """Return, by version, the stated claim that each of these notes was written for."""
    query = """
        SELECT version_id, statement, extractor FROM claim_revisions
        WHERE brain_id = %s AND version_id = ANY(%s) AND origin = 'stated' ORDER BY revision
    """
    found = connection.execute(query, (brain, notes))
    return {note: StoredClaim.model_validate(row).content(by) for note, row, by in found}


def reviewer(connection: Connection, brain: int, claim: Revision) -> str:
    """Return who corrected a revision, or else who made it."""
    query = """
        SELECT actor FROM claim_revisions
        WHERE brain_id = %(brain)s AND id = %(id)s AND revision <= %(revision)s
        ORDER BY revision DESC LIMIT 1
    """
    params = {"brain": brain, "id": claim.id, "revision": claim.revision + claim.corrected}
    return str(value(connection, query, params))


def sharing_keys(
    connection: Connection, brain: int, scope: int, ids: Collection[UUID], each: int
) -> set[UUID]:
    """Return these claims, and the newest under each key through which either side acts."""
    keys = f"""
        SELECT k.key, bool_or(k.acts) AS acts FROM claim_revisions r, LATERAL {_KEYS_OF_REVISION} k
        WHERE r.brain_id = %(brain)s AND r.id = ANY(%(ids)s) GROUP BY k.key
    """
    params = {"brain": brain, "scope": scope, "ids": list(ids), "each": each}
    return {*ids, *column(connection, _under(keys), params)} if ids else set()


def with_keys_of(connection: Connection, brain: Brain, claim: Revision, each: int) -> set[UUID]:
    """Return the newest claims under each key through which an unstored claim acts."""
    keys = _lookups(claim, Hasher(brain.secret))["keys"]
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
