"""The pure parts of finding likely changes."""

import random

import numpy as np
import pytest

from benchmarks.changes.scoring import Outcome, Returned, score
from benchmarks.changes.shapes import Question
from benchmarks.changes.training import Labelled, fit_network
from recollect.search.changes.comparing import Change
from recollect.search.changes.phrasing import read_phrasing
from recollect.search.changes.resolving import newer_first, resolve
from recollect.search.changes.standing import has_a_time, may_outdate
from recollect.search.ranking import Ranked
from tests.unit.test_ranking import passage, passages, pool_of


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("We paid $1,200 for twelve seats.", [("money", "1200"), ("number", "12")]),
        ("It starts at 9:30 on Tuesdays.", [("clock", "9:30"), ("date", "tuesday")]),
        ("Hits rose to 85% in 3 weeks.", [("share", "85%"), ("duration", "3")]),
        ("She swims three times a week.", [("frequency", "3")]),
        ("We ask Maren Holt to run `just`.", [("name", "maren holt"), ("name", "just")]),
        ("Nothing stands out here.", []),
        ("", []),
    ],
)
def test_values_are_found_with_their_kinds(text, values):
    assert [(one.kind, one.text) for one in read_phrasing(text).values] == values


def note(id_, text="The limit is 5.", **fields):
    return passage(id_, text, **{"kind": "note", "said_at": id_} | fields)


@pytest.mark.parametrize(
    ("earlier", "later", "allowed"),
    [
        ({}, {}, True),
        ({"said_at": 3}, {}, False),
        ({"said_at": 2}, {}, True),
        ({"said_at": 2, "kind": "document"}, {"kind": "document"}, False),
        ({}, {"scope": 2}, False),
        ({"source": b"one"}, {"source": b"one"}, False),
        ({}, {"status": "upcoming"}, False),
        ({"status": "disputed"}, {"status": "disputed"}, False),
        ({"status": "disputed"}, {}, True),
        ({}, {"author": "bo"}, True),
        ({"text": "My limit is 5."}, {"text": "My limit is 6.", "author": "bo"}, False),
        ({"text": "Lives in Graz"}, {"text": "Ich wohne in Linz.", "author": "bo"}, False),
        ({"text": "My limit is 5."}, {"text": "My limit is 6."}, True),
    ],
)
def test_what_may_outdate_what(earlier, later, allowed):
    assert may_outdate([note(1, **earlier), note(2, **later)], 1).tolist() == [[False, allowed]]


def test_a_document_has_a_time_only_if_it_was_given_one():
    assert not has_a_time(note(1, kind="document"))
    assert has_a_time(note(1, kind="document", dated=True))
    assert has_a_time(note(1))


def ends(changes, kept=()):
    newer = resolve([Change(*one) for one in changes], lambda *pair: pair in kept)
    return {old: [one.new for one in later] for old, later in newer.items()}


def test_a_line_of_changes_is_followed_to_its_end_but_not_through_a_kept_pair():
    line = [(1, 2, 0.9), (2, 3, 0.8)]
    assert ends(line) == {1: [3], 2: [3]}
    assert ends(line, kept=[(2, 3)]) == {1: [2]}
    assert ends(line, kept=[(1, 3)]) == {2: [3]}


def test_a_weak_guess_does_not_unseat_a_clear_change():
    assert ends([(1, 2, 0.9), (2, 3, 0.1), (1, 4, 0.1)]) == {1: [2]}


@pytest.mark.parametrize("seed", range(30))
def test_every_start_of_a_ranking_holds_the_newer_passages_of_its_own(seed):
    chance = random.Random(seed)
    found = {one.id: one for one in pool_of("limit", passages(*["The limit."] * 12)).found}
    pairs = [sorted(chance.sample([*found], 2)) for _ in range(chance.randint(1, 10))]
    newer = resolve([Change(*pair, chance.random()) for pair in pairs], lambda *_: False)
    ranked = [Ranked(found[id_], 1 / at) for at, id_ in enumerate(chance.sample([*found], 8), 1)]
    lifted = newer_first(ranked, newer, found)
    order = [one.match.id for one in lifted]
    assert newer
    assert len(order) == len({*order})
    assert {*order} >= {one.match.id for one in ranked}
    assert [one.score for one in lifted] == sorted((one.score for one in lifted), reverse=True)
    for at, id_ in enumerate(order):
        assert {one.new for one in newer.get(id_, ())} <= {*order[:at]} - newer.keys()


def test_the_fit_learns_a_feature_that_counts_only_with_another():
    table = np.random.default_rng(0).integers(0, 2, (400, 2)).astype(np.float32)
    labels = (table[:, 0] != table[:, 1]).astype(np.float32)
    network = fit_network(Labelled(["a", "b"], table, labels, np.ones(400, np.float32)))
    chances = network.chances([{"a": a, "b": b} for a in (0, 1) for b in (0, 1)])
    assert chances.round().tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("items", "delivered"),
    [
        ([("new", False), ("old", True)], True),
        ([("new", False)], True),
        ([("new", False), ("old", False)], False),
        ([("new", True), ("old", True)], False),
        ([("old", True)], False),
    ],
)
def test_what_counts_as_delivered(items, delivered):
    question = Question("?", old=frozenset(["old"]), new=frozenset(["new"]))
    returned = [Returned(name, "", "current", has_newer) for name, has_newer in items]
    scores = score([Outcome(question, returned, {"old": "current"})])
    assert scores["delivered"].endswith(f"({delivered:d}/1)")
