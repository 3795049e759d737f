"""Carrying out the journalled erasures that a database or an import does not know of."""

from uuid import UUID

from recollect.erasure import executing
from recollect.erasure.journal import Journal
from recollect.erasure.orders import Entry, Order
from recollect.store import brains, receipts, shares
from recollect.store.brains import Brain
from recollect.store.database import Connection, Database
from recollect.store.wall import EVERY_BRAIN
from recollect.transfer.records import Header


def replay(database: Database, journal: Journal) -> int:
    """Run before a process serves anything. Returns how many erasures were done again."""
    with database.transaction(EVERY_BRAIN) as connection:
        shares.lock_lineages(connection)
        known = receipts.ids(connection)
        if not known:
            journal.begin()
        journal.require_all(receipts.roots(connection))
        return sum(_redo(connection, entry, known) for entry in journal.entries(skip=known))


def replay_onto(connection: Connection, journal: Journal, brain: Brain, export: Header) -> int:
    """Erase from an import what has since been erased from the Brains that it comes from."""
    redone = 0
    for entry in journal.entries():
        for order in entry.orders:
            if order.brain in export.forebears and order.id not in export.past_erasures:
                redone += _again(connection, brain, order, order.id, entry.actor)
    return redone


def _redo(connection: Connection, entry: Entry, known: set[UUID]) -> bool:
    redone = False
    if entry.deleted_brain and (brain := brains.by_uid(connection, entry.deleted_brain)):
        brains.delete(connection, brain.id)
        redone = True
    for order in entry.orders:
        if order.id not in known and (brain := brains.by_uid(connection, order.brain)):
            brains.lock(connection, brain.id)
            _again(connection, brain, order, entry.id, entry.actor)
            redone = True
    return redone


def _again(connection: Connection, brain: Brain, order: Order, root: UUID, actor: str) -> bool:
    """Whether anything was left to erase."""
    done = executing.remove(connection, brain, order)
    executing.record(connection, brain, order, done, root, actor)
    return bool(done.erased or done.rewritten or done.claims)
