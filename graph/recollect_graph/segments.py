"""The edges of passages, in sorted arrays.

An edge takes 8 bytes here and some 400 in a NetworkX graph, and a passage has a dozen. A Brain's
passages are spread over a few segments, which never change. A change adds a small one, and those
of about one size are merged.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.models.graph import PassageNode, View

Ints = NDArray[np.int64]

ABOUT, MENTIONS, SUPPORTS = range(3)
# An edge is one number. From its highest bits down, it has a node's place, a kind and a row.
_KIND_SHIFT, _NODE_SHIFT = 32, 34
_ROW = (1 << _KIND_SHIFT) - 1
_RETIRED = 1 << 32
# A segment is merged into the one before unless that is many times as large. Taking a passage
# out copies its segment, so none grows past the largest size.
_RATIO, _SMALL, _LARGEST = 8, 256, 400_000


class Segment(NamedTuple):
    """Some passages, a row each, with their edges to entities and claims."""

    passages: Ints
    groups: Ints
    """By row, its scope, plus `_RETIRED` if it is not live. They ascend."""
    nodes: Ints
    """The ids of the entities and claims, which ascend."""
    edges: Ints
    """They ascend, so those of one node and kind to the rows of one group lie together."""

    def rows_in(self, view: View) -> Ints:
        """Return the start and the end of each run of rows that a view sees."""
        if view.scopes is None:
            bounds = np.array([[0, _RETIRED * (1 + view.history)]])
        else:
            scopes = np.array(sorted(set(view.scopes)), np.int64)
            groups = np.append(scopes, scopes + _RETIRED) if view.history else scopes
            bounds = groups[:, None] + [0, 1]
        runs = self.groups.searchsorted(bounds)
        return runs[runs[:, 0] < runs[:, 1]]

    def nodes_of(self, *kinds: int) -> Ints:
        """Return the nodes that have an edge of one of these kinds."""
        starts = (np.arange(len(self.nodes))[:, None] << _NODE_SHIFT) + (
            np.array(kinds) << _KIND_SHIFT
        )
        held = self.edges.searchsorted(starts + _ROW) > self.edges.searchsorted(starts)
        return self.nodes.compress(held.any(axis=1))

    def without(self, ids: Ints) -> "Segment":
        """Return the segment without these passages, and the nodes that only they lead to."""
        kept = np.isin(self.passages, ids, invert=True)
        if kept.all():
            return self
        edges = self.edges[kept[self.edges & _ROW]]
        used = np.zeros(len(self.nodes), np.bool_)
        used[edges >> _NODE_SHIFT] = True
        edges = _renumbered(edges, used.cumsum() - 1, kept.cumsum() - 1)
        return Segment(self.passages[kept], self.groups[kept], self.nodes[used], edges)


def claim_node(claim: str) -> int:
    """Return the number that stands for a claim in this process."""
    return hash(claim)


def changed(
    segments: Sequence[Segment], passages: Sequence[PassageNode], removed: Sequence[int]
) -> list[Segment]:
    """Return the segments with these passages put in or replaced, and those taken out."""
    old = np.array([*removed, *(node.id for node in passages)], np.int64)
    left = [one.without(old) for one in segments]
    result: list[Segment] = []
    for one in [*left, _of_nodes(passages)]:
        while result and _are_merged(len(result[-1].passages), len(one.passages)):
            one = _merged(result.pop(), one)
        result += [one] if len(one.passages) else []
    return result


class Adjacent(NamedTuple):
    """The visible passages of some nodes. Both lists go by node and then by kind."""

    counts: list[int]
    passages: list[list[int]]
    """Each ascends. It is empty if it would be too long."""


def adjacent(
    segments: Sequence[Segment], view: View, nodes: Ints, kinds: Sequence[int], most: int
) -> tuple[list[int], Adjacent]:
    """Return those of some ascending nodes that the view sees, and up to `most` passages each."""
    counts = np.zeros((len(nodes), len(kinds)), np.int64)
    found = [_runs(one, view, nodes, kinds) for one in segments]
    for held, _, lengths in found:
        counts[held] += lengths.sum(axis=2)
    wanted = np.where(counts <= most, counts, 0)
    lists, ids = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for one, (held, starts, lengths) in zip(segments, found, strict=True):
        lengths = lengths * (wanted[held] > 0)[:, :, None]
        ids.append(one.passages[one.edges[_places(starts.ravel(), lengths.ravel())] & _ROW])
        numbers = held[:, None] * len(kinds) + np.arange(len(kinds))
        lists.append(numbers.ravel().repeat(lengths.sum(axis=2).ravel()))
    every = np.concatenate(ids)
    in_order = every[np.lexsort((every, np.concatenate(lists)))].tolist()
    seen = counts.any(axis=1)
    ends = wanted[seen].cumsum().tolist()
    passages = [in_order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return nodes[seen].tolist(), Adjacent(counts[seen].ravel().tolist(), passages)


def _runs(one: Segment, view: View, nodes: Ints, kinds: Sequence[int]) -> tuple[Ints, Ints, Ints]:
    """Return which nodes a segment holds, and the start and length of their runs of edges.

    The runs go by node, by kind and then by run of visible rows.
    """
    at = one.nodes.searchsorted(nodes)
    held = np.flatnonzero(one.nodes.take(at, mode="clip") == nodes) if len(one.nodes) else at[:0]
    first = (at[held, None] << _NODE_SHIFT) + (np.array(kinds) << _KIND_SHIFT)
    bounds = one.edges.searchsorted(first[:, :, None, None] + one.rows_in(view))
    return held, bounds[..., 0], bounds[..., 1] - bounds[..., 0]


def _places(starts: Ints, lengths: Ints) -> Ints:
    """Return every place in these runs, in order."""
    shifts: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


def _are_merged(earlier: int, later: int) -> bool:
    return later > 0 and earlier <= _RATIO * later + _SMALL and earlier + later <= _LARGEST


def _of_nodes(passages: Sequence[PassageNode]) -> Segment:
    passages = sorted(passages, key=lambda node: (not node.live, node.scope))
    ends = [(one.about, one.mentions, [*map(claim_node, one.claims)]) for one in passages]
    lists = [*chain.from_iterable(ends)]
    nodes, places = np.unique(np.fromiter(chain(*lists), np.int64), return_inverse=True)
    rows, kinds = np.divmod(np.arange(len(lists)).repeat([*map(len, lists)]), SUPPORTS + 1)
    return Segment(
        np.array([node.id for node in passages], np.int64),
        np.array([node.scope + _RETIRED * (not node.live) for node in passages], np.int64),
        nodes,
        _distinct(places << _NODE_SHIFT | kinds << _KIND_SHIFT | rows),
    )


def _merged(earlier: Segment, later: Segment) -> Segment:
    groups = np.concatenate([earlier.groups, later.groups])
    order = groups.argsort(kind="stable")
    rows = np.split(order.argsort(), [len(earlier.groups)])
    nodes = _distinct(np.concatenate([earlier.nodes, later.nodes]))
    edges = np.concatenate(
        [
            _renumbered(one.edges, nodes.searchsorted(one.nodes), own)
            for one, own in zip((earlier, later), rows, strict=True)
        ]
    )
    edges.sort(kind="stable")
    passages = np.concatenate([earlier.passages, later.passages])
    return Segment(passages[order], groups[order], nodes, edges)


def _distinct(numbers: Ints) -> Ints:
    """Return them sorted and once each. `np.unique` hashes, which is many times as slow."""
    numbers = np.sort(numbers)
    return np.delete(numbers, np.flatnonzero(numbers[1:] == numbers[:-1]))


def _renumbered(edges: Ints, nodes: Ints, rows: Ints) -> Ints:
    """Return the edges with the new places of their nodes and rows."""
    kinds = edges & ((1 << _NODE_SHIFT) - 1 - _ROW)
    result: Ints = nodes[edges >> _NODE_SHIFT] << _NODE_SHIFT | kinds | rows[edges & _ROW]
    return result
