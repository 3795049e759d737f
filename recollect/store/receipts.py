"""Erasure receipts, and the probes that look for what an erasure should have removed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector
from psycopg.types.json import Jsonb
from pydantic import BaseModel

from recollect.models.erasure import Removed, Target
from recollect.store.brains import Brain
from recollect.store.database import Connection, column, page, rows, value
from recollect.store.eligibility import Visible
from recollect.store.wall import EVERY_BRAIN, reaching

_VISIBLE = """
    brain_id = %(brain)s
    AND (%(scopes)s::int[] IS NULL OR (scope_ids <@ %(scopes)s::int[] AND target <> 'text'))
"""
_LEFTOVERS = {
    "sources": "sources WHERE id = ANY(%(erased)s)",
    "passages": "passages WHERE id = ANY(%(passage_ids)s)",
    "postings": "postings WHERE passage_id = ANY(%(passage_ids)s)",
    "vectors": "vectors WHERE passage_id = ANY(%(passage_ids)s)",
    "mentions": "mentions WHERE passage_id = ANY(%(passage_ids)s)",
    "claims": "claim_revisions WHERE id = ANY(%(claim_ids)s)",
    "claim_keys": "claim_keys WHERE claim_id = ANY(%(claim_ids)s)",
}


@dataclass(frozen=True)
class NewReceipt:
    brain_id: int
    id: UUID
    root_id: UUID
    target: Target
    actor: str
    counts: Removed
    scope_ids: list[int]
    erased: list[UUID]
    rewritten: list[UUID]
    claim_ids: list[UUID]
    passage_ids: list[int]


class StoredReceipt(BaseModel):
    brain_id: int
    id: UUID
    target: Target
    actor: str
    at: datetime
    counts: Removed
    graph_seq: int
    imported: bool
    erased: list[UUID]
    rewritten: list[UUID]
    claim_ids: list[UUID]
    passage_ids: list[int]


def add(connection: Connection, receipt: NewReceipt) -> None:
    names = list(vars(receipt))
    connection.execute(
        f"""
        INSERT INTO erasures (graph_seq, {", ".join(names)}) VALUES (
            (SELECT graph_seq FROM brains WHERE id = %(brain_id)s),
            {", ".join(f"%({name})s" for name in names)}
        ) ON CONFLICT DO NOTHING
        """,
        vars(receipt) | {"counts": Jsonb(receipt.counts.model_dump())},
    )


def ids(connection: Connection) -> set[UUID]:
    """Of the erasures done in the Brain that the journal names, not in an import of it."""
    query = "SELECT id FROM erasures WHERE NOT imported"
    return set(column(connection, query, {}))


def roots(connection: Connection) -> list[UUID]:
    """The ids of the journal's entries for those erasures."""
    return column(connection, "SELECT DISTINCT root_id FROM erasures WHERE NOT imported", {})


def mark_imported(connection: Connection, brain: int) -> None:
    connection.execute("UPDATE erasures SET imported = true WHERE brain_id = %s", (brain,))


def by_id(connection: Connection, visible: Visible, erasure: UUID) -> StoredReceipt | None:
    query = f"SELECT * FROM erasures WHERE {_VISIBLE} AND id = %(id)s"
    return next(
        iter(rows(connection, StoredReceipt, query, {**visible.params, "id": erasure})), None
    )


def family(connection: Connection, root: UUID) -> list[StoredReceipt]:
    """An erasure, then those that it caused in other Brains."""
    query = "SELECT * FROM erasures WHERE root_id = %(root)s AND NOT imported ORDER BY number"
    with reaching(connection, EVERY_BRAIN):
        return rows(connection, StoredReceipt, query, {"root": root})


def listing(
    connection: Connection, visible: Visible, after: int, limit: int
) -> tuple[list[StoredReceipt], int | None]:
    query = f"""
        SELECT number AS position, * FROM erasures
        WHERE {_VISIBLE} AND number > %(after)s ORDER BY number
    """
    return page(
        connection, StoredReceipt, query, {**visible.params, "after": after, "limit": limit}
    )


def latest(
    connection: Connection, visible: Visible, before: int, limit: int
) -> tuple[list[StoredReceipt], int | None]:
    query = f"""
        SELECT number AS position, * FROM erasures
        WHERE {_VISIBLE} AND number < %(before)s ORDER BY number DESC
    """
    params = {**visible.params, "before": before, "limit": limit}
    return page(connection, StoredReceipt, query, params)


def leftovers(connection: Connection, receipt: StoredReceipt) -> dict[str, int]:
    query = "SELECT count(*) FROM {} AND brain_id = %(brain_id)s"
    with reaching(connection, receipt.brain_id):
        return {n: value(connection, query.format(w), vars(receipt)) for n, w in _LEFTOVERS.items()}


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
