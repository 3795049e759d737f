"""The queries of the brief. Like recall's, each passes the eligibility rule."""

from collections.abc import Collection
from uuid import UUID

from recollect.store.database import column
from recollect.store.eligibility import in_scope
from recollect.store.search import Search


def with_purpose(search: Search, purpose: int, limit: int) -> list[int]:
    """Return the newest passages with a purpose. Turns come last, so they crowd out no note."""
    query = f"""
        SELECT e.id FROM (
            SELECT q.id, w.kind = 'turn' AS is_turn, w.said_at, w.id AS arrival, q.start_at
            FROM passages q, LATERAL (
                SELECT id, kind, said_at FROM versions
                WHERE brain_id = q.brain_id AND id = q.version_id OFFSET 0
            ) w
            WHERE {search.rows_of("q")} AND q.purposes > 0 AND q.live
                AND q.purposes & %(purpose)s > 0
            ORDER BY is_turn, said_at DESC, arrival DESC, start_at OFFSET 0
        ) newest, {search.eligible.passage("newest.id", "p.id")} e
        ORDER BY is_turn, said_at DESC, arrival DESC, start_at LIMIT %(limit)s
    """
    params = search.eligible.params | {"purpose": purpose, "limit": limit}
    return column(search.connection, query, params)


def latest(search: Search, kinds: Collection[str], limit: int) -> list[int]:
    """Return the first passages of the newest sources of some kinds, other than tools' output."""
    query = f"""
        SELECT e.id FROM (
            SELECT id, said_at FROM versions w
            WHERE {search.rows_of("w")} AND version > 0 AND kind = ANY(%(kinds)s)
                AND role IS DISTINCT FROM 'tool'
            ORDER BY said_at DESC, id DESC OFFSET 0
        ) newest, LATERAL (
            SELECT q.id FROM passages q WHERE {in_scope("q")} AND q.version_id = newest.id
            ORDER BY start_at LIMIT 1
        ) first, {search.eligible.passage("first.id", "p.id")} e
        ORDER BY newest.said_at DESC, newest.id DESC LIMIT %(limit)s
    """
    params = search.eligible.params | {"kinds": [*kinds], "limit": limit}
    return column(search.connection, query, params)


def in_dispute(search: Search, limit: int) -> list[tuple[UUID, int]]:
    """Return the newest open disputes, as pairs of a dispute's id and a passage that is in it."""
    query = f"""
        SELECT open.dispute, e.id FROM (
            SELECT coalesce(part_of, id) AS dispute, number, winner, loser FROM (
                SELECT * FROM decisions d
                WHERE {search.rows_of("d")} AND kind = 'disputes' AND ended_at IS NULL
                ORDER BY number DESC OFFSET 0
            ) d WHERE is_open_dispute(d::decisions) LIMIT %(limit)s
        ) open, unnest(ARRAY[winner, loser]) WITH ORDINALITY side (claim, place), LATERAL (
            SELECT * FROM claim_revisions
            WHERE brain_id = %(brain)s AND id = side.claim AND replaced_at IS NULL OFFSET 0
        ) said, LATERAL (
            SELECT id FROM passages WHERE brain_id = %(brain)s AND version_id = said.version_id
                AND start_at < said.end_at AND end_at > said.start_at ORDER BY start_at LIMIT 1
        ) held, {search.eligible.passage("held.id", "p.id", "c.status = 'disputed'")} e
        ORDER BY open.number DESC, side.place
    """
    return search.connection.execute(query, search.eligible.params | {"limit": limit}).fetchall()
