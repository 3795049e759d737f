"""Claims and decisions in order of time, newest first."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from recollect.models.claims import DecisionInfo
from recollect.store.database import Connection, page, rows, value
from recollect.store.eligibility import Visible, in_scope

_SINCE = "coalesce(valid_from, said_at)"
_IDS = f"""
    SELECT number AS position, id FROM claim_revisions r
    WHERE {in_scope("r")} AND replaced_at IS NULL AND NOT erased
"""
_DECISION = "number AS position, *, is_open_dispute(ROW(d.*)::decisions) AS open"


class _Id(BaseModel):
    id: UUID


class Decided(DecisionInfo):
    open: bool


def latest_claims(
    connection: Connection, visible: Visible, before: int, limit: int
) -> tuple[list[UUID], int | None]:
    """Return the newest claims, less those of deleted sources."""
    query = f"""
        {_IDS} AND number < %(before)s AND NOT EXISTS (
            SELECT FROM sources WHERE brain_id = r.brain_id AND lifecycle = 'deleted' AND id = (
                SELECT source_id FROM versions WHERE brain_id = r.brain_id AND id = r.version_id
            ) OFFSET 0
        ) ORDER BY number DESC
    """
    return _ids(connection, query, {**visible.params, "before": before, "limit": limit})


def claims_of(
    connection: Connection, visible: Visible, source: UUID, version: int, limit: int
) -> tuple[list[UUID], int | None]:
    query = f"""
        {_IDS} AND version_id = (
            SELECT id FROM versions
            WHERE brain_id = %(brain)s AND source_id = %(source)s AND version = %(version)s
        ) ORDER BY start_at, number
    """
    params = {**visible.params, "source": source, "version": version, "limit": limit}
    return _ids(connection, query, params)


def subject_of(connection: Connection, visible: Visible, claim: UUID) -> int:
    query = f"""
        SELECT subject FROM claim_revisions r WHERE {in_scope("r")} AND id = %(id)s
        ORDER BY revision DESC LIMIT 1
    """
    return int(value(connection, query, {**visible.params, "id": claim}))


def claims_about(
    connection: Connection, visible: Visible, subject: int, before: int, limit: int
) -> tuple[list[UUID], int | None]:
    """In the order in which they came true, going back from the claim numbered `before`."""
    since = f"""
        SELECT {_SINCE} FROM claim_revisions r
        WHERE {in_scope("r")} AND number = %(before)s ORDER BY revision DESC LIMIT 1
    """
    query = f"""
        {_IDS} AND revision > 0 AND subject = %(subject)s
            AND ({_SINCE}, number) < (coalesce(({since}), 'infinity'), %(before)s)
        ORDER BY {_SINCE} DESC, number DESC
    """
    params = {**visible.params, "subject": subject, "before": before, "limit": limit}
    return _ids(connection, query, params)


def latest_decisions(
    connection: Connection, visible: Visible, before: int, limit: int
) -> tuple[list[Decided], int | None]:
    query = f"""
        SELECT {_DECISION} FROM decisions d
        WHERE {visible.rows_of("d")} AND number > 0 AND number < %(before)s ORDER BY number DESC
    """
    return page(connection, Decided, query, {**visible.params, "before": before, "limit": limit})


def decisions_on(
    connection: Connection, brain: int, claims: Collection[UUID], each: int
) -> list[Decided]:
    """The latest few that each claim won, and that it lost."""
    sides = " UNION ".join(
        f"""(SELECT * FROM decisions WHERE brain_id = %(brain)s AND {side} = claim
             ORDER BY number DESC LIMIT %(each)s)"""
        for side in ("winner", "loser")
    )
    query = f"""
        SELECT {_DECISION} FROM (
            SELECT DISTINCT d.* FROM unnest(%(ids)s::uuid[]) claim, LATERAL ({sides}) d
        ) d ORDER BY number
    """
    return rows(connection, Decided, query, {"brain": brain, "ids": list(claims), "each": each})


def _ids(
    connection: Connection, query: str, params: dict[str, Any]
) -> tuple[list[UUID], int | None]:
    found, after = page(connection, _Id, query, params)
    return [one.id for one in found], after
