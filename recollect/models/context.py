"""A request for a prompt window, and its pages."""

import re
from typing import Annotated, Literal, NamedTuple
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, StrictBool

from recollect.models.base import Label, Lookup, Request, Time
from recollect.models.filters import Filter
from recollect.models.recall import Asking, Diagnosis, Item

Policy = Literal["rule", "hybrid"]
Reason = Literal[
    "forced",
    "pinned",
    "open",
    "hit",
    "recent",
    "rule",
    "profile",
    "decision",
    "open_work",
    "dispute",
]
"""The last five are the brief's alone."""
MOST_PAGES = 100
"""Of each reason."""
_PAGE_ID = re.compile(r"([0-9a-fA-F-]{36})(?::([0-9]{1,9}):([0-9]{1,9}))?")


class PageAddress(NamedTuple):
    """What a page's id stands for. A source's own id stands for no place in particular."""

    source_id: UUID
    version: int | None = None
    start: int | None = None

    @classmethod
    def parse(cls, page_id: str) -> "PageAddress":
        try:
            source, *numbers = filter(None, _PAGE_ID.fullmatch(page_id).groups())  # type: ignore[union-attr]
            return cls(UUID(source), *map(int, numbers))
        except (AttributeError, ValueError):
            raise ValueError("must be the id of a source or a page") from None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


PageId = Annotated[
    str,
    AfterValidator(lambda value: str(PageAddress.parse(value))),
    Field(description="The id of a page or of a source."),
]


class ContextRequest(Asking):
    query: Lookup | None = None
    max_tokens: int = Field(ge=1, le=2_000_000)
    scopes: list[Label] | None = Field(default=None, description="An empty list shows nothing.")
    open: list[PageId] = Field(default=[], max_length=MOST_PAGES)
    force: Annotated[list[PageId], Field(max_length=MOST_PAGES)] | StrictBool = Field(
        default=[], description="Pages to show even past the budget; true for the pinned and open."
    )
    policy: Policy = "rule"
    page_tokens: int = Field(default=400, ge=16, le=32_000, description="Of one page's excerpt.")
    recent: int = Field(default=20, ge=0, le=MOST_PAGES, description="How many to consider.")
    label_ids: bool = Field(default=False, description="Whether each label holds its page's id.")
    filter: Filter | None = None
    known_at: Time | None = Field(default=None, description="The window as it would have been.")


class ContextPage(Item):
    id: str = Field(description="Opens more of the source, from here on.")
    reason: Reason
    tokens: int = Field(description="With its label.")


class ContextResponse(BaseModel):
    context: str
    pages: list[ContextPage]
    tokens: int
    over_budget: bool
    diagnosis: Diagnosis


class OpenQuery(Request):
    max_tokens: int = Field(default=2000, ge=64, le=32_000, description="Of the text alone.")


class OpenedPage(ContextPage):
    context: str
    previous: str | None = Field(description="The id of the page before, if there is one.")
    next: str | None
