"""Finding the later statements that probably outdate a line of the brief."""

from collections.abc import Callable
from functools import partial

from recollect.models.recall import Item, Route
from recollect.search.changes.drafts import COMPARED_CHARS, NewNote, outdated_by
from recollect.search.excerpts import Clues
from recollect.search.fetching import fetch
from recollect.search.indexes import Indexes
from recollect.search.query import Query
from recollect.services.brief.excerpts import LINE_TOKENS, within
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import Prepared, prepare
from recollect.services.recall.service import best_passages
from recollect.store.brains import Brain
from recollect.store.search import PassageRow, Search
from recollect.text.tokens import QUARTERS

_ROUTES: tuple[Route, ...] = ("lexical", "semantic")
_SEARCHED, _CLEAR = 5, 0.6


def newer_than(runtime: Runtime, brain: Brain, search: Search, line: Item) -> list[Item]:
    """Recall with a line's own words, and return excerpts of what that finds it outdated by.

    With no question to narrow it, recall takes many a neighbour for a change. So a doubtful change
    counts only if the later passage, compared as a new note would be, outdates the line too.
    """
    if line.kind == "document" and not line.occurred_at:
        return []
    ask = partial(prepare, runtime, brain, search, routes=_ROUTES)
    asked = Prepared(*ask(line.text))
    linked, _, newer, _ = best_passages(asked, _SEARCHED)
    rows = {id_: match.row for id_, match in linked.candidates.eligible.items()}
    later = [
        change.new
        for old, changes in newer.items()
        if rows[old].source == line.source_id.bytes and line.text in rows[old].text
        for change in changes
        if change.chance >= _CLEAR or old in _outdated_by(rows[change.new], ask)
    ]
    found, clues = search.items(later), Clues(asked.query.idf)
    return [within(found[id_], clues, LINE_TOKENS * QUARTERS) for id_ in later if id_ in found]


def _outdated_by(row: PassageRow, ask: Callable[[str], tuple[Indexes, Query]]) -> set[int]:
    indexes, query = ask(row.text[:COMPARED_CHARS])
    note = NewNote(row.scope, row.author, row.said_at, row.dated, row.source)
    return {*outdated_by(indexes, fetch(indexes, query, 2 * _SEARCHED), note)}
