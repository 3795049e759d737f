"""The embed and provider jobs: from passages to vectors."""

from collections.abc import Callable, Sequence
from functools import cache

from recollect.embedding.space import Deferred, Embedding
from recollect.errors import Unavailable
from recollect.models.status import JobKind
from recollect.provider.embeddings import PartlyRefused
from recollect.provider.endpoint import Refused
from recollect.services.process.runtime import Runtime
from recollect.store import brains, jobs, spaces, vectors
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import Job, NewJob
from recollect.store.vectors import NewVector, Unembedded
from recollect.store.wall import EVERY_BRAIN
from recollect.text.weights import indexed_text

_MODEL_RETRY_S = 60
_Made = tuple[Unembedded, Embedding | Refused | None]
"""A passage with its new vector, its refusal, or None if its earlier vector will do."""


class EmbedTask:
    kind: JobKind = "embed"
    budget, lease_s = 16_000, 15.0

    def __init__(self, runtime: Runtime) -> None:
        self._embedders = runtime.embedders

    def get_ready(self) -> None:
        self._embedders.of(0, self._embedders.local_id).load()

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], list[_Made]]:
        """A batch's jobs are all for one space, and go to its model together."""
        space = batch[0].space_id or brain.space_id
        ids = [id_ for job in batch for id_ in job.passage_ids]
        paid = self._embedders.space(space).remote
        passages = vectors.unembedded(connection, brain.id, space, ids, keep_own=paid)

        @cache
        def made() -> dict[int, Embedding | Refused]:
            new = [one for one in passages.values() if one.earlier is None]
            return dict(zip((one.id for one in new), self._embed(brain, space, new), strict=True))

        return lambda job: [
            (passages[id_], made().get(id_)) for id_ in job.passage_ids if id_ in passages
        ]

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, list[_Made]]]
    ) -> None:
        """A passage that the provider refused is left as a failed job of its own."""
        space, new, failed = done[0][0].space_id or brain.space_id, [], []
        for job, results in done:
            for passage, made in results:
                if isinstance(made, Refused):
                    place = job.version_id, job.scope_id, job.bulk, len(passage.text)
                    failed.append(NewJob(self.kind, *place, 0, [passage.id], space, str(made)))
                else:
                    new.append(NewVector(passage, made))
        vectors.add(connection, brain.id, space, new)
        if failed:
            jobs.enqueue(connection, brain.id, failed)

    def _embed(
        self, brain: Brain, space: int, passages: list[Unembedded]
    ) -> Sequence[Embedding | Refused]:
        try:
            self._embedders.of(brain.id, space).load()
        except Unavailable as error:
            raise Deferred(str(error), _MODEL_RETRY_S, code=error.code) from None
        texts = [indexed_text(one.title, one.author, one.heading, one.text) for one in passages]
        try:
            return self._embedders.embed(brain.id, space, texts, "passage")
        except PartlyRefused as refusal:
            return refusal.made


class ProviderTask(EmbedTask):
    """In lanes of its own, so that waiting for the provider holds up no local work."""

    kind: JobKind = "provider"
    budget, lease_s = 64_000, 150.0

    def get_ready(self) -> None:
        """Whether the provider can be used depends on the Brain."""


def switch_spaces(runtime: Runtime) -> bool:
    """Have each Brain whose next space is complete switch to it."""
    with runtime.database.connection(EVERY_BRAIN) as connection:
        changing = spaces.changing(connection)
    for brain in changing:
        with runtime.database.transaction(brain) as connection:
            brains.lock(connection, brain)
            spaces.advance(connection, brain)
    return bool(changing)
