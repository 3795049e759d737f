"""Erasing, from a request to its receipt."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from uuid import UUID, uuid4

from recollect.models.erasure import ErasureRequest, FenceReach, Receipt
from recollect.models.journal import Entry, NewFence, Order, Outcome
from recollect.services.access import Access
from recollect.services.erasure import executing, notices, sentence_fences
from recollect.services.erasure.executing import Effects
from recollect.services.erasure.planning import Plan, fence_reach, plan_of
from recollect.services.erasure.receipts import read_receipt, receipt_from
from recollect.services.process.runtime import Runtime
from recollect.store import brains, erasing, receipts, shares, transfer
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.locks import Locks, across_brains
from recollect.store.notices import announce_erasure
from recollect.store.wall import EVERY_BRAIN, as_tenant
from recollect.text.fingerprints.leftovers import WideSearch
from recollect.text.fingerprints.matching import Fingerprints
from recollect.text.hashing import Hasher

_GRAPH_WAIT_S = 5.0


class _Preview(Exception):
    """Rolls a dry run back."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


def erase(runtime: Runtime, access: Access, request: ErasureRequest) -> Receipt:
    """Erase what a request names, here and in each Brain with a copy, and return the receipt.

    A dry run does everything and rolls it back, so that its counts are exact.
    """
    reach, erasure = fence_reach(access, request), uuid4()

    def work(connection: Connection, locks: Locks) -> list[str]:
        locked = access.locked(connection)
        plan = plan_of(connection, locked, request, runtime.settings)
        gone_before = erasing.tombstones_in(connection, locked.brain.id, plan.scope)
        entry = Entry(id=erasure, actor=access.member)
        effects = _carry_out(connection, locked.brain, plan, reach, entry)
        copies = _lock_copies(connection, locks, locked.brain, {*gone_before, *effects.touched})
        for brain, copy_plan in _plans_for_copies(connection, plan, effects, copies):
            with as_tenant(connection, brain.id):
                _carry_out(connection, brain, copy_plan, _copy_reach(reach), entry)
        warnings = list(notices.what_stays(connection, locked, request, effects))
        if request.dry_run:
            raise _Preview(
                _with_warnings(receipt_from(receipts.family(connection, erasure), None), warnings)
            )
        # Before the commit: an entry without its erasure is carried out at the next start.
        runtime.journal.append(entry)
        for order in entry.orders:
            announce_erasure(connection, order.brain)
        return warnings

    try:
        warnings = across_brains(runtime.database, access.brain.id, [access.brain.id], work)
    except _Preview as preview:
        return preview.receipt
    runtime.forget(access.brain.uid)
    return _with_warnings(_await_receipt(runtime, access, erasure), warnings)


def delete_brain(runtime: Runtime, access: Access) -> None:
    """Delete a Brain. Copies that it shared stay where they are, as other Brains' own."""
    access.require_whole_brain("deleting a Brain")
    with runtime.database.transaction(access.brain.id) as connection:
        brains.lock(connection, access.brain.id)
        with as_tenant(connection, EVERY_BRAIN):
            shares.lock_lineages(connection, access.brain.id)
        brains.delete(connection, access.brain.id)
        runtime.journal.append(
            Entry(id=uuid4(), actor=access.member, deleted_brain=access.brain.uid)
        )
        announce_erasure(connection, access.brain.uid)


def _with_warnings(receipt: Receipt, warnings: list[str]) -> Receipt:
    return receipt.model_copy(update={"warnings": [*receipt.warnings, *warnings]})


def _await_receipt(runtime: Runtime, access: Access, erasure: UUID) -> Receipt:
    """Return the receipt once the graph has caught up, is down, or has taken too long."""
    deadline = time.monotonic() + _GRAPH_WAIT_S
    while True:
        receipt = read_receipt(runtime, access, erasure)
        if receipt.complete or receipt.warnings or time.monotonic() > deadline:
            return receipt
        time.sleep(0.01)


