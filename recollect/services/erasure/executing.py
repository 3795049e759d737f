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
class Done:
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
    hints: Sequence[str] = (),
    secret: bytes | None = None,
) -> Done:
    """Take what an order names out of every table. Needs the Brain's lock.

    `hints` are the texts to cut, if they are known. `secret` is the key of the order's
    fingerprints, if it is not the Brain's own.
    """
    finder = Finder(Fingerprints(secret or brain.secret), order.cut)
    done = Done(erased=set(order.sources), claims=set(order.claims))
    rewrites = _search(connection, brain, order, finder, hints, done)
    scopes = scopes_named(connection, brain, [order.scope])
    done.erased |= _left_blank(connection, brain.id, rewrites)
    done.erased |= erasing.sources_in(connection, brain.id, scopes)
    done.claims |= erasing.claims_in(connection, brain.id, scopes)
    found = _claims_concerned(connection, brain.id, order, finder, rewrites, hints, done)
    done.erased |= erasing.notes_of(connection, brain.id, done.claims)
    done.erased = erasing.existing(connection, brain.id, done.erased)

    rewrites = {
        id_: one for id_, one in rewrites.items() if one.version.source_id not in done.erased
    }
    done.rewritten = {one.version.source_id for one in rewrites.values()}
    done.leftovers -= done.erased
    done.scopes = {*scopes, *(one.version.scope_id for one in rewrites.values())}
    whole = erasing.version_ids(connection, brain.id, done.erased)
    read = reading.starts_read(connection, brain.id, [*whole, *rewrites])
    # Text that was read may have left probes, even if a later reading found no claims in it.
    had_claims = read or found or done.claims or erasing.claims_of(connection, brain.id, whole)
    done.passages, derived = erasing.drop_derived(connection, brain.id, [*whole, *rewrites])
    replacements.end_overruled_decisions(connection, brain.id, whole)
    unlinked = _cut_claims(connection, brain, order, found, rewrites, whole, done)
    done.scopes |= erasing.drop_sources(connection, brain.id, order.id, done.erased)
    _rewrite(connection, brain, rewrites, read)
    index_references(
        connection, brain, documents.referring_among(connection, brain.id, done.rewritten)
    )
    erasing.drop_support(connection, brain.id, done.touched)
    emptied = scopes_named(connection, brain, [order.emptied_scope])
    erasing.unname_empty_scopes(connection, brain.id, scopes + emptied)
    if had_claims:
        concerned = done.scopes | {claim.scope_id for claim in found}
        claims.rebuild_lookups(connection, brain.id, [*concerned])
    tied = erasing.tied(connection, brain.id, unlinked)
    graph_log.append(connection, brain.id, done.passages, tied, done.scopes)
    done.counts = Removed(
        **derived,
        sources=len(done.erased),
        versions=len(whole),
        rewritten_versions=len(rewrites),
        claims=len(done.claims),
        graph_nodes=len(done.passages) + derived["entities"] + len(done.claims),
    )
    return done


def record(
    connection: Connection, brain: Brain, order: Order, done: Done, root: UUID, actor: str
) -> None:
    """Put up the order's fences, and write its receipt and audit events."""
    done.counts.fences = fences.add(connection, brain.id, order.id, order.all_fences)
    if order.target == "author" and order.probes:
        visible = receipt_view(connection, brain, order.receipt_scopes)
        search = WideSearch(brain.secret, order.probes)
        done.leftovers = scanning.by_namesakes(connection, visible, search)
    receipts.add(
        connection,
        receipts.NewReceipt(
            brain.id,
            order.id,
            root,
            order.target,
            actor,
            done.counts,
            scopes=order.receipt_scopes,
            scope_ids=[*done.scopes],
            erased=sorted(done.erased),
            rewritten=sorted(done.rewritten),
            leftovers=sorted(done.leftovers),
            claim_ids=[*done.claims],
            passage_ids=done.passages,
            probes=order.model_dump(mode="json", include={"probes"})["probes"],
        ),
    )
    # A key for one scope must not learn whether an erasure across the Brain reached any other.
    across = order.target == "text" or order.receipt_scopes == []
    for scope in [None] if across or not done.scopes else sorted(done.scopes):
        audit.record(connection, brain.id, actor, f"{order.target}.erased", [order.id], scope)


