"""Carrying out an order in one Brain, inside the caller's transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from recollect.models.erasure import Removed
from recollect.models.journal import Order
from recollect.models.revisions import Revision
from recollect.services.erasure import claims as cut_claims
from recollect.services.erasure import scanning
from recollect.services.erasure.rewriting import Rewrite
from recollect.services.write.cutting import blanked, cut_source, is_blank
from recollect.services.write.documents import index_references
from recollect.services.write.gate import index_jobs
from recollect.services.write.versioning import digests
from recollect.store import (
    audit,
    brains,
    claims,
    documents,
    erasing,
    fences,
    graph_log,
    jobs,
    proposals,
    reading,
    receipts,
    replacements,
)
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.erasing import StoredVersion
from recollect.text.fingerprints.leftovers import WideSearch
from recollect.text.fingerprints.matching import Finder, Fingerprints
from recollect.text.fingerprints.tokens import MARKER
from recollect.text.hashing import Hasher


@dataclass
class Effects:
    """What an order has done so far. `erased`, `rewritten` and `leftovers` are sources."""

    counts: Removed = field(default_factory=Removed)
    erased: set[UUID] = field(default_factory=set)
    rewritten: set[UUID] = field(default_factory=set)
    leftovers: set[UUID] = field(default_factory=set)
    claims: set[UUID] = field(default_factory=set)
    passages: list[int] = field(default_factory=list)
    scopes: set[int] = field(default_factory=set)

    @property
    def touched(self) -> set[UUID]:
        return self.erased | self.rewritten


def rewrite_of(version: StoredVersion, order: Order, finder: Finder) -> Rewrite | None:
    """Return what an order makes of one version, or None if it leaves it as it is."""
    old = version.source
    if order.author and version.speaker and finder.maker.of_author(version.speaker) == order.author:
        new, spans = blanked(old), [(0, len(old.text))]
    else:
        new, spans = cut_source(old, finder), finder.spans(old.text)
    return None if new == old else Rewrite(version, new, spans)


def remove(
    connection: Connection,
    brain: Brain,
    order: Order,
    known_texts: Sequence[str] = (),
    secret: bytes | None = None,
    known_scope: str | None = None,
) -> Effects:
    """Take what an order names out of every table. Needs the Brain's lock.

    `known_texts` are the texts to cut, and `known_scope` the name of the order's scope, if they are
    known. `secret` is the key of the order's fingerprints, if it is not the Brain's own.
    """
    finder = Finder(Fingerprints(secret or brain.secret), order.cut)
    effects = Effects(erased=set(order.sources), claims=set(order.claims))
    rewrites = _find_rewrites(connection, brain, order, finder, known_texts, effects)
    scopes = scopes_named(connection, brain, [order.scope], known_scope)
    effects.erased |= _left_blank(connection, brain.id, rewrites)
    effects.erased |= erasing.sources_in(connection, brain.id, scopes)
    effects.claims |= erasing.claims_in(connection, brain.id, scopes)
    found = _claims_concerned(connection, brain.id, order, finder, rewrites, known_texts, effects)
    effects.erased |= erasing.notes_of(connection, brain.id, effects.claims)
    effects.erased = erasing.existing(connection, brain.id, effects.erased)

    rewrites = {
        id_: one for id_, one in rewrites.items() if one.version.source_id not in effects.erased
    }
    effects.rewritten = {one.version.source_id for one in rewrites.values()}
    effects.leftovers -= effects.erased
    effects.scopes = {*scopes, *(one.version.scope_id for one in rewrites.values())}
    erased_versions = erasing.version_ids(connection, brain.id, effects.erased)
    read = reading.starts_read(connection, brain.id, [*erased_versions, *rewrites])
    # Text that was read may have left probes, even if a later reading found no claims in it.
    had_claims = (
        read or found or effects.claims or erasing.claims_of(connection, brain.id, erased_versions)
    )
    effects.passages, derived = erasing.drop_derived(
        connection, brain.id, [*erased_versions, *rewrites]
    )
    replacements.end_overruled_decisions(connection, brain.id, erased_versions)
    unlinked = _cut_claims(connection, brain, order, found, rewrites, erased_versions, effects)
    effects.scopes |= erasing.drop_sources(connection, brain.id, order.id, effects.erased)
    _rewrite(connection, brain, rewrites, read)
    index_references(
        connection, brain, documents.referring_among(connection, brain.id, effects.rewritten)
    )
    proposals.drop_readings(connection, brain.id, effects.rewritten)
    erasing.drop_support(connection, brain.id, effects.touched)
    emptied = scopes_named(connection, brain, [order.emptied_scope], known_scope)
    erasing.unname_empty_scopes(connection, brain.id, scopes + emptied)
    if had_claims:
        concerned = effects.scopes | {claim.scope_id for claim in found}
        claims.rebuild_lookups(connection, brain.id, [*concerned])
    tied = erasing.tied(connection, brain.id, unlinked)
    graph_log.append(connection, brain.id, effects.passages, tied, effects.scopes)
    effects.counts = Removed(
        **derived,
        sources=len(effects.erased),
        versions=len(erased_versions),
        rewritten_versions=len(rewrites),
        claims=len(effects.claims),
        graph_nodes=len(effects.passages) + derived["entities"] + len(effects.claims),
    )
    return effects


def record_receipt(
    connection: Connection, brain: Brain, order: Order, effects: Effects, root: UUID, actor: str
) -> None:
    """Put up the order's fences, and write its receipt and audit events."""
    effects.counts.fences = fences.add(connection, brain.id, order.id, order.all_fences)
    if order.target == "author" and order.probes:
        visible = receipt_view(connection, brain, order.receipt_scopes)
        search = WideSearch(brain.secret, order.probes)
        effects.leftovers = scanning.by_namesakes(connection, visible, search)
    receipts.add(
        connection,
        receipts.NewReceipt(
            brain.id,
            order.id,
            root,
            order.target,
            actor,
            effects.counts,
            scopes=order.receipt_scopes,
            scope_ids=[*effects.scopes],
            erased=sorted(effects.erased),
            rewritten=sorted(effects.rewritten),
            leftovers=sorted(effects.leftovers),
            claim_ids=[*effects.claims],
            passage_ids=effects.passages,
            probes=order.model_dump(mode="json", include={"probes"})["probes"],
        ),
    )
    # A key for one scope must not learn whether an erasure across the Brain reached any other.
    across = order.target == "text" or order.receipt_scopes == []
    for scope in [None] if across or not effects.scopes else sorted(effects.scopes):
        audit.record(connection, brain.id, actor, f"{order.target}.erased", [order.id], scope)


