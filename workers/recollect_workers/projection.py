"""Keeping the graph store level with each Brain's change log."""

import threading
import time

from recollect.services.process.runtime import Runtime
from recollect.store import graph_log
from recollect.store.wall import EVERY_BRAIN

_SWEEP_S = 10.0


class Projector:
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._graph = runtime.graph
        self._lock = threading.Lock()
        self._announced: set[int] = set()
        self._behind: set[int] = set()
        self._next_sweep = 0.0

    def notice(self, brain: int) -> None:
        with self._lock:
            self._announced.add(brain)

    def step(self) -> bool:
        """Move each Brain that is behind on by one change. False when none was."""
        with self._lock:
            self._behind |= self._announced
            self._announced.clear()
        if time.monotonic() >= self._next_sweep:
            self._sweep()
        busy = bool(self._behind)
        for brain in sorted(self._behind):
            if not self._advance(brain):
                self._behind.discard(brain)
        return busy

    def catch_up(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self.step():
            pass

    def _sweep(self) -> None:
        """Find what no notification told of: a start, a lost connection, a wiped graph."""
        with self._database.connection(EVERY_BRAIN) as connection:
            heads = graph_log.heads(connection)
        marks = self._graph.marks()
        self._behind |= {b for b in heads.keys() | marks.keys() if heads.get(b) != marks.get(b)}
        self._next_sweep = time.monotonic() + _SWEEP_S

    def _advance(self, brain: int) -> bool:
        mark, size = self._graph.mark(brain), self._graph.change_size
        with self._database.connection(brain) as connection:
            known = graph_log.knows(connection, brain, mark)
            change = graph_log.next_change(connection, brain, mark, size) if known else None
        if not known:
            self._graph.clear(brain)
        elif change:
            self._graph.apply(brain, change)
        return not known or change is not None
