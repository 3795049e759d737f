"""Reminders: the few passages that bear on a prompt and are new to its conversation."""

import time
from collections.abc import Iterator, Sequence

from recollect.models.brief import RemindersRequest, Seen
from recollect.models.context import ContextResponse
from recollect.models.filters import Filter, TimeRange
from recollect.models.recall import CONFIDENT, ROUTES, Item
from recollect.search.candidates import Linked
from recollect.search.changes.finding import compare
from recollect.search.changes.resolving import newer_first
from recollect.search.excerpts import Clues
from recollect.search.fetching import fetch
from recollect.search.indexes import Indexes
from recollect.search.linking import link
from recollect.search.query import Query
from recollect.search.reminding import by_chance
from recollect.search.rendering import cite
from recollect.search.reports import all_off
from recollect.services.access import Access
from recollect.services.brief.excerpts import LINE_TOKENS, gist, repeats, true_statements, within
from recollect.services.brief.sheet import Line, Sheet
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.services.recall.service import diagnose
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search
from recollect.text.tokens import QUARTERS
from recollect.text.words import terms

_SEARCHED, _MOST_LINES = 10, 3
# A long prompt is mostly pasted output, and says what it wants at one end or the other.
_END_CHARS = 500
_LEAST_COSINE = 0.15
# A passage that was seen in part is given again if the rest holds this many more of the terms.
_FURTHER_TERMS = 2


def reminders(runtime: Runtime, access: Access, request: RemindersRequest) -> ContextResponse:
    """Quote what a prompt should be read with. For most prompts that is nothing."""
    started, text = time.perf_counter(), shortened(request.prompt)
    sheet = Sheet(request.max_tokens, {"hit": ""}, label_ids=request.label_ids)
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        search = Search(connection, Eligibility(visible, unless=_own_turns(request)))
        indexes, query = prepare(runtime, access.brain, search, text, ROUTES if text else ())
        reports = all_off("the prompt is empty")
        if text:
            linked = candidates(indexes, query)
            reports = linked.candidates.reports
            for lines in _unseen(_confident(indexes, linked), query, request.seen):
                shown = [one.item for one in sheet.lines]
                new = [one for one in lines if one.item not in shown]
                if len(shown) < _MOST_LINES and not _is_said(lines[-1].item, shown):
                    sheet.add(new)
    return sheet.response(diagnose(indexes.progress, reports, warnings, started))


def shortened(prompt: str) -> str:
    """Return the part of a prompt that is searched for."""
    text = prompt.strip()
    return text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"


def candidates(indexes: Indexes, query: Query) -> Linked:
    """Return the passages near a prompt, with the successors of those that are no longer true."""
    return link(indexes, fetch(indexes, query, _SEARCHED, _LEAST_COSINE), _SEARCHED)


def _own_turns(request: RemindersRequest) -> Filter | None:
    """Return the filter for the turns that the conversation's model can still read."""
    since = TimeRange(gte=request.compacted_at) if request.compacted_at else None
    return Filter(thread=[request.thread], occurred_at=since) if request.thread else None


def _confident(indexes: Indexes, linked: Linked) -> list[Item]:
    """Return the items that probably matter, each after those that probably outdate it."""
    ranked = by_chance(linked, indexes.progress.passages)
    if not (sure := [one for one in ranked if one.score >= CONFIDENT]):
        return []
    linked, compared = compare(indexes, linked, ranked, len(sure))
    best = newer_first(sure, compared.newer, linked.candidates.eligible)
    passages = indexes.search.item_fields([one.match.id for one in best])
    rated = [(one, round(min(one.score, 1), 3)) for one in best]
    return cite(linked.candidates, rated, compared.newer, passages)


def _unseen(items: Sequence[Item], query: Query, seen: Sequence[Seen]) -> Iterator[list[Line]]:
    """Yield each new item's line, after the lines of what probably outdates it."""
    had = [one for one in items if _was_had(one, query, seen)]
    new = [_excerpt(one, query) for one in items if one not in had and not _is_said(one, had)]
    for item in new:
        later = [one for one in new if one.source_id in item.newer and not one.newer]
        # A conversation that has had the later statement does not need the earlier one.
        if {one.source_id for one in later} == {*item.newer}:
            yield [Line(one, "hit") for one in (*later, item)]


def _was_had(item: Item, query: Query, seen: Sequence[Seen]) -> bool:
    """Say whether some of an item was seen, and the rest adds little on the prompt."""
    spans = [
        (max(one.start - item.start, 0), one.end - item.start)
        for one in seen
        if (one.source_id, one.version) == (item.source_id, item.version)
        if one.start < item.end and item.start < one.end
    ]
    if not spans:
        return False
    shown = {term for start, end in spans for term in terms(item.text[start:end], indexing=True)}
    return len((query.idf.keys() & terms(item.text, indexing=True)) - shown) < _FURTHER_TERMS


def _is_said(item: Item, others: Sequence[Item]) -> bool:
    """Say whether an item only repeats another. One that is to be labelled as outdated does not."""
    return any(
        one.source_id not in item.newer and repeats(gist(item.text), gist(one.text))
        for one in others
    )


def _excerpt(item: Item, query: Query) -> Item:
    by_words = query.idf.keys() & terms(item.text, indexing=True)
    spans = [] if by_words else [one[:2] for one in true_statements(item) if one.purpose]
    return within(item, Clues(query.idf, spans=spans), LINE_TOKENS * QUARTERS)
