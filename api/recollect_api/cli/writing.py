"""Writing sources so that one which is refused does not hold back the others."""

from collections.abc import Iterator, Mapping, Sequence

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect_api.cli.options import given
from recollect_api.cli.remote import Remote

BATCH_SOURCES, BATCH_CHARS = 200, 2_000_000


def write_each(
    remote: Remote, batch: Sequence[Json], moved: Mapping[str, str] | None = None
) -> Iterator[Json | RecollectError]:
    """Yield each source's result, or the error that refused it.

    A write is all or nothing, so a refused batch is halved until the cause stands alone.
    """
    try:
        results = remote.post("sources", {"sources": batch, **given(moved=moved or None)})[
            "results"
        ]
    except (InvalidInput, TooLarge) as error:
        if len(batch) == 1:
            yield error
        else:
            yield from write_each(remote, batch[: len(batch) // 2], moved)
            yield from write_each(remote, batch[len(batch) // 2 :], moved)
    else:
        yield from results
