"""Where to draw the nodes around a centre."""

from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

import networkx as nx

N = TypeVar("N", bound=Hashable)
_SPREAD = 1.5


class Position(NamedTuple):
    column: int
    row: float
    """From 0 at the top. Two nodes of one column are at least 1 apart."""


def in_columns(centre: N, edges: Sequence[tuple[N, N]]) -> dict[N, Position]:
    """A column for each distance from the centre.

    Labels are wide, and would overlap under a force layout. Each node is sorted by where its
    neighbours in the column before are, which keeps edges from crossing much.
    """
    graph: nx.Graph[N] = nx.Graph(edges)
    graph.add_node(centre)
    layers = list(nx.bfs_layers(graph, [centre]))
    tallest = max(map(len, layers))
    positions: dict[N, Position] = {}
    for column, layer in enumerate(layers):
        pull = {
            node: fmean([positions[one].row for one in graph[node] if one in positions] or [0])
            for node in layer
        }
        step = min(_SPREAD, (tallest - 1) / max(len(layer) - 1, 1))
        top = (tallest - 1 - step * (len(layer) - 1)) / 2
        for index, node in enumerate(sorted(layer, key=pull.__getitem__)):
            positions[node] = Position(column, top + index * step)
    return positions
