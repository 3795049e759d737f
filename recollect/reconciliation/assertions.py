"""A claim with who made it and when, which is all that the rules know of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.keys import LookupKeys, lookup_keys
from recollect.models.claims import Origin
from recollect.models.revisions import Revision


@dataclass(frozen=True)
class Assertion:
    id: str
    content: ExtractedClaim
    author: str
    said_at: datetime
    dated: bool
    arrival: int
    source: str
    origin: Origin
    deleted: bool = False
    recorded_at: datetime | None = None
    until: datetime | None = None
    """If set, it wins nothing, and loses only to claims that were recorded before then."""

    @classmethod
    def of(cls, claim: Revision) -> Self:
        author = claim.pseudonym or claim.author.casefold()
        when = claim.said_at, claim.dated, claim.arrival
        where = str(claim.version_id), claim.origin, claim.source_deleted
        return cls(str(claim.id), claim.content, author, *when, *where, claim.recorded_at)

    @cached_property
    def keys(self) -> LookupKeys:
        return lookup_keys(self.content)


def precedence(one: Assertion) -> tuple[bool, datetime, int, int, str]:
    """Return a claim's place in time. An undated document comes before every note."""
    timed = one.origin != "document" or one.dated
    return timed, one.said_at, one.arrival, one.content.start, one.id