def scopes_named(connection: Connection, brain: Brain, hashed: Sequence[int | None]) -> list[int]:
    """Return the ids of the scopes that have these hashed names."""
    wanted, hasher = set(hashed) - {None}, Hasher(brain.secret)
    names = brains.all_scopes(connection, brain.id) if wanted else {}
    return [id_ for name, id_ in names.items() if hasher.entity(name) in wanted]


def receipt_view(connection: Connection, brain: Brain, scopes: list[int] | None) -> Visible:
    """Return what every key that may read a receipt with these hashed scopes can see."""
    return Visible(brain.id, scopes_named(connection, brain, scopes) if scopes else None)


def _search(
    connection: Connection,
    brain: Brain,
    order: Order,
    finder: Finder,
    hints: Sequence[str],
    done: Done,
) -> dict[int, Rewrite]:
    """Return the rewrites by version, and note in `done` where a value would be left over."""
    if not (order.cut or order.author):
        return {}
    probes = order.probes if order.target == "text" else []
    search = WideSearch(brain.secret, probes, hints[0] if probes and hints else None)
    rewrites = {}
    for version in scanning.versions_holding(connection, Visible(brain.id), order.within, hints):
        if rewrite := rewrite_of(version, order, finder):
            rewrites[version.id] = rewrite
        if probes and scanning.holds(rewrite.source if rewrite else version.source, search):
            done.leftovers.add(version.source_id)
    return rewrites


def _left_blank(connection: Connection, brain: int, rewrites: Mapping[int, Rewrite]) -> set[UUID]:
    """The sources of which no version has any text left."""
    blank = {id_: r.version.source_id for id_, r in rewrites.items() if is_blank(r.source.text)}
    return set(blank.values()) - erasing.with_other_text(connection, brain, blank)


def _claims_concerned(
    connection: Connection,
    brain: int,
    order: Order,
    finder: Finder,
    rewrites: Mapping[int, Rewrite],
    hints: Sequence[str],
    done: Done,
) -> list[Revision]:
    """Return the revisions that may change, and add the claims that hold what is cut to `done`."""
    everywhere = bool(order.cut) and order.within is None
    ids = erasing.claims_of(connection, brain, [*rewrites], unplaced=everywhere)
    values = hints if order.target == "text" else ()
    found = []
    for stored in claims.revisions(connection, brain, ids | {*order.claims}, erased_too=True):
        rewrite = rewrites.get(stored.version_id or 0)
        claim = cut_claims.without_author(stored, finder, order.id)
        if not claim.erased and cut_claims.holds(claim, rewrite, finder, values):
            done.claims.add(claim.id)
        found.append((claim, claim is not stored or rewrite is not None))
    return [claim for claim, changed in found if changed or claim.id in done.claims]


def _cut_claims(
    connection: Connection,
    brain: Brain,
    order: Order,
    found: Sequence[Revision],
    rewrites: Mapping[int, Rewrite],
    whole: list[int],
    done: Done,
) -> set[UUID]:
    """Erase the claims in `done` and move the rest. Return those whose graph edges have changed."""
    surviving = [one for one in found if one.source_id not in done.erased]
    in_text = {one.id for one in surviving if one.id in done.claims and one.version_id}
    # A claim that is erased by its id, and was still true, has no status worth keeping.
    fallen = erasing.stale(connection, brain.id, in_text) if order.target == "claim" else in_text
    changed = []
    for claim in surviving:
        rewrite = rewrites.get(claim.version_id or 0)
        if claim.id in fallen or claim.erased:
            by_author = order.author and rewrite
            claim = cut_claims.wordless(claim, MARKER if by_author else claim.author)
        if claim.version_id or claim.id not in done.claims:
            changed.append(claim)
    claims.rewrite(connection, brain, [*cut_claims.placed(changed, in_text - fallen, rewrites)])
    dropped = erasing.drop_claims(connection, brain.id, order.id, done.claims, whole)
    done.claims, done.scopes = dropped.erased, done.scopes | dropped.scopes
    return dropped.unlinked


def _rewrite(
    connection: Connection,
    brain: Brain,
    rewrites: Mapping[int, Rewrite],
    read: Mapping[int, tuple[set[int], str]],
) -> None:
    """What was read for claims is not read again, since a cut text may seem to say more."""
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
