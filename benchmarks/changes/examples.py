"""What the product gathers for each question of a set, and the label of each pair in it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from benchmarks.changes.shapes import Question, Stored
from benchmarks.pools import LIMIT
from recollect.models.recall import ROUTES, Route
from recollect.search.changes.comparing import Contenders
from recollect.search.changes.drafts import COMPARED_CHARS, NewNote, against_note
from recollect.search.changes.finding import gather, later_statements
from recollect.search.fetching import fetch
from recollect.search.indexes import Indexes
from recollect.search.linking import link
from recollect.search.query import Query
from recollect.search.ranking import rank
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.store import brains
from recollect.store.eligibility import Eligibility, Visible
from recollect.store.search import PassageRow, Search
from recollect.store.wall import EVERY_BRAIN

# What a pair counts for when no label speaks of its earlier passage, and when that passage is
# outdated by some other one.
_UNLABELLED, _WRONG_SUCCESSOR = 0.15, 0.1
# What a change counts for when the question is about something else, as a later hop is.
_BESIDE_THE_QUESTION = 0.3


@dataclass(frozen=True)
class Example:
    """The passages that were found for one question, or for one note."""

    set: str
    fold: int
    contenders: Contenders
    names: list[str]
    """Of the contenders, in their order."""
    question: Question
    changes: frozenset[tuple[str, str]]
    """Every pair in the history that is known to be a change."""

    def label(self, old: int, new: int) -> tuple[float, float]:
        """Return whether the passages at two places are a change, and what the pair counts for."""
        question, earlier, later = self.question, self.names[old], self.names[new]
        if earlier in question.old and later in question.new:
            return 1, len(question.new) ** -0.5
        if earlier in question.gold | question.new:
            return 0, 1
        if (earlier, later) in self.changes:
            return 1, _BESIDE_THE_QUESTION * (self.set == "directory")
        if earlier in question.old:
            return 0, _WRONG_SUCCESSOR * (later not in question.old)
        return 0, _UNLABELLED


class _BeforeRules(Search):
    """A search that takes every passage for current, so that no weight depends on the rules."""

    def candidates(self, *arguments: Any, **options: Any) -> list[PassageRow]:
        found = super().candidates(*arguments, **options)
        return [row._replace(status="current") for row in found]


Ask = Callable[[str, str | None, Iterable[Route]], tuple[Indexes, Query]]


@contextmanager
def asking(runtime: Runtime, brain: str, *, rules: bool) -> Iterator[Ask]:
    """Give a function that prepares a query in one scope, with or without the rules' decisions."""
    with runtime.database.connection(EVERY_BRAIN) as connection:
        stored = brains.by_name(connection, brain)
        assert stored is not None

        def ask(text: str, scope: str | None, routes: Iterable[Route]) -> tuple[Indexes, Query]:
            ids = scope and [*brains.scope_ids(connection, stored.id, [scope]).values()]
            eligible = Eligibility(Visible(stored.id, ids or None), history=not rules)
            search = (Search if rules else _BeforeRules)(connection, eligible)
            return prepare(runtime, stored, search, text, [*routes])

        yield ask


def for_questions(runtime: Runtime, stored: Stored, questions: list[Question]) -> Iterator[Example]:
    """Gather what a recall compares for each of these questions."""
    changes = stored.history.known_changes()
    with asking(runtime, stored.brain, rules=False) as ask:
        for question in questions:
            indexes, query = ask(question.text, question.scope, ROUTES)
            linked = link(indexes, fetch(indexes, query, LIMIT), LIMIT)
            ranked = rank(linked.pool)
            found, near = later_statements(indexes, linked.candidates, ranked)
            if ranked:
                contenders = gather(indexes, found, ranked, near, LIMIT, {})
                names = _names(stored, contenders)
                yield Example(
                    stored.set, stored.fold(question), contenders, names, question, changes
                )


def for_notes(runtime: Runtime, stored: Stored, questions: list[Question]) -> Iterator[Example]:
    """Gather what `remember` compares for each new or still true source of these questions."""
    changes, ids = stored.history.known_changes(), {v: k for k, v in stored.names.items()}
    notes = {name: one for one in questions for name in sorted(one.new | one.gold)}
    with asking(runtime, stored.brain, rules=False) as ask:
        for name, question in notes.items():
            text, source = (
                stored.history.sources[name]["text"][:COMPARED_CHARS],
                UUID(ids[name]).bytes,
            )
            indexes, query = ask(text, question.scope, ["lexical", "semantic"])
            found = fetch(indexes, query, LIMIT)
            rows = [one.row for one in found.eligible.values() if one.source == source]
            for row in rows[:1]:
                note = NewNote(row.scope, row.author, row.said_at, row.dated, source)
                contenders = against_note(indexes, found, note)
                old = frozenset(earlier for earlier, later in changes if later == name)
                labels = Question(text, old=old, new=frozenset([name]), gold=question.gold - old)
                names = _names(stored, contenders)
                yield Example(stored.set, stored.fold(question), contenders, names, labels, changes)


def _names(stored: Stored, contenders: Contenders) -> list[str]:
    return [stored.names[str(UUID(bytes=one.source))] for one in contenders.matches]