def scopes_named(
    connection: Connection, brain: Brain, hashed: Sequence[int | None], known: str | None = None
) -> list[int]:
    """Return the ids of the scopes with these hashed names. `known` spares hashing every name."""
    wanted, hasher = set(hashed) - {None}, Hasher(brain.secret)
    if not wanted:
        return []
    if known is None:
        names = brains.all_scopes(connection, brain.id)
    else:
        names = brains.scope_ids(connection, brain.id, [known])
    return [id_ for name, id_ in names.items() if hasher.entity(name) in wanted]


def receipt_view(connection: Connection, brain: Brain, scopes: list[int] | None) -> Visible:
    """Return what every key that may read a receipt with these hashed scopes can see."""
    return Visible(brain.id, scopes_named(connection, brain, scopes) if scopes else None)


def _find_rewrites(
    connection: Connection,
    brain: Brain,
    order: Order,
    finder: Finder,
    known_texts: Sequence[str],
    effects: Effects,
) -> dict[int, Rewrite]:
    """Return the rewrites by version, and note in `effects` where a value would be left over."""
    if not (order.cut or order.author):
        return {}
    probes = order.probes if order.target == "text" else []
    search = WideSearch(brain.secret, probes, known_texts[0] if probes and known_texts else None)
    rewrites = {}
    for version in scanning.versions_holding(
        connection, Visible(brain.id), order.within, known_texts
    ):
        if rewrite := rewrite_of(version, order, finder):
            rewrites[version.id] = rewrite
        if probes and scanning.holds(rewrite.source if rewrite else version.source, search):
            effects.leftovers.add(version.source_id)
    return rewrites


