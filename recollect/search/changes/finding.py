"""The compare stage: search for later statements, and find the passages that they outdate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

import numpy as np

from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.search.candidates import Candidates, Linked
from recollect.search.changes import standing
from recollect.search.changes.asking import Bearing, read_asked
from recollect.search.changes.comparing import Change, Contenders, likely_changes, with_echoes
from recollect.search.changes.model import AT_RECALL
from recollect.search.changes.proposed import proposed_changes
from recollect.search.changes.resolving import Newer, resolve
from recollect.search.fetching import fetch_more, similarities, vectors_of
from recollect.search.indexes import Indexes
from recollect.search.matches import Match
from recollect.search.ranking import Ranked
from recollect.store import replacements

# This many of the best passages are checked, or else as many as were asked for, up to the most.
_LEAST_DEPTH, _MOST_DEPTH = 10, 40
_MOST_CONTENDERS = 48
# The second search starts from this many of the best, if they have this share of the best score.
_ANCHORS, _ANCHOR_SCORE = 2, 0.75
_NOMINATED, _NEAREST, _LAST_WRITTEN = 48, 6, 2
# The similarity of a passage that may be on the same subject, and of a restatement.
_RELATED, _RESTATED = 0.3, 0.75


@dataclass(frozen=True)
class Compared:
    """What has been learnt of changes so far in one recall."""

    newer: Newer = field(default_factory=dict)
    changes: Sequence[Change] = ()
    checked: frozenset[int] = frozenset()
    """The passages that have been checked for being outdated."""
    bearings: dict[int, Bearing] = field(default_factory=dict)
    proposed: Sequence[Change] = ()
    """By a chat model, for the passages that have been `looked_up`."""
    looked_up: frozenset[int] = frozenset()


def compare(
    indexes: Indexes,
    linked: Linked,
    ranked: Sequence[Ranked],
    limit: int,
    earlier: Compared | None = None,
) -> tuple[Linked, Compared]:
    """Return the candidates with any later statements, and the changes among them.

    After an `earlier` comparison, only passages that have risen into the best since are checked.
    """
    depth = min(max(limit, _LEAST_DEPTH), _MOST_DEPTH)
    linked, compared = _with_likely(indexes, linked, ranked, depth, earlier)
    if name_in(indexes.brain.extractor) != model.NAME:
        return linked, compared
    due = {one.match.id for one in ranked[: max(limit, depth)]} - compared.looked_up
    found, more = proposed_changes(indexes, linked.candidates, due)
    proposed = [*compared.proposed, *more]
    newer = resolved(indexes, found, [*compared.changes, *proposed]) if more else compared.newer
    compared = replace(compared, newer=newer, proposed=proposed, looked_up=compared.looked_up | due)
    return replace(linked, candidates=found), compared


def _with_likely(
    indexes: Indexes, linked: Linked, ranked: Sequence[Ranked], depth: int, earlier: Compared | None
) -> tuple[Linked, Compared]:
    before = earlier or Compared()
    due = {one.match.id for one in ranked[:depth] if standing.has_a_time(one.match.row)}
    if due <= before.checked:
        return linked, before
    found = linked.candidates
    found, near = (found, []) if earlier else later_statements(indexes, found, ranked)
    contenders = gather(indexes, found, ranked, near, depth, before.bearings)
    fresh = [one.id not in before.checked for one in contenders.matches[: contenders.depth]]
    allowed = contenders.allowed & np.array(fresh)[:, None]
    successors = (id_ for id_, link in linked.origins.items() if link.relation == "superseded_by")
    contenders = replace(contenders, allowed=allowed, successors=frozenset(successors))
    changes = [*before.changes, *likely_changes(contenders, AT_RECALL)]
    changes += _echoes_of_the_replaced(indexes, linked, contenders, due - before.checked)
    newer = before.newer
    if len(changes) > len(before.changes):
        changes = with_echoes(contenders, changes)
        newer = resolved(indexes, found, [*changes, *before.proposed])
    compared = replace(before, newer=newer, changes=changes, checked=before.checked | due)
    return replace(linked, candidates=found), compared


def later_statements(
    indexes: Indexes, found: Candidates, ranked: Sequence[Ranked]
) -> tuple[Candidates, list[Match]]:
    """Search again from the best passages, since a correction may share no word with the query."""
    if found.cached_vectors is None:
        return found, []
    anchors = [
        one.match
        for one in ranked[:_ANCHORS]
        if one.score >= _ANCHOR_SCORE * ranked[0].score and standing.has_a_time(one.match.row)
    ]
    nominated = {id_ for anchor in anchors for id_ in _nominees(indexes, found, anchor)}
    found = fetch_more(indexes, found, nominated)
    since = min((anchor.row.said_at for anchor in anchors), default=0)
    near = [found.eligible[id_] for id_ in nominated & found.eligible.keys()]
    return found, sorted((one for one in near if one.row.said_at >= since), key=lambda m: m.order)


def gather(
    indexes: Indexes,
    found: Candidates,
    ranked: Sequence[Ranked],
    near: Sequence[Match],
    depth: int,
    bearings: dict[int, Bearing],
) -> Contenders:
    """Put together what a comparison needs of the ranked passages and of the `near` ones."""
    ids = dict.fromkeys(
        [*(one.match.id for one in ranked[:_MOST_CONTENDERS]), *(m.id for m in near)]
    )
    timed = [id_ for id_ in ids if standing.has_a_time(found.eligible[id_].row)]
    matches, depth = [found.eligible[id_] for id_ in timed], len({*[*ids][:depth]} & {*timed})
    table = vectors_of(indexes, found, timed)
    cosines, asked = similarities(indexes, table, table), read_asked(found.query)
    allowed = standing.may_outdate([one.row for one in matches], depth)
    allowed &= standing.of_one_subject(matches, cosines[:depth])
    return Contenders(found.query, asked, matches, cosines, depth, allowed, bearings)


def _nominees(indexes: Indexes, found: Candidates, anchor: Match) -> list[int]:
    """Return the passages of its scope that are nearest to one, and its last restatements."""
    cached, space = found.cached_vectors, indexes.space
    vector = vectors_of(indexes, found, [anchor.id])[0]
    nominees = cached and cached.nearest(
        vector, space.cosine(_RELATED), _NOMINATED, [anchor.row.scope]
    )
    if not nominees or not vector.any():
        return []
    ids = np.array(nominees.passages, np.int64)
    cosines = vectors_of(indexes, found, nominees.passages) @ vector
    # A higher id was written later, which is the best that the cache knows of time.
    last = np.sort(ids[cosines >= space.cosine(_RESTATED)])[-_LAST_WRITTEN:]
    return [*ids[np.lexsort((-ids, -cosines))[: _NEAREST + 1]].tolist(), *last.tolist()]


def _echoes_of_the_replaced(
    indexes: Indexes, linked: Linked, contenders: Contenders, due: Collection[int]
) -> list[Change]:
    """Return a change for each assistant's turn that repeats a fact which is superseded."""
    found = linked.candidates
    turns = [one for one in contenders.matches if one.id in due and one.row.role == "assistant"]
    proven = [
        Change(link.seed, link.partner, 1)
        for link in linked.origins.values()
        if link.seed and link.seed in found.stale and link.partner in found.eligible
    ]
    if not turns or not proven:
        return []
    facts = [one for one in contenders.matches if one.row.role != "assistant"]
    matches = [*turns, *facts, *(found.stale[id_] for id_ in sorted({one.old for one in proven}))]
    table = vectors_of(indexes, found, [one.id for one in matches])
    cosines = similarities(indexes, table, table)
    widened = replace(contenders, matches=matches, cosines=cosines, depth=len(turns))
    return with_echoes(widened, proven)[len(proven) :]


def resolved(indexes: Indexes, found: Candidates, changes: Sequence[Change]) -> Newer:
    """Follow some changes to their ends, but for repeats and pairs that are kept side by side."""
    if not changes:
        return {}
    ids = {id_ for one in changes for id_ in (one.old, one.new)}
    sources = {id_: UUID(bytes=found.eligible[id_].source) for id_ in ids}
    search = indexes.search
    kept = replacements.kept_pairs(
        search.connection, indexes.brain.id, {*sources.values()}, search.eligible.params["known_at"]
    )

    def stay_apart(old: int, new: int) -> bool:
        return (
            sources[old] == sources[new]
            or frozenset((sources[old], sources[new])) in kept
            or standing.is_a_repeat(found.eligible[old].row, found.eligible[new].row)
        )

    return resolve(changes, stay_apart)
