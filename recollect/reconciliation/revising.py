"""From claims and the decisions on record to the decisions to add and to withdraw."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.extraction.claims import Cue, Similarity
from recollect.extraction.english.conflicts import says_the_same
from recollect.reconciliation.decisions import REASONS, Decision
from recollect.reconciliation.disagreement import Disagreement
from recollect.reconciliation.grouping import regroup
from recollect.reconciliation.groups import Groups, Recorded, Undone
from recollect.reconciliation.reconcile import precedence, reconcile
from recollect.reconciliation.revisions import Revision

EXPLANATIONS = REASONS | {
    "blocked": "This value was rejected, and its block has not been lifted.",
    "chosen": "Someone chose between them.",
    "later_date": "A stated claim gives another value from a later date.",
}


@dataclass(frozen=True)
class Circle:
    """Some claims that have just changed, and what is on record around them."""

    triggers: Collection[UUID]
    near: Collection[UUID]
    """The triggers and the claims that share a key with one. Only their decisions may change."""
    revisions: Sequence[Revision]
    """Every revision of the near claims, and of those that are near to them."""
    decisions: Sequence[Recorded]
    kept_apart: Collection[frozenset[UUID | None]]
    """Pairs of sources."""


def revise(circle: Circle, similarity: Similarity) -> tuple[list[Decision], list[Recorded]]:
    """Return the decisions to add, and those to withdraw."""
    standing = [one.plain for one in circle.decisions if one.ended_at is None]
    judge = Disagreement(circle.revisions, Undone(circle.decisions), circle.kept_apart, similarity)
    found, lapsed = _hear_again(circle, standing, similarity)
    found = [one for one in found if not judge.excused(one.winner, one.loser)]

    triggers = {*map(str, circle.triggers)}
    edited = [
        str(one.id)
        for one in circle.revisions
        if one.id in circle.triggers and one.action == "correct" and one.replaced_at is None
    ]
    # A claim that replaces another is not also in dispute with it, should that be undone.
    wins = [one for one in found if one.kind != "disputes"]
    beaten = {frozenset((one.winner, one.loser)) for one in wins}
    grouped, parted = regroup(
        [one for one in standing if one.kind == "disputes" and one.id not in lapsed],
        [one for one in found if one.kind == "disputes"],
        lambda claim, other: frozenset((claim, other)) not in beaten and judge(claim, other),
        new=triggers,
        doubted=edited,
    )
    lapsed.update(one.id for one in parted)
    withdrawn = [one for one in circle.decisions if str(one.id) in lapsed] if lapsed else []
    return wins + grouped, withdrawn


def _hear_again(
    circle: Circle, standing: Sequence[Decision], similarity: Similarity
) -> tuple[list[Decision], set[str]]:
    """Return what the rules newly find between pairs, and the ids of decisions that have lapsed."""
    claims = {str(one.id): one for one in circle.revisions if one.replaced_at is None}
    fallen = {one.loser for one in standing if one.kind != "disputes"}
    # An old version of a text has no say, except to show that a newer one repeats what has fallen.
    voices = {
        id_: claim
        for id_, claim in claims.items()
        if claim.state == "accepted" and (not claim.text_replaced or id_ in fallen)
    }
    barred = list(_barred(voices.values(), circle.revisions))
    silenced = {decision.loser for decision in barred}
    heard = [claim.heard for id_, claim in voices.items() if id_ not in silenced]

    # Statements are heard in order, so nothing changes among those heard before every trigger.
    triggers, near = {*map(str, circle.triggers)}, {*map(str, circle.near)}
    order = {id_: precedence(claim.heard) for id_, claim in claims.items()}
    first = min(order[id_] for id_ in triggers)
    decided = {id_ for id_, place in order.items() if place < first}
    place = {id_: at for at, id_ in enumerate(sorted(order, key=order.__getitem__))}

    def is_open(one: Decision) -> bool:
        if one.winner not in claims or one.loser not in claims:
            return False
        later = one.winner if place[one.winner] > place[one.loser] else one.loser
        return later not in decided and later in near

    by_people = {str(one.id) for one in circle.decisions if one.decided_by}
    given = [
        Decision(one.kind, one.winner, one.loser, one.reason, one.effective_at)
        for one in standing
        if one.kind != "disputes" and (one.id in by_people or decided >= {one.winner, one.loser})
    ]
    # A group of more than two changes only as claims come in or are corrected.
    large = {one.part_of for one in standing if one.kind == "disputes" and one.part_of}
    grouped = {one.id: one for one in standing if (one.part_of or one.id) in large}
    groups, unsettled = Groups(grouped.values()), triggers | fallen

    def disputed(claim: str) -> set[str]:
        # What made a claim fall has to be found again, or it would lapse.
        return set() if claim in unsettled else groups.rivals(claim) - unsettled

    heard_again = reconcile(heard, similarity, given, decided=decided, disputed=disputed)
    found = {_pair(one): one for one in [*heard_again, *barred]}
    recorded = {*map(_pair, standing)}
    new = [one for pair, one in found.items() if pair not in recorded and is_open(one)]

    beaten = {one.loser for one in found.values() if one.kind != "disputes"}
    beaten.update(one.loser for one in given if one.winner in decided and one.winner in voices)
    lapsed = {
        one.id
        for one in standing
        if one.id not in grouped and one.id not in by_people and _pair(one) not in found
        if is_open(one) and one.loser in voices
        # An old version's win stays while the loser is beaten anyway: it dates the loser's end.
        if not (claims[one.winner].text_replaced and one.loser in beaten)
        # The rules for plain text have no say in a dispute between two stated claims.
        if one.kind != "disputes"
        or {claims[one.winner].origin, claims[one.loser].origin} != {"stated"}
    }
    return sorted(new, key=lambda one: (place[one.winner], place[one.loser])), lapsed


def _barred(voices: Collection[Revision], revisions: Sequence[Revision]) -> Iterator[Decision]:
    """Plain text that says again what someone rejected, retracted, corrected or ended."""
    bars = [(bar, since) for bar in revisions if (since := _barred_since(bar))]
    latest = {one.id: one for one in revisions if one.replaced_at is None}
    for bar, since in bars:
        now = latest.get(bar.id)
        if bar.corrected and now and says_the_same(bar.statement, now.statement):
            continue
        for claim in voices:
            said = claim.statement
            if claim.origin == "stated" or claim.id == bar.id or claim.recorded_at <= since:
                continue
            if not {*said.keys} & {*bar.statement.keys} or not says_the_same(bar.statement, said):
                continue
            winner, loser = str(bar.id), str(claim.id)
            if bar.blocked:
                yield Decision("retracts", winner, loser, "blocked", since)
            elif claim.dated or said.has(Cue.RETURN, Cue.STILL, Cue.CORRECTION):
                continue
            elif bar.corrected or bar.state == "retracted":
                yield Decision("retracts", winner, loser, "repeated", since)
            elif (ended := bar.statement.valid_to) and ended <= claim.said_at:
                yield Decision("supersedes", winner, loser, "repeated", ended)


def _barred_since(revision: Revision) -> datetime | None:
    if revision.replaced_at is not None:
        return revision.replaced_at if revision.corrected else None
    ended = revision.state == "accepted" and revision.expires and revision.action != "read"
    barred = revision.blocked or revision.state == "retracted" or ended
    return revision.recorded_at if barred else None


def _pair(one: Decision) -> tuple[str, str, str, datetime]:
    return one.kind, one.winner, one.loser, one.effective_at
