"""What ties one passage to another in the graph."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from recollect.models.recall import Relation

TO_A_SOURCE: tuple[Relation, ...] = ("mentions", "links_to")
"""The relations that lead to a whole source, whose first passage stands for it."""


class Link(NamedTuple):
    """The step that led to a passage."""

    seed: int | None
    """None when the query itself names the entity."""
    partner: int
    strength: float
    relation: Relation
    entity: str


class Bridge(NamedTuple):
    """One name or link that ties a seed to some partners."""

    seed: int
    partners: Sequence[int]
    relation: Relation
    name: str
    rarity: float
    """1 for a name that only one passage holds. 0 for a hub, and for words that are no name."""
    mentions: int
    """How many passages hold the name, up to a hub's number."""
    asked: bool
    """Whether the query holds the name, so that both ends would be found by it anyway."""
    part: int
    """Where in the seed the name stands."""
    anchor: int = 0
    """The section that a link leads to, if it names one."""


def rarity(holders: int) -> float:
    """Return 1 for a name that one passage holds, and less the more passages hold it."""
    return 1 / math.log2(1 + holders)
