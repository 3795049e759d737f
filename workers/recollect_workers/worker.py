"""The worker's threads: a lane for each kind of job, the graph projector, and a listener."""

import logging
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from types import TracebackType
from typing import Self
from uuid import UUID

from recollect.errors import Unavailable, safe_summary
from recollect.services.process.runtime import Runtime
from recollect.store.notices import Notices
from recollect_workers.claims import ClaimsTask, ModelTask
from recollect_workers.embedding import EmbedTask, ProviderTask, switch_spaces
from recollect_workers.indexing import IndexTask
from recollect_workers.lane import Lane
from recollect_workers.projection import Projector

log = logging.getLogger("recollect.worker")

# Notifications wake a loop at once. Polling finds due retries and leases that ran out.
_POLL_S = 0.5
_LONGEST_PAUSE_S = 8.0
_DRAIN_S = 10.0
# How long a start waits for an in-memory graph to load, before it serves with a partial one.
_HEAD_START_S = 5.0
_EMBED_THREADS = min(os.cpu_count() or 1, 4)


class Worker:
    """Runs in the background for as long as its `with` block lasts."""

    def __init__(self, runtime: Runtime, *, jobs: bool, serving: bool) -> None:
        """A `serving` process needs the models and its own graph even if it runs no `jobs`."""
        self._graph, self._serving = runtime.graph, serving
        self._notices = Notices(runtime.database)
        self._forget = runtime.forget
        self._stopping = threading.Event()
        self._projector = Projector(runtime)
        steps: list[tuple[str, Callable[[], bool]]] = [
            ("model", lambda: not runtime.language.reader())
        ]
        if jobs:
            steps += [("index", Lane(runtime, IndexTask()).step)]
            steps += [("claims", Lane(runtime, ClaimsTask(runtime)).step)]
            steps += [("embed", Lane(runtime, EmbedTask(runtime)).step)] * _EMBED_THREADS
            # One of the provider's calls is left for queries.
            calls = (
                runtime.settings.provider_concurrency - 1 if runtime.settings.provider_url else 0
            )
            steps += [("provider", Lane(runtime, ProviderTask(runtime)).step)] * max(calls, 1)
            # Likewise one of the chat model's is left for `ask`.
            calls = runtime.settings.provider_concurrency - 1 if runtime.chat.provider else 0
            steps += [("chat", Lane(runtime, ModelTask(runtime)).step)] * max(calls, 1)
            steps += [("space", partial(switch_spaces, runtime))]
        if jobs if runtime.graph.shared else serving:
            steps.append(("graph", self._projector.step))
        self._alarms = [threading.Event() for _ in steps]
        self._threads = [
            threading.Thread(target=self._loop, args=(name, step, alarm), name=name, daemon=True)
            for (name, step), alarm in zip(steps, self._alarms, strict=True)
        ]

    def __enter__(self) -> Self:
        threading.Thread(target=self._listen, name="listen", daemon=True).start()
        if self._serving and not self._graph.shared:
            self._projector.catch_up(_HEAD_START_S)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        """Let each loop finish its batch."""
        self._stopping.set()
        self._wake()
        deadline = time.monotonic() + _DRAIN_S
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _wake(self) -> None:
        for alarm in self._alarms:
            alarm.set()

    def _loop(self, name: str, step: Callable[[], bool], alarm: threading.Event) -> None:
        trouble, pause = None, _POLL_S
        while not self._stopping.is_set():
            alarm.clear()
            try:
                busy = step()
            except Exception as error:
                if (summary := safe_summary(error)) != trouble:
                    log.warning("%s work is waiting: %s", name, summary)
                self._stopping.wait(pause)
                trouble, pause = summary, min(pause * 1.5, _LONGEST_PAUSE_S)
                continue
            if trouble:
                log.info("%s work goes on", name)
            trouble, pause = None, _POLL_S
            if not busy:
                alarm.wait(_POLL_S)

    def _listen(self) -> None:
        while not self._stopping.is_set():
            try:
                for brain in self._notices.follow(_POLL_S):
                    if self._stopping.is_set():
                        return
                    if isinstance(brain, UUID):
                        self._forget(brain)
                    elif brain is not None:
                        self._projector.notice(brain)
                        self._wake()
            except Unavailable:
                self._stopping.wait(_POLL_S)
