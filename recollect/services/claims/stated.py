"""Claims that clients state, and the review of any claim: from a request to a new revision."""

from dataclasses import replace
from uuid import UUID, uuid4

from recollect.errors import Conflict, InvalidInput
from recollect.extraction.claims import Cardinality, ExtractedClaim
from recollect.extraction.comparison import Comparison
from recollect.models.claims import (
    Acceptance,
    Action,
    Claim,
    ClaimInput,
    Correction,
    Review,
    State,
)
from recollect.models.revisions import Revision
from recollect.services.access import Access
from recollect.services.claims.committing import ClaimChange, latest
from recollect.services.claims.comparing import under_lock
from recollect.services.claims.extracting import interpret, reinterpret
from recollect.services.claims.listing import read_claim
from recollect.services.process.runtime import Runtime
from recollect.services.write.screening import refuse_secrets
from recollect.store import brains
from recollect.store.database import Connection

_WORDS = {"subject": "subject", "predicate": "attribute", "value": "value", "positive": "positive"}
_WINDOW = ("valid_from", "valid_to")
_ALLOWED_FROM: dict[Action, tuple[State, ...]] = {
    "accept": ("proposed",),
    "reject": ("proposed", "accepted", "retracted"),
    "retract": ("accepted",),
    "correct": ("proposed", "accepted"),
    "unblock": ("rejected",),
}


def state_claim(runtime: Runtime, access: Access, given: ClaimInput) -> tuple[Claim, bool]:
    """Return the claim, and whether it is new. Stating what already stands changes nothing."""
    access.require_scopes([given.scope])
    refuse_secrets([given.scope, given.author or ""], "the claim")
    triple = given.subject, given.predicate, given.value
    window = given.model_dump(include={*_WINDOW})
    plain = ExtractedClaim(0, 0, *triple, given.positive, **window)
    _refuse_secrets(plain)
    _check_window(plain)
    content = interpret(runtime.extractors.with_id(access.brain.extractor), plain, given.single)

    def state(connection: Connection, locked: Access, comparison: Comparison) -> tuple[UUID, bool]:
        change = ClaimChange(connection, locked, comparison)
        scope = brains.ensure_scopes(connection, access.brain.id, [given.scope])[given.scope]
        claim = Revision(
            id=uuid4(),
            scope_id=scope,
            origin="stated",
            content=content,
            author=given.author or access.member,
            actor=access.member,
            said_at=change.now,
            dated=given.valid_from is not None,
            recorded_at=change.now,
            action="state" if given.state == "accepted" else "propose",
            state=given.state,
            support=[change.resolve(one, scope) for one in given.support],
        )
        if twin := change.twin(claim):
            return twin, False
        change.commit(claim, given.on_conflict)
        return claim.id, True

    claim_id, is_new = under_lock(runtime, access, state)
    return read_claim(runtime, access, claim_id), is_new


def review_claim(
    runtime: Runtime, access: Access, claim_id: UUID, action: Action, review: Review
) -> Claim:
    """Make a claim's next revision, and return it."""

    def reviewable(connection: Connection) -> Revision:
        old = latest(connection, access, claim_id, review.base_revision)
        if old.state not in _ALLOWED_FROM[action] or (action == "unblock" and not old.blocked):
            raise Conflict(f"cannot {action} a claim that is {old.state}", code="wrong_state")
        return old

    # The extractor may be slow, so it works on the claim before the lock is taken.
    with runtime.database.connection(access.brain.id) as connection:
        seen = reviewable(connection)
    edit = review if isinstance(review, Acceptance | Correction) else None
    reworded = edit and _reworded(runtime, access, seen, edit)

    def revise(connection: Connection, locked: Access, comparison: Comparison) -> None:
        change, old = ClaimChange(connection, locked, comparison), reviewable(connection)
        new = replace(
            old,
            revision=old.revision + 1,
            action=action,
            actor=access.member,
            recorded_at=change.now,
        )
        if edit is None:
            state: State = "retracted" if action == "retract" else "rejected"
            change.commit(replace(new, state=state, blocked=action == "reject"), "refuse")
            return
        if reworded:
            # New words need a note of their own. A new window keeps the claim's.
            new = replace(new, content=reworded, origin="stated", version_id=None, whole=True)
        window = edit.model_dump(include={*_WINDOW}, exclude_unset=True)
        new = replace(new, content=replace(new.content, **window))
        _check_window(new.content)
        if action == "accept":
            new = replace(new, state="accepted", said_at=change.now)
        change.commit(new, edit.on_conflict)

    under_lock(runtime, access, revise)
    return read_claim(runtime, access, claim_id)


def _reworded(
    runtime: Runtime, access: Access, claim: Revision, edit: Acceptance | Correction
) -> ExtractedClaim | None:
    """Return a claim with the words of a correction, or None if its words stay as they are."""
    was, given = claim.content, edit.model_dump(include={*_WORDS}, exclude_none=True)
    now = replace(was, **{_WORDS[name]: value for name, value in given.items()})
    if now != was:
        _refuse_secrets(now)
        plain = replace(now, start=0, end=0, clause=None, cardinality=Cardinality.MANY)
        single = was.single if now.attribute == was.attribute else None
        return interpret(runtime.extractors.with_id(access.brain.extractor), plain, single)
    # A proposal has no note, so a change of extractor has passed it by.
    if claim.version_id is None and was.extractor != access.brain.extractor:
        return reinterpret(runtime.extractors.with_id(access.brain.extractor), was)
    return None


def _refuse_secrets(claim: ExtractedClaim) -> None:
    words = [claim.subject, claim.attribute, claim.value, f"{claim.attribute}: {claim.value}"]
    refuse_secrets(words, "the claim")


def _check_window(claim: ExtractedClaim) -> None:
    if claim.valid_from and claim.valid_to and claim.valid_to <= claim.valid_from:
        raise InvalidInput("valid_to: must be after valid_from")
