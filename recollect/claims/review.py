"""People's last word on decisions: undoing one, and resolving a dispute."""

from uuid import UUID

from recollect.access import Access
from recollect.claims.listing import explained
from recollect.claims.statement import Decision
from recollect.errors import Conflict, InvalidInput, NotFound
from recollect.models.claims import DecisionInfo, Resolution
from recollect.runtime import Runtime
from recollect.store import audit, brains, decisions
from recollect.store.database import Connection, now
from recollect.store.decisions import ScopedDecision


def undo_decision(runtime: Runtime, access: Access, decision_id: UUID) -> DecisionInfo:
    """The rules never decide between the same two claims again."""
    with runtime.database.transaction(access.brain.id) as connection:
        return _undo(connection, access, _standing(connection, access, decision_id))


def resolve_dispute(
    runtime: Runtime, access: Access, dispute_id: UUID, resolution: Resolution
) -> DecisionInfo:
    """The decision that settles it. Undoing a choice opens the dispute again."""
    brain, member = access.brain.id, access.member
    with runtime.database.transaction(access.brain.id) as connection:
        dispute = _standing(connection, access, dispute_id)
        scope = dispute.scope_id
        still_open = decisions.open_disputes_of(connection, brain, dispute.winner)
        if dispute.kind != "disputes" or dispute.loser not in still_open:
            raise Conflict("this is not an open dispute", code="wrong_state")
        if resolution.keep == "both":
            return _undo(connection, access, dispute)
        if resolution.keep not in (dispute.winner, dispute.loser):
            raise InvalidInput("keep: must be `both` or the id of one of the dispute's claims")
        (other,) = {dispute.winner, dispute.loser} - {resolution.keep}
        at = now(connection)
        choice = Decision("supersedes", str(resolution.keep), str(other), "chosen", at)
        (made,) = decisions.add(connection, brain, scope, [(choice, at)], member)
        audit.record(connection, brain, member, "dispute.resolved", [dispute.id, made.id], scope)
        return explained(made)


def _standing(connection: Connection, access: Access, decision_id: UUID) -> ScopedDecision:
    brains.lock(connection, access.brain.id)
    found = decisions.by_id(connection, access.visible(connection), decision_id)
    if found is None:
        raise NotFound("there is no such decision", code="decision_not_found")
    if found.ended_at:
        raise Conflict("this decision no longer stands", code="wrong_state")
    return found


def _undo(connection: Connection, access: Access, decision: ScopedDecision) -> DecisionInfo:
    brain, member, at = access.brain.id, access.member, now(connection)
    decisions.end(connection, brain, [decision], at, member)
    audit.record(connection, brain, member, "decision.undone", [decision.id], decision.scope_id)
    return explained(decision.model_copy(update={"ended_at": at, "undone_by": member}))
