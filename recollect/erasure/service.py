"""Erasing, from a request to its receipt."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from recollect.access import Access
from recollect.erasure import executing
from recollect.erasure.cutting import distinctive_sentences, texts_of
from recollect.erasure.executing import Done
from recollect.erasure.fingerprints import Fingerprinter, Print, tokens
from recollect.erasure.orders import Entry, Order
from recollect.erasure.receipts import read_receipt, receipt_from
from recollect.errors import InvalidInput, NotFound
from recollect.models.erasure import ErasureRequest, Receipt, Target
from recollect.runtime import Runtime
from recollect.store import brains, claim_views, claims, erasing, receipts, shares, sources
from recollect.store.brains import Brain
from recollect.store.database import Connection, announce_erasure
from recollect.store.wall import reaching
from recollect.text.hashing import Hasher

_GRAPH_WAIT_S = 5.0


@dataclass(frozen=True)
class _Wish:
    """What is to go from one Brain, still in words."""

    target: Target
    sources: list[UUID] = field(default_factory=list)
    claims: list[UUID] = field(default_factory=list)
    scope: str | None = None
    cut: list[str] = field(default_factory=list)
    within: list[UUID] | None = None
    sentences: list[str] = field(default_factory=list)
    """To fence, besides those of the sources, unless something that survives holds them."""


class _Preview(Exception):
    """Rolls a dry run back."""


def erase(runtime: Runtime, access: Access, request: ErasureRequest) -> Receipt:
    """A dry run does everything and rolls it back, so that its counts are exact."""
    with suppress(_Preview), runtime.database.transaction(access.brain.id) as connection:
        shares.lock_lineages(connection)
        brains.lock(connection, access.brain.id)
        wish = _wish(runtime, connection, access, request)
        entry = Entry(id=uuid4(), actor=access.member)
        done = _carry_out(connection, access.brain, wish, entry, access.scopes)
        for brain, copy_wish in _for_copies(connection, access.brain.id, wish, done):
            with reaching(connection, brain.id):
                brains.lock(connection, brain.id)
                _carry_out(connection, brain, copy_wish, entry, None)
        warnings = _names_that_stay(connection, access, request.text)
        if request.dry_run:
            preview = receipt_from(receipts.family(connection, entry.id), None)
            raise _Preview
        # Before the commit: an entry without its erasure is carried out at the next start.
        runtime.journal.append(entry)
        announce_erasure(connection)
    if request.dry_run:
        return preview.model_copy(update={"warnings": warnings})
    runtime.forget()
    receipt = _once_confirmed(runtime, access, entry.id)
    return receipt.model_copy(update={"warnings": [*receipt.warnings, *warnings]})


def delete_brain(runtime: Runtime, access: Access) -> None:
    """Copies that it shared stay where they are, as other Brains' own."""
    access.require_whole_brain("deleting a Brain")
    with runtime.database.transaction(access.brain.id) as connection:
        shares.lock_lineages(connection)
        brains.lock(connection, access.brain.id)
        brains.delete(connection, access.brain.id)
        runtime.journal.append(
            Entry(id=uuid4(), actor=access.member, deleted_brain=access.brain.uid)
        )
        announce_erasure(connection)


def _once_confirmed(runtime: Runtime, access: Access, erasure: UUID) -> Receipt:
    """Wait a moment for the graph, unless it is down."""
    deadline = time.monotonic() + _GRAPH_WAIT_S
    while True:
        receipt = read_receipt(runtime, access, erasure)
        if receipt.complete or receipt.warnings or time.monotonic() > deadline:
            return receipt
        time.sleep(0.01)


def _wish(
    runtime: Runtime, connection: Connection, access: Access, request: ErasureRequest
) -> _Wish:
    visible = access.visible(connection)
    if request.text is not None:
        access.require_whole_brain("erasing a value")
        if not tokens(request.text) or len(request.text) > runtime.settings.max_query_chars:
            raise InvalidInput("text: needs a letter or digit, and may be as long as a query")
        return _Wish("text", cut=[request.text])
    if request.scope is not None:
        scopes = access.scope_ids(connection, [request.scope])
        if not scopes:
            raise NotFound("there is no such scope", code="scope_not_found")
        members = erasing.sources_in(connection, visible.brain, list(scopes.values()))
        return _Wish("scope", sources=list(members), scope=request.scope)

    id_ = request.source_id or request.claim_id
    target: Target = "source" if request.source_id else "claim"
    assert id_ is not None
    if erasing.tombstone(connection, visible, id_, target):
        return _Wish(target)
    if request.source_id and sources.read(connection, visible, id_, None):
        return _Wish("source", sources=[id_])
    if request.claim_id and claim_views.revisions(connection, visible, id_):
        return _wish_for_claim(connection, access, id_)
    raise NotFound(f"there is no such {target}", code=f"{target}_not_found")


