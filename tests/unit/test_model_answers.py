"""Reading what a chat model returns."""

import json
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recollect.extraction.model import EarlierClaim, ModelExtractor, PassageAfter
from recollect.models.recall import Item
from recollect.services.ask.citing import CitedText, citations

NOW = datetime(2026, 3, 1, tzinfo=UTC)
TEXT = "Hello!\nI moved to  Lisbon\nin May. 我住在北京。"


def item(text):
    fields = {"source_id": uuid4(), "version": 1, "start": 0, "end": len(text), "heading": ""}
    empty = dict.fromkeys(["title", "author", "occurred_at"])
    return Item.model_construct(text=text, recorded_at=NOW, **fields, **empty)


ITEMS = [item("The timeout is 30 seconds. Use argv[0]."), item("Ana owns the gateway.")]


def shown(*pieces):
    text = CitedText(ITEMS)
    given_out = "".join([*map(text.add, pieces), text.finish()])
    assert given_out == text.text
    return given_out


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Ana [2].", "Ana [2]."),
        ("Both [1, 2;1].", "Both [1][2]."),
        ("Ana【2】 [3] [0, 9].", "Ana[2]."),
        ("Pass argv[0] [1].", "Pass argv[0] [1]."),
        ("\n <think>Is it [9]?</think>\n\nAna [2].\n", "Ana [2]."),
        ("<think>Never done", ""),
        ("<b>A\r\nB\x1b[", "<b>A\nB\ufffd["),
    ],
)
def test_an_answer_is_the_same_however_it_is_cut_into_pieces(said, expected):
    assert shown(said) == shown(*said) == expected


@given(st.lists(st.sampled_from(["[", "]", "1", "7", ", ", " ", "a", "[1]", "[7]"]), max_size=14))
def test_no_citation_names_an_item_that_is_not_there(pieces):
    assert {one.number for one in citations(shown(*pieces), ITEMS, "")} <= {1, 2}


@pytest.mark.parametrize(
    ("answer", "supported"),
    [
        ("It is 30 seconds [1].", {1: True}),
        ("It is 45 seconds [1].", {1: False}),
        ("It is 30 seconds. [1] Ana owns it. [2]", {1: True, 2: True}),
        ("It is 30 seconds [2]. Ana owns it [1].", {1: False, 2: False}),
        ("Ana set the timeout to 30 seconds [1][2].", {1: True, 2: True}),
        ("[2] Ana does.", {2: True}),
        ("The gateway is owned by Bo [2].", {2: False}),
    ],
)
def test_a_citation_is_supported_by_the_words_and_numbers_of_its_statement(answer, supported):
    found = citations(answer, ITEMS, "What is the timeout?")
    assert {one.number: one.supported for one in found} == supported


def read(answer):
    earlier = [EarlierClaim("first", "I live in Berlin.", "Ana", NOW)]
    extractor = ModelExtractor(lambda prompt: answer)
    return extractor.extract([PassageAfter(TEXT, "", "Ana", NOW, earlier)])[0]


MOVED = {"quote": "i moved to Lisbon\n> in May", "subject": "ana", "attribute": "moved to"}
ANSWER = json.dumps({"facts": [MOVED | {"value": "LISBON", "replaces": [1, 2]}]})


@pytest.mark.parametrize(
    "answer",
    [
        ANSWER,
        f"Sure:\n```json\n{ANSWER}\n```",
        f"<think>{{}}</think>{ANSWER}",
        ANSWER[:-2] + ', {"qu',
    ],
    ids=["plain", "fenced", "after reasoning", "cut short"],
)
def test_a_claim_is_in_its_passages_own_words(answer):
    (claim,) = read(answer)
    assert TEXT[claim.start : claim.end] == "I moved to  Lisbon\nin May"
    assert (claim.subject, claim.attribute, claim.value) == ("Ana", "moved to", "Lisbon")
    assert claim.keys == ("first",)


def test_words_that_the_passage_lacks_are_not_kept():
    invented = {"quote": "住在北京", "subject": "Bo", "attribute": "residence", "value": "Berlin"}
    (claim,) = read(
        json.dumps({"facts": [invented, {"quote": "I moved to Porto"}, {"quote": "ell"}]})
    )
    assert (claim.subject, claim.attribute, claim.value) == ("it", "says", "住在北京")
