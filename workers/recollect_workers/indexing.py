"""The index job: from a version to passages, postings and mentions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from recollect.models.status import JobKind
from recollect.store import graph_log, jobs, passages
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.jobs import Job, NewJob
from recollect.store.passages import Mention, NewPassage, Version
from recollect.text import names
from recollect.text.hashing import Hasher, content_digest
from recollect.text.splitting import split
from recollect.text.weights import indexed_text, term_weights
from recollect.text.words import terms

_PASSAGES_PER_JOB = 8


@dataclass(frozen=True)
class Indexed:
    source_id: UUID
    passages: list[NewPassage]


class IndexTask:
    kind: JobKind = "index"
    budget = 64_000

    def get_ready(self) -> None:
        """Indexing needs no model, so text can be recalled by words whatever else is down."""

    def load(
        self, connection: Connection, brain: Brain, batch: Sequence[Job]
    ) -> Callable[[Job], Indexed]:
        versions = passages.versions(connection, brain.id, [job.version_id for job in batch])
        hasher = Hasher(brain.secret)

        def work(job: Job) -> Indexed:
            version = versions[job.version_id]
            return Indexed(version.source_id, list(_passages(version, job, hasher)))

        return work

    def publish(
        self, connection: Connection, brain: Brain, done: Sequence[tuple[Job, Indexed]]
    ) -> None:
        ids = passages.add(connection, brain.id, [p for _, one in done for p in one.passages])
        retired = passages.retire_replaced(connection, brain.id, [one.source_id for _, one in done])
        graph_log.append(connection, brain.id, ids + retired)

        numbers = iter(ids)
        follow_ups = []
        for job, indexed in done:
            for at in range(0, len(indexed.passages), _PASSAGES_PER_JOB):
                group = indexed.passages[at : at + _PASSAGES_PER_JOB]
                follow_ups.append(
                    NewJob(
                        "embed",
                        job.version_id,
                        job.scope_id,
                        job.bulk,
                        cost=sum(len(passage.text) for passage in group),
                        passage_ids=[next(numbers) for _ in group],
                    )
                )
        jobs.enqueue(connection, brain.id, follow_ups)


def _passages(version: Version, job: Job, hasher: Hasher) -> Iterator[NewPassage]:
    title = version.title or ""
    spans = split(version.text, job.part, title=title, markdown=version.kind == "document")
    for index, span in enumerate(spans):
        text = version.text[span.start : span.end]
        searched = indexed_text(title, version.author, span.heading, text)
        weights = term_weights(terms(searched, indexing=True))
        lead = job.part == 0 and index == 0
        yield NewPassage(
            version_id=version.id,
            scope_id=job.scope_id,
            start=span.start,
            lead=lead,
            digest=content_digest(searched),
            heading=span.heading,
            text=text,
            terms=[hasher.term(term) for term in weights],
            weights=list(weights.values()),
            mentions=_mentions(text, title, lead, hasher),
        )


def _mentions(text: str, title: str, lead: bool, hasher: Hasher) -> list[Mention]:
    """The first passage stands for its whole source, so it alone is about the title.

    Later passages do not mention their own title either: one long source would make it a hub.
    """
    own = names.title_keys(title)
    found = [Mention(hasher.entity(key), True, title) for key in own if lead]
    for key, spelling in names.mentions(text).items():
        if key not in own:
            found.append(Mention(hasher.entity(key), False, spelling))
    return found
