"""What was declared of whole sources: that one replaces another, expires, or stays beside one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.models.replacements import Replacement
from recollect.models.sources import Lifecycle
from recollect.store.database import Connection, column, page, rows
from recollect.store.eligibility import Visible, declared_end, in_scope

# The newest version of a row's earlier source. It is null once that source has been erased.
_NEWEST = """(
    SELECT max(version) FROM versions WHERE brain_id = x.brain_id AND source_id = x.earlier
        AND by_then(recorded_at, {known_at})
)"""
_ROW = f"""x.*, x.ended_at IS NULL AND (
    x.kind = 'kept' OR x.earlier_version >= coalesce({_NEWEST.format(known_at="NULL")}, 0)
) AS stands"""


class StoredReplacement(Replacement):
    """A replacement with what only the server needs to know of it."""

    scope_id: int
    stated_in: UUID | None = None


@dataclass(frozen=True)
class NewestVersion:
    """The newest version of a source that is on either side of a replacement."""

    id: UUID
    scope_id: int
    version: int
    said_at: datetime
    occurred_at: datetime | None
    lifecycle: Lifecycle
    pinned: bool
    ended: bool
    """Whether it has been replaced or has expired."""


def newest_versions(
    connection: Connection, visible: Visible, ids: Collection[UUID]
) -> dict[UUID, NewestVersion]:
    """Return those of these sources that exist and are visible."""
    query = f"""
        SELECT s.id, s.scope_id, v.version, v.said_at, v.occurred_at, s.lifecycle, s.pinned,
            {declared_end()} IS NOT NULL AS ended
        FROM unnest(%(ids)s::uuid[]) wanted, LATERAL (
            SELECT * FROM sources s WHERE {in_scope("s")} AND id = wanted OFFSET 0
        ) s, LATERAL (
            SELECT * FROM versions WHERE brain_id = s.brain_id AND source_id = s.id
            ORDER BY version DESC LIMIT 1
        ) v
    """
    found = (
        rows(connection, NewestVersion, query, {**visible.params, "ids": list(ids)}) if ids else []
    )
    return {one.id: one for one in found}


def lengths(connection: Connection, visible: Visible, ids: Collection[UUID]) -> dict[UUID, int]:
    """Return how many characters each of these sources has, if it is visible."""
    query = f"""
        SELECT s.id, (
            SELECT char_length(text) FROM versions WHERE brain_id = s.brain_id AND source_id = s.id
            ORDER BY version DESC LIMIT 1
        ) FROM sources s WHERE {in_scope("s")} AND s.id = ANY(%(ids)s::uuid[])
    """
    return dict(connection.execute(query, {**visible.params, "ids": list(ids)}).fetchall())


def add(connection: Connection, brain: int, new: Sequence[StoredReplacement]) -> None:
    """Store replacements. Needs the Brain's lock."""
    names = [name for name in StoredReplacement.model_fields if name != "stands"]
    connection.cursor().executemany(
        f"INSERT INTO replacements (brain_id, {', '.join(names)})"
        f" VALUES (%(brain)s, {', '.join(f'%({name})s' for name in names)})",
        [{**vars(one), "brain": brain} for one in new],
    )


def end(
    connection: Connection, brain: int, ids: Collection[UUID], at: datetime, undone_by: str | None
) -> None:
    """Record that replacements no longer hold. Needs the Brain's lock."""
    connection.execute(
        "UPDATE replacements SET ended_at = greatest(%s, recorded_at), undone_by = %s"
        " WHERE brain_id = %s AND id = ANY(%s)",
        (at, undone_by, brain, list(ids)),
    )


def extend(connection: Connection, brain: int, ids: Collection[UUID], version: int) -> None:
    """Have replacements cover a newer version of their earlier source. Needs the Brain's lock."""
    connection.execute(
        "UPDATE replacements SET earlier_version = %s WHERE brain_id = %s AND id = ANY(%s)",
        (version, brain, list(ids)),
    )


def involving(connection: Connection, brain: int, source: UUID) -> list[StoredReplacement]:
    """Return the replacements that have a source on either side, ended ones too, oldest first."""
    query = f"""
        SELECT {_ROW} FROM (
            SELECT * FROM replacements WHERE brain_id = %(brain)s AND earlier = %(source)s
            UNION ALL
            SELECT * FROM replacements WHERE brain_id = %(brain)s AND later = %(source)s
        ) x ORDER BY number
    """
    return rows(connection, StoredReplacement, query, {"brain": brain, "source": source})


def by_id(connection: Connection, visible: Visible, id_: UUID) -> StoredReplacement | None:
    query = f"SELECT {_ROW} FROM replacements x WHERE {in_scope('x')} AND id = %(id)s"
    return next(
        iter(rows(connection, StoredReplacement, query, {**visible.params, "id": id_})), None
    )


def listing(
    connection: Connection, visible: Visible, source: UUID | None, before: int, limit: int
) -> tuple[list[Replacement], int | None]:
    """Return a page, newest first, without those whose earlier source has been erased."""
    query = f"""
        SELECT number AS position, {_ROW} FROM replacements x
        WHERE {visible.rows_of("x")} AND number > 0 AND number < %(before)s
            {"AND (earlier = %(source)s OR later = %(source)s)" if source else ""}
            AND {_NEWEST.format(known_at="NULL")} IS NOT NULL
        ORDER BY number DESC
    """
    params = {**visible.params, "source": source, "before": before, "limit": limit}
    return page(connection, Replacement, query, params)


