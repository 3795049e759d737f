"""Sources as a person looks through them: newest first, and without their whole text."""

from collections.abc import Sequence
from uuid import UUID

from recollect.models.browsing import AgentStore, SourceCard, SourceFilter, VersionCard
from recollect.store.database import Connection, column, page, rows, value
from recollect.store.eligibility import Visible, declared_end, in_scope

SEARCHED_AT_ONCE = 20_000
"""No index serves a filter, so one request looks through this many versions and no more."""

_OPENING = "substr(v.text, 1, 200)"
_FILE = "v.metadata ->> 'file'"
_CARD = f"""
    v.id AS position, s.id, v.version, v.title, {_OPENING} AS opening, v.kind, v.author, v.said_at,
    s.pinned, s.lifecycle, {_FILE} AS file,
    version_status(v.brain_id, v.id, {declared_end()} IS NOT NULL) AS status,
    (SELECT name FROM scopes WHERE brain_id = s.brain_id AND id = s.scope_id) AS scope
"""
_LABELS = f"concat_ws(' ', v.title, {_FILE}, v.author, array_to_string(v.tags, ' '), {_OPENING})"


def latest(
    connection: Connection, visible: Visible, wanted: SourceFilter, before: int
) -> tuple[list[SourceCard], int | None]:
    params = {**vars(wanted), **visible.params, "before": before, "floor": 0}
    params["patterns"] = [_any_case(word) for word in (wanted.words or "").split()]
    # A cursor past sources that the caller cannot see would tell how many there are.
    if visible.scopes is None and (wanted.words or wanted.kind or wanted.lifecycle):
        furthest = f"""
            SELECT id FROM versions WHERE brain_id = %(brain)s AND id < %(before)s
            ORDER BY id DESC OFFSET {SEARCHED_AT_ONCE} LIMIT 1
        """
        params["floor"] = value(connection, furthest, params) or 0
    query = f"""
        SELECT {_CARD} FROM (
            SELECT * FROM versions v
            WHERE brain_id = %(brain)s AND id < %(before)s AND id >= %(floor)s
                AND replaced_at IS NULL AND (%(kind)s::text IS NULL OR kind = %(kind)s)
                AND {_LABELS} ~ ALL(%(patterns)s::text[])
            ORDER BY id DESC OFFSET 0
        ) v, LATERAL (
            SELECT * FROM sources WHERE brain_id = v.brain_id AND id = v.source_id OFFSET 0
        ) s
        WHERE {in_scope("s")}
            AND coalesce(s.lifecycle = %(lifecycle)s::text, s.lifecycle <> 'deleted')
        ORDER BY v.id DESC
    """
    cards, after = page(connection, SourceCard, query, params)
    return cards, after or params["floor"] or None


def cards(connection: Connection, visible: Visible, ids: Sequence[UUID]) -> list[SourceCard]:
    query = f"""
        SELECT {_CARD} FROM unnest(%(ids)s::uuid[]) wanted, LATERAL (
            SELECT * FROM sources s WHERE {in_scope("s")} AND id = wanted OFFSET 0
        ) s, LATERAL (
            SELECT * FROM versions WHERE brain_id = s.brain_id AND source_id = s.id
            ORDER BY version DESC LIMIT 1
        ) v
    """
    return rows(connection, SourceCard, query, {**visible.params, "ids": list(ids)})


def with_file_name(connection: Connection, visible: Visible, name: str, limit: int) -> list[UUID]:
    """Return the newest documents that were read from a file of this name, in any folder."""
    query = f"""
        SELECT source_id FROM versions v
        WHERE {visible.rows_of("v")} AND replaced_at IS NULL AND kind = 'document'
            AND right('/' || ({_FILE}), length(%(name)s) + 1) = '/' || %(name)s
            AND (
                SELECT key IS NOT NULL AND lifecycle <> 'deleted' FROM sources
                WHERE brain_id = v.brain_id AND id = v.source_id
            )
        ORDER BY id DESC LIMIT %(limit)s
    """
    return column(connection, query, {**visible.params, "name": name, "limit": limit})


def agents(connection: Connection, visible: Visible, limit: int) -> list[AgentStore]:
    """Sum up the turns of agents' logs by agent, member and scope, the latest first."""
    query = f"""
        SELECT *, (SELECT name FROM scopes WHERE brain_id = %(brain)s AND id = scope_id) AS scope
        FROM (
            SELECT scope_id, written_by AS member, CASE
                    WHEN {_FILE} ~ '/rollout-[^/]*$' THEN 'Codex'
                    WHEN {_FILE} ~ '/agent-transcripts/' THEN 'Cursor'
                    WHEN {_FILE} ~ '/projects/[^/]+/[^/]+$' THEN 'Claude Code'
                    ELSE 'Another log' END AS agent,
                count(DISTINCT thread) AS conversations, count(*) AS turns, max(said_at) AS latest
            FROM versions v
            WHERE {visible.rows_of("v")} AND replaced_at IS NULL AND kind = 'turn'
                AND metadata ->> 'format' = 'transcript' AND {_FILE} LIKE '%%.jsonl'
            GROUP BY 1, 2, 3 ORDER BY latest DESC, 2, 3 LIMIT %(limit)s
        ) stored ORDER BY latest DESC, member, agent
    """
    return rows(connection, AgentStore, query, {**visible.params, "limit": limit})


def versions(
    connection: Connection, visible: Visible, source: UUID, first: int, last: int
) -> list[VersionCard]:
    query = f"""
        SELECT version, written_by, recorded_at FROM versions
        WHERE brain_id = %(brain)s AND source_id = %(source)s
            AND version BETWEEN %(first)s AND %(last)s
            AND EXISTS (SELECT FROM sources s WHERE {in_scope("s")} AND id = %(source)s)
        ORDER BY version DESC
    """
    params = {**visible.params, "source": source, "first": first, "last": last}
    return rows(connection, VersionCard, query, params)


def scope_names(connection: Connection, visible: Visible, limit: int) -> list[str]:
    query = """
        SELECT name FROM scopes
        WHERE brain_id = %(brain)s AND (%(scopes)s::int[] IS NULL OR id = ANY(%(scopes)s))
        ORDER BY name LIMIT %(limit)s
    """
    return column(connection, query, {**visible.params, "limit": limit})


def _any_case(word: str) -> str:
    """A regular expression. Postgres would fold case by the database's locale, which may be C."""
    forms = ({one for one in (c, c.lower(), c.upper()) if len(one) == 1} for c in word)
    return "".join("[" + "".join(f"\\U{ord(c):08x}" for c in sorted(f)) + "]" for f in forms)
