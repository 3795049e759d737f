"""Finding the later statements that probably outdate a line of the brief."""

from dataclasses import dataclass

from recollect.models.recall import Item, Route
from recollect.search import ranking
from recollect.search.candidates import Candidates
from recollect.search.changes import standing
from recollect.search.changes.comparing import likely_changes
from recollect.search.changes.drafts import COMPARED_CHARS, NewNote, outdated_by
from recollect.search.changes.finding import gather, resolved
from recollect.search.changes.model import AT_RECALL
from recollect.search.excerpts import Clues
from recollect.search.fetching import fetch
from recollect.search.indexes import Indexes
from recollect.services.brief.excerpts import LINE_TOKENS, within
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.store.brains import Brain
from recollect.store.search import PassageRow, Search
from recollect.text.tokens import QUARTERS

_ROUTES: tuple[Route, ...] = ("lexical", "semantic")
_SEARCHED, _CLEAR, _MOST_STEPS = 5, 0.6, 4


@dataclass(frozen=True)
class Changes:
    """Searches one Brain with the words of lines."""

    runtime: Runtime
    brain: Brain
    search: Search

    def newer_than(self, line: Item, steps: int = _MOST_STEPS) -> list[Item]:
        """Return excerpts of the last statements in a line's run of likely changes."""
        ends = []
        for later in self._next_after(line) if steps else ():
            ends += self.newer_than(later, steps - 1) or [later]
        return [*{one.source_id: one for one in ends}.values()]

    def _next_after(self, line: Item) -> list[Item]:
        """Compare a line with its neighbours, as if it were the best answer to its own words.

        With no question to narrow it, that takes many a neighbour for a change. So a doubtful one
        counts only if the later passage, compared as a new note would be, outdates the line too.
        """
        if line.kind == "document" and not line.occurred_at:
            return []
        indexes, found = self._near(line.text)
        ranked = ranking.alone(found.eligible.values())
        own = [
            one
            for one in ranked
            if one.match.source == line.source_id.bytes and line.text in one.match.row.text
        ][:1]
        if not own or not standing.has_a_time(own[0].match.row):
            return []
        changes = likely_changes(gather(indexes, found, [*own, *ranked], [], 1, {}), AT_RECALL)
        later = [
            one.new
            for one in resolved(indexes, found, changes).get(own[0].match.id, ())
            if one.chance >= _CLEAR or one.old in self._outdated_by(found.eligible[one.new].row)
        ]
        items, clues = self.search.items(later), Clues(found.query.idf)
        return [within(items[id_], clues, LINE_TOKENS * QUARTERS) for id_ in later if id_ in items]

    def _outdated_by(self, row: PassageRow) -> set[int]:
        note = NewNote(row.scope, row.author, row.said_at, row.dated, row.source)
        return {*outdated_by(*self._near(row.text[:COMPARED_CHARS]), note)}

    def _near(self, text: str) -> tuple[Indexes, Candidates]:
        indexes, query = prepare(self.runtime, self.brain, self.search, text, _ROUTES)
        return indexes, fetch(indexes, query, _SEARCHED)
