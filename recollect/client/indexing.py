"""Waiting until what was written has been indexed."""

import time
from collections.abc import Callable, Sequence

from recollect.client.endpoint import Json
from recollect.client.session import Session
from recollect.errors import RecollectError

_POLL_S, PATIENCE_S = 0.5, 25.0
IDLE = "the text is stored, but nothing is being indexed; is a worker running?"


async def settle(
    session: Session, brain: str, timeout_s: float, source_ids: Sequence[object] | None = None
) -> Json:
    """Return the state of indexing, as soon as it has caught up or the time is up."""
    body = {"timeout_s": timeout_s, "source_ids": source_ids}
    return await session.request(
        "POST", "settle", body, brain=brain, repeatable=True, held_s=max(timeout_s, 0)
    )


async def wait_until_indexed(
    session: Session,
    brain: str,
    source_ids: Sequence[object] | None,
    *,
    on_idle: Callable[[], object],
    on_pending: Callable[[int], object] = lambda pending: None,
) -> dict[str, str]:
    """Wait for some sources, or for all, and return the reason for each index that is down.

    An index that is down catches up by itself later. `on_pending` is told how many jobs are left,
    and `on_idle` is called whenever the Brain's backlog has not moved for a while.
    """
    check_at, backlog = time.monotonic() + PATIENCE_S, None
    while _is_busy(state := await settle(session, brain, _POLL_S, source_ids)):
        on_pending(state["pending"])
        if time.monotonic() > check_at:
            earlier, backlog = backlog, (await settle(session, brain, 0))["pending"]
            if backlog == earlier:
                on_idle()
            check_at = time.monotonic() + PATIENCE_S
    if state["failed"]:
        raise RecollectError(
            f"the text is stored, but {state['failed']} indexing jobs failed; "
            "see `recollect status`, then run `recollect retry`",
            code="indexing_failed",
        )
    return dict(state["unavailable"])


def _is_busy(state: Json) -> bool:
    """Text is recalled before a chat model has read it, so that is not waited for."""
    return bool(state["pending"] > state["stalled"] + state.get("for_model", 0))
