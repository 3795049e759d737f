"""Cursors: a list goes on from the position of the last row that it returned."""

import re
from typing import TypeVar

from recollect.errors import InvalidInput
from recollect.models.base import Page

T = TypeVar("T")


def position(cursor: str | None) -> int:
    if cursor is None:
        return 0
    if not re.fullmatch(r"c[0-9a-f]{1,15}", cursor):
        raise InvalidInput("cursor: not one that a list returned", code="invalid_cursor")
    return int(cursor[1:], 16)


def paged(found: tuple[list[T], int | None]) -> Page[T]:
    items, after = found
    return Page(items=items, next_cursor=None if after is None else f"c{after:x}")


def position_from_end(cursor: str | None) -> int:
    """For a list that runs from the newest row to the oldest."""
    return 2**63 - 1 if cursor is None else position(cursor)
