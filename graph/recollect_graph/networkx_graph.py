"""The graph in this process's memory. It is rebuilt from the change log at every start."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice
from math import inf
from operator import itemgetter
from typing import Any, Literal

import networkx as nx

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

# A passage is the node `(id,)` and an entity the node `id`. An edge from a passage is MENTIONS and
# an edge to it is ABOUT, so edges need no attributes and each kind has its own adjacency.
# A claim is a string. It points to the passages that support it, and to the claims that it
# supersedes or contradicts, by an edge with that attribute.
_Node = int | tuple[int] | str
_ID = itemgetter(0)


@dataclass
class _BrainGraph:
    mark: Mark = START
    graph: "nx.DiGraph[_Node]" = field(default_factory=nx.DiGraph)
    # Kept beside the graph, since reading a node's attributes costs more than the rest of a hop.
    scopes: dict[int, int] = field(default_factory=dict)
    retired: set[int] = field(default_factory=set)
    members: dict[int, set[_Node]] = field(default_factory=lambda: defaultdict(set))
    """The passages of each scope."""

    def touched(self, passages: Iterable[_Node]) -> set[_Node]:
        present = (passage for passage in passages if passage in self.graph)
        return {node for passage in present for node in nx.all_neighbors(self.graph, passage)}

    def set_claim(self, claim: ClaimNode) -> list[_Node]:
        """Returns the claims that may have lost their last edge."""
        graph = self.graph
        graph.add_node(claim.id)
        before: list[_Node] = [node for node in graph.successors(claim.id) if isinstance(node, str)]
        graph.remove_edges_from((claim.id, other) for other in before)
        graph.add_edges_from(((claim.id, other) for other in claim.supersedes), supersedes=True)
        graph.add_edges_from(((claim.id, other) for other in claim.contradicts), contradicts=True)
        return [claim.id, *before]

    def rivals(self, claim: str) -> Iterator[tuple[_Node, Literal["superseded_by", "disputed_by"]]]:
        graph = self.graph

        def winners(loser: _Node) -> Iterator[_Node]:
            return (other for other, edge in graph.pred[loser].items() if "supersedes" in edge)

        for _, winner in nx.generic_bfs_edges(graph, claim, winners, LONGEST_SUCCESSION):
            yield winner, "superseded_by"
        for other, edge in (*graph.pred[claim].items(), *graph.succ[claim].items()):
            if "contradicts" in edge:
                yield other, "disputed_by"

    def hides(self, view: View) -> Callable[[int], bool] | None:
        """A test for the passages that a view may not see, or None if it sees them all."""
        retired = () if view.history else self.retired
        if view.scopes is None:
            return retired.__contains__ if retired else None
        scopes = frozenset(view.scopes)
        return lambda id_: id_ in retired or self.scopes[id_] not in scopes

    def visible(self, view: View, nodes: Iterable[_Node]) -> Iterable[int]:
        ids = (node[0] for node in nodes if isinstance(node, tuple))
        return filterfalse(hides, ids) if (hides := self.hides(view)) else ids

    def entity_passages(
        self, view: View, entities: Iterable[int], hub: int
    ) -> Iterator[EntityPassages]:
        graph, hides = self.graph, self.hides(view)
        own = [self.members.get(scope, ()) for scope in set(view.scopes or ())]
        few = sum(map(len, own)) if view.scopes is not None else inf

        def unless_hub(adjacent: Collection[Any]) -> list[int] | None:
            passages = iter(adjacent)
            # A name that thousands of other scopes mention is looked up from this view's side.
            if few < len(adjacent):
                passages = filter(adjacent.__contains__, chain.from_iterable(own))
            if hides:
                passages = (passage for passage in passages if not hides(passage[0]))
            found = [*islice(passages, hub + 1)]
            return sorted(map(_ID, found)) if len(found) <= hub else None

        successors, predecessors = graph.succ, graph.pred
        present: Iterator[Any] = graph.nbunch_iter(entities)
        for entity in sorted(present):
            about = unless_hub(successors[entity])
            mentions = unless_hub(predecessors[entity])
            if about or mentions:
                yield EntityPassages(entity, about or [], mentions or [], mentions is None)


class NetworkXGraph:
    name = "networkx"
    shared = False

    def __init__(self) -> None:
        self._brains: dict[int, _BrainGraph] = {}
        self._lock = threading.Lock()

    def _of(self, brain: int) -> _BrainGraph:
        return self._brains.get(brain) or _BrainGraph()

    def mark(self, brain: int) -> Mark:
        with self._lock:
            return self._of(brain).mark

    def marks(self) -> dict[int, Mark]:
        with self._lock:
            return {brain: held.mark for brain, held in self._brains.items()}

    def apply(self, brain: int, change: Change) -> bool:
        with self._lock:
            held = self._of(brain)
            if held.mark != change.since:
                return False
            graph = held.graph
            old = [(id_,) for id_ in (*change.removed, *(node.id for node in change.passages))]
            loosened = held.touched(old)
            graph.remove_nodes_from(old)
            for (id_,) in old:
                if id_ in held.scopes:
                    held.members[held.scopes.pop(id_)].remove((id_,))
                held.retired.discard(id_)
            held.scopes.update((node.id, node.scope) for node in change.passages)
            held.retired.update(node.id for node in change.passages if not node.live)
            for node in change.passages:
                passage = (node.id,)
                held.members[node.scope].add(passage)
                graph.add_node(passage)
                graph.add_edges_from((passage, entity) for entity in node.mentions)
                graph.add_edges_from((entity, passage) for entity in node.about)
                graph.add_edges_from((claim, passage) for claim in node.claims)
            for claim in change.claims:
                loosened.update(held.set_claim(claim))
            graph.remove_nodes_from([node for node in loosened if nx.is_isolate(graph, node)])
            held.mark = change.until
            self._brains[brain] = held
            return True

    def clear(self, brain: int) -> None:
        with self._lock:
            self._brains.pop(brain, None)

    def around(
        self, view: View, passages: Sequence[int], entities: Sequence[int], hub: int
    ) -> Neighbourhood:
        with self._lock:
            held = self._of(view.brain)
            graph = held.graph
            starts = held.visible(view, ((id_,) for id_ in passages if (id_,) in graph))
            touched = held.touched((id_,) for id_ in starts)
            reached = {node for node in touched if isinstance(node, int)}.union(entities)
            return Neighbourhood(held.mark, list(held.entity_passages(view, reached, hub)))

    def successors(self, view: View, claims: Sequence[str]) -> list[Successor]:
        with self._lock:
            held = self._of(view.brain)
            found = {
                Successor(claim, passage, relation)
                for claim in claims
                if claim in held.graph
                for rival, relation in held.rivals(claim)
                for passage in held.visible(view, held.graph.successors(rival))
            }
            return sorted(found)

    def count_nodes(self, brain: int, passages: Sequence[int], claims: Sequence[str]) -> int:
        with self._lock:
            graph = self._of(brain).graph
            return sum((id_,) in graph for id_ in passages) + sum(id_ in graph for id_ in claims)

    def size(self, view: View) -> Size:
        with self._lock:
            held = self._of(view.brain)
            passages = sum(1 for _ in held.visible(view, held.graph))
            kinds = Counter(map(type, held.graph))
            return Size(passages, entities=kinds[int], claims=kinds[str])

    def close(self) -> None:
        with self._lock:
            self._brains.clear()
