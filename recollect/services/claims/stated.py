"""Claims that clients state, and the review of any claim: from a request to a new revision."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from recollect.errors import Conflict, InvalidInput
from recollect.extraction.english.statement import Statement
from recollect.models.claims import (
    Acceptance,
    Action,
    Claim,
    ClaimInput,
    Correction,
    Review,
    State,
)
from recollect.reconciliation.revisions import Revision
from recollect.services.access import Access
from recollect.services.claims.committing import changing_claim
from recollect.services.claims.listing import read_claim
from recollect.services.process.runtime import Runtime
from recollect.services.write.screening import refuse_secrets
from recollect.store import brains

if TYPE_CHECKING:
    from recollect.extraction.english.reader import Reader

_TRIPLE = ("subject", "predicate", "value", "positive")
_WINDOW = ("valid_from", "valid_to")
_ALLOWED_FROM: dict[Action, tuple[State, ...]] = {
    "accept": ("proposed",),
    "reject": ("proposed", "accepted", "retracted"),
    "retract": ("accepted",),
    "correct": ("proposed", "accepted"),
    "unblock": ("rejected",),
}


def state_claim(runtime: Runtime, access: Access, given: ClaimInput) -> tuple[Claim, bool]:
    """The claim, and whether it is new. Stating what already stands changes nothing."""
    access.require_scopes([given.scope])
    refuse_secrets([given.scope, given.author or ""], "the claim")
    fields = given.model_dump(include={*_TRIPLE, *_WINDOW, "single"})
    statement = _statement(runtime.language.reader(), fields)
    with changing_claim(runtime, access) as change:
        scope = brains.ensure_scopes(change.connection, access.brain.id, [given.scope])[given.scope]
        claim = Revision(
            id=uuid4(),
            scope_id=scope,
            origin="stated",
            statement=statement,
            author=given.author or access.member,
            actor=access.member,
            said_at=change.now,
            dated=given.valid_from is not None,
            recorded_at=change.now,
            action="state" if given.state == "accepted" else "propose",
            state=given.state,
            support=[change.resolve(one, scope) for one in given.support],
        )
        twin = change.twin(claim)
        if twin is None:
            change.commit(claim, given.on_conflict)
    return read_claim(runtime, access, twin or claim.id), twin is None


def review_claim(
    runtime: Runtime, access: Access, claim_id: UUID, action: Action, review: Review
) -> Claim:
    reader = runtime.language.reader()
    with changing_claim(runtime, access) as change:
        old = change.latest(claim_id, review.base_revision)
        if old.state not in _ALLOWED_FROM[action] or (action == "unblock" and not old.blocked):
            raise Conflict(f"cannot {action} a claim that is {old.state}", code="wrong_state")
        new = replace(
            old,
            revision=old.revision + 1,
            action=action,
            actor=access.member,
            recorded_at=change.now,
        )
        if isinstance(review, Acceptance | Correction):
            new = _edited(reader, new, review)
            if action == "accept":
                new = replace(new, state="accepted", said_at=change.now)
            change.commit(new, review.on_conflict)
        else:
            state: State = "retracted" if action == "retract" else "rejected"
            change.commit(replace(new, state=state, blocked=action == "reject"), "refuse")
    return read_claim(runtime, access, claim_id)


def _statement(reader: "Reader", fields: dict[str, Any]) -> Statement:
    words = [fields["subject"], fields["predicate"], fields["value"]]
    refuse_secrets([*words, f"{words[1]}: {words[2]}"], "the claim")
    _check_window(fields)
    return reader.stated(**fields)


def _check_window(fields: dict[str, Any]) -> None:
    if fields["valid_from"] and fields["valid_to"] and fields["valid_to"] <= fields["valid_from"]:
        raise InvalidInput("valid_to: must be after valid_from")


def _edited(reader: "Reader", claim: Revision, edit: Acceptance | Correction) -> Revision:
    """A new window keeps the claim's words. New words need a note of their own."""
    was = {name: getattr(claim.statement, name) for name in (*_TRIPLE, *_WINDOW)}
    given = edit.model_dump(include={*_TRIPLE, *_WINDOW}, exclude_unset=True)
    fields = was | {k: v for k, v in given.items() if v is not None or k in _WINDOW}
    if all(fields[name] == was[name] for name in _TRIPLE):
        _check_window(fields)
        window = {name: fields[name] for name in _WINDOW}
        return replace(claim, statement=replace(claim.statement, **window))
    single = claim.statement.single if fields["predicate"] == was["predicate"] else None
    statement = _statement(reader, fields | {"single": single})
    return replace(claim, statement=statement, origin="stated", version_id=None, whole=True)
