"""Dates as people say them, and looking a source up by what is not in its text."""

import pytest

from tests.support import as_member, call_tool, erase, put, refusal, texts

# It is asked on a Thursday.
NOW = "2026-09-10T15:00:00Z"
DAYS = {
    "2026-02-11": "Signed the lease for the new office.",
    "2026-03-17": "Migrated the wiki.",
    "2026-06-23": "Hired a second designer.",
    "2026-09-01": "Argued about tabs and spaces.",
    "2026-09-03": "Renewed the certificates.",
    "2026-09-05": "Painted the fence.",
    "2026-09-07": "Paid the electricity bill.",
    "2026-09-08": "Fixed the flaky login check.",
    "2026-09-09": "Shipped the export button.",
}


@pytest.fixture(scope="module")
def diary(server):
    brain = server.brain()
    notes = ({"text": text, "occurred_at": f"{day}T12:00:00Z"} for day, text in DAYS.items())
    put(brain, *notes, kind="note")
    return brain


def days(brain, query, **options):
    items = brain.recall(query, **{"valid_at": NOW} | options)["items"]
    return [item["occurred_at"][:10] for item in items]


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"gte": "2026-09-03", "lte": "2026-09-03"}, ["2026-09-03"]),
        ({"gt": "2026-09-01", "lt": "2026-09-05"}, ["2026-09-03"]),
        ({"gte": "2026-09-03", "lte": "2026-09-03T11:00:00Z"}, []),
    ],
)
def test_a_bare_date_in_a_filter_is_the_whole_day(diary, bounds, expected):
    query = "certificates tabs fence"
    assert days(diary, query, filter={"occurred_at": bounds}) == expected


def test_that_day_is_the_askers(diary):
    where = {"occurred_at": {"gte": "2026-09-04", "lte": "2026-09-04"}}
    assert days(diary, "certificates", filter=where) == []
    assert days(diary, "certificates", filter=where, timezone="Pacific/Auckland") == ["2026-09-03"]


@pytest.mark.parametrize(
    ("query", "day"),
    [
        ("what did we do yesterday", "2026-09-09"),
        ("what was I talking about on 1 September 2026", "2026-09-01"),
        ("2026-06-23", "2026-06-23"),
        ("What did I do last weekend?", "2026-09-05"),
        ("What did I fix or pay three days ago?", "2026-09-07"),
        ("What happened last Tuesday?", "2026-09-08"),
        ("anything before March?", "2026-02-11"),
        ("news between 2 and 4 September", "2026-09-03"),
    ],
)
def test_the_source_of_that_day_comes_first(diary, query, day):
    found = diary.recall(query, valid_at=NOW)["items"][0]
    assert found["occurred_at"][:10] == day
    assert found["confidence"] >= 0.5


def test_since_march_reaches_until_now(diary):
    assert set(days(diary, "what happened since March")[:8]) == set(DAYS) - {"2026-02-11"}


def test_yesterday_is_the_askers(diary):
    def yesterday(**options):
        return days(diary, "what did we do yesterday", **options)[0]

    assert yesterday(valid_at="2026-09-10T02:00:00Z") == "2026-09-09"
    assert yesterday(valid_at="2026-09-09T19:00:00-07:00") == "2026-09-08"
    assert yesterday(valid_at="2026-09-10T02:00:00Z", timezone="America/Denver") == "2026-09-08"
    assert yesterday(valid_at="2026-09-09T19:00:00-07:00", timezone="UTC") == "2026-09-09"


def test_a_day_that_has_nothing_is_not_answered_with_confidence(diary):
    found = diary.recall("what did we do on 6 September", valid_at=NOW, min_confidence=0.5)
    assert found["items"] == []


def test_a_date_reaches_every_door(server, diary):
    asked = {"query": "what happened on 2026-09-04", "timezone": "Pacific/Auckland"}
    window = diary.post("context", **asked, max_tokens=500, min_confidence=0.5)
    assert [page["text"] for page in window["pages"]] == [DAYS["2026-09-03"]]
    said = call_tool(as_member(diary, "reader").http, "recall", **asked, min_confidence=0.5)
    flags = ["--timezone", asked["timezone"], "--min-confidence", "0.5", "--brain", diary.name]
    printed = server.command("recall", asked["query"], *flags).stdout
    for shown in (said, printed):
        assert [day for day, text in DAYS.items() if text in shown] == ["2026-09-03"]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../../etc/passwd", "", "America", "a\0b"])
def test_an_unknown_time_zone_is_refused(diary, zone):
    assert "timezone: " in refusal(diary.attempt("recall", query="today", timezone=zone), 422)


WANTED = {
    "text": "Turn the valve a quarter to the left.",
    "key": "wiki/77",
    "tags": ["plumbing", "on-call"],
    "metadata": {
        "file": "/srv/docs/house/boiler_notes.md",
        "aliases": ["Hot water guide"],
        "description": "What to do when radiators stay cold",
    },
}
RIVALS = [f"Memo {n} on hot drinks, cold water, notes and the house." for n in range(30)]


@pytest.fixture(scope="module")
def shelf(server):
    brain = server.brain()
    return brain, put(brain, WANTED, *RIVALS)[0]["id"]


@pytest.mark.parametrize(
    "query",
    [
        "plumbing",
        "#on-call",
        "hot water guide",
        "radiators stay cold",
        "boiler_notes.md",
        "what is in house/boiler_notes.md?",
        "boiler notes",
        "wiki/77",
        "{id}",
        "show me source {id}, please",
    ],
)
def test_a_source_is_found_by_what_is_not_in_its_text(shelf, query):
    brain, id_ = shelf
    first = brain.recall(query.format(id=id_))["items"][0]
    assert (first["source_id"], first["confidence"] >= 0.5) == (id_, True)


def test_a_look_up_follows_versions_scopes_and_erasure(brain):
    (written,) = put(brain, WANTED | {"scope": "house"})
    put(brain, "The door is red.")
    assert texts(brain, written["id"], routes=["exact"]) == [WANTED["text"]]
    assert texts(brain, written["id"], routes=["exact"], scopes=["default"]) == []
    put(brain, WANTED | {"scope": "house", "tags": ["heating"]})
    assert texts(brain, "heating", routes=["exact"]) == [WANTED["text"]]
    assert texts(brain, "plumbing", routes=["exact", "lexical"]) == []
    erase(brain, text="heating")
    assert texts(brain, "heating", routes=["exact", "lexical"]) == []
    assert texts(brain, "valve") == [WANTED["text"]]


@pytest.mark.parametrize("value", ["wiki/77", "boiler_notes", "Hot water guide", "radiators"])
def test_an_erased_key_name_alias_or_description_no_longer_finds_its_source(brain, value):
    put(brain, WANTED)
    assert texts(brain, value, routes=["exact", "lexical"]) == [WANTED["text"]]
    erase(brain, text=value)
    assert texts(brain, value, routes=["exact", "lexical"]) == []
    assert texts(brain, "valve") == [WANTED["text"]]
