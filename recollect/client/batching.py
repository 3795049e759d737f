"""Writing any number of sources in requests that a server takes."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from uuid import uuid4

from recollect.client.endpoint import Json, encode
from recollect.client.options import NewSource
from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect.models.sources import WriteResult

_BATCH_SOURCES, _THREAD_SOURCES, _BATCH_BYTES = 250, 1000, 4_000_000
_ITEM = re.compile(r"\bsources\[(\d+)\]")

Send = Callable[[list[Json]], Awaitable[list[WriteResult]]]


async def write_all(
    sources: Iterable[NewSource | str], send: Send, *, is_a_thread: bool = False
) -> list[WriteResult]:
    """Write sources in batches, and return a result for each.

    An error counts sources from the caller's first, and says how many were stored before it.
    The turns of a thread get no keys, since the server counts their repeats. It counts in one
    request at a time, so their batches are as large as it allows by default.
    """
    if isinstance(sources, str | Mapping):
        raise InvalidInput("sources: give a list, also for one source")
    results: list[WriteResult] = []
    try:
        for batch in _batches(sources, is_a_thread):
            await _write(batch, send, results)
    except RecollectError as error:
        if done := len(results):
            cause = _ITEM.sub(lambda item: f"sources[{int(item[1]) + done}]", str(error))
            error.args = (f"{cause} (the first {done} sources were stored)",)
        raise
    return results


async def _write(batch: list[Json], send: Send, results: list[WriteResult]) -> None:
    try:
        results += await send(batch)
    except TooLarge as error:
        # The server's limit on a request may be lower than a batch.
        if len(batch) == 1 or _ITEM.match(str(error)):
            raise
        await _write(batch[: len(batch) // 2], send, results)
        await _write(batch[len(batch) // 2 :], send, results)


def _batches(sources: Iterable[NewSource | str], is_a_thread: bool) -> Iterator[list[Json]]:
    batch: list[Json] = []
    size, most = 0, _THREAD_SOURCES if is_a_thread else _BATCH_SOURCES
    for given in sources:
        source: Json = dict(given) if isinstance(given, Mapping) else {"text": given}
        if source.get("kind") == "turn" and source.get("key") is None and not is_a_thread:
            # Without a key, a retry would append the turn again.
            source["key"] = f"turn:{uuid4()}"
        length = len(encode(source))
        if batch and (len(batch) == most or size + length > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += length
    if batch:
        yield batch
