"""The postings of common terms, kept in this process because reading them grows with the Brain.

A term is read once. The passages that have changed since, which the graph's log names, are laid
over it when it is next asked for, so the result is what Postgres would give.
"""

import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from recollect.errors import Unavailable
from recollect.models.graph import Mark
from recollect.search.cache import BrainCache
from recollect.store import graph_log, postings
from recollect.store.database import Connection, Database
from recollect.store.eligibility import Visible
from recollect.store.postings import Postings
from recollect.store.progress import Progress
from recollect.store.search import Search

COMMON = 200
"""From this many passages on, a term is worth keeping."""
# After this many changed passages, or this share of them, it is quicker to read the terms again.
_MOST_CHANGED, _MOST_CHANGED_SHARE = 500, 0.01
_CHANGED_POSTING_BYTES, _PASSAGE_BYTES = 100, 400
# A Brain with fewer passages does not need its terms read ahead.
_READ_AHEAD = 5000
_PASSAGES_A_SLICE = 10_000
_READING_AHEAD, _REST_S = threading.Lock(), 60


@dataclass
class _Kept:
    """What has been kept since the cache last started afresh."""

    terms: dict[int, tuple[Postings, int]] = field(default_factory=dict)
    """Each with the number of entries of `changed` that it reflects."""
    changed: list[tuple[int, Mapping[int, int]]] = field(default_factory=list)
    """Each passage that has changed, with its postings by term. It only grows."""
    size: int = 0
    is_read_ahead: bool = False


class CommonTerms:
    """The postings of one Brain's common terms, as one set of scopes sees them."""

    def __init__(self, mark: Mark, most_bytes: int) -> None:
        self._lock = threading.Lock()
        self._mark, self._kept, self._most_bytes = mark, _Kept(), most_bytes
        self._rest_until = 0.0

    @property
    def size(self) -> int:
        return self._kept.size

    def read(
        self, connection: Connection, visible: Visible, progress: Progress, wanted: Collection[int]
    ) -> dict[int, Postings]:
        """Return the postings of these terms as of `progress`, and keep those that are common."""
        with self._lock:
            if (head := Mark(progress.graph_seq, progress.graph_stamp)) != self._mark:
                most = max(_MOST_CHANGED, int(progress.passages * _MOST_CHANGED_SHARE))
                self._catch_up(connection, visible, head, most)
            kept, now = self._kept, len(self._kept.changed)
        found = postings.of_terms(connection, visible, [t for t in wanted if t not in kept.terms])
        self._keep(kept, found, now)
        for term in {*wanted} - found.keys():
            found[term], reflected = kept.terms[term]
            if changed := dict(kept.changed[reflected:now]):
                found[term] = found[term].amended(term, changed)
                kept.terms[term] = found[term], now
        return found

    def read_ahead(self, database: Database, visible: Visible, passages: int) -> None:
        """Fetch every common term in the background, so that no query has to wait for its own."""

        def fetch(kept: _Kept) -> None:
            try:
                with suppress(Unavailable):
                    for terms in postings.slices(passages // _PASSAGES_A_SLICE + 1):
                        if kept is self._kept:
                            now = len(kept.changed)
                            with database.connection(visible.brain) as connection:
                                read = postings.of_common_terms(connection, visible, terms, COMMON)
                            self._keep(kept, read, now)
            finally:
                _READING_AHEAD.release()

        with self._lock:
            due = not self._kept.is_read_ahead and time.monotonic() >= self._rest_until
            if due and _READING_AHEAD.acquire(blocking=False):
                self._kept.is_read_ahead, self._rest_until = True, time.monotonic() + _REST_S
                threading.Thread(target=fetch, args=[self._kept], daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._kept = _Kept()

    def _keep(self, kept: _Kept, read: Mapping[int, Postings], reflected: int) -> None:
        """Keep the common ones among terms whose reading began at some entry of `changed`."""
        if common := [one for one in read.items() if len(one[1].packed) >= COMMON]:
            with self._lock:
                for term, one in common:
                    if term not in kept.terms and kept.size + one.packed.nbytes < self._most_bytes:
                        kept.terms[term] = one, reflected
                        kept.size += one.packed.nbytes

    def _catch_up(self, connection: Connection, visible: Visible, head: Mark, most: int) -> None:
        kept = self._kept
        room = most - len(kept.changed)
        log = kept.terms and graph_log.passages_since(connection, visible.brain, self._mark, room)
        if not log:
            self._mark, self._kept = head, _Kept()
            return
        changed = postings.of_passages(connection, visible, log[1])
        kept.size += _CHANGED_POSTING_BYTES * sum(map(len, changed.values()))
        kept.changed += changed.items()
        self._mark = log[0]


class TermCache(BrainCache[CommonTerms]):
    """The common terms of the Brains that were searched most recently."""

    def postings(
        self,
        database: Database,
        search: Search,
        brain: UUID,
        progress: Progress,
        terms: Collection[int],
    ) -> dict[int, Postings]:
        """Return the postings of these terms, reading from Postgres only those not kept."""
        connection, visible = search.connection, search.eligible.visible
        if progress.passages < COMMON:
            return postings.of_terms(connection, visible, terms)
        head = Mark(progress.graph_seq, progress.graph_stamp)
        key = brain, None if visible.scopes is None else frozenset(visible.scopes)
        # The rest is room for the passages that change.
        room = self.most_bytes * 7 // 8
        with self.entry(key, lambda: CommonTerms(head, room)) as common:
            found = common.read(connection, visible, progress, terms)
        if _READ_AHEAD <= progress.passages <= room // _PASSAGE_BYTES:
            common.read_ahead(database, visible, progress.passages)
        return found
