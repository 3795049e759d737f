"""Finding the later statements that probably outdate a line of the brief."""

from recollect.models.recall import Item
from recollect.search.excerpts import Clues
from recollect.services.brief.excerpts import LINE_TOKENS, within
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import Prepared, prepare
from recollect.services.recall.service import best_passages
from recollect.store.brains import Brain
from recollect.store.search import Search
from recollect.text.tokens import QUARTERS

_SEARCHED = 5


def newer_than(runtime: Runtime, brain: Brain, search: Search, line: Item) -> list[Item]:
    """Recall with a line's own words, and return excerpts of what that finds it outdated by."""
    if line.kind == "document" and not line.occurred_at:
        return []
    asked = Prepared(*prepare(runtime, brain, search, line.text, ["lexical", "semantic"]))
    linked, _, newer, _ = best_passages(asked, _SEARCHED)
    later = [
        change.new
        for old, changes in newer.items()
        if (match := linked.candidates.eligible[old]).source == line.source_id.bytes
        and line.text in match.row.text
        for change in changes
    ]
    found, clues = search.items(later), Clues(asked.query.idf)
    return [within(found[id_], clues, LINE_TOKENS * QUARTERS) for id_ in later if id_ in found]
