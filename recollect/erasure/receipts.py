"""Receipts, and asking each store again whether an erasure holds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from uuid import UUID

from recollect.access import Access
from recollect.erasure.cutting import texts_of
from recollect.erasure.executing import versions_holding
from recollect.erasure.fingerprints import Fingerprinter, Print
from recollect.errors import InvalidInput, NotFound, Unavailable
from recollect.graph import View
from recollect.models.base import Page, PageQuery
from recollect.models.erasure import Receipt, Traces, Verification
from recollect.paging import paged, position
from recollect.runtime import Runtime
from recollect.store import fences, graph_log, receipts
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.receipts import StoredReceipt
from recollect.store.wall import EVERY_BRAIN, reaching
from recollect.text import names
from recollect.text.hashing import Hasher
from recollect.text.words import terms

_ANY_SIZE = 2**30


def read_receipt(runtime: Runtime, access: Access, erasure: UUID) -> Receipt:
    """Postgres confirms by its commit. The graph confirms by its mark, whenever it gets there."""
    with runtime.database.connection(access.brain.id) as connection:
        family = _family(connection, access, erasure)
        try:
            marks = {one.brain_id: runtime.graph.mark(one.brain_id) for one in family}
        except Unavailable as error:
            return receipt_from(family, {}).model_copy(update={"warnings": [str(error)]})
        with reaching(connection, EVERY_BRAIN):
            reached = {b: m.seq for b, m in marks.items() if graph_log.knows(connection, b, m)}
    return receipt_from(family, reached)


def list_receipts(runtime: Runtime, access: Access, query: PageQuery) -> Page[Receipt]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection)
        found, after = receipts.listing(connection, visible, position(query.cursor), query.limit)
    return paged(([read_receipt(runtime, access, one.id) for one in found], after))


def receipt_from(family: Sequence[StoredReceipt], reached: Mapping[int, int] | None) -> Receipt:
    """`family` is an erasure, then those of its copies. `reached` is None for a dry run."""
    own, *copies = family
    confirmed = [reached is not None and reached.get(r.brain_id, -1) >= r.graph_seq for r in family]
    stores = {"postgres": reached is not None, "graph": confirmed[0]}
    stores["copies"] = reached is not None and all(confirmed[1:])
    copied = sum(len(one.erased) + len(one.rewritten) for one in copies)
    complete = all(stores.values())
    return Receipt(
        **own.model_dump(include={"target", "erased", "rewritten", "actor", "at"}),
        id=None if reached is None else own.id,
        status="preview" if reached is None else "complete" if complete else "pending",
        complete=complete,
        stores=stores,
        counts=own.counts.model_copy(update={"copies": copied}),
    )


def verify(runtime: Runtime, access: Access, erasure: UUID, text: str | None) -> Verification:
    """Asks the stores directly, past the eligibility rule that would hide a leftover."""
    if text is not None:
        access.require_whole_brain("looking for a text")
    if text is not None and len(text) > runtime.settings.max_query_chars:
        raise InvalidInput("text: is longer than a query may be", code="query_too_long")
    with runtime.database.connection(access.brain.id) as connection:
        own, *copies = _family(connection, access, erasure)
        remaining = _remaining(runtime, connection, own)
        fenced = fences.of_erasure(connection, own.brain_id, own.id)
        remaining["text"] = _holding(connection, access.brain, fenced, [], own.rewritten)
        elsewhere = [n for one in copies for n in _remaining(runtime, connection, one).values()]
        remaining["copies"] = None if None in elsewhere else sum(filter(None, elsewhere))
        traces = None if text is None else _traces(runtime, connection, access.brain, text)
    return Verification(clean=set(remaining.values()) == {0}, remaining=remaining, traces=traces)


def _family(connection: Connection, access: Access, erasure: UUID) -> list[StoredReceipt]:
    own = receipts.by_id(connection, access.visible(connection), erasure)
    if own is None:
        raise NotFound("there is no such erasure", code="erasure_not_found")
    copies = [] if own.imported else receipts.family(connection, erasure)
    return [own, *(one for one in copies if one.id != erasure)]


def _remaining(
    runtime: Runtime, connection: Connection, one: StoredReceipt
) -> dict[str, int | None]:
    found: dict[str, int | None] = {**receipts.leftovers(connection, one), "graph": None}
    with suppress(Unavailable):
        found["graph"] = runtime.graph.holds(
            one.brain_id, one.passage_ids, [*map(str, one.claim_ids)]
        )
    return found


def _holding(
    connection: Connection,
    brain: Brain,
    prints: list[Print],
    hints: list[str],
    within: list[UUID] | None,
) -> int:
    finder = Fingerprinter(brain.secret).finder(prints)
    versions = versions_holding(connection, brain.id, within, hints) if prints else ()
    return sum(any(map(finder.spans, texts_of(version.source))) for version in versions)


def _traces(runtime: Runtime, connection: Connection, brain: Brain, text: str) -> Traces:
    hasher = Hasher(brain.secret)
    prints = list(filter(None, [Fingerprinter(brain.secret).of(text)]))
    vector = None
    # An erased value is never sent to a provider.
    if not (runtime.embedders.space(brain.space_id).remote or runtime.embedder_problem(brain)):
        vector = runtime.embedders.query(brain.id, brain.space_id, text).vector
    entities = [hasher.entity(key) for key in names.mentions(text)]
    return Traces(
        versions=_holding(connection, brain, prints, [text], None),
        postings=receipts.holding_terms(connection, brain.id, {*map(hasher.term, terms(text))}),
        nearest_cosine=None if vector is None else receipts.nearest(connection, brain, vector),
        entities=len(
            runtime.graph.around(View(brain.id, history=True), [], entities, _ANY_SIZE).hoods
        ),
    )
