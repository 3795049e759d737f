"""The brief: what a conversation should know before anything is asked."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from recollect.models.brief import BriefRequest
from recollect.models.context import ContextResponse, Reason
from recollect.models.recall import Item
from recollect.search.excerpts import Clues
from recollect.search.reports import all_off
from recollect.services.access import Access
from recollect.services.brief import gathering
from recollect.services.brief.changes import Changes
from recollect.services.brief.excerpts import gist, overlaps, repeats, within
from recollect.services.brief.gathering import Group
from recollect.services.brief.sheet import Line, Sheet
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import diagnose
from recollect.store.eligibility import Eligibility
from recollect.store.progress import progress
from recollect.store.search import Search
from recollect.text.cleaning import plural
from recollect.text.tokens import QUARTERS

_HEADINGS: dict[Reason, str] = {
    "pinned": "## Pinned",
    "rule": "## Rules and preferences",
    "profile": "## About the user",
    "decision": "## Decisions",
    "open_work": "## Open work",
    "dispute": "## In dispute",
    "recent": "## Latest",
}
# The sections take turns in this order, so that each is heard and rules are heard most.
_TURNS: Sequence[Reason] = (
    *("dispute", "rule", "profile", "rule", "decision", "profile"),
    *("open_work", "rule", "profile", "recent"),
)
_PINNED_TOKENS, _LEAST_PINNED_TOKENS = 400, 24
# Each line costs a search for later statements.
_MOST_LINES = 60
# A section ends once this many of its lines have not fitted.
_MISSES = 3


def brief(runtime: Runtime, access: Access, request: BriefRequest) -> ContextResponse:
    """Quote what is pinned, the rules, decisions, open work and disputes, and the latest events."""
    started = time.perf_counter()
    sheet = Sheet(request.max_tokens, _HEADINGS, label_ids=request.label_ids)
    with runtime.database.connection(access.brain.id) as connection:
        visible, warnings = access.reading(connection, request.scopes)
        search, indexed = Search(connection, Eligibility(visible)), progress(connection, visible)
        writer = _Writer(sheet, Changes(runtime, access.brain, search).newer_than)
        if left_out := writer.pin(gathering.pinned(search)):
            warnings.append(f"{plural(left_out, 'pinned page')} did not fit in max_tokens")
        writer.take_turns(gathering.sections(search))
    if indexed.indexing:
        warnings.append("some sources are not indexed yet")
    return sheet.response(diagnose(indexed, all_off("there is no query"), warnings, started))


class _Writer:
    """Puts lines on a sheet, each once and after any line that probably outdates it."""

    def __init__(self, sheet: Sheet, newer_than: Callable[[Item], list[Item]]) -> None:
        self._sheet, self._newer_than = sheet, newer_than
        self._gist = cache(gist)

    def pin(self, items: Sequence[Item]) -> int:
        """Add pinned passages, each cut to its share of the room, and count those left out."""
        left_out = 0
        for number, item in enumerate(items):
            label = self._sheet.cost([Line(item.model_copy(update={"text": ""}), "pinned")])
            share = self._sheet.room // (len(items) - number) - label
            room = min(max(share, _LEAST_PINNED_TOKENS * QUARTERS), _PINNED_TOKENS * QUARTERS)
            left_out += not self._add([within(item, Clues({}), room)], "pinned")
        return left_out

    def take_turns(self, sections: Mapping[Reason, Iterator[Group]]) -> None:
        """Fill the rest of the sheet from the sections."""
        lives, most = dict.fromkeys(sections, _MISSES), len(self._sheet.lines) + _MOST_LINES
        while any(lives.values()):
            for reason in filter(lives.get, _TURNS):
                group = next((one for one in sections[reason] if self._is_new(one, reason)), None)
                if group is None or len(self._sheet.lines) >= most:
                    lives[reason] = 0
                elif not self._add(group, reason):
                    lives[reason] -= 1

    def _is_new(self, group: Group, reason: Reason) -> bool:
        shown = [self._gist(line.item.text) for line in self._sheet.lines]
        return any(
            not self._shows(item)
            and (
                reason == "dispute" or not any(repeats(self._gist(item.text), one) for one in shown)
            )
            for item in group
        )

    def _shows(self, item: Item) -> bool:
        return any(overlaps(item, line.item) for line in self._sheet.lines)

    def _add(self, group: Group, reason: Reason) -> bool:
        lines = [Line(item, reason) for item in group if not self._shows(item)]
        if self._sheet.cost(lines) > self._sheet.room:
            return False
        checked: list[Line] = []
        for item, _ in lines:
            newer = self._newer_than(item)
            unshown = [one for one in newer if not self._shows(one)]
            checked += [Line(one, reason) for one in unshown if Line(one, reason) not in checked]
            sources = [*dict.fromkeys(one.source_id for one in newer)]
            checked.append(Line(item.model_copy(update={"newer": sources}), reason))
        return self._sheet.add(checked)
