"""The graph in this process's memory. It is rebuilt from the change log at every start.

The edges between claims, which are walked, are a NetworkX graph. Those of passages are far more
and are only looked up, so they are kept as arrays.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import networkx as nx
import numpy as np

from recollect.models.graph import (
    LONGEST_SUCCESSION,
    START,
    Change,
    ClaimNode,
    EntityPassages,
    Mark,
    Neighbourhood,
    Size,
    Successor,
    View,
)
from recollect_graph.segments import (
    ABOUT,
    MENTIONS,
    SUPPORTS,
    Segment,
    adjacent,
    changed,
    claim_node,
)

_ANY_NUMBER = 2**62


@dataclass
class _BrainGraph:
    mark: Mark = START
    segments: Sequence[Segment] = ()
    claims: "nx.DiGraph[str]" = field(default_factory=nx.DiGraph)
    """A claim points to those that it supersedes or contradicts, by an edge with that attribute."""

    def set_claims(self, claims: Sequence[ClaimNode]) -> None:
        graph, loosened = self.claims, set()
        for claim in claims:
            graph.add_node(claim.id)
            loosened.update([claim.id, *graph.successors(claim.id)])
            graph.remove_edges_from([*graph.out_edges(claim.id)])
            graph.add_edges_from(((claim.id, one) for one in claim.supersedes), supersedes=True)
            graph.add_edges_from(((claim.id, one) for one in claim.contradicts), contradicts=True)
        graph.remove_nodes_from([node for node in loosened if nx.is_isolate(graph, node)])

    def rivals(self, claim: str) -> Iterator[tuple[str, Literal["superseded_by", "disputed_by"]]]:
        graph = self.claims

        def winners(loser: str) -> Iterator[str]:
            return (other for other, edge in graph.pred[loser].items() if "supersedes" in edge)

        for _, winner in nx.generic_bfs_edges(graph, claim, winners, LONGEST_SUCCESSION):
            yield winner, "superseded_by"
        for other, edge in (*graph.pred[claim].items(), *graph.succ[claim].items()):
            if "contradicts" in edge:
                yield other, "disputed_by"

    def supporting(self, view: View, claims: Sequence[str]) -> dict[str, list[int]]:
        """Return the visible passages of those of these claims that have any."""
        by_node = {claim_node(claim): claim for claim in claims}
        nodes = np.array(sorted(by_node), np.int64)
        seen, found = adjacent(self.segments, view, nodes, [SUPPORTS], _ANY_NUMBER)
        return dict(zip(map(by_node.__getitem__, seen), found.passages, strict=True))


_EMPTY = _BrainGraph()


class NetworkXGraph:
    name = "networkx"
    shared = False
    change_size = 10_000

    def __init__(self) -> None:
        self._brains: dict[int, _BrainGraph] = {}
        # Readers go on with the old segments while a change builds the new ones.
        self._lock, self._changing = threading.Lock(), threading.Lock()

    def _of(self, brain: int) -> _BrainGraph:
        return self._brains.get(brain, _EMPTY)

    def _state(self, brain: int) -> tuple[Mark, Sequence[Segment]]:
        with self._lock:
            held = self._of(brain)
            return held.mark, held.segments

    def mark(self, brain: int) -> Mark:
        return self._state(brain)[0]

    def marks(self) -> dict[int, Mark]:
        with self._lock:
            return {brain: held.mark for brain, held in self._brains.items()}

    def apply(self, brain: int, change: Change) -> bool:
        with self._changing:
            mark, segments = self._state(brain)
            if mark != change.since:
                return False
            segments = changed(segments, change.passages, change.removed)
            with self._lock:
                held = self._brains[brain] = self._brains.get(brain) or _BrainGraph()
                held.mark, held.segments = change.until, segments
                held.set_claims(change.claims)
            return True

    def clear(self, brain: int) -> None:
        with self._changing, self._lock:
            self._brains.pop(brain, None)

    def around(self, view: View, entities: Sequence[int], hub: int) -> Neighbourhood:
        mark, segments = self._state(view.brain)
        nodes = np.array([*set(entities)], np.int64)
        nodes.sort()
        seen, (counts, passages) = adjacent(segments, view, nodes, [ABOUT, MENTIONS], hub)
        columns = zip(seen, passages[::2], passages[1::2], counts[1::2], strict=True)
        found = [
            EntityPassages(entity, about, mentions, count > hub)
            for entity, about, mentions, count in columns
            if about or mentions
        ]
        return Neighbourhood(mark, found)

    def successors(self, view: View, claims: Sequence[str]) -> list[Successor]:
        with self._lock:
            held = self._of(view.brain)
            rivals = [(c, *one) for c in claims if c in held.claims for one in held.rivals(c)]
            passages = held.supporting(view, [rival for _, rival, _ in rivals])
        return sorted(
            {
                Successor(claim, passage, relation)
                for claim, rival, relation in rivals
                for passage in passages.get(rival, ())
            }
        )

    def count_nodes(self, brain: int, passages: Sequence[int], claims: Sequence[str]) -> int:
        with self._lock:
            held = self._of(brain)
            supported = held.supporting(View(brain, history=True), claims)
            count = sum(claim in supported or claim in held.claims for claim in claims)
        return count + sum(int(np.isin(passages, one.passages).sum()) for one in held.segments)

    def size(self, view: View) -> Size:
        with self._lock:
            held = self._of(view.brain)
            segments, linked = held.segments, np.fromiter(map(claim_node, held.claims), np.int64)
        passages = sum(int(np.diff(one.rows_in(view)).sum()) for one in segments)
        entities = np.concatenate([linked[:0], *(s.nodes_of(ABOUT, MENTIONS) for s in segments)])
        claims = np.concatenate([linked, *(one.nodes_of(SUPPORTS) for one in segments)])
        return Size(passages, len(np.unique(entities)), len(np.unique(claims)))

    def close(self) -> None:
        with self._lock:
            self._brains.clear()