def _carry_out(
    connection: Connection, brain: Brain, plan: Plan, reach: FenceReach, entry: Entry
) -> Effects:
    """Turn a plan into an order, carry it out in one Brain, and add it to the journal entry."""
    order = _order(connection, brain, plan, uuid4() if plan.is_copy else entry.id)
    # In a Brain that holds a copy, fencing the value itself would bar words that are its own.
    by_value = plan.target == "text" and not plan.is_copy
    sentences = {}
    if reach != "none" and not by_value:
        sentences = sentence_fences.to_be_erased(connection, brain, order, plan.clauses)
    effects = executing.remove(connection, brain, order, plan.cut, known_scope=plan.scope)
    if by_value:
        order.fenced = _value_fences(connection, brain, order, reach, effects)
    else:
        everywhere = reach == "brain"
        order.fenced = sentence_fences.fences_for(
            connection, brain, sentences, everywhere=everywhere
        )
    order.outcome = Outcome(
        erased=[*effects.erased], rewritten=[*effects.rewritten], claims=[*effects.claims]
    )
    executing.record_receipt(connection, brain, order, effects, entry.id, entry.actor)
    entry.orders.append(order)
    return effects


def _order(connection: Connection, brain: Brain, plan: Plan, id_: UUID) -> Order:
    """Return a plan with ids, hashes and fingerprints in place of its words."""
    maker, hasher = Fingerprints(brain.secret), Hasher(brain.secret)
    spelt = maker.of_value if plan.target == "text" else maker.of_tokens
    sought = plan.cut[0] if plan.target == "text" else plan.author
    scope = None if plan.scope is None else hasher.entity(plan.scope)
    forebears, imported_at = transfer.origin(connection, brain.id)
    return Order(
        id=id_,
        brain=brain.uid,
        target=plan.target,
        sources=plan.sources,
        claims=plan.claims,
        scope=None if plan.is_copy else scope,
        emptied_scope=scope if plan.is_copy else None,
        author=plan.author and maker.of_author(plan.author),
        cut=[one for text in plan.cut for one in spelt(text)],
        within=plan.within,
        probes=WideSearch.of(brain.secret, sought).probes if sought and not plan.is_copy else [],
        receipt_scopes=[hasher.entity(name) for name in plan.receipt_scopes],
        forebears=forebears,
        imported_at=imported_at,
    )


def _value_fences(
    connection: Connection, brain: Brain, order: Order, reach: FenceReach, effects: Effects
) -> list[NewFence]:
    if reach == "brain":
        return [NewFence(fingerprints=order.cut, scopes=None)]
    if reach == "none" or not effects.scopes:
        return []
    names = [
        n for n, id_ in brains.all_scopes(connection, brain.id).items() if id_ in effects.scopes
    ]
    return [
        NewFence(fingerprints=order.cut, scopes=sorted(map(Hasher(brain.secret).entity, names)))
    ]


def _copy_reach(reach: FenceReach) -> FenceReach:
    """Sharing a source gives no power over the rest of the other Brain."""
    return "none" if reach == "none" else "scope"


def _lock_copies(
    connection: Connection, locks: Locks, brain: Brain, sources: set[UUID]
) -> list[tuple[UUID, int, UUID]]:
    """Return the copies of some sources once their Brains are locked, so that no more appear."""
    while True:
        found = shares.copies(connection, brain.id, sources)
        holders = {holder for _, holder, _ in found}
        if holders <= locks.held:
            return found
        locks.add(holders)


def _plans_for_copies(
    connection: Connection, plan: Plan, effects: Effects, copies: list[tuple[UUID, int, UUID]]
) -> Iterator[tuple[Brain, Plan]]:
    whole: dict[int, list[UUID]] = defaultdict(list)
    part: dict[int, list[UUID]] = defaultdict(list)
    for original, holder, copy in copies:
        (part if original in effects.rewritten else whole)[holder].append(copy)
    for id_ in sorted(whole.keys() | part.keys()):
        with as_tenant(connection, id_):
            other = brains.by_id(connection, id_)
            scopes = erasing.scopes_of(connection, id_, whole[id_] + part[id_])
        if other:
            theirs = replace(plan, sources=whole[id_], claims=[], within=part[id_])
            yield other, replace(theirs, receipt_scopes=scopes, is_copy=True)
