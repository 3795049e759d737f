"""What takes several requests, whichever library sends them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from recollect.client.endpoint import Json
from recollect.errors import Conflict, Forbidden, NotFound, RecollectError

_POLL_S, PATIENCE_S = 0.5, 25.0
IDLE = "the text is stored, but nothing is being indexed; is a worker running?"


def creating_brain(send: Callable[[], Json], create: Callable[[], object] | None) -> Json:
    """Send a request, and with `create`, send it again after making the Brain that it missed."""
    try:
        return send()
    except NotFound as error:
        # A name with a slash matches no route. Trying to create it says what is wrong with it.
        if create is None or error.code not in ("brain_not_found", "not_found"):
            raise
    with suppress(Conflict, Forbidden):
        create()
    return send()


def every_item(page_at: Callable[[str | None], Json]) -> Iterator[Json]:
    """Of a list whose pages `page_at` fetches by cursor."""
    page = page_at(None)
    yield from page["items"]
    while page["next_cursor"]:
        page = page_at(page["next_cursor"])
        yield from page["items"]


def await_indexing(
    settle: Callable[[Json], Json],
    ids: Sequence[object] | None,
    *,
    on_idle: Callable[[], object],
    on_pending: Callable[[int], object] = lambda pending: None,
) -> dict[str, str]:
    """Wait for some sources, or all. Returns what is down, and will catch up by itself later.

    `on_idle` is called whenever the Brain's backlog has not moved for a while.
    """
    request = {"timeout_s": _POLL_S, "source_ids": ids}
    check_at, backlog = time.monotonic() + PATIENCE_S, None
    while (state := settle(request))["pending"] > state["stalled"]:
        on_pending(state["pending"])
        if time.monotonic() > check_at:
            if backlog == (backlog := settle({"timeout_s": 0})["pending"]):
                on_idle()
            check_at = time.monotonic() + PATIENCE_S
    if state["failed"]:
        raise RecollectError(
            f"the text is stored, but {state['failed']} indexing jobs failed; "
            "see `recollect status`, then run `recollect retry`",
            code="indexing_failed",
        )
    return dict(state["unavailable"])
