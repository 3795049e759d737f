"""From claims and the decisions on record to the decisions to add and to withdraw."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from recollect.claims.conflict import says_the_same
from recollect.claims.identity import Similarity
from recollect.claims.reconcile import precedence, reconcile
from recollect.claims.revisions import Revision
from recollect.claims.statement import REASONS, Cue, Decision
from recollect.models.claims import DecisionInfo

EXPLANATIONS = REASONS | {
    "blocked": "This value was rejected, and its block has not been lifted.",
    "chosen": "Someone chose between the two.",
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
    decisions: Sequence[DecisionInfo]
    kept_apart: Collection[frozenset[UUID | None]]
    """Pairs of sources."""


def revise(circle: Circle, similarity: Similarity) -> tuple[list[Decision], list[DecisionInfo]]:
    claims = {str(one.id): one for one in circle.revisions if one.replaced_at is None}
    standing = [one for one in circle.decisions if one.ended_at is None]
    fallen = {str(one.loser) for one in standing if one.kind != "disputes"}
    # An old version of a text has no say, except to show that a newer one repeats what has fallen.
    voices = {
        id_: claim
        for id_, claim in claims.items()
        if claim.state == "accepted" and (not claim.text_replaced or id_ in fallen)
    }
    barred = list(_barred(voices.values(), circle.revisions))
    silenced = {decision.loser for decision in barred}
    heard = [claim.heard for id_, claim in voices.items() if id_ not in silenced]
    given = [_plain(one) for one in standing if one.decided_by and one.kind != "disputes"]
    found = {_pair(one): one for one in [*reconcile(heard, similarity, given), *barred]}

    # Statements are heard in order, so nothing changes among those heard before every trigger.
    order = {id_: precedence(claim.heard) for id_, claim in claims.items()}
    first = min(order[str(id_)] for id_ in circle.triggers)

    def is_open(winner: str, loser: str) -> bool:
        if winner not in claims or loser not in claims:
            return False
        later = max(winner, loser, key=order.__getitem__)
        return order[later] >= first and UUID(later) in circle.near

    recorded = {_pair(_plain(one)) for one in standing}
    undone = {frozenset(map(str, (d.winner, d.loser))) for d in circle.decisions if d.undone_by}
    added = [
        one
        for pair, one in found.items()
        if pair not in recorded
        and is_open(one.winner, one.loser)
        and frozenset((one.winner, one.loser)) not in undone
        and frozenset((claims[one.winner].source_id, claims[one.loser].source_id))
        not in circle.kept_apart
    ]

    beaten = {one.loser for one in found.values() if one.kind != "disputes"}
    withdrawn = []
    for one in standing:
        winner, loser = str(one.winner), str(one.loser)
        lapsed = _pair(_plain(one)) not in found and is_open(winner, loser) and loser in voices
        # An old version's win stays while the loser is beaten anyway: it dates the loser's end.
        if lapsed and not one.decided_by and not (claims[winner].text_replaced and loser in beaten):
            withdrawn.append(one)
    return added, withdrawn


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


def _plain(one: DecisionInfo) -> Decision:
    return Decision(one.kind, str(one.winner), str(one.loser), one.reason, one.effective_at)


def _pair(one: Decision) -> tuple[str, str, str, datetime]:
    return one.kind, one.winner, one.loser, one.effective_at
