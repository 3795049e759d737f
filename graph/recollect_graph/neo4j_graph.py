"""The graph in a Neo4j server, which several processes and installations may share."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import neo4j

from recollect.errors import Unavailable
from recollect.models.graph import (
    START,
    Change,
    EntityPassages,
    Mark,
    Neighbourhood,
    PassageNode,
    Size,
    Successor,
    View,
)
from recollect_graph import cypher
from recollect_graph.neo4j_driver import Locate, connect, translated

_BEFORE_PING_S, _PING_S, _BUSY_S, _REST_S = 0.15, 0.65, 10.0, 2.0
# A mark that no log knows, so that a clear which was cut short starts again.
_CLEARING = Mark(-1, "clearing")


class Neo4jGraph:
    name = "neo4j"
    shared = True
    change_size = 1000

    def __init__(self, url: str, installation: str, locate: Locate | None = None) -> None:
        self._driver, self._database = connect(url, locate)
        self._installation = installation
        self._readers = ThreadPoolExecutor(48, thread_name_prefix="neo4j")
        self._preparing = threading.Lock()
        self._prepared = False
        self._rest_until = 0.0

    def prepare(self) -> None:
        """Create the constraints and have the traversal planned, which is slow the first time.

        Done again after any failure, since the server may have restarted or been wiped.
        """
        with self._preparing:
            if self._prepared:
                return
            with self._session() as session:
                for statement in cypher.SCHEMA:
                    session.run(statement).consume()
                session.run(cypher.AROUND, self._around(View(0), [0], 1)).consume()
                session.run(cypher.SUCCESSORS, self._view(View(0)), claims=["0"]).consume()
            self._prepared = True

    def mark(self, brain: int) -> Mark:
        return _mark(self._read(cypher.MARK, {"brain": self._key(brain)}))

    def marks(self) -> dict[int, Mark]:
        prefix = f"{self._installation}/"
        records = self._read(cypher.MARKS, {"prefix": prefix})
        return {int(record["brain"].removeprefix(prefix)): _mark([record]) for record in records}

    def apply(self, brain: int, change: Change) -> bool:
        key = self._key(brain)
        with self._locked(key) as (transaction, mark):
            if mark != change.since:
                return False
            for query, name, values in _steps(_without_unchanged(transaction, key, change)):
                if values:
                    transaction.run(query, {"brain": key, name: values})
            transaction.run(cypher.SET_MARK, change.until._asdict(), brain=key)
        return True

    def clear(self, brain: int) -> None:
        key = self._key(brain)
        while True:
            with self._locked(key) as (transaction, _):
                ids = transaction.run(cypher.SOME_PASSAGES, brain=key).value()
                if not ids:
                    transaction.run(cypher.DELETE_THE_REST, brain=key)
                    return
                transaction.run(cypher.REMOVE_PASSAGES, brain=key, ids=ids)
                transaction.run(cypher.SET_MARK, _CLEARING._asdict(), brain=key)

    def around(self, view: View, entities: Sequence[int], hub: int) -> Neighbourhood:
        (record,) = self._read(cypher.AROUND, self._around(view, entities, hub))
        found = [
            EntityPassages(
                id_, sorted(about or ()), sorted(mentions or ()), is_hub=mentions is None
            )
            for id_, about, mentions in record["around"]
        ]
        return Neighbourhood(_mark([record]), sorted(found, key=lambda one: one.entity))

    def successors(self, view: View, claims: Sequence[str]) -> list[Successor]:
        params = {**self._view(view), "claims": list(claims)}
        records = self._read(cypher.SUCCESSORS, params)
        return sorted(Successor(*record) for record in records)

    def count_nodes(self, brain: int, passages: Sequence[int], claims: Sequence[str]) -> int:
        params = {"brain": self._key(brain), "passages": list(passages), "claims": list(claims)}
        return int(self._read(cypher.HOLDS, params)[0].value())

    def size(self, view: View) -> Size:
        (record,) = self._read(cypher.SIZE, self._view(view))
        return Size(*record)

    def close(self) -> None:
        self._readers.shutdown(wait=False, cancel_futures=True)
        self._driver.close()

    def _key(self, brain: int) -> str:
        return f"{self._installation}/{brain}"

    def _view(self, view: View) -> dict[str, Any]:
        return {"brain": self._key(view.brain), "scopes": view.scopes, "history": view.history}

    def _around(self, view: View, entities: Sequence[int], hub: int) -> dict[str, Any]:
        return {**self._view(view), "entities": sorted(set(entities)), "past_hub": hub + 1}

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        try:
            with translated(), self._driver.session(database=self._database) as session:
                yield session
        except Unavailable:
            self._prepared = False
            raise

    @contextmanager
    def _locked(self, key: str) -> Iterator[tuple[neo4j.Transaction, Mark]]:
        self.prepare()
        with self._session() as session, session.begin_transaction(timeout=60) as transaction:
            yield transaction, _mark(list(transaction.run(cypher.LOCK_MARK, brain=key)))

    def _read(self, query: str, params: dict[str, Any]) -> list[neo4j.Record]:
        """Give up within a second on a server that hangs, but wait for one that is only busy.

        A server that hangs trips none of the driver's timeouts in time. One that is planning a
        query afresh is slow too, but still answers a ping.
        """

        def run() -> list[neo4j.Record]:
            self.prepare()
            return self._run(query, params)

        if time.monotonic() >= self._rest_until:
            answer = self._readers.submit(run)
            if not wait([answer], _BEFORE_PING_S).done:
                ping = self._readers.submit(self._run, cypher.PING, {})
                if wait([answer, ping], _PING_S, FIRST_COMPLETED).done:
                    wait([answer], _BUSY_S if ping.done() and not ping.exception() else 0)
                ping.cancel()
            if answer.done():
                return answer.result()
            # Let the next reads fail at once, until this one ends or a little time has passed.
            self._rest_until = time.monotonic() + _REST_S
            if not answer.cancel():
                answer.add_done_callback(lambda _: setattr(self, "_rest_until", 0.0))
        raise Unavailable("Neo4j did not answer in time", code="graph_down")

    def _run(self, query: str, params: dict[str, Any]) -> list[neo4j.Record]:
        with self._session() as session:
            return list(session.run(query, params))


def _without_unchanged(transaction: neo4j.Transaction, key: str, change: Change) -> Change:
    """Leave out the passages that are already stored just so, as all are in a rebuild.

    Neo4j gives a reader no snapshot, so it can miss a node that is deleted and created again.
    """
    if not change.passages:
        return change
    ids = [*{node.id for node in change.passages}.difference(change.removed)]
    records = transaction.run(cypher.STORED_PASSAGES, brain=key, ids=ids)
    stored = {_content(PassageNode(**record.data())) for record in records}
    return replace(change, passages=[one for one in change.passages if _content(one) not in stored])


def _content(node: PassageNode) -> tuple[object, ...]:
    edges = (frozenset(some) for some in (node.about, node.mentions, node.claims))
    return node.id, node.scope, node.live, *edges


def _steps(change: Change) -> list[tuple[str, str, list[Any]]]:
    """Each statement of a change, with the name and values of its parameter."""
    passages = change.passages
    linked = [claim for claim in change.claims if claim.supersedes or claim.contradicts]
    entities = {entity for node in passages for entity in (*node.about, *node.mentions)}
    claims = {claim for node in passages for claim in node.claims}
    claims.update(id_ for one in linked for id_ in (one.id, *one.supersedes, *one.contradicts))
    return [
        (cypher.REMOVE_PASSAGES, "ids", [*change.removed, *(node.id for node in passages)]),
        (cypher.UNLINK_CLAIMS, "ids", [claim.id for claim in change.claims]),
        (cypher.ADD_ENTITIES, "ids", list(entities)),
        (cypher.ADD_CLAIMS, "ids", list(claims)),
        (cypher.ADD_PASSAGES, "passages", [vars(node) for node in passages]),
        (cypher.LINK_CLAIMS, "claims", [vars(claim) for claim in linked]),
    ]


def _mark(records: Sequence[neo4j.Record]) -> Mark:
    if not records or records[0]["seq"] is None:
        return START
    return Mark(records[0]["seq"], records[0]["stamp"])
