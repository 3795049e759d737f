"""Reading the versions that may hold a text.

They come from the canonical record and not from an index, so none is missed while indexing lags.
"""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from recollect.models.sources import SourceInput
from recollect.services.write.cutting import texts_of
from recollect.store import erasing
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.erasing import StoredVersion, Words
from recollect.text.fingerprints.leftovers import WideSearch, may_hold, needles

# Past this many, looking for each costs more than tokenising every text.
_MOST_HINTS = 100
_NAME_BRACKETS = str.maketrans(dict.fromkeys("<>()", "\n"))


def versions_holding(
    connection: Connection, visible: Visible, within: Collection[UUID] | None, hints: Sequence[str]
) -> Iterator[StoredVersion]:
    """Yield the versions that may hold one of the `hints`, or every version if there is none."""
    wanted = [needles(hint) for hint in hints] if len(hints) <= _MOST_HINTS else []

    def sieve(words: Words) -> bool:
        return may_hold("\n".join(texts_of(words)), wanted)

    return erasing.versions(connection, visible, within, sieve if wanted else None)


def holds(source: SourceInput, search: WideSearch) -> bool:
    return any(map(search.finds, texts_of(source)))


def by_namesakes(connection: Connection, visible: Visible, search: WideSearch) -> set[UUID]:
    """Return the sources whose author is a name in any spelling, or has it beside an address."""
    return {
        source
        for author, sources in erasing.sources_by_author(connection, visible).items()
        if any(map(search.is_all_of, [author, *author.translate(_NAME_BRACKETS).split("\n")]))
        for source in sources
    }
