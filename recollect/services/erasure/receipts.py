"""Reading receipts."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from recollect.errors import NotFound, Unavailable
from recollect.models.base import Page, PageQuery
from recollect.models.erasure import Receipt
from recollect.services.access import Access
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import graph_log, receipts
from recollect.store.database import Connection
from recollect.store.receipts import ReceiptReader, StoredReceipt
from recollect.store.wall import EVERY_BRAIN, as_tenant
from recollect.text.hashing import Hasher


def read_receipt(runtime: Runtime, access: Access, erasure: UUID) -> Receipt:
    """Postgres confirms by its commit. The graph confirms by its mark, whenever it gets there."""
    with runtime.database.connection(access.brain.id) as connection:
        family = family_of(connection, access, erasure)
        try:
            marks = {one.brain_id: runtime.graph.mark(one.brain_id) for one in family}
        except Unavailable as error:
            return receipt_from(family, {}).model_copy(update={"warnings": [str(error)]})
        with as_tenant(connection, EVERY_BRAIN):
            reached = {b: m.seq for b, m in marks.items() if graph_log.knows(connection, b, m)}
    return receipt_from(family, reached)


def list_receipts(runtime: Runtime, access: Access, query: PageQuery) -> Page[Receipt]:
    with runtime.database.connection(access.brain.id) as connection:
        visible = reader(connection, access)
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
        **own.model_dump(include={"target", "erased", "rewritten", "leftovers", "actor", "at"}),
        id=None if reached is None else own.id,
        status="preview" if reached is None else "complete" if complete else "pending",
        complete=complete,
        stores=stores,
        counts=own.counts.model_copy(update={"copies": copied}),
    )


def reader(connection: Connection, access: Access) -> ReceiptReader:
    """A key's scopes go by their hashed names too, since an erased scope has lost its name."""
    hashed = [*map(Hasher(access.brain.secret).entity, access.scopes or ())]
    return ReceiptReader(access.visible(connection), hashed)


def family_of(connection: Connection, access: Access, erasure: UUID) -> list[StoredReceipt]:
    """Return an erasure's receipt, then those of the Brains that held copies."""
    own = receipts.by_id(connection, reader(connection, access), erasure)
    if own is None:
        raise NotFound("there is no such erasure", code="erasure_not_found")
    copies = [] if own.imported else receipts.family(connection, erasure)
    return [own, *(one for one in copies if one.id != erasure)]
