"""The one rule that decides which passages a read may return.

Every search joins its hits to `Eligibility.passage` before it cuts them, and text is loaded
through the same join. An index that lags can therefore miss, but cannot leak.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from psycopg.types.json import Jsonb

from recollect.models.filters import Condition, Filter
from recollect.models.graph import View

_SPAN = "p.brain_id, p.version_id, p.start_at, p.end_at"
CLAIMS_OF_PASSAGE = f"claims_in({_SPAN}, %(known_at)s)"
# Whether anything could make a claim `r` of a version in force other than current, as of now.
# Asking `claim_status` costs ten times as much, and most claims have never been touched.
_TOUCHED = """(
    r.state <> 'accepted' OR r.corrected OR r.origin = 'stated'
    OR (r.expires AND r.valid_to IS NOT NULL)
    OR EXISTS (SELECT FROM decisions WHERE brain_id = r.brain_id AND loser = r.id OFFSET 0)
    OR EXISTS (SELECT FROM decisions WHERE brain_id = r.brain_id AND winner = r.id OFFSET 0)
)"""
_COMPARISONS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


@dataclass(frozen=True)
class Visible:
    """A Brain, and the ids of the scopes to be seen in it. None stands for all of them."""

    brain: int
    scopes: list[int] | None = None

    @property
    def params(self) -> dict[str, Any]:
        return {"brain": self.brain, "scopes": self.scopes}

    def shows(self, scope: int) -> bool:
        return self.scopes is None or scope in self.scopes

    def rows_of(self, table: str) -> str:
        """Return `in_scope` for a table whose rows are to be found by their scope.

        The indexes by scope serve only a query that says `scope_id > 0`. A planner that took a
        scope for small would otherwise use them to look up an id.
        """
        if self.scopes is None:
            return in_scope(table)
        named = f"{table}.scope_id = ANY(%(scopes)s::int[]) AND {table}.scope_id > 0"
        return f"{table}.brain_id = %(brain)s AND {named}"


def in_scope(table: str) -> str:
    """The condition that a row of `table` is visible. It takes `Visible.params`."""
    return (
        f"{table}.brain_id = %(brain)s"
        f" AND (%(scopes)s::int[] IS NULL OR {table}.scope_id = ANY(%(scopes)s))"
    )


def declared_end(valid_at: str = "NULL", known_at: str = "NULL") -> str:
    """SQL for when a version `v` was replaced or expired, which is null if it has not by then."""
    return f"""CASE WHEN v.may_end
        THEN declared_end(v.brain_id, v.source_id, v.version, {valid_at}, {known_at}) END"""


def declared_fields(known_at: str = "NULL") -> str:
    """SQL for the columns `expires_at` and `replaced_by` of a version `v`."""
    standing = f"""
        FROM replacements x WHERE x.brain_id = v.brain_id AND x.earlier = v.source_id
            AND x.earlier_version >= v.version
            AND by_then(x.recorded_at, {known_at}) AND NOT by_then(x.ended_at, {known_at})
    """
    return f"""
        CASE WHEN v.may_end THEN (SELECT min(effective_at) {standing} AND kind = 'expiry') END
            AS expires_at,
        CASE WHEN v.may_end THEN ARRAY(
            SELECT later {standing} AND kind <> 'kept' AND later IS NOT NULL
            GROUP BY later ORDER BY min(number)
        ) ELSE '{{}}' END AS replaced_by
    """


class Eligibility:
    """SQL over a passage `p`, its version `v`, its source `s` and `c.status`, with values."""

    def __init__(
        self,
        visible: Visible,
        *,
        where: Filter | None = None,
        history: bool = False,
        valid_at: datetime | None = None,
        known_at: datetime | None = None,
        zone: tzinfo = UTC,
        unless: Filter | None = None,
    ) -> None:
        self.visible, self.history = visible, history
        self.looks_back = history or valid_at is not None or known_at is not None
        self.params = {**visible.params, "valid_at": valid_at, "known_at": known_at}

        replaced = "v.replaced_at IS NOT NULL"
        self.lifecycle, self.pinned = "s.lifecycle", "s.pinned"
        conditions = [in_scope("p")]
        if known_at:
            conditions.append("v.recorded_at <= %(known_at)s")
            replaced += " AND v.replaced_at <= %(known_at)s"
            then = "state_at(s.past_states, %(known_at)s)"
            self.lifecycle = f"coalesce({then} ->> 'lifecycle', s.lifecycle)"
            self.pinned = f"coalesce(({then} -> 'pinned')::boolean, s.pinned)"
        if valid_at:
            # What was said later still counts if it tells of that time.
            conditions.append(f"""(v.said_at <= %(valid_at)s OR EXISTS (
                SELECT FROM {CLAIMS_OF_PASSAGE} r
                WHERE CASE WHEN r.valid_from IS NULL THEN r.valid_to < r.said_at
                        ELSE r.valid_from <= %(valid_at)s END
                    AND NOT by_then(r.valid_to, %(valid_at)s)
                OFFSET 0
            ))""")
            replaced += " AND v.valid_until <= %(valid_at)s"
        if not history:
            conditions += [f"NOT ({replaced})", f"{self.lifecycle} = 'active'"]
        if where:
            conditions += self._filter(where, zone)
        if unless:
            conditions.append(f"({' AND '.join(self._filter(unless, zone))}) IS NOT TRUE")
        doubtful = "true" if valid_at or known_at else _TOUCHED
        self.declared_end = declared_end("%(valid_at)s", "%(known_at)s")
        self._status = f"""CASE
            WHEN {replaced} OR {self.declared_end} IS NOT NULL THEN 'superseded'
            WHEN NOT EXISTS (SELECT FROM {CLAIMS_OF_PASSAGE} r WHERE {doubtful} OFFSET 0)
                THEN 'current'
            ELSE span_status({_SPAN}, %(valid_at)s, %(known_at)s)
        END"""
        self._short_of_claims = " AND ".join(conditions)
        self._conditions = self._short_of_claims
        if not history:
            self._conditions += " AND NOT is_stale(c.status)"

    def with_stale(self) -> "Eligibility":
        """The same rule, but letting through what was declared replaced or whose claims fell.

        Recall uses those only to find their successors, and never returns them.
        """
        wider = copy(self)
        wider._conditions = self._short_of_claims
        return wider

    @property
    def view(self) -> View:
        """The passages that a traversal of the graph may see."""
        return View(self.visible.brain, self.visible.scopes, self.looks_back)

    def passage(self, passage_id: str, columns: str, also: str = "true") -> str:
        """A lateral subquery with one row if that passage is eligible, and none if it is not.

        `OFFSET 0` keeps the planner from merging the subqueries, so each is one index probe, made
        only for as many hits as the outer LIMIT needs.
        """
        return f"""LATERAL (
            SELECT {columns}
            FROM (SELECT * FROM passages
                  WHERE brain_id = %(brain)s AND id = {passage_id} OFFSET 0) p,
            LATERAL (SELECT * FROM versions
                     WHERE brain_id = p.brain_id AND id = p.version_id OFFSET 0) v,
            LATERAL (SELECT * FROM sources
                     WHERE brain_id = v.brain_id AND id = v.source_id OFFSET 0) s,
            LATERAL (SELECT {self._status} AS status OFFSET 0) c
            WHERE {self._conditions} AND {also} OFFSET 0
        )"""

    def _bind(self, value: object) -> str:
        name = f"filter_{len(self.params)}"
        self.params[name] = value
        return f"%({name})s"

    def _filter(self, where: Filter, zone: tzinfo) -> Iterator[str]:
        for name in ("kind", "role", "author", "thread"):
            if (values := getattr(where, name)) is not None:
                yield f"v.{name} = ANY({self._bind(values)}::text[])"
        if where.tags and where.tags.all is not None:
            yield f"v.tags @> {self._bind(where.tags.all)}::text[]"
        if where.tags and where.tags.any is not None:
            yield f"v.tags && {self._bind(where.tags.any)}::text[]"
        for column, span in (("said_at", where.occurred_at), ("recorded_at", where.recorded_at)):
            for name, bound in span.bounds(zone).items() if span else ():
                yield f"v.{column} {_COMPARISONS[name]} {self._bind(bound)}"
        for name, condition in where.metadata.items():
            yield from self._metadata(name, condition)

    def _metadata(self, name: str, condition: Condition) -> Iterator[str]:
        field = (
            f"coalesce(v.metadata -> {self._bind(name)}::text,"
            f" v.metadata #> {self._bind(name.split('.'))}::text[])"
        )
        # Containment matches a scalar that is equal, and a list that holds it.
        if condition.eq is not None:
            yield f"{field} @> {self._bind(Jsonb(condition.eq))}"
        if condition.one_of is not None:
            options = [Jsonb(option) for option in condition.one_of]
            yield f"{field} @> ANY({self._bind(options)}::jsonb[])"
        for operator, bound in _bounds(condition):
            if isinstance(bound, str):
                text = f"({field} #>> '{{}}') COLLATE \"C\""
                yield f"jsonb_typeof({field}) = 'string' AND {text} {operator} {self._bind(bound)}"
            else:
                number = self._bind(Jsonb(bound))
                yield f"jsonb_typeof({field}) = 'number' AND {field} {operator} {number}"


def _bounds(condition: Condition) -> Iterator[tuple[str, object]]:
    for name, operator in _COMPARISONS.items():
        if (bound := getattr(condition, name)) is not None:
            yield operator, bound


def item_claims(revisions: str) -> str:
    """The claims of a call of `claims_in`, as a JSON list of `ItemClaim`."""
    return f"""(
        SELECT coalesce(jsonb_agg(jsonb_build_object(
            'id', r.id, 'status', c.status, 'stale_since', c.since, 'origin', r.origin,
            'valid_from', r.valid_from, 'valid_to', r.valid_to,
            'start', r.start_at, 'end', r.end_at, 'clause',
            jsonb_build_array(r.statement -> 'clause_start', r.statement -> 'clause_end')
        ) ORDER BY r.start_at, r.number), '[]')
        FROM {revisions} r, claim_status(r, %(valid_at)s, %(known_at)s) c
    )"""
