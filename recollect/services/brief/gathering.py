"""The lines that a brief may show, by section, each in order of importance."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from recollect.models.context import MOST_PAGES, PageAddress, Reason
from recollect.models.recall import Item
from recollect.services.brief import profile
from recollect.services.brief.excerpts import around, true_statements, voice
from recollect.store import briefs, context_pages
from recollect.store.search import Search
from recollect.text.purposes import Purpose
from recollect.text.words import terms

Group = list[Item]
"""Excerpts that are shown together or not at all, as the sides of a dispute are."""

_PURPOSES: dict[Reason, Purpose] = {
    "rule": Purpose.RULE,
    "decision": Purpose.DECISION,
    "open_work": Purpose.OPEN_WORK,
}
_PASSAGES, _PROFILE_PASSAGES, _DISPUTES, _SIDES = 150, 400, 20, 4
_LATEST_NOTES, _LATEST_TURNS, _LATEST_FILES = 20, 60, 2
_TURNS_OF_A_THREAD, _THREADS = 2, 3
# A turn with fewer terms, such as "All tests pass", is no event.
_LEAST_TERMS = 4


def pinned(search: Search) -> list[Item]:
    """Return the first passage of each pinned source, oldest first."""
    places = [*map(PageAddress, context_pages.pinned(search, MOST_PAGES))]
    anchors = context_pages.anchors(search, places, {})
    return _items(search, [anchors[place] for place in places if place in anchors])


def sections(search: Search) -> dict[Reason, Iterator[Group]]:
    """Return the other sections. Each is read only as far as it is needed."""
    stated = {reason: _with_purpose(search, purpose) for reason, purpose in _PURPOSES.items()}
    stated["profile"] = _profile(search)
    return {"dispute": _disputes(search), **stated, "recent": _latest(search)}


def _profile(search: Search) -> Iterator[Group]:
    ids = briefs.with_purpose(search, Purpose.PROFILE.value, _PROFILE_PASSAGES)
    yield from ([one] for one in profile.in_order(_items(search, ids)))


def _with_purpose(search: Search, purpose: Purpose) -> Iterator[Group]:
    for item in _items(search, briefs.with_purpose(search, purpose.value, _PASSAGES)):
        said = true_statements(item)
        wanted = [one for one in said if one.purpose == purpose]
        # A record's decision is one line, however many sentences it has.
        for one in wanted[:1] if voice(item) == "document" else wanted:
            yield [around(item, one.start, one.end, said)]


def _disputes(search: Search) -> Iterator[Group]:
    sides = defaultdict[UUID, dict[int, None]](dict)
    for dispute, passage in briefs.in_dispute(search, _DISPUTES):
        sides[dispute][passage] = None
    for passages in sides.values():
        yield [
            around(item, max(claim.start - item.start, 0), min(claim.end, item.end) - item.start)
            for item in _items(search, [*passages][:_SIDES])
            for claim in [one for one in item.claims if one.status == "disputed"][:1]
        ]


def _latest(search: Search) -> Iterator[Group]:
    """Yield the newest notes, how the last conversations ended, and the last files to come in."""
    written = _items(search, briefs.latest(search, ["note", "document"], _LATEST_NOTES))
    files = [one for one in written if voice(one) == "document"][:_LATEST_FILES]
    notes = [one for one in written if voice(one) == "note"]
    events = [*_openings([*notes, *files], 1), *_last_turns(search)]
    events.sort(key=lambda one: one.occurred_at or one.recorded_at, reverse=True)
    yield from ([one] for one in events)


def _last_turns(search: Search) -> list[Item]:
    by_thread = defaultdict[str | None, list[Item]](list)
    for turn in _items(search, briefs.latest(search, ["turn"], _LATEST_TURNS)):
        by_thread[turn.thread] += _openings([turn], _LEAST_TERMS)
    threads = [*filter(None, by_thread.values())][:_THREADS]
    return [turn for turns in threads for turn in turns[:_TURNS_OF_A_THREAD]]


def _openings(items: Sequence[Item], least_terms: int) -> Iterator[Item]:
    """Yield the first statement with some substance of each item that has one."""
    for item in items:
        said = true_statements(item)
        full = [one for one in said if len(terms(item.text[one.start : one.end])) >= least_terms]
        if full:
            yield around(item, full[0].start, full[0].end, said)


def _items(search: Search, ids: Sequence[int]) -> list[Item]:
    found = search.items(ids)
    return [found[id_] for id_ in ids if id_ in found]
