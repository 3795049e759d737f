"""The text and names behind a graph store's ids, read through the eligibility rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from recollect.models.sources import Status
from recollect.store.database import Connection, column, rows
from recollect.store.eligibility import Eligibility, Visible, in_scope


@dataclass(frozen=True)
class Evidence:
    source_id: UUID
    title: str | None
    text: str
    start: int
    status: Status


@dataclass(frozen=True)
class NamedIn(Evidence):
    id: int
    name: str | None
    """How the passage spells the entity."""


def evidence(
    connection: Connection, visible: Visible, passages: Sequence[int], entity: int, limit: int
) -> list[NamedIn]:
    """The first of these passages that are current."""
    eligible = Eligibility(visible)
    columns = """
        p.id, v.source_id, v.title, p.text, p.start_at AS start, c.status,
        (SELECT name FROM mentions
         WHERE brain_id = p.brain_id AND passage_id = p.id AND entity = %(entity)s) AS name
    """
    query = f"""
        SELECT found.* FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted (id, place),
            {eligible.passage("wanted.id", columns)} found
        ORDER BY place LIMIT %(limit)s
    """
    params = {**eligible.params, "ids": list(passages), "entity": entity, "limit": limit}
    return rows(connection, NamedIn, query, params)


def names_in(connection: Connection, brain: int, passages: Sequence[Evidence]) -> set[int]:
    """Return the entities that these passages, which the caller has been shown, mention."""
    query = """
        SELECT m.entity FROM unnest(%(sources)s::uuid[], %(starts)s::int[]) shown (source, start)
        JOIN versions v ON v.brain_id = %(brain)s AND v.source_id = shown.source
        JOIN passages p ON (p.brain_id, p.version_id) = (v.brain_id, v.id)
        JOIN mentions m ON (m.brain_id, m.passage_id) = (p.brain_id, p.id)
        WHERE p.live AND p.start_at <= shown.start AND p.end_at > shown.start AND m.name <> ''
    """
    sources, starts = [one.source_id for one in passages], [one.start for one in passages]
    return set(column(connection, query, {"brain": brain, "sources": sources, "starts": starts}))


def latest_passages(connection: Connection, visible: Visible, limit: int) -> list[int]:
    query = f"""
        SELECT id FROM passages p WHERE {in_scope("p")} AND live AND lead
        ORDER BY id DESC LIMIT %(limit)s
    """
    return column(connection, query, {**visible.params, "limit": limit})
