"""Writing sources so that one which is refused does not hold back the others."""

from collections.abc import Iterator, Sequence

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect_api.cli.remote import Remote

BATCH_SOURCES, BATCH_CHARS = 200, 2_000_000


def write_each(remote: Remote, batch: Sequence[Json]) -> Iterator[Json | RecollectError]:
    """Yield each source's result, or the error that refused it.

    A write is all or nothing, so a refused batch is halved until the cause stands alone.
    """
    try:
        results = remote.post("sources", {"sources": batch})["results"]
    except (InvalidInput, TooLarge) as error:
        if len(batch) == 1:
            yield error
        else:
            yield from write_each(remote, batch[: len(batch) // 2])
            yield from write_each(remote, batch[len(batch) // 2 :])
    else:
        yield from results
