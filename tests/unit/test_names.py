import pytest

from recollect.text.names import longest, mentions, possible_titles, title_keys
from recollect.text.subjects import subject


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met in Room 101, not Room 102.", {"Room 101", "Room 102"}),
        ("She joined the Bank of Estonia.", {"Bank", "Bank of Estonia", "Estonia"}),
        ("Priya's laptop broke on Monday.", {"Priya"}),
        ("Restart the server. However, it failed.", set()),
        ("Ticket QP47-812 touches src/app.py.", {"Ticket QP47-812", "QP47-812", "src/app.py"}),
        ("it is a well-known fact", set()),
        ("An HTTP call failed.", {"HTTP"}),
        ("At McKinsey, we waited.", {"McKinsey"}),
        ("Henry VIII ruled.", {"Henry VIII"}),
        ("The Bank of Estonia opened.", {"Bank", "Bank of Estonia", "Estonia"}),
        ("This ADR says so. If the Brain is empty, pass limit=1 or None.", {"ADR", "Brain"}),
    ],
)
def test_mentions(text, expected):
    assert set(mentions(text).values()) == expected


def test_a_title_answers_without_its_suffix():
    assert title_keys("Tartu, Estonia (town)") == ["tartu estonia town", "tartu estonia", "tartu"]
    assert title_keys("The Long Walk") == ["the long walk", "long walk"]
    assert title_keys("?!") == []


def test_the_longest_title_wins():
    known = {"new york", "new york city", "york", "东 京"}
    found = [name for name in possible_titles("In New York City and 去东京了") if name.key in known]
    assert [name.key for name in longest(found)] == ["new york city", "东 京"]


@pytest.mark.parametrize(
    ("text", "title", "aliases"),
    [
        ("Release checklist\nTag the commit.", "Release checklist", []),
        ("The deploy failed again.\nWe rolled back.", "", []),
        ("A line that was wrapped in the\nmiddle of its sentence.", "", []),
        ("ERROR: connection refused", "", []),
        ("It is a nice day.", "", []),
        ("Heron (team). Heron owns billing.", "Heron (team)", []),
        ("Blue Harbour Blue Harbour ships in spring.", "Blue Harbour", []),
        ("Bora Bora is an island.", "Bora Bora", []),
        ("Site Reliability (SRE) keeps the pager.", "Site Reliability", ["sre"]),
        ("Ada Mary King (born 1815) wrote notes.", "Ada Mary King", ["ada king"]),
    ],
)
def test_the_subject_of_a_document_without_a_title(text, title, aliases):
    assert subject("", text) == (title, aliases)
