"""Normaliser 2 and the wide search, without a database."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recollect.text.fingerprints.escapes import unescape
from recollect.text.fingerprints.leftovers import WideSearch, may_hold, needles
from recollect.text.fingerprints.matching import Finder, Fingerprints
from tests.respellings import FRAMES, values

KEY = b"k" * 32
MAKER = Fingerprints(KEY)


def cut(value, text):
    return Finder(MAKER, MAKER.of_value(value)).cut(text)


def left_over(value, text):
    """With the value at hand, as an erasure has it, and without, as a verification must."""
    search = WideSearch.of(KEY, value)
    assert search.finds(text) == WideSearch(KEY, search.probes).finds(text)
    return search.finds(text)


@given(values, st.sampled_from(FRAMES))
def test_a_value_is_cut_or_left_over_and_its_neighbours_stay(value, frame):
    prints = MAKER.of_value(value.erased)
    for text in map(frame.format, value.cut):
        assert left_over(value.erased, text), text
        assert "[erased]" in (after := cut(value.erased, text)), text
        assert not left_over(value.erased, after), after
        assert may_hold(text, [needles(value.erased)])
        anchors = MAKER.anchors([text], {one.form for one in prints})
        assert Finder(MAKER, [one for one in prints if one.anchor in anchors]).cut(text) == after
    for text in map(frame.format, value.doubtful):
        assert cut(value.erased, text) != text or left_over(value.erased, text), text
    for text in map(frame.format, value.neighbours):
        assert cut(value.erased, text) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("10.1.11.123", "10.11.1.123"),
        ("1-11-2024", "11-1-2024"),
        ("12345.67", "1234.567"),
        ("555-867-5309", "99 555 867 5309"),
        ("+1 555 867 5309", "+44 555 867 5309"),
        ("Ina", r"C:\Users\nina"),
        ("Ban Ki", "Ban Ki-moon"),
        ("Rose Mary", "Rosemary"),
        ("prod-db", "prod-db-2.yaml"),
        ("Python 3", "Python 3.11"),
        ("System", "System.Console"),
        ("pdf", "report.pdf"),
        ("Silva", "ana.silva@x.example"),
    ],
)
def test_what_may_be_another_value_is_not_cut(value, text):
    assert cut(value, text) == text
    assert cut(value, f"See {value} too") == "See [erased] too"


@pytest.mark.parametrize(
    ("value", "other", "same"),
    [
        ("al@x.example", "val@x.example", "al (at) x (dot) example"),
        ("not", "no t-shirt", "not-for-profit"),
        ("Müller", "Miller", "Mueller"),
        ("020 7946 0958", "+442079460959", "+442079460958"),
        ("5433", "3f2a5433-0000-4000-8000-000000000000", "port5433"),
        ("GB29 NWBK 6016 1331", "GB29NWBK60161332", "GB29NWBK60161331"),
    ],
)
def test_the_wide_search_tells_a_spelling_from_another_value(value, other, same):
    assert (left_over(value, other), left_over(value, same)) == (False, True)


@given(st.lists(st.sampled_from(["a", "é ", "%40", "%C3%A9", r"\n", "&amp;", "%", "\\"])))
def test_each_unescaped_character_leads_back_to_what_it_came_from(pieces):
    text = "".join(pieces)
    plain = unescape(text)
    parts = [text[slice(*plain.original((at, at + 1)))] for at in range(len(plain.text))]
    assert "".join(parts) == text
    assert [unescape(part).text for part in parts] == list(plain.text)


def test_fingerprints_stay_what_stored_fences_hold():
    found = [*MAKER.of_value("José McÑú"), *MAKER.of_value("+44 20 7946 0958")[2:3]]
    found.append(MAKER.of_sentence("Ｃancel my café-bar order."))
    assert [(one.form, one.anchor, one.length, one.digest.hex()[:8]) for one in found] == [
        ("tokens", 13440550, 2, "84ef83a4"),
        ("exact", 5295437, 2, "c0b7598c"),
        ("joined", 5295437, 2, "7066b584"),
        ("joined", 5295437, 3, "c49ef2d9"),
        ("number", 12705209, 11, "42827cb7"),
        ("sentence", 15803885, 4, "ec7b5b3a"),
    ]
    assert (MAKER.of_author("José  Ñú")[:8], MAKER.of_key("s", "k")) == (
        "cadf2233",
        "d8c410b66b8fd628",
    )
