"""Erasure receipts, and the probes that look for what an erasure should have removed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector
from psycopg.types.json import Jsonb
from pydantic import BaseModel

from recollect.models.erasure import Removed, Target
from recollect.models.journal import StoredProbe
from recollect.store.brains import Brain
from recollect.store.database import Connection, column, page, rows, value
from recollect.store.eligibility import Visible
from recollect.store.wall import EVERY_BRAIN, as_tenant

_JOURNAL_LOCK = int.from_bytes(b"journal")
_VISIBLE = """
    brain_id = %(brain)s AND (%(scopes)s::int[] IS NULL OR target <> 'text' AND CASE
        WHEN scopes IS NULL THEN scope_ids <> '{}' AND scope_ids <@ %(scopes)s::int[]
        ELSE scopes <> '{}' AND scopes <@ %(hashed)s::bigint[]
    END)
"""
_ROWS = {
    "sources": "sources WHERE id = ANY(%(erased)s)",
    "passages": "passages WHERE id = ANY(%(passage_ids)s)",
    "postings": "postings WHERE passage_id = ANY(%(passage_ids)s)",
    "vectors": "vectors WHERE passage_id = ANY(%(passage_ids)s)",
    "mentions": "mentions WHERE passage_id = ANY(%(passage_ids)s)",
    "claims": "claim_revisions WHERE id = ANY(%(claim_ids)s) AND NOT erased",
    "claim_keys": "claim_keys WHERE claim_id = ANY(%(claim_ids)s)",
    "model_readings": (
        "model_readings WHERE source_id = ANY(%(erased)s::uuid[] || %(rewritten)s::uuid[])"
        " AND read_at < %(at)s"
    ),
}


@dataclass(frozen=True)
class ReceiptReader:
    """The scopes of a key that reads receipts."""

    visible: Visible
    hashed: list[int]

    @property
    def params(self) -> dict[str, Any]:
        return {**self.visible.params, "hashed": self.hashed}


@dataclass(frozen=True)
class NewReceipt:
    brain_id: int
    id: UUID
    root_id: UUID
    target: Target
    actor: str
    counts: Removed
    scopes: list[int] | None
    scope_ids: list[int]
    erased: list[UUID]
    rewritten: list[UUID]
    leftovers: list[UUID]
    claim_ids: list[UUID]
    passage_ids: list[int]
    probes: list[Any]


class StoredReceipt(BaseModel):
    brain_id: int
    id: UUID
    target: Target
    actor: str
    at: datetime
    counts: Removed
    graph_seq: int
    imported: bool
    scopes: list[int] | None
    erased: list[UUID]
    rewritten: list[UUID]
    leftovers: list[UUID]
    claim_ids: list[UUID]
    passage_ids: list[int]
    probes: list[StoredProbe]


def add(connection: Connection, receipt: NewReceipt) -> None:
    names = list(vars(receipt))
    seq = value(connection, "SELECT graph_seq FROM brains WHERE id = %(brain_id)s", vars(receipt))
    connection.execute(
        f"""
        INSERT INTO erasures (graph_seq, {", ".join(names)})
        VALUES (%(seq)s, {", ".join(f"%({name})s" for name in names)}) ON CONFLICT DO NOTHING
        """,
        vars(receipt)
        | {"seq": seq}
        | {"counts": Jsonb(receipt.counts.model_dump()), "probes": Jsonb(receipt.probes)},
    )


def lock_journal(connection: Connection) -> None:
    """Keep other starting processes from beginning or comparing the journal meanwhile."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (_JOURNAL_LOCK,))


def exists(connection: Connection, brain: int, erasure: UUID) -> bool:
    query = "SELECT EXISTS (SELECT FROM erasures WHERE brain_id = %(brain)s AND id = %(id)s)"
    return bool(value(connection, query, {"brain": brain, "id": erasure}))


def ids(connection: Connection) -> set[UUID]:
    """Of the erasures done in the Brain that the journal names, not in an import of it."""
    query = "SELECT id FROM erasures WHERE NOT imported"
    return set(column(connection, query, {}))