def _left_blank(connection: Connection, brain: int, rewrites: Mapping[int, Rewrite]) -> set[UUID]:
    """Return the sources of which no version has any text left."""
    blank = {id_: r.version.source_id for id_, r in rewrites.items() if is_blank(r.source.text)}
    return set(blank.values()) - erasing.with_other_text(connection, brain, blank)


def _claims_concerned(
    connection: Connection,
    brain: int,
    order: Order,
    finder: Finder,
    rewrites: Mapping[int, Rewrite],
    known_texts: Sequence[str],
    effects: Effects,
) -> list[Revision]:
    """Return the revisions that may change, and add those that hold cut text to `effects`."""
    everywhere = bool(order.cut) and order.within is None
    ids = erasing.claims_of(connection, brain, [*rewrites], unplaced=everywhere)
    values = known_texts if order.target == "text" else ()
    found = []
    for stored in claims.revisions(connection, brain, ids | {*order.claims}, erased_too=True):
        rewrite = rewrites.get(stored.version_id or 0)
        claim = cut_claims.without_author(stored, finder, order.id)
        if not claim.erased and cut_claims.holds(claim, rewrite, finder, values):
            effects.claims.add(claim.id)
        found.append((claim, claim is not stored or rewrite is not None))
    return [claim for claim, changed in found if changed or claim.id in effects.claims]


def _cut_claims(
    connection: Connection,
    brain: Brain,
    order: Order,
    found: Sequence[Revision],
    rewrites: Mapping[int, Rewrite],
    erased_versions: list[int],
    effects: Effects,
) -> set[UUID]:
    """Erase the claims in `effects` and move the rest. Return those whose graph edges changed."""
    surviving = [one for one in found if one.source_id not in effects.erased]
    in_text = {one.id for one in surviving if one.id in effects.claims and one.version_id}
    # A claim that is erased by its id, and was still true, has no status worth keeping.
    fallen = erasing.stale(connection, brain.id, in_text) if order.target == "claim" else in_text
    changed = []
    for claim in surviving:
        rewrite = rewrites.get(claim.version_id or 0)
        if claim.id in fallen or claim.erased:
            by_author = order.author and rewrite
            claim = cut_claims.wordless(claim, MARKER if by_author else claim.author)
        if claim.version_id or claim.id not in effects.claims:
            changed.append(claim)
    claims.rewrite(connection, brain, [*cut_claims.placed(changed, in_text - fallen, rewrites)])
    dropped = erasing.drop_claims(connection, brain.id, order.id, effects.claims, erased_versions)
    effects.claims, effects.scopes = dropped.erased, effects.scopes | dropped.scopes
    return dropped.unlinked


def _rewrite(
    connection: Connection,
    brain: Brain,
    rewrites: Mapping[int, Rewrite],
    read: Mapping[int, tuple[set[int], str]],
) -> None:
    """Store the cut versions, and queue them to be indexed again.

    What was read for claims is not read again, since a cut text may seem to say more.
    """
    for id_, one in rewrites.items():
        new = digests(one.source, one.version.written_by, brain.secret)
        erasing.rewrite(connection, brain.id, id_, one.source, new.content, new.details, new.note)
        if one.source.key != one.version.source.key:
            erasing.rekey(connection, brain.id, one.version.source_id, one.source.key, new.key)
        if id_ in read:
            old_starts, extractor = read[id_]
            starts = [start for start, _ in one.made_only_of(old_starts)]
            reading.mark_starts_read(connection, brain.id, id_, starts, extractor)
    texts = [(id_, one.version.scope_id, one.source.text) for id_, one in rewrites.items()]
    jobs.enqueue(connection, brain.id, index_jobs(texts))
