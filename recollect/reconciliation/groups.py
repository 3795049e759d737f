"""Who disagrees with whom, as read from the decisions on record.

A decision for every two claims that disagree would grow with the square of their number, so such
claims form a group, and each has a side in it. `005_disputes.sql` says how a group is stored.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Self
from uuid import UUID

from recollect.models.decisions import Decision, Recorded

FIRST_SIDE = str(UUID(int=0))


class Party(NamedTuple):
    """A claim's place in one group."""

    claim: str
    side: str
    compatible: frozenset[str] = frozenset()
    """The other sides, and the single claims, that it does not disagree with."""

    def opposes(self, other: Self) -> bool:
        return not (
            self.side == other.side
            or other.side in self.compatible
            or other.claim in self.compatible
            or self.side in other.compatible
            or self.claim in other.compatible
        )


def parties_of(decision: Decision) -> list[Party]:
    """Return the claims that a stored decision brings into its group, the earlier first."""
    winner = Party(decision.winner, decision.side or decision.id, decision.compatible)
    return [winner] if decision.part_of else [Party(decision.loser, FIRST_SIDE), winner]


class Groups:
    """The groups that some disputes make up. Each goes by the id of its first decision."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.parties: defaultdict[str, dict[str, Party]] = defaultdict(dict)
        self.of_claim: defaultdict[str, set[str]] = defaultdict(set)
        for decision in decisions:
            if decision.kind == "disputes":
                self.add(decision)

    def add(self, decision: Decision) -> None:
        group = decision.part_of or decision.id
        for party in parties_of(decision):
            self.parties[group][party.claim] = party
            self.of_claim[party.claim].add(group)

    def opponents(self, party: Party, group: str) -> Iterator[str]:
        return (other.claim for other in self.parties[group].values() if party.opposes(other))

    def rivals(self, claim: str) -> set[str]:
        """Return the claims that disagree with this one, whether or not they still stand."""
        return {
            rival
            for group in self.of_claim[claim]
            for rival in self.opponents(self.parties[group][claim], group)
        }

    def disputes(self, standing: Collection[str]) -> Iterator[dict[str, list[str]]]:
        """Yield each open dispute, as the claims that are still disputed in each of its groups.

        Groups that have such a claim in common are one dispute.
        """
        disputed = {}
        for group, parties in self.parties.items():
            left = [party for party in parties.values() if party.claim in standing]
            disputed[group] = [one.claim for one in left if any(map(one.opposes, left))]
        linked = defaultdict(list)
        for group, claims in disputed.items():
            for claim in claims:
                linked[claim].append(group)
        for start in [*disputed]:
            dispute, due = {}, [start]
            while due:
                group = due.pop()
                if claims := disputed.pop(group, []):
                    dispute[group] = claims
                    due += [other for claim in claims for other in linked.pop(claim, ())]
            if dispute:
                yield dispute


class Undone:
    """The claims that people have said are not to be decided between again."""

    def __init__(self, decisions: Iterable[Recorded]) -> None:
        undone = [one.plain for one in decisions if one.undone_by]
        self._groups = Groups(undone)
        self._apart: dict[str, set[str]] = {}
        self._pairs = defaultdict(set)
        for one in undone:
            self._pairs[one.winner].add(one.loser)
            self._pairs[one.loser].add(one.winner)

    def between(self, claim: str, other: str) -> bool:
        if claim not in self._apart:
            self._apart[claim] = self._pairs[claim] | self._groups.rivals(claim)
        return other in self._apart[claim]