def roots(connection: Connection) -> list[UUID]:
    """The ids of the journal's entries for those erasures."""
    return column(connection, "SELECT DISTINCT root_id FROM erasures WHERE NOT imported", {})


def mark_imported(connection: Connection, brain: int) -> None:
    connection.execute("UPDATE erasures SET imported = true WHERE brain_id = %s", (brain,))


def by_id(connection: Connection, reader: ReceiptReader, erasure: UUID) -> StoredReceipt | None:
    query = f"SELECT * FROM erasures WHERE {_VISIBLE} AND id = %(id)s"
    return next(
        iter(rows(connection, StoredReceipt, query, {**reader.params, "id": erasure})), None
    )


def family(connection: Connection, root: UUID) -> list[StoredReceipt]:
    """An erasure, then those that it caused in other Brains."""
    query = "SELECT * FROM erasures WHERE root_id = %(root)s AND NOT imported ORDER BY number"
    with as_tenant(connection, EVERY_BRAIN):
        return rows(connection, StoredReceipt, query, {"root": root})


def listing(
    connection: Connection, reader: ReceiptReader, after: int, limit: int
) -> tuple[list[StoredReceipt], int | None]:
    query = f"""
        SELECT number AS position, * FROM erasures
        WHERE {_VISIBLE} AND number > %(after)s ORDER BY number
    """
    return page(connection, StoredReceipt, query, {**reader.params, "after": after, "limit": limit})


def latest(
    connection: Connection, reader: ReceiptReader, before: int, limit: int
) -> tuple[list[StoredReceipt], int | None]:
    query = f"""
        SELECT number AS position, * FROM erasures
        WHERE {_VISIBLE} AND number < %(before)s ORDER BY number DESC
    """
    params = {**reader.params, "before": before, "limit": limit}
    return page(connection, StoredReceipt, query, params)


def rows_left(connection: Connection, receipt: StoredReceipt) -> dict[str, int]:
    query = "SELECT count(*) FROM {} AND brain_id = %(brain_id)s"
    with as_tenant(connection, receipt.brain_id):
        return {n: value(connection, query.format(w), vars(receipt)) for n, w in _ROWS.items()}


def unlinked_claims(connection: Connection, receipt: StoredReceipt) -> list[UUID]:
    """Return the erased claims that the graph must not hold: all but those that kept a place."""
    query = """
        SELECT unnest(%(claim_ids)s::uuid[]) EXCEPT SELECT id FROM claim_revisions
        WHERE brain_id = %(brain_id)s AND id = ANY(%(claim_ids)s) AND erased
    """
    with as_tenant(connection, receipt.brain_id):
        return column(connection, query, vars(receipt))


def holding_terms(connection: Connection, brain: int, terms: Collection[int]) -> int:
    query = """
        SELECT count(*) FROM (
            SELECT FROM postings WHERE brain_id = %(brain)s AND term = ANY(%(terms)s::bigint[])
            GROUP BY passage_id HAVING count(*) = cardinality(%(terms)s::bigint[])
        ) holders
    """
    return int(value(connection, query, {"brain": brain, "terms": list(terms)}))


def nearest(connection: Connection, brain: Brain, vector: NDArray[np.float32]) -> float:
    query = """
        SELECT coalesce(-min(embedding <#> %(vector)b), 0) FROM vectors
        WHERE brain_id = %(brain)s AND space_id = %(space)s
    """
    params = {"brain": brain.id, "space": brain.space_id, "vector": HalfVector(vector)}
    return float(value(connection, query, params))


def erased_passages(connection: Connection, brain: UUID) -> list[int] | None:
    """Return every passage that an erasure took from a Brain, or None if the Brain is gone."""
    query = """
        SELECT ARRAY(SELECT unnest(passage_ids) FROM erasures WHERE brain_id = b.id)
        FROM brains b WHERE uid = %(brain)s
    """
    erased: list[int] | None = value(connection, query, {"brain": brain})
    return erased
