"""The walk stage: follow short notes from name to name, by the newest fact at each hop.

A note such as "Ida reports to Omar" leads from one name to the next. The walk starts at the best
notes about a name in the query, and goes on while the query has words that no step has used.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recollect.search.bridges import Bridge, Link
from recollect.search.candidates import Candidates, Linked
from recollect.search.changes.finding import Compared, compare
from recollect.search.extending import bridges_from
from recollect.search.fetching import fetch_more
from recollect.search.indexes import Indexes
from recollect.search.matches import Match
from recollect.search.query import Query
from recollect.search.ranking import Ranked
from recollect.text.words import terms

_LONGEST_NOTE = 200
_STARTS_AMONG, _WIDTH, _MOST_HOPS = 5, 2, 3
# A start holds this share of the weight of the query's names.
_NAMED = 0.5
# The share of its score that a note hands on: to one that uses a word of the query, to one that
# does not, and again to each that is not the best of its hop.
_ASKED_FOR, _UNASKED, _RUNNER_UP = 0.98, 0.85, 0.9


class _Path(NamedTuple):
    """A walk so far."""

    end: Ranked
    sources: frozenset[bytes]
    unused: Counter[str]
    """The query's terms that no note on the way has accounted for, as often as it has each."""
    hops_left: int
    fit: float
    """How well the notes on the way match the query. It only compares paths of one length."""


def walk(
    indexes: Indexes, linked: Linked, ranked: Sequence[Ranked], compared: Compared, limit: int
) -> tuple[Linked, list[Ranked], Compared]:
    """Return the candidates, their ranking with the notes on the best paths, and their changes."""
    by_id = {one.match.id: one for one in ranked}
    paths = _starts(linked.candidates.query, ranked, compared) if linked.pool.seeds else []
    while paths := [one for one in paths if one.hops_left and one.unused]:
        found, bridges = _bridges(indexes, linked, [one.end.match for one in paths])
        found = fetch_more(indexes, found, {id_ for one in bridges for id_ in one.partners})
        linked, steps = replace(linked, candidates=found), [*_steps(found, paths, bridges)]
        steps.sort(key=lambda one: (-one.fit, one.end.match.order))
        ends = [*{one.end.match.id: one.end for one in steps}.values()]
        if len(ends) > 1:
            linked, compared = compare(indexes, linked, ends, limit, compared)
        paths = _best([one for one in steps if one.end.match.id not in compared.newer])
        for end in (one.end for one in paths):
            if end.score > by_id.setdefault(end.match.id, end).score:
                by_id[end.match.id] = end
    in_order = sorted(by_id.values(), key=lambda one: (-one.score, one.match.order))
    return linked, in_order, compared


def _starts(query: Query, ranked: Sequence[Ranked], compared: Compared) -> list[_Path]:
    """Return a path for each of the best notes that is about a name in the query."""
    asked = Counter(term for term in terms(query.text) if term in query.idf)
    starts = [
        _onward(query, _Path(one, frozenset(), asked, _MOST_HOPS + 1, 0), one)
        for one in [one for one in ranked if one.match.id not in compared.newer][:_STARTS_AMONG]
        if _is_a_short_note(one.match) and query.name_shares @ (one.match.words > 0) >= _NAMED
    ]
    return starts[:_WIDTH]


def _steps(found: Candidates, paths: Sequence[_Path], bridges: Sequence[Bridge]) -> Iterator[_Path]:
    """Yield each path with one more note, which says something of the name that it ended at."""
    for path in paths:
        for bridge in (one for one in bridges if one.seed == path.end.match.id):
            for match in filter(None, map(found.eligible.get, bridge.partners)):
                is_new = match.source not in path.sources and _is_a_short_note(match)
                if is_new and not _ends_with(match, bridge.name):
                    uses_a_word = not path.unused.keys().isdisjoint(_held(found.query, match))
                    score = round(path.end.score * (_ASKED_FOR if uses_a_word else _UNASKED), 9)
                    link = Link(bridge.seed, match.id, bridge.rarity, bridge.relation, bridge.name)
                    yield _onward(found.query, path, Ranked(match, score, link))


def _onward(query: Query, path: _Path, step: Ranked) -> _Path:
    """Return a path with one more note. A note that uses no word stands for one that it rewords."""
    used = path.unused.keys() & _held(query, step.match)
    unused = path.unused - Counter(used)
    hops_left = min(path.hops_left - 1, unused.total() - (not used))
    fit = round(path.fit + query.share(used) + step.match.cosine / 2, 4)
    return _Path(step, path.sources | {step.match.source}, unused, max(hops_left, 0), fit)


def _best(steps: Sequence[_Path]) -> list[_Path]:
    """Keep the first few paths that end at different notes."""
    kept: dict[int, _Path] = {}
    for one in steps:
        score = round(one.end.score * (_RUNNER_UP if kept else 1), 9)
        kept.setdefault(one.end.match.id, one._replace(end=one.end._replace(score=score)))
    return [*kept.values()][:_WIDTH]


def _bridges(
    indexes: Indexes, linked: Linked, ends: Sequence[Match]
) -> tuple[Candidates, list[Bridge]]:
    """Return the bridges by the name that each note ends with."""
    by_id = {one.id: one for one in ends}
    found, bridges = bridges_from(indexes, linked.candidates, linked.pool, [*by_id])
    onward = [one for one in bridges if not one.asked and _ends_with(by_id[one.seed], one.name)]
    return found, onward


def _held(query: Query, match: Match) -> set[str]:
    return {term for term, held in zip(query.idf, match.words, strict=True) if held}


def _is_a_short_note(match: Match) -> bool:
    return match.row.kind == "note" and len(match.row.text) <= _LONGEST_NOTE


def _ends_with(match: Match, name: str) -> bool:
    """Say whether a name is what a note leads to, and so is not what the note is about."""
    _, found, rest = match.row.text.rpartition(name)
    return bool(found) and not terms(rest)
