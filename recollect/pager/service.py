"""A window, from a request to its answer."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from recollect.access import Access
from recollect.errors import Unavailable
from recollect.models.context import MOST_PAGES, ContextRequest, ContextResponse, Place, Reason
from recollect.models.recall import ROUTES, Item
from recollect.pager.widening import widened
from recollect.pager.window import Candidate, Window, by_coverage, coverage
from recollect.recall import blocks
from recollect.recall.excerpts import Clues
from recollect.recall.matching import Matcher
from recollect.recall.retrieval import Retrieval
from recollect.recall.service import check_query, clues_for, diagnose, routes_down
from recollect.runtime import Runtime
from recollect.store import pages
from recollect.store.eligibility import Eligibility
from recollect.store.search import Search
from recollect.text.sentences import sentences
from recollect.text.tokens import QUARTERS, count_tokens
from recollect.text.words import terms

_HITS = 8
# In characters. A cue at the edge of a passage may have its fact in the next sentence.
_SPILL = 300
# A passage that holds less of the query than this is excerpted by meaning.
_FOUND_BY_WORDS = 0.5
_MOST_SENTENCES = 40


def context_window(runtime: Runtime, access: Access, request: ContextRequest) -> ContextResponse:
    started = time.perf_counter()
    query = request.query if request.query and request.query.strip() else ""
    if query:
        check_query(query, runtime.settings)
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        eligible = Eligibility(visible, where=request.filter, known_at=request.known_at)
        search = Search(connection, eligible)
        matcher = Matcher(runtime, access.brain, search, query, ROUTES if query else ())
        hits = Retrieval(runtime.graph, search, matcher).run(_HITS, 0) if query else []
        pager = _Pager(runtime, search, matcher, request, hits)
        window = pager.fill()
    if not query:
        for report in matcher.reports.values():
            report.reason = "there is no query"
        warnings += ["some sources are not indexed yet"] if matcher.progress.indexing else []
    tokens = count_tokens(window.context)
    return ContextResponse(
        context=window.context,
        pages=window.pages,
        tokens=tokens,
        over_budget=tokens > request.max_tokens,
        diagnosis=diagnose(matcher, warnings + pager.warnings, started),
    )


class _Pager:
    def __init__(
        self,
        runtime: Runtime,
        search: Search,
        matcher: Matcher,
        request: ContextRequest,
        hits: list[Item],
    ) -> None:
        self._embedder, self._search, self._request = runtime.embedder, search, request
        self._matcher, self._query, self._hits = matcher, matcher.query, hits
        self.warnings: list[str] = []

    def fill(self) -> Window:
        request = self._request
        standing = self._standing()
        placed = [one.item for one in standing]
        others = [Candidate(item, "hit") for item in self._hits if item not in placed]
        taken = {one.item.source_id for one in (*standing, *others)}
        recent = [id_ for id_ in pages.recent(self._search, request.recent) if id_ not in taken]
        others += self._candidates({Place(id_): "recent" for id_ in recent})
        if request.policy == "hybrid" and self._query.text:
            others = by_coverage(others, self._query.idf)

        window = Window(request, routes_down(self._matcher.reports))
        left_out = [
            one.reason
            for one in (*standing, *others)
            if not (window.shows(one.item) or window.add(one, self._widen, self._clues))
        ]
        for reason in ("pinned", "open", "hit"):
            if count := left_out.count(reason):
                self.warnings.append(f"{count} {reason} pages did not fit in max_tokens")
        return window

    def _standing(self) -> list[Candidate]:
        """The pages that come before any search: forced, then pinned, then open."""
        request = self._request
        pins = pages.pinned(self._search, MOST_PAGES + 1)
        if len(pins) > MOST_PAGES:
            self.warnings.append(f"only the oldest {MOST_PAGES} pinned sources are considered")
        forced = [] if isinstance(request.force, bool) else [*map(Place.parse, request.force)]
        opened = [*map(Place.parse, request.open)]
        groups: dict[Reason, Sequence[Place]] = {
            "forced": forced,
            "pinned": [Place(id_) for id_ in pins[:MOST_PAGES]],
            "open": opened,
        }
        wanted: dict[Place, Reason] = {}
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

    def _candidates(self, wanted: dict[Place, Reason]) -> Iterator[Candidate]:
        best_hits = {Place(item.source_id): item for item in reversed(self._hits)}
        places = [place for place in wanted if place not in best_hits]
        anchors = pages.anchors(self._search, places, self._query.term_ids)
        items = self._search.items([*anchors.values()])
        for place, reason in wanted.items():
            if item := best_hits.get(place) or items.get(anchors.get(place, 0)):
                if item.version == place.version and item.start < (place.start or 0) < item.end:
                    item = blocks.narrowed(item, (place.start or 0) - item.start, len(item.text))
                yield Candidate(item, reason)

    def _widen(self, candidate: Candidate) -> Item:
        """A hit spills over only at an edge that the query touches; other pages read on."""
        item = candidate.item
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
