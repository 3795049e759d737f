"""Asking each store again whether an erasure holds."""

from contextlib import suppress
from uuid import UUID

from recollect.errors import InvalidInput, Unavailable
from recollect.models.erasure import Traces, Verification
from recollect.models.graph import View
from recollect.services.access import Access
from recollect.services.erasure import scanning
from recollect.services.erasure.executing import receipt_view
from recollect.services.erasure.receipts import family_of
from recollect.services.process.runtime import Runtime
from recollect.services.write.cutting import texts_of
from recollect.store import erasing, fences, receipts
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.receipts import StoredReceipt
from recollect.text import names
from recollect.text.fingerprints.leftovers import WideSearch
from recollect.text.fingerprints.matching import Finder, Fingerprints
from recollect.text.hashing import Hasher
from recollect.text.words import terms

_ANY_SIZE = 2**30


def verify(runtime: Runtime, access: Access, erasure: UUID, text: str | None) -> Verification:
    """Ask the stores directly, past the eligibility rule that would hide a leftover."""
    if text is not None:
        access.require_whole_brain("looking for a text")
    if text is not None and len(text) > runtime.settings.max_query_chars:
        raise InvalidInput("text: is longer than a query may be", code="query_too_long")
    brain, traces = access.brain, None
    with runtime.database.connection(brain.id) as connection:
        own, *copies = family_of(connection, access, erasure)
        remaining = _remaining(runtime, connection, own)
        leftovers, proposals = _leftovers(connection, brain, own)
        if text is not None:
            holders = _holders(connection, brain, text)
            leftovers.update(holders)
            traces = _traces(runtime, connection, brain, text, len(holders))
        remaining |= {"text": len(leftovers), "proposals": proposals}
        elsewhere = [n for one in copies for n in _remaining(runtime, connection, one).values()]
        remaining["copies"] = None if None in elsewhere else sum(filter(None, elsewhere))
    clean = set(remaining.values()) == {0}
    return Verification(
        clean=clean, remaining=remaining, leftovers=sorted(leftovers), traces=traces
    )


def _remaining(
    runtime: Runtime, connection: Connection, one: StoredReceipt
) -> dict[str, int | None]:
    found: dict[str, int | None] = {**receipts.rows_left(connection, one), "graph": None}
    with suppress(Unavailable):
        claims = map(str, receipts.unlinked_claims(connection, one))
        found["graph"] = runtime.graph.count_nodes(one.brain_id, one.passage_ids, [*claims])
    return found


def _leftovers(connection: Connection, brain: Brain, own: StoredReceipt) -> tuple[set[UUID], int]:
    """Return the sources that seem to hold what was erased, and how many proposed claims do.

    The erasure searched every source, so only those that it found and newer ones are read again.
    """
    search, everything = WideSearch(brain.secret, own.probes), Visible(brain.id)
    if own.target == "author":
        visible = receipt_view(connection, brain, own.scopes)
        return scanning.by_namesakes(connection, visible, search) if own.probes else set(), 0
    if not own.probes:
        fenced = fences.of_erasure(connection, brain.id, own.id)
        finder = Finder(Fingerprints(brain.secret), fenced)
        versions = erasing.versions(connection, everything, own.rewritten if fenced else ())
        return {v.source_id for v in versions if any(map(finder.spans, texts_of(v.source)))}, 0
    doubtful = {*own.rewritten, *own.leftovers}
    doubtful |= erasing.written_since(connection, brain.id, own.at)
    versions = erasing.versions(connection, everything, doubtful)
    holders = {one.source_id for one in versions if scanning.holds(one.source, search)}
    return holders, sum(map(search.finds, erasing.words_without_source(connection, brain.id)))


def _holders(connection: Connection, brain: Brain, text: str) -> list[UUID]:
    """Return the source of each version that holds a text, by the cut or the wide search."""
    maker, search = Fingerprints(brain.secret), WideSearch.of(brain.secret, text)
    finder = Finder(maker, maker.of_value(text))
    return [
        one.source_id
        for one in scanning.versions_holding(connection, Visible(brain.id), None, [text])
        if scanning.holds(one.source, search) or any(map(finder.spans, texts_of(one.source)))
    ]


def _traces(
    runtime: Runtime, connection: Connection, brain: Brain, text: str, versions: int
) -> Traces:
    hasher, vector = Hasher(brain.secret), None
    # An erased value is never sent to a provider.
    if not (runtime.embedders.space(brain.space_id).remote or runtime.embedder_problem(brain)):
        vector = runtime.embedders.query(brain.id, brain.space_id, text).vector
    entities = [hasher.entity(key) for key in names.mentions(text)]
    return Traces(
        versions=versions,
        postings=receipts.holding_terms(connection, brain.id, {*map(hasher.term, terms(text))}),
        nearest_cosine=None if vector is None else receipts.nearest(connection, brain, vector),
        entities=len(
            runtime.graph.around(View(brain.id, history=True), entities, _ANY_SIZE).entities
        ),
    )
