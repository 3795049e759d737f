"""A window, from a request to its answer."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from recollect.errors import Unavailable
from recollect.models.context import (
    MOST_PAGES,
    ContextRequest,
    ContextResponse,
    PageAddress,
    Reason,
)
from recollect.models.recall import ROUTES, Item
from recollect.search import blocks
from recollect.search.excerpts import Clues
from recollect.search.query import Query
from recollect.search.rendering import clues_for
from recollect.search.reports import all_off, routes_down
from recollect.services.access import Access
from recollect.services.context.widening import widened
from recollect.services.context.window import (
    ContextWindow,
    PageCandidate,
    by_coverage,
    coverage,
    newer_pages_first,
    page_id,
)
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare_asked
from recollect.services.recall.service import Retrieved, check_query, diagnose, retrieve
from recollect.store import context_pages
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search
from recollect.text.cleaning import plural
from recollect.text.sentences import sentences
from recollect.text.tokens import QUARTERS, count_tokens
from recollect.text.words import terms

_HITS = 8
_BYTES_A_TOKEN = 3
_NO_QUERY = "there is no query"
# In characters. A cue at the edge of a passage may have its fact in the next sentence.
_SPILL = 300
# A passage that holds less of the query than this is excerpted by meaning.
_FOUND_BY_WORDS = 0.5
_MOST_SENTENCES = 40


def context_window(runtime: Runtime, access: Access, request: ContextRequest) -> ContextResponse:
    started = time.perf_counter()
    text = request.query if request.query and request.query.strip() else ""
    if text:
        check_query(text, runtime.settings)
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        eligible = Eligibility(
            visible, where=request.filter, known_at=request.known_at, zone=request.zone
        )
        search = Search(connection, eligible)
        asked = prepare_asked(runtime, access.brain, search, text, ROUTES if text else (), request)
        indexes, found = asked.indexes, Retrieved([], all_off(_NO_QUERY))
        if text:
            found = retrieve(asked, _HITS, min_confidence=request.min_confidence)
        pager = _Pager(runtime, search, asked.query, request, found.items)
        window = pager.fill(found)
    if not text and indexes.progress.indexing:
        warnings.append("some sources are not indexed yet")
    tokens = count_tokens(window.context)
    return ContextResponse(
        context=window.context,
        pages=window.pages,
        tokens=tokens,
        over_budget=tokens > request.max_tokens,
        diagnosis=diagnose(indexes.progress, found.reports, warnings + pager.warnings, started),
    )


class _Pager:
    def __init__(
        self,
        runtime: Runtime,
        search: Search,
        query: Query,
        request: ContextRequest,
        hits: list[Item],
    ) -> None:
        self._embedder, self._search, self._request = runtime.embedder, search, request
        self._query, self._hits = query, hits
        self._sizes: dict[tuple[UUID, int], int] = {}
        self.warnings: list[str] = []

    def fill(self, found: Retrieved) -> ContextWindow:
        request = self._request
        standing = self._standing()
        placed = [one.item for one in standing]
        others = [PageCandidate(item, "hit") for item in self._hits if item not in placed]
        taken = {one.item.source_id for one in (*standing, *others)}
        # A source that is merely recent has no confidence to meet a floor with.
        most = 0 if self._query.text and request.min_confidence else request.recent
        recent = [id_ for id_ in context_pages.recent(self._search, most) if id_ not in taken]
        others += self._candidates({PageAddress(id_): "recent" for id_ in recent})
        if request.policy == "hybrid" and self._query.text:
            others = by_coverage(others, self._query.idf)

        versions = [(one.item.source_id, one.item.version) for one in (*standing, *others)]
        self._sizes = context_pages.sizes(self._search, versions)

        # Pages that no search found are no answer either.
        is_doubtful = found.is_doubtful or bool(
            self._query.text and not self._hits and (standing or others)
        )
        room = request.max_tokens * _BYTES_A_TOKEN
        window = ContextWindow(
            request, blocks.first_line(routes_down(found.reports), is_doubtful, room)
        )
        left_out = [
            one.reason
            for one in newer_pages_first([*standing, *others])
            if not (window.shows(one.item) or window.add(one, self._widen, self._clues))
        ]
        for reason in ("pinned", "open", "hit"):
            if count := left_out.count(reason):
                self.warnings.append(f"{plural(count, f'{reason} page')} did not fit in max_tokens")
        return window

    def _standing(self) -> list[PageCandidate]:
        """The pages that come before any search: forced, then pinned, then open."""
        request = self._request
        pins = context_pages.pinned(self._search, MOST_PAGES + 1)
        if len(pins) > MOST_PAGES:
            self.warnings.append(f"only the oldest {MOST_PAGES} pinned sources are considered")
        forced = [] if isinstance(request.force, bool) else [*map(PageAddress.parse, request.force)]
        opened = [*map(PageAddress.parse, request.open)]
        groups: dict[Reason, Sequence[PageAddress]] = {
            "forced": forced,
            "pinned": [PageAddress(id_) for id_ in pins[:MOST_PAGES]],
            "open": opened,
        }
        wanted: dict[PageAddress, Reason] = {}
        for reason, places in groups.items():
            for place in places:
                wanted.setdefault(place, "forced" if request.force is True else reason)
        found = list(self._candidates(wanted))
        shown = {one.item.source_id for one in found}
        self.warnings += [
            f"the source {id_} is unknown, out of scope, not indexed yet or no longer current"
            for id_ in dict.fromkeys(place.source_id for place in (*forced, *opened))
            if id_ not in shown
        ]
        return found

    def _candidates(self, wanted: dict[PageAddress, Reason]) -> Iterator[PageCandidate]:
        best_hits = {PageAddress(item.source_id): item for item in reversed(self._hits)}
        places = [place for place in wanted if place not in best_hits]
        anchors = context_pages.anchors(self._search, places, self._query.term_ids)
        items = self._search.items([*anchors.values()])
        newer = {page_id(hit): hit.newer for hit in self._hits}
        for one in items.values():
            one.newer = newer.get(page_id(one), [])
        for place, reason in wanted.items():
            if item := best_hits.get(place) or items.get(anchors.get(place, 0)):
                if item.version == place.version and item.start < (place.start or 0) < item.end:
                    item = blocks.narrowed(item, (place.start or 0) - item.start, len(item.text))
                yield PageCandidate(item, reason)

    def _widen(self, candidate: PageCandidate) -> Item:
        """A hit spills over only at an edge that the query touches; other pages read on."""
        item = candidate.item
        if len(item.text.encode()) == self._sizes[item.source_id, item.version]:
            return item
        spans = list(sentences(item.text))
        before, after = (
            _SPILL * bool(self._query.idf.keys() & terms(item.text[a:b], indexing=True))
            for a, b in (spans[0], spans[-1])
        )
        if read_on := candidate.reason != "hit":
            after = self._request.page_tokens * QUARTERS
        return widened(self._search, item, before * bool(item.start), after, read_on=read_on)

    def _clues(self, item: Item, passage: Item) -> Clues:
        clues = clues_for(self._query, passage, self._hits)
        spans = list(sentences(item.text))[:_MOST_SENTENCES]
        by_meaning = "semantic" in passage.routes and "exact" not in passage.routes
        if by_meaning and len(spans) > 1 and coverage(item, self._query.idf) < _FOUND_BY_WORDS:
            with suppress(Unavailable):
                embed = self._embedder.embed
                asked = embed(self._query.text).vector
                best = max(spans, key=lambda s: embed(item.text[s[0] : s[1]]).vector @ asked)
                return replace(clues, spans=[best])
        return clues
