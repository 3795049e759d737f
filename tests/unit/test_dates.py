from datetime import UTC, datetime

import pytest

from recollect.text.dates import period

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
    ],
)
def test_a_period(query, start, days):
    found = period(query, WEDNESDAY)
    assert (found.start.date().isoformat(), (found.end - found.start).days) == (start, days)


@pytest.mark.parametrize(
    "query", ["may I march", "port 2024", "30 February 2024", "2024-13-01", "2024-00-00", "0 May"]
)
def test_no_period(query):
    assert period(query, WEDNESDAY) is None


def test_the_edge_of_the_calendar_is_no_period():
    assert period("yesterday", datetime.min.replace(tzinfo=UTC)) is None
    assert period("today", datetime.max.replace(tzinfo=UTC)) is None
