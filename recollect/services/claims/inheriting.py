"""Handing what people decided about a claim on to the same claim in its source's next version."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from recollect.extraction.claims import ExtractedClaim
from recollect.models.decisions import Decision, Recorded
from recollect.models.revisions import Revision
from recollect.reconciliation.groups import parties_of
from recollect.services.claims.matching import outside
from recollect.store import claims, decisions, reading
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.reading import PassageToRead
from recollect.text.words import words


@dataclass(frozen=True)
class Predecessor:
    """A claim in an earlier version, with something on record that the rules would not repeat."""

    claim: Revision
    """Its last revision in that version."""
    clause: str
    """The words of its clause."""


def predecessors(
    connection: Connection, brain: int, versions: Collection[int]
) -> dict[int, list[Predecessor]]:
    """Return the predecessors for each of these versions, newest first."""
    found = reading.protected_before(connection, brain, versions)
    loaded = claims.revisions(connection, brain, {one.claim_id for one in found}) if found else []
    last = {(one.id, one.version_id): one for one in loaded}
    by_version = defaultdict(list)
    for one in found:
        by_version[one.successor].append(
            Predecessor(last[one.claim_id, one.version_id], one.clause)
        )
    return by_version


def find_heirs(
    passage: PassageToRead,
    read: Sequence[ExtractedClaim],
    earlier: Sequence[Predecessor],
    extractor: str,
) -> tuple[list[ExtractedClaim], dict[ExtractedClaim, Revision]]:
    """Return a passage's claims, and the predecessor of each that has one.

    A predecessor that this extractor has never found is carried over as it is, if its words are.
    """
    heirs: dict[ExtractedClaim, Revision] = {}
    carried: list[ExtractedClaim] = []
    for one in earlier:
        old = one.claim.content
        was = _identity(old, one.clause, old.clause_span[0])
        same = [
            new for new in [*read, *carried] if _identity(new, passage.text, passage.start) == was
        ]
        at = passage.text.find(one.clause)
        if not same and at >= 0 and old.extractor != extractor:
            same = [old.shifted(passage.start + at - old.clause_span[0])]
            carried += same
        for new in same:
            heirs.setdefault(new, one.claim)
    kept = {*outside(read, carried), *heirs}
    return [new for new in [*read, *carried] if new in kept], heirs


def inherit(connection: Connection, brain: Brain, heir: Revision, old: Revision) -> None:
    """Give a stored claim its predecessor's review and lasting decisions. Needs the lock."""
    _inherit_review(connection, brain, heir, old)
    lasting = decisions.lasting(connection, brain.id, [old.id])
    ids = {id_ for one in lasting for id_ in (one.winner, one.loser)}
    parties = {one.id: one for one in claims.revisions(connection, brain.id, ids)}
    for original in _distinct(lasting, old.id, parties):
        at = max(heir.recorded_at, original.recorded_at)
        copies = [(copy, at) for copy in _copies(original, str(old.id), str(heir.id))]
        made = decisions.add(connection, brain.id, heir.scope_id, copies, original.decided_by)
        if original.undone_by:
            decisions.end(connection, brain.id, made, at, original.undone_by)


def _identity(claim: ExtractedClaim, text: str, offset: int) -> tuple[object, ...]:
    """Return what stays the same when a source is edited elsewhere. `text` starts at `offset`."""
    wording = [word.folded for word in words(text[claim.start - offset : claim.end - offset])]
    return wording, claim.subject, claim.attribute, claim.value, claim.positive, claim.section


def _inherit_review(connection: Connection, brain: Brain, heir: Revision, old: Revision) -> None:
    if old.corrected or old.state != "accepted":
        # A block stays with the old claim alone, so that there is only one to lift.
        since = old.replaced_at or old.recorded_at
        taken_back = Decision("retracts", str(old.id), str(heir.id), "reviewed", since)
        actor = claims.reviewer(connection, brain.id, old)
        known = max(heir.recorded_at, since)
        decisions.add(connection, brain.id, heir.scope_id, [(taken_back, known)], actor)
    elif old.reviewed:
        content = replace(
            heir.content, valid_from=old.content.valid_from, valid_to=old.content.valid_to
        )
        known = max(heir.recorded_at, old.recorded_at)
        review = replace(heir, revision=2, action=old.action, actor=old.actor, recorded_at=known)
        claims.add(connection, brain, [replace(review, content=content)])


def _distinct(
    lasting: Sequence[Recorded], claim: UUID, parties: dict[UUID, Revision]
) -> Collection[Recorded]:
    """Of the decisions against several versions of one other claim, keep the newest."""
    newest = {}
    for one in lasting:
        other = parties.get(one.loser if one.winner == claim else one.winner)
        fact = other and (other.source_id, other.content.subject, other.content.value)
        # A dispute's decision may stand for a whole group, so each is kept.
        against = one.id if one.kind == "disputes" else fact or (one.winner, one.loser)
        newest[one.kind, one.winner == claim, one.undone_by is None, against] = one
    return newest.values()


def _copies(original: Recorded, old: str, heir: str) -> Iterator[Decision]:
    """Yield the decision that puts an heir where its predecessor stood, if that is to last."""
    plain = original.renewed()
    by_people = original.undone_by or (original.decided_by and not original.ended_at)
    if original.kind == "disputes":
        for party in parties_of(original.plain) if original.undone_by else ():
            if party.claim == old:
                rival = plain.loser if plain.winner == old else plain.winner
                joining = replace(plain, winner=heir, loser=rival, part_of=str(original.group))
                yield replace(joining, side=party.side, compatible=party.compatible)
    elif by_people or (plain.loser == old and not original.ended_at):
        winner, loser = (heir if id_ == old else id_ for id_ in (plain.winner, plain.loser))
        yield replace(plain, winner=winner, loser=loser)
