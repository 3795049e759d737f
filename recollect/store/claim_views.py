"""Claims as clients see them, with their status at some time."""

from collections.abc import Collection
from uuid import UUID

from recollect.models.claims import AsOf, Claim, ClaimQuery
from recollect.store.database import Connection, page, rows
from recollect.store.eligibility import Visible, in_scope

_SELECT = f"""
    SELECT r.number AS position, r.id, r.revision, r.author, r.origin, r.state, r.blocked,
        r.valid_from, r.valid_to, r.said_at, r.recorded_at, r.action, r.actor, r.extractor,
        r.statement ->> 'subject' AS subject, r.statement ->> 'predicate' AS predicate,
        r.statement ->> 'value' AS value, (r.statement -> 'positive')::bool AS positive,
        (r.statement -> 'single')::bool AS single, s.status, s.since AS stale_since,
        coalesce(r.statement ->> 'rule', '') AS rule,
        (SELECT name FROM scopes WHERE brain_id = r.brain_id AND id = r.scope_id) AS scope,
        v.lifecycle, v.text, coalesce(v.span, '[]') || r.support AS support
    FROM claim_revisions r
    CROSS JOIN claim_status(ROW(r.*)::claim_revisions, %(valid_at)s, %(known_at)s) s
    LEFT JOIN LATERAL (
        SELECT source_id, substr(text, clause.start + 1, clause.stop - clause.start) AS text,
            jsonb_build_array(jsonb_build_object(
                'source_id', source_id, 'version', version,
                'start', clause.start, 'end', clause.stop
            )) AS span, (
                SELECT coalesce(state_at(past_states, %(known_at)s) ->> 'lifecycle', lifecycle)
                FROM sources WHERE brain_id = r.brain_id AND id = source_id
            ) AS lifecycle
        FROM versions, LATERAL (
            SELECT (r.statement -> 'clause_start')::int AS start,
                (r.statement -> 'clause_end')::int AS stop
        ) clause
        WHERE brain_id = r.brain_id AND id = r.version_id OFFSET 0
    ) v ON true
    WHERE {in_scope("r")}
"""
_AS_KNOWN = "by_then(r.recorded_at, %(known_at)s) AND NOT by_then(r.replaced_at, %(known_at)s)"
_WORDED = f"{_AS_KNOWN} AND NOT r.erased"


def by_id(
    connection: Connection, visible: Visible, claim: UUID, as_of: AsOf | None
) -> Claim | None:
    """Return one claim, unless its words have been erased."""
    query = f"{_SELECT} AND r.id = %(id)s AND {_WORDED}"
    params = {**visible.params, **vars(as_of or AsOf()), "id": claim}
    return next(iter(rows(connection, Claim, query, params)), None)


def by_ids(
    connection: Connection, visible: Visible, ids: Collection[UUID], as_of: AsOf | None = None
) -> list[Claim]:
    """In the order in which they came true. One that was cut from its source has no words."""
    query = f"""
        {_SELECT} AND r.id = ANY(%(ids)s) AND {_AS_KNOWN}
        ORDER BY coalesce(r.valid_from, r.said_at), r.number
    """
    params = {**visible.params, **vars(as_of or AsOf()), "ids": list(ids)}
    return rows(connection, Claim, query, params)


def revisions(connection: Connection, visible: Visible, claim: UUID) -> list[Claim]:
    query = f"{_SELECT} AND r.id = %(id)s ORDER BY r.revision"
    return rows(connection, Claim, query, {**visible.params, **vars(AsOf()), "id": claim})


def listing(
    connection: Connection, visible: Visible, wanted: ClaimQuery, subject: int | None, after: int
) -> tuple[list[Claim], int | None]:
    conditions = {
        "r.subject = %(subject)s": subject,
        "s.status = %(status)s": wanted.status,
        "r.version_id = ANY(ARRAY(SELECT id FROM versions"
        " WHERE brain_id = %(brain)s AND source_id = %(source_id)s))": wanted.source_id,
    }
    given = "".join(f" AND {sql}" for sql, value in conditions.items() if value is not None)
    if wanted.source_id is None:
        given += " AND v.lifecycle IS DISTINCT FROM 'deleted'"
    query = f"{_SELECT} AND r.number > %(after)s AND {_WORDED} {given} ORDER BY r.number"
    params = {**vars(wanted), **visible.params, "subject": subject, "after": after}
    return page(connection, Claim, query, params)
