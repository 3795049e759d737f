"""From pairs of claims that disagree to the few decisions that say the same as groups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from uuid import uuid4

from recollect.models.decisions import Decision
from recollect.reconciliation.groups import FIRST_SIDE, Groups, Party, parties_of

Judge = Callable[[str, str], bool | None]
"""Says whether two claims disagree, or None if the words of either are not at hand."""

# A claim is compared only with the newest of a large group. If it disagrees with this many of
# those, it is taken to disagree with the older sides too. Resolving compares them all.
_ENOUGH_TO_PRESUME = 25


def regroup(
    recorded: Sequence[Decision],
    pairs: Sequence[Decision],
    judge: Judge,
    *,
    new: Collection[str] = (),
    doubted: Collection[str] = (),
) -> tuple[list[Decision], list[Decision]]:
    """Return the decisions to add and those to withdraw, so that all `pairs` are in dispute.

    `recorded` holds the disputes in force, oldest first, and `pairs` are in the order made. Of a
    pair, the `new` claim is the one that joins a group. Each `doubted` claim is judged against its
    rivals again, and is parted from those that it does not disagree with.
    """
    draft = _Draft(recorded, judge)
    for claim in doubted:
        draft.check(claim)
    wanted: defaultdict[str, dict[str, Decision]] = defaultdict(dict)
    for pair in pairs:
        if pair.loser in new and pair.winner not in new:
            wanted[pair.loser][pair.winner] = pair
        else:
            wanted[pair.winner][pair.loser] = pair
    for claim, rivals in wanted.items():
        draft.place(claim, rivals)
    before = {one.id for one in recorded}
    added = [one for one in draft.decisions.values() if one.id not in before]
    return added, [one for one in recorded if one.id not in draft.decisions]


class _Draft:
    def __init__(self, recorded: Sequence[Decision], judge: Judge) -> None:
        self.decisions = {one.id: one for one in recorded}
        self._groups, self._judge = Groups(recorded), judge

    def check(self, claim: str) -> None:
        """Take a claim out and place it afresh, if it does not disagree with one of its rivals."""
        rivals = self._groups.rivals(claim)
        left = {rival for rival in rivals if self._judge(claim, rival) is not False}
        if left == rivals:
            return
        ended = [one for one in self.decisions.values() if claim in (one.winner, one.loser)]
        for one in ended:
            del self.decisions[one.id]
        for group in self._groups.of_claim.pop(claim):
            del self._groups.parties[group][claim]
        for one in ended:
            self._keep_others(one, claim)
        self._groups = Groups(self.decisions.values())
        self.place(
            claim, {rival: replace(ended[0], winner=claim, loser=rival) for rival in sorted(left)}
        )

    def _keep_others(self, ended: Decision, leaving: str) -> None:
        """Give a new decision to each claim that was in the group through one that has ended."""
        group = ended.part_of or ended.id
        for party in parties_of(ended):
            if party.claim != leaving and (rival := next(self._groups.opponents(party, group), "")):
                self._enter(party, group, rival, ended)

    def place(self, claim: str, rivals: dict[str, Decision]) -> None:
        """Join the groups that hold most of a claim's rivals, and start one with the rest."""
        known = self._groups.rivals(claim)
        left = {rival: pair for rival, pair in rivals.items() if rival not in known}
        while left:
            held = Counter(group for rival in left for group in self._groups.of_claim[rival])
            others = (group for group in held if claim not in self._groups.parties[group])
            group = max(others, key=lambda group: (held[group], group), default=None)
            if group is None or 2 * held[group] < len(left):
                break
            party = self._party(claim, group, rivals)
            met = [rival for rival in self._groups.opponents(party, group) if rival in left]
            if not met:
                break
            self._enter(party, group, met[0], left[met[0]])
            for rival in met:
                del left[rival]
        if left:
            self._start(claim, left)

    def _party(self, claim: str, group: str, rivals: Collection[str]) -> Party:
        """Return the place in a group from which a claim opposes just those that it should."""
        parties = self._groups.parties[group].values()
        presuming = sum(one.claim in rivals for one in parties) >= _ENOUGH_TO_PRESUME
        opposed: list[Party] = []
        allies = defaultdict(list)
        for one in parties:
            verdict = one.claim in rivals or self._judge(claim, one.claim)
            if verdict:
                opposed.append(one)
            elif verdict is not None or not presuming:
                allies[one.side].append(one.claim)
        against = {one.side for one in opposed}
        whole = [side for side in allies if side not in against]
        # On a side that a rival is compatible with, the claim would not oppose that rival.
        unfit = {side for one in opposed for side in one.compatible}
        fit = (side for side in whole if side not in unfit)
        own = max(fit, key=lambda side: len(allies[side]), default=str(uuid4()))
        single = (ally for side in against & allies.keys() for ally in allies[side])
        return Party(claim, own, frozenset({*whole, *single} - {own}))

    def _start(self, claim: str, rivals: dict[str, Decision]) -> None:
        """Start a group with the claim on one side and its rivals on the other."""
        (_, pair), *others = rivals.items()
        first = Decision(
            "disputes", pair.winner, pair.loser, pair.reason, pair.effective_at, id=str(uuid4())
        )
        self._add(first)
        side = FIRST_SIDE if first.winner == claim else first.id
        for rival, pair in others:
            self._enter(Party(rival, side), first.id, claim, pair)

    def _enter(self, party: Party, group: str, rival: str, why: Decision) -> None:
        self._add(
            Decision(
                "disputes",
                party.claim,
                rival,
                why.reason,
                why.effective_at,
                id=str(uuid4()),
                part_of=group,
                side=party.side,
                compatible=party.compatible,
            )
        )

    def _add(self, decision: Decision) -> None:
        self.decisions[decision.id] = decision
        self._groups.add(decision)
