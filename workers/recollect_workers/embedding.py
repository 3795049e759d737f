"""The embed job: from passages to vectors."""

from collections.abc import Callable, Sequence

from recollect.errors import SetupError
from recollect.models.status import JobKind
from recollect.runtime import Runtime
from recollect.store import vectors
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import Job
from recollect.store.vectors import NewVector, Unembedded
from recollect.text.weights import indexed_text


class EmbedTask:
    kind: JobKind = "embed"
    budget = 8_000

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def get_ready(self) -> None:
        self._runtime.embedder.load()

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], list[NewVector]]:
        if problem := self._runtime.embedder_problem(brain):
            raise SetupError(problem)
        ids = [id_ for job in batch for id_ in job.passage_ids]
        passages = vectors.unembedded(connection, brain.id, brain.space_id, ids)
        return lambda job: [
            self._vector(passages[id_]) for id_ in job.passage_ids if id_ in passages
        ]

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, list[NewVector]]]
    ) -> None:
        vectors.add(connection, brain.id, brain.space_id, [v for _, made in done for v in made])

    def _vector(self, passage: Unembedded) -> NewVector:
        if passage.earlier is not None:
            return NewVector(passage, None)
        text = indexed_text(passage.title, passage.author, passage.heading, passage.text)
        return NewVector(passage, self._runtime.embedder.embed(text))
