"""The postings of common terms, kept in this process because reading them grows with the Brain.

A term is read once. The passages that have changed since, which the graph's log names, are laid
over it, so the result is what Postgres would give.
"""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from uuid import UUID

import numpy as np

from recollect.errors import Unavailable
from recollect.models.graph import Mark
from recollect.search.cache import BrainCache
from recollect.store import graph_log, postings
from recollect.store.database import Connection, Database
from recollect.store.eligibility import Visible
from recollect.store.postings import Packed
from recollect.store.progress import Progress
from recollect.store.search import Search

_MOST_BYTES = 128 << 20
COMMON = 200
"""From this many passages on, a term is worth keeping."""
# After this many, it is quicker to read the terms again.
_MOST_CHANGED = 500
_POSTING_BYTES = 100
_READ_AHEAD = range(5000, 300_000)
"""By passages. A smaller Brain does not need it, and a larger one would not fit."""
_READING_AHEAD, _REST_S = threading.Lock(), 60

_Changed = dict[int, dict[int, int]]


class CommonTerms:
    """The postings of one Brain's common terms, as one set of scopes sees them."""

    def __init__(self, mark: Mark) -> None:
        self._lock = threading.Lock()
        self._read_ahead, self._rest_until = False, 0.0
        self._start_at(mark)

    def read(
        self, connection: Connection, visible: Visible, head: Mark, wanted: Collection[int]
    ) -> dict[int, Packed]:
        """Return the postings of these terms as of `head`, and keep those that are common."""
        with self._lock:
            if head != self._mark:
                self._catch_up(connection, visible, head)
            terms, changed = self._terms, self._changed
        kept = {term: _amended(terms[term], term, changed) for term in wanted if term in terms}
        read = postings.of_terms(connection, visible, set(wanted) - kept.keys())
        self._keep(terms, read)
        return kept | read

    def read_ahead(self, database: Database, visible: Visible) -> None:
        """Fetch every common term in the background, so that no query has to wait for its own."""

        def fetch(terms: dict[int, Packed]) -> None:
            try:
                with suppress(Unavailable), database.connection(visible.brain) as connection:
                    self._keep(terms, postings.of_common_terms(connection, visible, COMMON))
            finally:
                _READING_AHEAD.release()

        with self._lock:
            due = not self._read_ahead and time.monotonic() >= self._rest_until
            if due and _READING_AHEAD.acquire(blocking=False):
                self._read_ahead, self._rest_until = True, time.monotonic() + _REST_S
                threading.Thread(target=fetch, args=[self._terms], daemon=True).start()

    def _keep(self, terms: dict[int, Packed], read: dict[int, Packed]) -> None:
        """Keep the common ones among terms that were just read.

        `terms` was in use before the read began. If it still is, no change can have been missed.
        """
        if common := {term: packed for term, packed in read.items() if len(packed) >= COMMON}:
            with self._lock:
                if terms is self._terms:
                    self.size += sum(common[term].nbytes for term in common.keys() - terms.keys())
                    terms.update(common)

    def _start_at(self, mark: Mark) -> None:
        self._mark, self.size, self._read_ahead = mark, 0, False
        self._terms: dict[int, Packed] = {}
        self._changed: _Changed = {}

    def _catch_up(self, connection: Connection, visible: Visible, head: Mark) -> None:
        room = _MOST_CHANGED - len(self._changed)
        log = self._terms and graph_log.passages_since(connection, visible.brain, self._mark, room)
        if not log:
            self._start_at(head)
            return
        mark, ids = log
        changed = postings.of_passages(connection, visible, ids)
        self.size += _POSTING_BYTES * sum(len(changed[id_]) for id_ in ids - self._changed.keys())
        # A new dict, since other threads may be reading the old one.
        self._mark, self._changed = mark, self._changed | changed


class TermCache(BrainCache[CommonTerms]):
    """The common terms of the Brains that were searched most recently."""

    def __init__(self) -> None:
        super().__init__(_MOST_BYTES)

    def postings(
        self,
        database: Database,
        search: Search,
        brain: UUID,
        progress: Progress,
        terms: Collection[int],
    ) -> dict[int, Packed]:
        """Return the postings of these terms, reading from Postgres only those not kept."""
        connection, visible = search.connection, search.eligible.visible
        if progress.passages < COMMON:
            return postings.of_terms(connection, visible, terms)
        head = Mark(progress.graph_seq, progress.graph_stamp)
        key = brain, None if visible.scopes is None else frozenset(visible.scopes)
        with self.entry(key, lambda: CommonTerms(head)) as common:
            found = common.read(connection, visible, head, terms)
        if progress.passages in _READ_AHEAD:
            common.read_ahead(database, visible)
        return found


def _amended(packed: Packed, term: int, changed: _Changed) -> Packed:
    if not changed:
        return packed
    untouched = packed[np.isin(postings.passages_in(packed), list(changed), invert=True)]
    present = [held[term] for held in changed.values() if term in held]
    return np.concatenate([untouched, np.array(present, np.int64)])
