"""The changes that a chat model proposed when it read the text, for a Brain that uses one."""

from collections.abc import Collection

from recollect.search.candidates import Candidates
from recollect.search.changes.comparing import Change
from recollect.search.fetching import fetch_more
from recollect.search.indexes import Indexes
from recollect.store import proposals

# A proposal is not scored, and counts as a clear change.
_CHANCE = 0.9
_LONGEST_LINE = 20


def proposed_changes(
    indexes: Indexes, found: Candidates, ids: Collection[int]
) -> tuple[Candidates, list[Change]]:
    """Return the candidates with the successors of these passages, and the changes to those."""
    changes: list[Change] = []
    due, seen = {*ids}, {*ids}
    for _ in range(_LONGEST_LINE):
        if not due:
            break
        pairs = proposals.proposed_successors(indexes.search, due)
        found = fetch_more(indexes, found, {new for _, new in pairs})
        step = [Change(old, new, _CHANCE) for old, new in pairs if new in found.eligible]
        due = {one.new for one in step} - seen
        changes, seen = changes + step, seen | due
    return found, changes
