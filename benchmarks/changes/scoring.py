"""The scores of a set of changes, from the items that each of its questions returned."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.changes.shapes import Question
from recollect.client.endpoint import Json
from recollect.models.claims import STALE

COLUMNS = [
    *("delivered", "first", "marked"),
    *("unmarked", "false marks", "hidden", "recall@10"),
    *("single", "multi"),
]


class Returned(NamedTuple):
    """One item of an answer."""

    name: str
    text: str
    status: str
    has_newer: bool

    @property
    def is_marked(self) -> bool:
        return self.has_newer or self.status != "current"


class Outcome(NamedTuple):
    """A question with its answer."""

    question: Question
    items: Sequence[Returned]
    statuses: Mapping[str, str]
    """By name, the status of each source that the question's labels speak of."""


def returned(items: Sequence[Json], names: Mapping[str, str]) -> list[Returned]:
    """Return what the scores need of a recall's items. `names` is by source id."""
    return [
        Returned(names[one["source_id"]], one["text"], one["status"], bool(one.get("newer")))
        for one in items
    ]


def score(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """Return each measure that applies to these questions, in percent and as a count."""
    results = defaultdict(list)
    for outcome in outcomes:
        for measure, passed in _checks(outcome):
            results[measure].append(passed)
    return dict.fromkeys(COLUMNS, "") | {
        measure: f"{100 * sum(some) / len(some):.1f} ({sum(some)}/{len(some)})"
        for measure, some in results.items()
    }


def _checks(outcome: Outcome) -> Iterator[tuple[str, bool]]:
    question, items = outcome.question, outcome.items
    marked = {one.name for one in items if one.is_marked}
    names = {one.name for one in items}
    if question.old and question.hops == 1:
        has_new = any(one.name in question.new and not one.has_newer for one in items)
        yield "delivered", has_new and question.old & names <= marked
        yield "first", bool(items) and items[0].name in question.new
        yield "marked", all(n in marked or outcome.statuses[n] != "current" for n in question.old)
    for name in question.gold:
        yield "unmarked", name not in marked and outcome.statuses[name] == "current"
        yield "hidden", outcome.statuses[name] in STALE
        yield "recall@10", name in names
        if name in names:
            yield "false marks", name in marked
    answers = [answer.casefold() for answer in question.answers]
    holding = [one for one in items if any(answer in one.text.casefold() for answer in answers)]
    if answers and question.hops == 1:
        yield "single", bool(holding) and holding[0] is items[0]
    elif answers:
        yield "multi", any(not one.has_newer for one in holding)
