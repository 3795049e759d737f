"""Inputs that are made to be slow give the right result. `benchmarks.patterns` times them."""

import json
import random
import unicodedata

import pytest

from benchmarks.hostile import finding, inputs
from recollect.errors import TooLarge
from recollect.extraction.english.layout import split_sentences
from recollect.search.excerpts import Clues, excerpt
from recollect.text import names, outlines, secret_places
from recollect.text.normalising import normalised
from recollect.text.secrets import redact
from recollect.text.splitting import LONGEST_PASSAGE, layout_of, split
from recollect_api.files import reading
from recollect_api.files.file import Options, Report
from recollect_api.files.outline import could_be_header

GONE = "[REDACTED:password]"


def read(name, text):
    return list(reading.read(name, text.encode(), Options(), Report()))


def test_a_run_of_assignments_is_one_credential():
    assert redact("secret=a1" * 2000 + "(") == (f"secret={GONE}", ["password"])


@pytest.mark.parametrize("unit", ["secret= ", "password: ", "<password>", "://a:", "mysql -p "])
def test_a_credential_is_found_after_a_run_of_bare_names(unit):
    run = unit * 2000
    assert redact(f"{run}\n\nDB_PASS=Hunter2024x")[0] == f"{run}\n\nDB_PASS={GONE}"


def test_each_of_many_long_credentials_on_one_line_goes():
    line = '"password={}",' * 200
    assert redact(line.format(*["a1B2" * 80] * 200))[0] == line.format(*[GONE] * 200)


@pytest.mark.parametrize(("ending", "heading"), [("", ""), (" {", "A")])
def test_a_long_line_of_code_is_a_definition_only_if_it_opens_a_block(ending, heading):
    text = "class A " + "x" * 60000 + ending
    passages = split(text, layout=layout_of("document", "code"))
    assert {passage.heading for passage in passages} == {heading}
    assert "".join(text[p.start : p.end] for p in passages).replace(" ", "") == text.replace(
        " ", ""
    )
    assert max(passage.end - passage.start for passage in passages) <= LONGEST_PASSAGE


def test_a_definition_takes_all_the_comments_above_it():
    text = "x = 1\n" + "# c\n" * 5000 + "def f():"
    assert list(outlines.definitions(text, len(text))) == [(0, ""), (6, "f")]


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_long_runs_of_marks_are_normalised_as_the_standard_says(form):
    chance = random.Random(1)
    marks = "\u0301\u0316\u0323\u0327\u0344\u0f73\u093e\u09c7\u09be\u034f\uff9e\u3099"
    for _ in range(300):
        runs = ("".join(chance.choices(marks, k=chance.randrange(80))) for _ in range(3))
        text = "".join(chance.choice("aéｶ한ǖ ") + run for run in runs)
        assert normalised(form, text) == unicodedata.normalize(form, text)


def test_a_title_loses_its_brackets_however_far_off_they_stand():
    gap = " " * 20000
    assert names.bare_title(f"Heron{gap}(bird){gap}") == "Heron"
    assert names.bare_title(f"Heron{gap}!") == f"Heron{gap}!"


def test_a_run_of_stops_ends_a_sentence_only_before_a_space():
    stops = "…" * 20000
    assert [one.end for one in split_sentences(f"A{stops} B")] == [20001, 20003]
    assert [one.end for one in split_sentences(f"A{stops}B")] == [20002]


def test_an_excerpt_is_the_tightest_run_that_holds_every_clue():
    text = "Fox. " * 3000 + "Owl. Fox. Elk. " + "Owl. " * 3000
    start, end = excerpt(text, Clues({"fox": 1, "owl": 1, "elk": 1}), [1] * len(text), 14)
    assert text[start:end] == "Owl. Fox. Elk."


def test_an_address_is_no_header():
    assert not could_be_header(["a@" * 90])
    assert could_be_header(["a@" * 90 + " b"])


def test_a_table_of_nothing_but_headers_keeps_its_rows():
    (source,) = read("a.html", "<table>" + "<tr><th>a<th>b<tr><th>c<th>d" * 1000)
    lines = source["text"].splitlines()
    assert len(lines) == 1990
    assert lines[0] == "a c a c a c a c a c: a; b d b d b d b d b d: b"


def test_small_tables_cannot_add_up_to_a_huge_text():
    table = f"<table><tr><td rowspan=9999>{'a' * 20000}<td>b" + "<tr><td>c" * 1000 + "</table>"
    assert len(read("a.html", table)[0]["text"]) > 20_000_000
    with pytest.raises(TooLarge, match="its tables make more than 128 MiB"):
        read("a.html", table * 8)


def test_a_long_name_is_shown_only_beside_a_value():
    (source,) = read("a.json", json.dumps([{"a" * 20000: [{"b": None}] * 2000 + [{"c": 1}]}]))
    assert source["text"] == "a" * 20000 + ".c: 1"


def test_every_turn_gets_the_start_of_a_long_title():
    messages = [{"role": "user", "content": "Hi"}] * 500
    turns = read("a.json", json.dumps({"title": "ab " * 20000, "messages": messages}))
    assert [turn["title"] for turn in turns] == [("ab " * 67)[:199] + "…"] * 500


@pytest.mark.parametrize(("aliases", "is_read"), [(2, True), (5000, False)])
def test_aliases_cannot_make_front_matter_huge(aliases, is_read):
    (source,) = read("a.md", f"---\ntitle: T\na: &a {'b' * 20000}\nc: [{'*a,' * aliases}]\n---\nHi")
    assert (source["title"] == "T") == is_read


def test_a_command_is_read_after_many_that_are_never_closed():
    content = "<command-name>" * 2000 + "/go</command-name><command-args>far</command-args>"
    record = {"type": "user", "uuid": "1", "message": {"role": "user", "content": content}}
    assert [turn["text"] for turn in read("a.jsonl", json.dumps(record))] == ["/go far"]


def test_the_benchmark_finds_patterns_and_how_they_are_used():
    found = {one.name: one for one in finding.find([names, outlines, secret_places])}
    assert found["recollect.text.names._NAME_GAP"].methods == {"fullmatch"}
    assert found["recollect.text.names._BRACKETED"].methods == {"finditer"}
    assert "\f" in {one.pattern.pattern for one in found.values()}


def test_the_benchmark_reaches_a_loop_behind_a_pattern_s_own_words():
    texts = (attack.text(100) for attack in inputs.derived(r"(?:begin|open) [q]+!", 0, 50))
    assert any(text.startswith("begin " + "q" * 100) for text in texts)
