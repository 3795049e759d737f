"""Doing again what the journal holds and a database or an import does not know of."""

from datetime import datetime
from functools import partial
from uuid import UUID, uuid4

from recollect.models.export import Header, origin_alias
from recollect.models.journal import Entry, Order
from recollect.services.access import OWNER
from recollect.services.erasure import executing
from recollect.services.process.journal import Journal
from recollect.store import brains, erasing, fences, keys, receipts
from recollect.store.brains import Brain
from recollect.store.database import Connection, Database
from recollect.store.locks import Locks, across_brains
from recollect.store.wall import EVERY_BRAIN, as_tenant


def replay(database: Database, journal: Journal) -> int:
    """Run before a process serves anything. Returns how many erasures were done again."""
    with database.transaction(EVERY_BRAIN) as connection:
        receipts.lock_journal(connection)
        known = receipts.ids(connection)
        if not known:
            journal.begin()
        journal.require_all(receipts.roots(connection))
        entries = list(journal.entries(skip=known))
        _agree_on_keys(connection, journal, entries)
        living = brains.ids_by_uid(connection)
    redone = 0
    for entry in entries:
        named = [entry.deleted_brain, *entry.lifted, *(order.brain for order in entry.orders)]
        if concerned := [living[uid] for uid in named if uid in living]:
            redone += across_brains(database, EVERY_BRAIN, concerned, partial(_redo, entry))
    return redone


def replay_onto(
    connection: Connection, journal: Journal, brain: Brain, export: Header, made_at: datetime | None
) -> int:
    """Erase from an import what has since been erased from its origins, or from another import."""
    redone, reflected = 0, set(export.past_erasures)
    for entry in journal.entries():
        for order in (one for one in entry.orders if one.id not in reflected):
            if order.brain in export.forebears or _in_an_import_of(order, export, made_at):
                redone += _again(connection, brain, order, order.id, entry.actor)
            elif origin_alias(order.brain) in export.forebears:
                redone += _again_in_one_scope(connection, brain, order, entry.actor)
    return redone


def _in_an_import_of(order: Order, export: Header, made_at: datetime | None) -> bool:
    """Whether an erasure was made in a Brain that came from this export, or from a later one.

    An export that is newer than that Brain comes from one where nothing was erased.
    """
    if order.imported_at is None or not {*export.forebears[-1:]} & {*order.forebears}:
        return False
    return made_at is None or made_at <= order.imported_at


def _agree_on_keys(connection: Connection, journal: Journal, entries: list[Entry]) -> None:
    """Revoke what the journal has revoked, and journal what only the database has."""
    revoked = {key for entry in entries for key in entry.revoked_keys}
    withdrawn = {grant for entry in entries for grant in entry.withdrawn_grants}
    keys.revoke_again(connection, revoked, withdrawn)
    missing = Entry(
        id=uuid4(),
        actor=OWNER,
        revoked_keys=[*keys.revoked(connection) - revoked],
        withdrawn_grants=[*keys.withdrawn(connection) - withdrawn],
    )
    if missing.revoked_keys or missing.withdrawn_grants:
        journal.append(missing, "revoked keys could come back")


def _redo(entry: Entry, connection: Connection, _: Locks) -> bool:
    """Another process may have finished the entry while this one waited for the locks."""
    redone = False
    if entry.deleted_brain and (brain := brains.by_uid(connection, entry.deleted_brain)):
        brains.delete(connection, brain.id)
        redone = True
    for uid, lifted in entry.lifted.items():
        if brain := brains.by_uid(connection, uid):
            fences.lift_again(connection, brain.id, lifted)
    for order in entry.orders:
        brain = brains.by_uid(connection, order.brain)
        if brain and not receipts.exists(connection, brain.id, order.id):
            _again(connection, brain, order, entry.id, entry.actor)
            redone = True
    return redone


def _again(
    connection: Connection,
    brain: Brain,
    order: Order,
    root: UUID,
    actor: str,
    secret: bytes | None = None,
) -> bool:
    """Whether anything was left to erase."""
    done = executing.remove(connection, brain, order, secret=secret)
    executing.record_receipt(connection, brain, order, done, root, actor)
    return bool(done.touched or done.claims)


def _again_in_one_scope(connection: Connection, brain: Brain, order: Order, actor: str) -> bool:
    """A scope's export lacks its Brain's key, so an order is followed by what it took.

    Once that Brain and its key are gone, a source that was only cut has to go whole.
    """
    took = order.outcome
    erased, cut = (
        [*erasing.existing(connection, brain.id, ids)] for ids in (took.erased, took.rewritten)
    )
    claims = [*erasing.existing_claims(connection, brain.id, took.claims)]
    if not (erased or cut or claims):
        return False
    with as_tenant(connection, EVERY_BRAIN):
        origin = brains.by_uid(connection, order.brain)
    narrowed = Order(
        **order.model_dump(include={"id", "brain", "target", "author"}),
        sources=erased if origin else erased + cut,
        claims=claims,
        cut=order.cut,
        within=cut if origin else [],
        receipt_scopes=[],
    )
    return _again(connection, brain, narrowed, order.id, actor, origin.secret if origin else None)
