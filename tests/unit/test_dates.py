from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from recollect.text.periods import EARLIEST, LATEST, period

WEDNESDAY = datetime(2025, 3, 12, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "start", "days"),
    [
        ("what broke on 2024-02-29?", "2024-02-29", 1),
        ("the 3rd of June, 2023", "2023-06-03", 1),
        ("Oct. 13, 2023", "2023-10-13", 1),
        ("plans for February 2024", "2024-02-01", 29),
        ("what happened in May", "2024-05-01", 31),
        ("on March 2", "2025-03-02", 1),
        ("trips in 2024", "2024-01-01", 366),
        ("yesterday's deploy", "2025-03-11", 1),
        ("last week", "2025-03-03", 7),
        ("last month", "2025-02-01", 28),
        ("the last week of August 2023", "2023-08-01", 31),
        ("last weekend", "2025-03-08", 2),
        ("three days ago", "2025-03-09", 1),
        ("the day before yesterday", "2025-03-10", 1),
        ("last Tuesday", "2025-03-11", 1),
        ("last Wednesday", "2025-03-05", 1),
        ("Tuesday last week", "2025-03-04", 1),
        ("on Monday", "2025-03-10", 1),
        ("in the past two weeks", "2025-02-26", 15),
        ("two months ago", "2025-01-01", 31),
        ("Q4 2024", "2024-10-01", 92),
        ("25/12/2024", "2024-12-25", 1),
        ("03.04.2024", "2024-04-03", 1),
        ("since February", "2025-02-01", 40),
        ("from November to January", "2024-11-01", 92),
        ("between 3 and 5 March", "2025-03-03", 3),
        ("2025-01-30 - 2025-02-02", "2025-01-30", 4),
        ("the Friday before 3 March 2025", "2025-02-28", 1),
    ],
)
def test_a_period(query, start, days):
    found = period(query, WEDNESDAY)
    assert (found.start.date().isoformat(), (found.end - found.start).days) == (start, days)


def test_a_range_may_be_open_at_either_end():
    first, last = datetime(2025, 2, 1, tzinfo=UTC), datetime(2025, 3, 1, tzinfo=UTC)
    assert period("before February", WEDNESDAY)[:2] == (EARLIEST, first)
    assert period("until February", WEDNESDAY)[:2] == (EARLIEST, last)
    assert period("after February", WEDNESDAY)[:2] == (last, LATEST)


def test_a_day_on_which_the_clocks_change_has_23_hours():
    start, end, _ = period("last Sunday", WEDNESDAY, ZoneInfo("America/New_York"))
    assert (start.isoformat(), end.isoformat()) == (
        "2025-03-09T05:00:00+00:00",
        "2025-03-10T04:00:00+00:00",
    )


@pytest.mark.parametrize(
    "query",
    [
        *("may I march", "port 2024", "30 February 2024", "2024-13-01", "2024-00-00", "0 May"),
        *("what did we sit on", "changes in 0.8.1", "03/04/2024", "the last day of a sprint"),
    ],
)
def test_no_period(query):
    assert period(query, WEDNESDAY) is None


def test_the_edge_of_the_calendar_is_no_period():
    assert period("yesterday", datetime.min.replace(tzinfo=UTC)) is None
    assert period("today", datetime.max.replace(tzinfo=UTC)) is None
