"""Requests for what an agent is told without asking: the brief, and reminders for a prompt."""

from uuid import UUID

from pydantic import Field

from recollect.models.base import Label, Lookup, Request, Time

MOST_SEEN = 1000


class _Unasked(Request):
    scopes: list[Label] | None = Field(default=None, description="An empty list shows nothing.")
    label_ids: bool = Field(default=False, description="Whether each label holds its page's id.")


class BriefRequest(_Unasked):
    max_tokens: int = Field(ge=1, le=2_000_000)


class Seen(Request):
    """A page that a conversation has had, by the fields of that page."""

    source_id: UUID
    version: int
    start: int
    end: int


class RemindersRequest(_Unasked):
    prompt: Lookup = Field(description="What the user typed. Of a long one, both ends are read.")
    max_tokens: int = Field(ge=1, le=32_000)
    seen: list[Seen] = Field(default=[], max_length=MOST_SEEN, description="Not to be repeated.")
    thread: Lookup | None = Field(default=None, description="Its own turns are left out.")
    compacted_at: Time | None = Field(
        default=None, description="The thread's turns before this time are no longer left out."
    )
