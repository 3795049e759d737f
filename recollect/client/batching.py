"""Writing any number of sources in requests that a server takes."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from uuid import uuid4

from recollect.client.endpoint import Json, encode
from recollect.client.options import NewSource
from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect.models.sources import WriteResult

_BATCH_SOURCES, _BATCH_BYTES = 250, 4_000_000
_ITEM = re.compile(r"\bsources\[(\d+)\]")

Send = Callable[[list[Json]], Awaitable[list[WriteResult]]]


async def write_all(sources: Iterable[NewSource | str], send: Send) -> list[WriteResult]:
    """Write sources in batches, and return a result for each.

    An error counts sources from the caller's first, and says how many were stored before it.
    """
    if isinstance(sources, str | Mapping):
        raise InvalidInput("sources: give a list, also for one source")
    results: list[WriteResult] = []
    try:
        for batch in _batches(sources):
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


def _batches(sources: Iterable[NewSource | str]) -> Iterator[list[Json]]:
    batch: list[Json] = []
    size = 0
    for given in sources:
        source: Json = dict(given) if isinstance(given, Mapping) else {"text": given}
        if source.get("kind") == "turn" and source.get("key") is None:
            # Without a key, a retry would append the turn again.
            source["key"] = f"turn:{uuid4()}"
        length = len(encode(source))
        if batch and (len(batch) == _BATCH_SOURCES or size + length > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += length
    if batch:
        yield batch
