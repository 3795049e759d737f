"""People's last word on decisions: undoing one, and resolving a dispute."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID, uuid4

from recollect.errors import Conflict, InvalidInput, NotFound
from recollect.extraction.comparison import Comparison
from recollect.models.claims import DecisionInfo, Resolution
from recollect.models.decisions import Decision, Recorded
from recollect.reconciliation.grouping import regroup
from recollect.reconciliation.groups import Groups
from recollect.services.access import Access
from recollect.services.claims.comparing import under_lock
from recollect.services.claims.deciding import judge_of, reconsider
from recollect.services.claims.disputes import OpenDispute, around
from recollect.services.claims.listing import explained
from recollect.services.process.runtime import Runtime
from recollect.store import audit, claims, decisions
from recollect.store.database import Connection, now


def undo_decision(runtime: Runtime, access: Access, decision_id: UUID) -> DecisionInfo:
    """Undo a decision, with the others of its group or choice.

    The rules never decide between the same claims again.
    """

    def undo(connection: Connection, locked: Access, comparison: Comparison) -> DecisionInfo:
        decision, group = _in_force(connection, locked, decision_id)
        undone = _undo(connection, locked, decision, group)
        # A claim that came into a choice later, by an edit, has not been in the dispute yet.
        later = [one for one in group if one.recorded_at > one.effective_at]
        if later and decision.reason == "chosen":
            ids = {id_ for one in later for id_ in (one.winner, one.loser)}
            reconsider(
                connection, access.brain.id, decision.scope_id, ids, comparison, now(connection)
            )
        return undone

    return under_lock(runtime, access, undo)


def resolve_dispute(
    runtime: Runtime, access: Access, dispute_id: UUID, resolution: Resolution
) -> DecisionInfo:
    """Settle a dispute, and return the decision that does. Undoing a choice opens it again."""
    brain, member = access.brain.id, access.member

    def resolve(connection: Connection, locked: Access, comparison: Comparison) -> DecisionInfo:
        named, group = _in_force(connection, locked, dispute_id)
        for dispute in around(connection, brain, {one.winner for one in group}):
            if any(one.group == named.group for one in dispute.decisions):
                break
        else:
            raise Conflict("this is not an open dispute", code="wrong_state")
        if resolution.keep == "both":
            return _undo(connection, locked, named, dispute.decisions, "dispute.kept_all")
        if resolution.keep not in dispute.claims:
            raise InvalidInput("keep: must be `both` or the id of one of the dispute's claims")
        made = _choose(connection, locked, dispute, resolution.keep, comparison)
        ids = [dispute_id, made.id]
        audit.record(connection, brain, member, "dispute.resolved", ids, named.scope_id)
        return explained(made)

    return under_lock(runtime, access, resolve)


def reopen_dispute(runtime: Runtime, access: Access, decision_id: UUID) -> None:
    """Take back the ruling that all of a dispute's claims are true."""
    brain = access.brain.id
    with runtime.database.transaction(brain) as connection:
        found = decisions.by_id(
            connection, access.locked(connection).visible(connection), decision_id
        )
        if found is None:
            raise NotFound("there is no such decision", code="decision_not_found")
        if found.kind != "disputes" or not found.undone_by:
            raise Conflict("this is not a dispute whose claims were all kept", code="wrong_state")
        ended, at = decisions.take_back_undo(connection, brain, found), now(connection)
        # A side goes by the id of a decision, so the new ones must name each other.
        new = {str(one.id): str(uuid4()) for one in ended}
        renewed = [_renamed(one.plain, new) for one in ended]
        decisions.add(connection, brain, found.scope_id, [(one, at) for one in renewed])
        audit.record(
            connection, brain, access.member, "dispute.reopened", [found.id], found.scope_id
        )


def _renamed(decision: Decision, new: Mapping[str, str]) -> Decision:
    return replace(
        decision,
        id=new[decision.id],
        part_of=decision.part_of and new.get(decision.part_of, decision.part_of),
        side=decision.side and new.get(decision.side, decision.side),
        compatible=frozenset(new.get(one, one) for one in decision.compatible),
    )


def _choose(
    connection: Connection, access: Access, dispute: OpenDispute, keep: UUID, comparison: Comparison
) -> DecisionInfo:
    """Have one claim supersede those that disagree with it.

    In a large dispute not every two claims were compared as they came in, so the rules are asked
    again. A claim that they find compatible stays, whatever its group had presumed.
    """
    brain, scope, at, kept = access.brain.id, dispute.first.scope_id, now(connection), str(keep)
    revisions = claims.revisions(connection, brain, dispute.claims)
    recorded = decisions.with_groups(connection, brain, [keep], None)
    rules = judge_of(connection, brain, revisions, recorded, comparison)
    in_force = [one.plain for one in dispute.decisions]
    named = {frozenset((one.winner, one.loser)) for one in in_force}

    def judge(claim: str, other: str) -> bool | None:
        return frozenset((claim, other)) in named or rules(claim, other)

    presumed = Groups(in_force).rivals(kept)
    verdicts = {id_: judge(kept, id_) for id_ in map(str, dispute.claims) if id_ != kept}
    losers = [id_ for id_, says in verdicts.items() if says or (says is None and id_ in presumed)]
    if not losers:
        return _undo(connection, access, dispute.first, dispute.decisions)

    left = sorted({kept, *verdicts} - {*losers})
    added, parted = regroup(in_force, [], judge, doubted=left if presumed & {*left} else ())
    ended = {one.id for one in parted}
    decisions.add(connection, brain, scope, [(one, at) for one in added])
    decisions.end(connection, brain, [one for one in dispute.decisions if str(one.id) in ended], at)

    first = str(uuid4())
    choice = [Decision("supersedes", kept, losers[0], "chosen", at, id=first)]
    choice += [Decision("supersedes", kept, id_, "chosen", at, part_of=first) for id_ in losers[1:]]
    return decisions.add(connection, brain, scope, [(one, at) for one in choice], access.member)[0]


def _in_force(
    connection: Connection, access: Access, decision_id: UUID
) -> tuple[Recorded, list[Recorded]]:
    """Return a decision, and those of its group that stand. A group can outlast its first."""
    found = decisions.by_id(connection, access.visible(connection), decision_id)
    if found is None:
        raise NotFound("there is no such decision", code="decision_not_found")
    group = decisions.in_group(connection, access.brain.id, found.group)
    if not group or (found.ended_at and found.part_of):
        raise Conflict("this decision no longer stands", code="wrong_state")
    return found, group


def _undo(
    connection: Connection,
    access: Access,
    decision: Recorded,
    group: Sequence[Recorded],
    action: str = "decision.undone",
) -> DecisionInfo:
    brain, member, at = access.brain.id, access.member, now(connection)
    decisions.end(connection, brain, group, at, member)
    audit.record(connection, brain, member, action, [decision.id], decision.scope_id)
    return explained(decision.model_copy(update={"ended_at": at, "undone_by": member}))
