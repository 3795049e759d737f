"""A LangGraph store. A namespace is a scope, and an item is a source with its value as metadata."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from typing import Any, TypeVar

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from recollect.client.blocking import Client
from recollect.client.options import NewSource
from recollect.errors import Conflict
from recollect.frameworks.namespaces import Namespace, namespace_of, scope_of
from recollect.frameworks.values import as_text, passes
from recollect.models import recall
from recollect.models.base import is_label
from recollect.models.claims import STALE
from recollect.models.sources import SourceSummary

__all__ = ["RecollectStore"]

_Found = TypeVar("_Found", bound=Item)
# These keep the store's items apart from the other sources of a scope.
_KEY_PREFIX, _SEARCHABLE = "langgraph:", "langgraph"
_NO_TEXT = "(a value that is not searched)"
_MOST_RECALLED, _MOST_BYTES = 100, 1_000_000


class RecollectStore(BaseStore):
    """Long-term memory for a graph, in the Brain of a client.

    `fields` are the paths of a value that are searched, by default all. With `erase`, a delete
    is an erasure. With `wait` false, a put returns before its item can be found by a query.
    """

    def __init__(
        self,
        client: Client,
        *,
        fields: Sequence[str] | None = None,
        erase: bool = False,
        wait: bool = True,
    ) -> None:
        self._client, self._fields, self._erase, self._wait = client, fields, erase, wait

    def scope(self, namespace: Namespace) -> str:
        """Return the name of the scope that holds a namespace's items."""
        if not is_label(name := scope_of(namespace)):
            raise InvalidNamespaceError("A namespace needs 1 to 200 characters in all.")
        return name

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run some operations. As in LangGraph's own stores, the reads come before the writes."""
        listed = list(ops)
        results = [self._read(op) for op in listed]
        puts = {(op.namespace, op.key): op for op in listed if isinstance(op, PutOp)}.values()
        sources = [self._source(op, op.value) for op in puts if op.value is not None]
        written = self._client.add(sources, wait=self._wait)
        for op in puts:
            if op.value is None:
                self._delete(op)
        if any(one.outcome == "fenced" for one in written):
            raise Conflict("an item was not stored, since all its text was erased", code="fenced")
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Run some operations on another thread."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return next((_item(one, Item) for one in self._stored(op)), None)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
        return None

    def _stored(self, op: GetOp | PutOp) -> list[SourceSummary]:
        name = scope_of(op.namespace)
        return self._client.sources(scope=name, key=_KEY_PREFIX + op.key) if is_label(name) else []

    def _source(self, op: PutOp, value: Mapping[str, Any]) -> NewSource:
        paths = self._fields if op.index is None else op.index or []
        searched = value
        if paths is not None and "$" not in paths:
            searched = {path: get_text_at_path(dict(value), path) for path in paths}
        text, is_prose = as_text(searched)
        return {
            "text": text or _NO_TEXT,
            # The store's items are compared for changes only where they are sentences.
            "kind": "note" if is_prose else "document",
            "scope": self.scope(op.namespace),
            "key": _KEY_PREFIX + op.key,
            "tags": [_SEARCHABLE] if text else [],
            "metadata": {"value": dict(value)},
        }

    def _delete(self, op: PutOp) -> None:
        for source in self._stored(op):
            if self._erase:
                self._client.forget(source_id=source.id, fence="none")
            else:
                self._client.delete(source.id)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """Return what a recall finds, and then the other items, the last written first."""
        scopes, end = self._scopes_under(op.namespace_prefix), op.offset + op.limit
        query = (op.query or "").strip()
        found: dict[object, SearchItem] = {}
        if query and scopes:
            recalled = self._client.recall(
                query,
                scopes=scopes,
                filter={"tags": [_SEARCHABLE]},
                limit=_MOST_RECALLED if op.filter else min(max(end, 1), _MOST_RECALLED),
                max_bytes=_MOST_BYTES,
            )
            for one in recalled.items:
                found.setdefault(one.source_id, _item(one, SearchItem, score=one.score))

        def others() -> Iterator[SearchItem]:
            listed = [self._client.sources(scope=one, key_prefix=_KEY_PREFIX) for one in scopes]
            for one in sorted(chain(*listed), key=lambda one: one.recorded_at)[::-1]:
                if one.id not in found and not (query and one.status in STALE):
                    yield _item(one, SearchItem)

        wanted = (one for one in chain(found.values(), others()) if passes(one.value, op.filter))
        return [*islice(wanted, op.offset, end)]

    def _scopes_under(self, prefix: Namespace) -> list[str]:
        listed = self._client.scopes(prefix=scope_of(prefix) or None, key_prefix=_KEY_PREFIX)
        return [one.name for one in listed if namespace_of(one.name)[: len(prefix)] == prefix]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((one.path for one in conditions if one.match_type == "prefix"), ())
        held = map(namespace_of, self._scopes_under((*takewhile("*".__ne__, prefix),)))
        matching = {one[: op.max_depth] for one in held if all(_fits(one, c) for c in conditions)}
        return sorted(matching)[op.offset : op.offset + op.limit]


def _fits(namespace: Namespace, condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(condition.path[::step], namespace[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(a in ("*", b) for a, b in pairs)


def _item(source: SourceSummary | recall.Item, kind: type[_Found], **more: float) -> _Found:
    return kind(
        namespace=namespace_of(source.scope),
        key=(source.key or "").removeprefix(_KEY_PREFIX),
        value=source.metadata.get("value", {}),
        created_at=source.recorded_at,
        updated_at=source.recorded_at,
        **more,
    )
