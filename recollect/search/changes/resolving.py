"""From pairs to each outdated passage's newest statements, and the order that follows from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from recollect.models.recall import Item
from recollect.search.changes.comparing import Change
from recollect.search.matches import Match
from recollect.search.ranking import Ranked

Newer = Mapping[int, Sequence[Change]]
"""By outdated passage, its changes to passages that are not outdated themselves."""
_Entry = TypeVar("_Entry")

_MOST_NEWER = 2
# A change counts beside a likelier one only if it has this share of that one's probability.
_RIVAL = 0.5
# An item is lifted this far above the one that it outdates. Scores are given to six places.
_ABOVE = 2e-6


def resolve(changes: Iterable[Change], kept: Callable[[int, int], bool]) -> Newer:
    """Follow each outdated passage to the end of its line of changes.

    `kept` says whether two passages stand side by side, so that neither outdates the other.
    """
    likeliest = sorted((c for c in changes if not kept(c.old, c.new)), key=lambda c: -c.chance)
    direct: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for one in likeliest:
        # The clearest change gives the answer, and a far weaker guess must not unseat that.
        unseats = one.old == likeliest[0].new and one.chance < _RIVAL * likeliest[0].chance
        if not unseats and one.chance >= _RIVAL * max(direct[one.old].values(), default=0):
            direct[one.old].setdefault(one.new, one.chance)
    lines = {old: later for old, later in direct.items() if later}
    newer = {}
    for old in lines:
        ends = [Change(old, *end) for end in _ends(lines, old).items() if not kept(old, end[0])]
        if ends:
            newer[old] = sorted(ends, key=lambda one: -one.chance)[:_MOST_NEWER]
    return newer


def newer_first(ranked: Sequence[Ranked], newer: Newer, found: Mapping[int, Match]) -> list[Ranked]:
    """Lift each outdated passage's newer ones to just above it, whether or not they were ranked."""
    by_id = {one.match.id: one for one in ranked}
    return lifted(
        ranked,
        lambda old: [
            by_id.setdefault(one.new, Ranked(found[one.new], 0))
            for one in newer.get(old.match.id, ())
        ],
        lambda new, old: new._replace(score=old.score + _ABOVE),
    )


def newer_items_first(items: Sequence[Item]) -> list[Item]:
    """Lift newer items again, after something else has put them in another order."""
    return lifted(
        items,
        lambda old: [one for one in items if one.source_id in old.newer and not one.newer],
        lambda new, old: new.model_copy(
            update={"score": max(new.score, round(old.score + _ABOVE, 6))}
        ),
    )


def lifted(
    entries: Sequence[_Entry],
    newer: Callable[[_Entry], Sequence[_Entry]],
    lift: Callable[[_Entry, _Entry], _Entry],
) -> list[_Entry]:
    """Return the entries in order, each behind its newer ones, told apart by identity."""
    placed: dict[int, _Entry] = {}
    for entry in entries:
        for later in newer(entry):
            if id(later) not in placed:
                placed[id(later)] = lift(later, entry)
        placed.setdefault(id(entry), entry)
    return [*placed.values()]


def _ends(lines: Mapping[int, Mapping[int, float]], start: int) -> dict[int, float]:
    """Return the passages that can be reached from one and that nothing outdates.

    Each comes with the probability of the first step towards it.
    """
    reached, due = dict(lines[start]), [*lines[start]]
    while due:
        step = due.pop(0)
        for later in lines.get(step, ()):
            if later not in reached:
                reached[later] = reached[step]
                due.append(later)
    return {id_: chance for id_, chance in reached.items() if id_ not in lines}
