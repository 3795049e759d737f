"""Reading claims, their history and the open disputes."""

from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

from recollect.errors import NotFound
from recollect.models.base import Page, PageQuery
from recollect.models.claims import AsOf, Claim, ClaimQuery, DecisionInfo, Dispute, History
from recollect.models.decisions import EXPLANATIONS
from recollect.services.access import Access
from recollect.services.claims.disputes import open_disputes
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import claim_views, decisions
from recollect.store.database import Connection
from recollect.text.hashing import Hasher
from recollect.text.names import name_key

_LONGEST_TIMELINE = 200


def read_claim(
    runtime: Runtime, access: Access, claim_id: UUID, as_of: AsOf | None = None
) -> Claim:
    with runtime.database.connection(access.brain.id) as connection:
        found = claim_views.by_id(connection, access.visible(connection), claim_id, as_of)
    if found is None:
        raise NotFound("there is no such claim", code="claim_not_found")
    return found


def list_claims(runtime: Runtime, access: Access, query: ClaimQuery) -> Page[Claim]:
    hasher = Hasher(access.brain.secret)
    subject = None if query.subject is None else hasher.entity(name_key(query.subject))
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection, None if query.scope is None else [query.scope])
        return paged(
            claim_views.listing(connection, visible, query, subject, position(query.cursor))
        )


def claim_history(runtime: Runtime, access: Access, claim_id: UUID) -> History:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        if not claim_views.by_ids(connection, visible, [claim_id]):
            raise NotFound("there is no such claim", code="claim_not_found")
        ids, tying = _tied_to(connection, access.brain.id, claim_id)
        return History(
            revisions=claim_views.revisions(connection, visible, claim_id),
            timeline=claim_views.by_ids(connection, visible, ids),
            decisions=[explained(one) for one in tying],
        )


def list_disputes(runtime: Runtime, access: Access, query: PageQuery) -> Page[Dispute]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        found, after = open_disputes(connection, visible, position(query.cursor), query.limit)
        ids = {id_ for one in found for id_ in one.claims}
        claims = {claim.id: claim for claim in claim_views.by_ids(connection, visible, ids)}
    disputes = [
        Dispute(
            id=one.first.group,
            reason=one.first.reason,
            explanation=EXPLANATIONS[one.first.reason],
            claims=_in_order(one.claims, claims),
        )
        for one in found
    ]
    return paged((disputes, after))


def _in_order(ids: Sequence[UUID], claims: Mapping[UUID, Claim]) -> list[Claim]:
    """Return two claims as they came in, and more as they were said.

    One that was erased since its dispute was read is left out.
    """
    found = [claims[id_] for id_ in ids if id_ in claims]
    return found if len(found) <= 2 else sorted(found, key=lambda claim: claim.said_at)


def explained(decision: DecisionInfo) -> DecisionInfo:
    return decision.model_copy(update={"explanation": EXPLANATIONS[decision.reason]})


def _tied_to(
    connection: Connection, brain: int, claim_id: UUID
) -> tuple[Collection[UUID], Sequence[DecisionInfo]]:
    """The claims that decisions tie to one, nearest first up to a limit, and those decisions."""
    ids = {claim_id}
    while True:
        tying = decisions.involving(connection, brain, ids)
        reached = ids | {id_ for one in tying for id_ in (one.winner, one.loser)}
        if reached == ids or len(reached) > _LONGEST_TIMELINE:
            return reached, tying
        ids = reached