def successions(
    connection: Connection,
    brain: int,
    sources: Collection[UUID],
    valid_at: datetime | None,
    known_at: datetime | None,
) -> list[tuple[UUID, UUID]]:
    """Return each step, as earlier and later, of the chains that start at these sources."""
    steps = f"""LATERAL (
        SELECT earlier, later FROM replacements x
        WHERE brain_id = %(brain)s AND earlier = reached AND later IS NOT NULL AND kind <> 'kept'
            AND by_then(recorded_at, %(known_at)s) AND NOT by_then(ended_at, %(known_at)s)
            AND effective_at <= coalesce(%(valid_at)s, %(known_at)s, statement_timestamp())
            AND earlier_version >= coalesce({_NEWEST.format(known_at="%(known_at)s")}, 0)
        OFFSET 0
    ) step"""
    query = f"""
        WITH RECURSIVE chain (earlier, reached) AS (
            SELECT step.* FROM unnest(%(ids)s::uuid[]) reached, {steps}
            UNION SELECT step.* FROM chain, {steps}
        ) SELECT * FROM chain
    """
    params = {"brain": brain, "ids": list(sources), "valid_at": valid_at, "known_at": known_at}
    return connection.execute(query, params, binary=True).fetchall()


def ends_of(connection: Connection, brain: int, versions: Collection[int]) -> dict[int, datetime]:
    """Return when each of these versions was replaced or expired, or will, if it ever does."""
    query = f"""
        SELECT * FROM (
            SELECT id, {declared_end("'infinity'")} AS moment FROM versions v
            WHERE brain_id = %s AND id = ANY(%s::bigint[]) OFFSET 0
        ) found WHERE moment IS NOT NULL
    """
    return dict(connection.execute(query, (brain, list(versions))).fetchall())


def end_overruled_decisions(connection: Connection, brain: int, versions: Collection[int]) -> None:
    """End the decisions that count no longer because one of these versions was replaced.

    Only a claim's row tells which source won, so this must be recorded before that row is erased.
    """
    query = """
        SELECT id FROM decisions d
        WHERE brain_id = %(brain)s AND kind <> 'disputes' AND ended_at IS NULL
            AND winner = ANY(ARRAY(
                SELECT r.id FROM versions v
                JOIN claim_revisions r ON (r.brain_id, r.version_id) = (v.brain_id, v.id)
                WHERE v.brain_id = %(brain)s AND v.id = ANY(%(versions)s::bigint[]) AND v.may_end
            ))
            AND had_ended(brain_id, winner, (
                SELECT max(said_at) FROM claim_revisions
                WHERE brain_id = d.brain_id AND id = d.loser
            ), NULL)
    """
    if ids := column(connection, query, {"brain": brain, "versions": list(versions)}):
        query = "UPDATE decisions SET ended_at = recorded_at WHERE brain_id = %s AND id = ANY(%s)"
        connection.execute(query, (brain, ids))


def kept_pairs(
    connection: Connection, brain: int, source_ids: Collection[UUID], known_at: datetime | None
) -> set[frozenset[UUID]]:
    """Return the pairs among these sources that someone chose to keep side by side.

    They may have settled a likely change, saved a draft beside a note, kept both sides of a
    dispute, or undone a rule's decision. Undoing a choice keeps nothing: it opens a dispute again.
    """
    query = """
        WITH claim AS (
            SELECT DISTINCT r.id, source FROM unnest(%(ids)s::uuid[]) source, LATERAL (
                SELECT id FROM versions WHERE brain_id = %(brain)s AND source_id = source OFFSET 0
            ) v, LATERAL (
                SELECT id FROM claim_revisions
                WHERE brain_id = %(brain)s AND version_id = v.id OFFSET 0
            ) r
        ), undone AS (
            SELECT source,
                CASE d.kind WHEN 'disputes' THEN coalesce(d.part_of, d.id) ELSE d.id END AS id
            FROM claim, LATERAL (
                SELECT * FROM decisions WHERE brain_id = %(brain)s AND winner = claim.id
                UNION ALL
                SELECT * FROM decisions WHERE brain_id = %(brain)s AND loser = claim.id OFFSET 0
            ) d
            WHERE d.undone_by IS NOT NULL AND d.reason <> 'chosen'
                AND by_then(d.ended_at, %(known_at)s)
        )
        SELECT a.source, b.source FROM undone a JOIN undone b USING (id) WHERE a.source < b.source
        UNION
        SELECT source, other FROM unnest(%(ids)s::uuid[]) source, LATERAL (
            SELECT later AS other FROM replacements
            WHERE brain_id = %(brain)s AND earlier = source AND kind = 'kept'
                AND by_then(recorded_at, %(known_at)s) AND NOT by_then(ended_at, %(known_at)s)
            UNION ALL
            SELECT other_id FROM kept_apart WHERE brain_id = %(brain)s AND source_id = source
            OFFSET 0
        ) kept WHERE other = ANY(%(ids)s::uuid[])
    """
    if len(source_ids) < 2:
        return set()
    params = {"brain": brain, "ids": list(source_ids), "known_at": known_at}
    return set(map(frozenset, connection.execute(query, params)))
