"""From claims and the decisions on record to the decisions to add and to withdraw."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from recollect.extraction.claims import Cue
from recollect.extraction.comparison import Comparison
from recollect.extraction.keys import lookup_keys
from recollect.models.decisions import Decision, Recorded
from recollect.models.revisions import Revision
from recollect.reconciliation.assertions import Assertion, precedence
from recollect.reconciliation.disagreement import Disagreement, read_alike
from recollect.reconciliation.grouping import regroup
from recollect.reconciliation.groups import Groups, Undone
from recollect.reconciliation.reconcile import reconcile


@dataclass(frozen=True)
class ChangeSet:
    """Some claims that have just changed, and what is on record around them."""

    triggers: set[UUID]
    near: Collection[UUID]
    """The triggers and the claims that share a key with one. Only their decisions may change."""
    revisions: Sequence[Revision]
    """Every revision of the near claims, and of those that are near to them."""
    decisions: Sequence[Recorded]
    kept_apart: Collection[frozenset[UUID | None]]
    """Pairs of sources."""
    reworded: Collection[UUID] = ()
    """The triggers that were corrected or read again, and so may have left their disputes."""


def revise(change: ChangeSet, comparison: Comparison) -> tuple[list[Decision], list[Recorded]]:
    """Return the decisions to add, and those to withdraw."""
    standing = [one.plain for one in change.decisions if one.ended_at is None]
    judge = Disagreement(change.revisions, change.decisions, change.kept_apart, comparison)
    found, lapsed = _reconcile_again(change, standing, comparison)
    found = [one for one in found if not judge.excused(one.winner, one.loser)]

    # The rules neither repeat a choice that was undone, nor reverse one that stands.
    undone = Undone(change.decisions)
    chosen = {(d.loser, d.winner) for d in _by_people(change) if d.kind != "disputes"}
    wins = [
        one
        for one in found
        if one.kind != "disputes"
        and not (undone.between(one.winner, one.loser) or (one.winner, one.loser) in chosen)
    ]
    # A claim that replaces another is not also in dispute with it, should that be undone.
    beaten = {frozenset((one.winner, one.loser)) for one in wins}
    grouped, parted = regroup(
        [one for one in standing if one.kind == "disputes" and one.id not in lapsed],
        [one for one in found if one.kind == "disputes"],
        lambda claim, other: frozenset((claim, other)) not in beaten and judge(claim, other),
        new={*map(str, change.triggers)},
        doubted=[*map(str, change.reworded)],
    )
    lapsed.update(one.id for one in parted)
    withdrawn = [one for one in change.decisions if str(one.id) in lapsed] if lapsed else []
    return wins + grouped, withdrawn


def _reconcile_again(
    change: ChangeSet, standing: Sequence[Decision], comparison: Comparison
) -> tuple[list[Decision], set[str]]:
    """Return what the rules newly find between pairs, and the ids of decisions that have lapsed."""
    claims = {str(one.id): one for one in change.revisions if one.replaced_at is None}
    fallen = {one.loser for one in standing if one.kind != "disputes"}
    # An old version of a text has no say, except to show that a newer one repeats what has fallen.
    voices = {
        id_: claim
        for id_, claim in claims.items()
        if claim.state == "accepted" and (not claim.text_replaced or id_ in fallen)
    }
    assertions = {id_: Assertion.of(claim) for id_, claim in claims.items()}
    barred = list(_barred(voices.values(), change.revisions, comparison))
    silenced = {one.loser for one in standing if one.reason == "reviewed"}
    silenced.update(decision.loser for decision in barred)

    # Claims are weighed in order, so nothing changes among those that come before every trigger.
    triggers, near = {*map(str, change.triggers)}, {*map(str, change.near)}
    order = {id_: precedence(one) for id_, one in assertions.items()}
    first = min(order[id_] for id_ in triggers)
    decided = {id_ for id_, place in order.items() if place < first}
    place = {id_: at for at, id_ in enumerate(sorted(order, key=order.__getitem__))}

    def is_open(one: Decision) -> bool:
        if one.winner not in claims or one.loser not in claims:
            return False
        later = one.winner if place[one.winner] > place[one.loser] else one.loser
        return later not in decided and (later in near or one.loser in triggers)

    by_people = {one.id for one in _by_people(change)}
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

    weighed = [assertions[id_] for id_ in voices if id_ not in silenced]
    weighed += _edited_since(change, [one for id_, one in claims.items() if id_ not in voices])
    again = reconcile(weighed, comparison, given, decided=decided, disputed=disputed)
    found = {_pair(one): one for one in [*again, *barred]}
    recorded = {*map(_pair, standing)}
    new = [one for pair, one in found.items() if pair not in recorded and is_open(one)]

    beaten = {one.loser for one in found.values() if one.kind != "disputes"}
    beaten.update(one.loser for one in given if one.winner in decided and one.winner in voices)

    def has_lapsed(one: Decision) -> bool:
        winner, loser = claims[one.winner], claims[one.loser]
        if winner.text_replaced and one.loser in beaten:
            return False  # An old version's win dates the loser's end.
        if one.kind == "disputes" and winner.origin == loser.origin == "stated":
            return False  # The rules for plain text have no say between two stated claims.
        # Between two extractors' claims, a decision lasts for as long as its winner has a say.
        silent = one.winner not in voices or winner.source_deleted
        return read_alike(winner, loser) or silent or "correct" in (winner.action, loser.action)

    lapsed = {
        one.id
        for one in standing
        if one.id not in grouped and one.id not in by_people and _pair(one) not in found
        if is_open(one) and one.loser in voices and has_lapsed(one)
    }
    return sorted(new, key=lambda one: (place[one.winner], place[one.loser])), lapsed


def _edited_since(change: ChangeSet, voiceless: Sequence[Revision]) -> Iterator[Assertion]:
    """Yield the claims of old versions that were still current when a trigger was written.

    The trigger is read late, and must beat them as it would have then. Otherwise the next version
    would not count as a repeat, and an edit elsewhere in it would bring a stale fact back.
    """
    since = min(one.recorded_at for one in change.revisions if one.id in change.triggers)
    undone = {one.loser for one in change.decisions if one.undone_by}
    for claim in voiceless:
        until = claim.text_replaced_at
        if until and until > since and claim.state == "accepted" and claim.id not in undone:
            yield replace(Assertion.of(claim), until=until)


def _by_people(change: ChangeSet) -> list[Decision]:
    return [one.plain for one in change.decisions if one.decided_by and not one.ended_at]


def _barred(
    voices: Collection[Revision], revisions: Sequence[Revision], comparison: Comparison
) -> Iterator[Decision]:
    """Yield the losses of text that repeats what was rejected, retracted, corrected or ended."""
    bars = [(bar, since) for bar in revisions if (since := _barred_since(bar))]
    latest = {one.id: one for one in revisions if one.replaced_at is None}
    for bar, since in bars:
        now = latest.get(bar.id)
        if bar.corrected and now and comparison.same(bar.content, now.content):
            continue
        keys = {*lookup_keys(bar.content).every}
        for claim in voices:
            if claim.origin == "stated" or claim.id == bar.id or claim.recorded_at <= since:
                continue
            if keys.isdisjoint(lookup_keys(claim.content).every):
                continue
            if not comparison.same(bar.content, claim.content):
                continue
            winner, loser = str(bar.id), str(claim.id)
            if bar.blocked:
                yield Decision("retracts", winner, loser, "blocked", since)
            elif claim.dated or claim.content.has(Cue.RETURN, Cue.STILL, Cue.CORRECTION):
                continue
            elif bar.corrected or bar.state == "retracted":
                yield Decision("retracts", winner, loser, "repeated", since)
            elif (ended := bar.content.valid_to) and ended <= claim.said_at:
                yield Decision("supersedes", winner, loser, "repeated", ended)


def _barred_since(revision: Revision) -> datetime | None:
    if revision.replaced_at is not None:
        return revision.replaced_at if revision.corrected else None
    ended = revision.state == "accepted" and revision.expires and revision.action != "read"
    barred = revision.blocked or revision.state == "retracted" or ended
    return revision.recorded_at if barred else None


def _pair(one: Decision) -> tuple[str, str, str, datetime]:
    return one.kind, one.winner, one.loser, one.effective_at
