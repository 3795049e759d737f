"""What is known about a subject over time, and the latest claims and decisions of a Brain."""

from collections.abc import Sequence
from uuid import UUID

from recollect.models.base import Page, PageQuery
from recollect.models.browsing import Moment, Ruling
from recollect.models.claims import Claim
from recollect.models.recall import RecallRequest
from recollect.models.sources import Source
from recollect.services.access import Access
from recollect.services.claims.listing import explained, read_claim
from recollect.services.cursors import paged, position_from_end
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import recall
from recollect.store import claim_views, timelines
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.text.hashing import Hasher
from recollect.text.names import name_key

_DECISIONS_EACH = 5
_FOUND = 30


def latest_claims(runtime: Runtime, access: Access, query: PageQuery) -> Page[Claim]:
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        ids, after = timelines.latest_claims(connection, visible, before, query.limit)
        return paged((_in_order(connection, visible, ids), after))


def claims_of_version(runtime: Runtime, access: Access, source: Source) -> Page[Claim]:
    """The first few, in reading order."""
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        ids, after = timelines.claims_of(connection, visible, source.id, source.version, _FOUND)
        return paged((_in_order(connection, visible, ids), after))


def find_claims(runtime: Runtime, access: Access, words: str) -> list[Claim]:
    """Those whose subject has this name, then those of the passages that the words recall."""
    found = recall(runtime, access, RecallRequest(query=words, mode="history"))
    subject = Hasher(access.brain.secret).entity(name_key(words))
    with runtime.database.connection(access.brain.id) as connection:
        visible, start = access.visible(connection), position_from_end(None)
        ids, _ = timelines.claims_about(connection, visible, subject, start, _FOUND)
        ids += [claim.id for item in found.items for claim in item.claims]
        return _in_order(connection, visible, [*dict.fromkeys(ids)][:_FOUND])


def latest_rulings(runtime: Runtime, access: Access, query: PageQuery) -> Page[Ruling]:
    before = position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        found, after = timelines.latest_decisions(connection, visible, before, query.limit)
        return paged((_rulings(connection, visible, found), after))


def timeline(
    runtime: Runtime, access: Access, claim_id: UUID, query: PageQuery
) -> tuple[Claim, Page[Moment]]:
    """A claim, and all claims about its subject from the latest back."""
    claim, before = read_claim(runtime, access, claim_id), position_from_end(query.cursor)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        subject = timelines.subject_of(connection, visible, claim_id)
        ids, after = timelines.claims_about(connection, visible, subject, before, query.limit)
        claims = _in_order(connection, visible, ids)
    return claim, paged((moments_of(runtime, access, claims), after))


def moments_of(runtime: Runtime, access: Access, claims: Sequence[Claim]) -> list[Moment]:
    """Return claims that the caller has been shown, each with the latest decisions on it."""
    ids = [one.id for one in claims]
    with runtime.database.connection(access.brain.id) as connection:
        decided = timelines.decisions_on(connection, access.brain.id, ids, _DECISIONS_EACH)
        rulings = _rulings(connection, access.visible(connection), decided)
    shown = {one.decision.id for one in rulings}
    orphaned = (one for one in decided if one.id not in shown and not one.ended_at)
    lost = {one.loser for one in orphaned if one.kind != "disputes"}
    return [
        Moment(
            claim=one,
            rulings=[r for r in rulings if one.id in (r.winner.id, r.loser.id)],
            lost_to_erased=one.id in lost,
        )
        for one in claims
    ]


def _in_order(connection: Connection, visible: Visible, ids: Sequence[UUID]) -> list[Claim]:
    claims = {claim.id: claim for claim in claim_views.by_ids(connection, visible, ids)}
    return [claims[id_] for id_ in ids if id_ in claims]


def _rulings(
    connection: Connection, visible: Visible, decided: Sequence[timelines.Decided]
) -> list[Ruling]:
    """A decision outlives an erased claim, and is then left out."""
    ids = {id_ for one in decided for id_ in (one.winner, one.loser)}
    claims = {claim.id: claim for claim in claim_views.by_ids(connection, visible, ids)}
    return [
        Ruling(
            decision=explained(one),
            winner=claims[one.winner],
            loser=claims[one.loser],
            open=one.open,
        )
        for one in decided
        if one.winner in claims and one.loser in claims
    ]
