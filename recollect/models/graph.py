"""The protocol that a graph store follows.

A graph store holds opaque ids only:

    (Passage)-[:MENTIONS|ABOUT]->(Entity)
    (Claim)-[:SUPPORTED_BY]->(Passage)
    (Claim)-[:SUPERSEDES|CONTRADICTS]->(Claim)

It follows each Brain's change log in Postgres and keeps a mark of how far it got, so it can be
wiped, swapped or left behind at any time. Every method raises `Unavailable` when the store cannot
be reached.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol


class Mark(NamedTuple):
    """A position in a Brain's change log. The stamp tells a restored database's log apart."""

    seq: int
    stamp: str


START = Mark(0, "")
LONGEST_SUCCESSION = 100
HUB = 50
"""An entity in more passages than this says nothing of any two of them."""


@dataclass(frozen=True)
class PassageNode:
    id: int
    scope: int
    live: bool
    about: list[int]
    mentions: list[int]
    claims: Sequence[str] = ()


@dataclass(frozen=True)
class ClaimNode:
    id: str
    supersedes: list[str]
    contradicts: list[str]


@dataclass(frozen=True)
class Change:
    """What the log says has changed between two marks."""

    since: Mark
    until: Mark
    passages: Sequence[PassageNode]
    """Each replaces the node with its id, edges included."""
    removed: Sequence[int] = ()
    claims: Sequence[ClaimNode] = ()
    """Each replaces the edges that lead from that claim to others."""


@dataclass(frozen=True)
class View:
    """The passages that a traversal may see."""

    brain: int
    scopes: list[int] | None = None
    history: bool = False


@dataclass(slots=True)
class EntityPassages:
    """The visible passages around one entity, in ascending order of id."""

    entity: int
    about: list[int]
    """The first passage of each source that has the entity as its title or alias."""
    mentions: list[int]
    is_hub: bool = field(default=False, compare=False)
    """Whether `mentions` is empty because it would be too long."""


@dataclass(frozen=True)
class Neighbourhood:
    """The passages around some entities, and how far the store had followed the log."""

    mark: Mark
    entities: list[EntityPassages]


class Successor(NamedTuple):
    """A passage that supports what replaced or disputes a claim."""

    claim: str
    passage: int
    relation: Literal["superseded_by", "disputed_by"]


class Size(NamedTuple):
    passages: int
    entities: int
    claims: int = 0


class Graph(Protocol):
    name: str
    shared: bool
    """Whether other processes see this store's content."""
    change_size: int
    """About how many nodes it takes best in one change."""

    def mark(self, brain: int) -> Mark: ...

    def marks(self) -> dict[int, Mark]:
        """Return the mark of every Brain that is past the start."""

    def apply(self, brain: int, change: Change) -> bool:
        """Apply a change whole, and drop the entities and claims that it orphans.

        Does nothing and returns False unless the Brain's mark is `change.since`.
        """

    def clear(self, brain: int) -> None:
        """Remove a Brain's nodes and reset its mark."""

    def around(self, view: View, entities: Sequence[int], hub: int) -> Neighbourhood:
        """Return the passages around these entities.

        A list of more than `hub` passages says nothing about any one of them, and comes back
        empty. An entity with two empty lists is left out. Entities are in ascending order of id.
        """

    def successors(self, view: View, claims: Sequence[str]) -> list[Successor]:
        """Return the visible passages behind what supersedes or contradicts each claim, sorted.

        Supersession is followed for up to `LONGEST_SUCCESSION` steps.
        """

    def count_nodes(self, brain: int, passages: Sequence[int], claims: Sequence[str]) -> int:
        """Count how many of these nodes exist."""

    def size(self, view: View) -> Size: ...

    def close(self) -> None: ...
