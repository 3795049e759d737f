"""Choosing among what people have said of themselves. It takes values and returns values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recollect.models.recall import Item
from recollect.search.changes.phrasing import read_phrasing
from recollect.services.brief.excerpts import around, true_statements, voice
from recollect.text.purposes import Purpose
from recollect.text.remarks import Remark, remark

_TURNING = frozenset({"change", "ending", "negation", "past"})
# A term names one thing, as "Hitchcock" does and "films" does not, if few remarks have it.
_FEW_REMARKS, _SMALL_SHARE = 4, 0.06
# Within this many remarks of a thread, the first names a thing and the others enlarge on it.
_OF_ONE_THING = 4


class _Said(NamedTuple):
    excerpt: Item
    remark: Remark


def in_order(items: Sequence[Item]) -> list[Item]:
    """Return the excerpts for a profile, the most telling first. `items` come newest first.

    Notes and facts of life lead. Then each conversation is heard once before any is heard twice.
    A remark comes last if a later one tells of a change in the same thing. None is left out.
    """
    said = [one for item in items for one in _remarks(item)]
    rounds, revisited = _rounds(said), _revisited(said)

    def rank(at: int) -> tuple[bool, int]:
        lasts = said[at].remark.is_a_fact or voice(said[at].excerpt) == "note"
        return at in revisited, -1 if lasts else rounds[at]

    return [said[at].excerpt for at in sorted(range(len(said)), key=rank)]


def _remarks(item: Item) -> Iterator[_Said]:
    """Yield an item's remarks, the last first."""
    statements = true_statements(item)
    for one in reversed(statements):
        if one.purpose == Purpose.PROFILE:
            found = remark(item.text, one.start, one.end)
            earlier = [other for other in statements if 0 < found.start - other.end <= 2]
            start = earlier[0].start if earlier and found.leans_back else found.start
            excerpt = around(item, start, found.end)
            yield _Said(excerpt, found._replace(leans_back=found.leans_back and not earlier))


def _rounds(said: Sequence[_Said]) -> dict[int, int]:
    """Return for each remark how many others of its part of a conversation are shown before it."""
    threads = defaultdict[object, list[int]](list)
    for at, (excerpt, _) in reversed([*enumerate(said)]):
        threads[excerpt.scope, excerpt.thread or excerpt.source_id].append(at)
    rounds = {}
    for places in threads.values():
        for first in range(0, len(places), _OF_ONE_THING):
            part = sorted(places[first : first + _OF_ONE_THING], key=lambda at: _is_vague(said[at]))
            for number, at in enumerate(part):
                rounds[at] = number + (_is_vague(said[at]) or _is_an_ending(said[at]))
    return rounds


def _is_vague(said: _Said) -> bool:
    return said.remark.leans_back or not said.remark.things


def _is_an_ending(said: _Said) -> bool:
    """Say whether a remark tells only of what is over, which matters less than what holds."""
    cues = _cues(said)
    return "past" in cues and not cues.isdisjoint(("ending", "negation")) and said.remark.is_single


def _cues(said: _Said) -> set[str]:
    return {cue for cue, _ in read_phrasing(said.excerpt.text).cues}


def _revisited(said: Sequence[_Said]) -> set[int]:
    """Return the places of the remarks whose thing their author's later remark turns away from."""
    holders = Counter(term for one in said for term in one.remark.terms)
    most = max(_FEW_REMARKS, _SMALL_SHARE * len(said))
    turns, found = defaultdict[str, list[int]](list), set()
    for at, (excerpt, own) in enumerate(said):
        rare = [term for term in own.things if holders[term] <= most]
        shared = Counter(later for term in rare for later in turns[term])
        if any(
            2 * count >= len(rare) and _is_apart(excerpt, said[later].excerpt)
            for later, count in shared.items()
        ):
            found.add(at)
        if not _TURNING.isdisjoint(_cues(said[at])):
            for term in own.terms:
                turns[term].append(at)
    return found


def _is_apart(one: Item, other: Item) -> bool:
    """Say whether one person said two things on two occasions."""
    is_one_person = (one.scope, one.author) == (other.scope, other.author)
    return is_one_person and one.source_id != other.source_id
