import json
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollect.extraction.english.extractor import as_claim
from recollect.extraction.english.lexicon import GRAMMAR, VERBS
from recollect.extraction.english.reader import Reader
from recollect.extraction.english.statement import Statement
from recollect.models.stored_claim import StoredClaim

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)


def read(reader: Reader, text: str) -> list[Statement]:
    return reader.read(text, speaker="Ana", said_at=NOW)


def spans(reader: Reader, text: str) -> list[str]:
    return [text[statement.start : statement.end] for statement in read(reader, text)]


@pytest.mark.parametrize(
    ("text", "triple", "positive", "single"),
    [
        ("I live in Berlin.", ("Ana", "lives in", "Berlin"), True, True),
        ("My sister works at Norden.", ("Ana's sister", "works at", "Norden"), True, False),
        ("I can't stand olives.", ("Ana", "likes", "olives"), False, False),
        ("I live in St. Louis.", ("Ana", "lives in", "St Louis"), True, True),
        ("I speak Dutch.", ("Ana", "speaks", "Dutch"), True, False),
        ("The admin UI runs on port 9090.", ("The admin UI", "runs on", "port 9090"), True, True),
        ("pool_size = 20", ("pool_size", "is", "20"), True, True),
    ],
)
def test_a_statement_is_readable(
    reader: Reader, text: str, triple: tuple[str, str, str], positive: bool, single: bool
) -> None:
    [found] = read(reader, text)
    assert (found.subject, found.predicate, found.value) == triple
    assert (found.positive, found.single) == (positive, single)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oh, by the way, I live in Berlin!", ["Oh, by the way, I live in Berlin!"]),
        ("🙂 Hello. I live in Berlin. Bye.", ["I live in Berlin."]),
        ("I live in Leeds and I work as a nurse.", ["I live in Leeds", "and I work as a nurse."]),
        ("I'm an analyst at Norden.", ["an analyst", "at Norden"]),
        ("I like hiking and chess.", ["hiking", "chess"]),
        ("I live in Berlin with my two cats.", ["in Berlin"]),
        ("# Ports\n\n- The cache runs on port 6379.\n", ["The cache runs on port 6379."]),
        ("I moved to Lisbon, can you suggest a cafe?", ["I moved to Lisbon"]),
    ],
)
def test_a_span_holds_only_what_goes_stale(reader: Reader, text: str, expected: list[str]) -> None:
    assert spans(reader, text) == expected


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("My son now lives in the USA.", ["town"]),
        ("I weigh 160 pounds.", ["number", "mass"]),
        ("The fee is 160 pounds.", ["number", "money"]),
        ("The ports are 8080 and 9090.", []),
        ("The hotline is 0808 909 0123.", ["phone"]),
        ("The retro is on Wed.", ["day"]),
        ("The couple is newly wed.", ["name"]),
    ],
)
def test_a_value_is_taken_for_what_it_is(reader: Reader, text: str, kinds: list[str]) -> None:
    [found] = read(reader, text)
    assert [kind for slot in found.slots for kind in (slot.kind, *slot.unit)] == kinds


def test_statements_that_split_a_clause_share_its_bounds(reader: Reader) -> None:
    text = "Hi. I'm an analyst at Norden."
    clauses = [text[s.clause_start : s.clause_end] for s in read(reader, text)]
    assert clauses == ["I'm an analyst at Norden."] * 2


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("I have been vegan since 2015.", (2015, 1, 1), None),
        ("I stopped being vegan in 2024.", (2024, 1, 1), None),
        ("I moved to Lisbon in September.", (2024, 9, 1), None),
        ("Two weeks ago I moved to Lisbon.", (2025, 6, 4), None),
        ("I live in Lisbon until March.", None, (2026, 3, 1)),
        ("I worked at Norden from 2012 to 2016.", (2012, 1, 1), (2017, 1, 1)),
        ("The launch is in March.", None, None),
        ("I moved to Lisbon on 31 February.", None, None),
    ],
)
def test_valid_time_comes_from_the_text(
    reader: Reader, text: str, start: tuple[int, int, int] | None, end: tuple[int, int, int] | None
) -> None:
    [found] = read(reader, text)
    assert found.valid_from == (start and datetime(*start, tzinfo=UTC))
    assert found.valid_to == (end and datetime(*end, tzinfo=UTC))


@pytest.mark.parametrize(
    ("silent", "twin"),
    [
        ("Do I live in Lisbon?", "I do live in Lisbon."),
        ("If I live in Lisbon, I surf.", "I live in Lisbon, so call if you visit."),
        ("I might move to Lisbon.", "I did move to Lisbon."),
        ("Bo says I moved to Lisbon.", "Bo is wrong, but I moved to Lisbon."),
        ("> I live in Lisbon.", "- I live in Lisbon."),
        ("```\nI live in Lisbon.\n```", "```\ncity = Lisbon\n```"),
    ],
)
def test_only_assertions_are_read(reader: Reader, silent: str, twin: str) -> None:
    assert read(reader, silent) == []
    assert "Lisbon" in [statement.value for statement in read(reader, twin)]


@pytest.mark.parametrize(
    "template",
    [
        "Room {} is free.",
        "Service {} uses Redis.",
        "Filler note {} about the garden.",
        "会议室{}是空的。",
    ],
)
def test_numbered_siblings_share_no_key(reader: Reader, template: str) -> None:
    def keys(number: int) -> set[str]:
        return {key for found in read(reader, template.format(number)) for key in found.keys}

    assert not keys(101) & keys(102)


_VOCABULARY = sorted(
    GRAMMAR.function_words | VERBS.known | GRAMMAR.particles | GRAMMAR.conjunctions
)
_COMMON = """I we my the is am not no longer used to now , . : ? Oslo 12 9:30
    Monday
    moved stopped new a and of it there me like instead since 2020 job 's back called"""
_SOUP = st.lists(st.sampled_from(_VOCABULARY) | st.sampled_from(_COMMON.split()), max_size=12)


@settings(max_examples=300, deadline=None)
@given(text=st.text(st.characters(), max_size=80) | _SOUP.map(" ".join))
def test_any_text_gives_statements_that_can_be_stored(reader: Reader, text: str) -> None:
    for found in read(reader, text):
        assert 0 <= found.clause_start <= found.start < found.end <= found.clause_end <= len(text)
        stored = StoredClaim.of(as_claim(found))
        assert StoredClaim.model_validate(json.loads(stored.model_dump_json())) == stored


@pytest.mark.parametrize("unit", ["a", "a.", " ", "1,", "a:", "-", "好", "a b\n", ". ", "I "])
def test_junk_is_read_in_linear_time(reader: Reader, unit: str) -> None:
    began = time.process_time()
    read(reader, unit * (20_000 // len(unit)))
    assert time.process_time() - began < 5


def test_reconciling_does_not_load_the_tagger() -> None:
    check = "import sys, recollect.reconciliation.reconcile; print('spacy' in sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", check], capture_output=True, text=True, check=True
    )
    assert result.stdout == "False\n"


def test_a_line_that_was_wrapped_before_a_name_is_one_sentence(reader: Reader) -> None:
    opening = "The kettle in the second kitchen is broken again today. I moved"
    (*_, moved) = read(reader, f"{opening} to\nLisbon.")
    assert moved.value == "Lisbon"
    assert "I live in Berlin" in " ".join(spans(reader, f"{opening} on\n- I live in Berlin."))
