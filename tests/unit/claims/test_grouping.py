"""Groups say exactly what the pairs that they stand for do, in far fewer decisions."""

from datetime import UTC, datetime
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recollect.models.decisions import Decision
from recollect.reconciliation.grouping import regroup
from recollect.reconciliation.groups import Groups

NOW = datetime(2025, 6, 18, tzinfo=UTC)
# Two values are compatible if they overlap, which is not transitive.
VALUES = st.frozensets(st.integers(0, 7), min_size=1, max_size=3)


class Record:
    def __init__(self):
        self.values, self.decisions = {}, []

    def judge(self, claim, other):
        return not self.values[claim] & self.values[other]

    def say(self, claim, value):
        doubted = [claim] if claim in self.values else []
        self.values[claim] = value
        pairs = [
            Decision("disputes", claim, other, "equal_weight", NOW)
            for other in self.values
            if self.judge(claim, other)
        ]
        added, ended = regroup(self.decisions, pairs, self.judge, doubted=doubted)
        self.decisions = [one for one in self.decisions if one not in ended] + added


@given(st.lists(st.tuples(st.sampled_from("abcdefghijkl"), VALUES), max_size=25))
def test_groups_hold_just_the_pairs_that_disagree_as_claims_come_and_change(steps):
    record = Record()
    for claim, value in steps:
        record.say(claim, value)
        groups = Groups(record.decisions)
        for one, other in combinations(record.values, 2):
            assert (other in groups.rivals(one)) == record.judge(one, other)
        assert all(record.judge(one.winner, one.loser) for one in record.decisions)


@pytest.mark.parametrize(
    "value_of",
    [
        lambda n: {n},
        lambda n: {n % 2},
        lambda n: {n // 100},
        lambda n: {n % 14},
        lambda n: {n, n + 1},
        lambda n: {n} if n % 10 else set(range(0, 200, 7)),
    ],
    ids=[
        "all differ",
        "two in turn",
        "two in blocks",
        "some alike",
        "near ones",
        "wide ones",
    ],
)
def test_the_record_grows_in_step_with_the_claims(value_of):
    record = Record()
    for number in range(200):
        record.say(str(number), value_of(number))
    assert len(record.decisions) + sum(len(one.compatible) for one in record.decisions) < 1000
    assert len(record.decisions) < 400
    (dispute,) = Groups(record.decisions).disputes(record.values)
    assert {claim for claims in dispute.values() for claim in claims} == record.values.keys()