def _wish_for_claim(connection: Connection, access: Access, claim_id: UUID) -> _Wish:
    """Its own words are cut from its source. A clause that says more keeps the rest."""
    brain = access.brain.id
    cut, within, said = [], [], []
    for claim in claims.revisions(connection, brain, [claim_id]):
        if claim.origin == "stated" or claim.source_id is None or claim.version_id is None:
            continue
        versions = erasing.versions(connection, brain, [claim.source_id])
        (text,) = [version.source.text for version in versions if version.id == claim.version_id]
        ours = claim.statement
        others = claims.revisions(
            connection, brain, erasing.claims_of(connection, brain, [claim.version_id])
        )
        shared = any(
            o.id != claim_id and o.statement.clause_start == ours.clause_start for o in others
        )
        said.append(text[ours.clause_start : ours.clause_end])
        cut.append(text[ours.start : ours.end] if shared else said[-1])
        within.append(claim.source_id)
    notes = list(erasing.notes_of(connection, brain, [claim_id]))
    return _Wish("claim", notes, [claim_id], cut=cut, within=within, sentences=said)


def _carry_out(
    connection: Connection, brain: Brain, wish: _Wish, entry: Entry, key_scopes: list[str] | None
) -> Done:
    printer, hasher = Fingerprinter(brain.secret), Hasher(brain.secret)
    texts = [v.source.text for v in erasing.versions(connection, brain.id, wish.sources)]
    said = {one for text in (*texts, *wish.sentences) for one in distinctive_sentences(text)}
    order = Order(
        id=uuid4() if entry.orders else entry.id,
        brain=brain.uid,
        target=wish.target,
        sources=wish.sources,
        claims=wish.claims,
        scope=None if wish.scope is None else hasher.entity(wish.scope),
        cut=[one for one in map(printer.of, wish.cut) if one],
        within=wish.within,
        # A key that is limited to some scopes cannot fence the others.
        fence_scopes=None if key_scopes is None else [hasher.entity(name) for name in key_scopes],
    )
    done = executing.remove(connection, brain, order, wish.cut)
    order.fences = _held_by_no_survivor(connection, brain.id, printer, sorted(said))
    order.fences += order.cut if wish.target == "text" else []
    executing.record(connection, brain, order, done, entry.id, entry.actor)
    entry.orders.append(order)
    return done


def _held_by_no_survivor(
    connection: Connection, brain: int, printer: Fingerprinter, sentences: Sequence[str]
) -> list[Print]:
    prints = {one for one in map(printer.of, sentences) if one}
    finder = printer.finder(prints)
    for version in executing.versions_holding(connection, brain, None, sentences) if prints else ():
        prints -= {one for text in texts_of(version.source) for one, _ in finder.occurrences(text)}
    return sorted(prints)


def _for_copies(
    connection: Connection, brain: int, wish: _Wish, done: Done
) -> Iterator[tuple[Brain, _Wish]]:
    whole: dict[int, list[UUID]] = defaultdict(list)
    part: dict[int, list[UUID]] = defaultdict(list)
    for original, copy_brain, copy in shares.copies(
        connection, brain, done.erased | done.rewritten
    ):
        (whole if original in done.erased else part)[copy_brain].append(copy)
    for id_ in sorted(whole.keys() | part.keys()):
        with reaching(connection, id_):
            other = brains.by_id(connection, id_)
        if other:
            copies = _Wish(
                wish.target, whole[id_], cut=wish.cut, within=part[id_], sentences=wish.sentences
            )
            yield other, copies


def _names_that_stay(connection: Connection, access: Access, text: str | None) -> list[str]:
    printer = Fingerprinter(access.brain.secret)
    finder = printer.finder(filter(None, [printer.of(text or "")]))
    names = brains.all_scopes(connection, access.brain.id) if text else {}
    held = any(map(finder.spans, [access.brain.name, *names]))
    return ["the name of the Brain or of a scope holds this value, and stays"] if held else []
