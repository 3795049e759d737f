"""Each route finds something that no other can."""

import pytest

from recollect.models.recall import ROUTES
from tests.support import put, texts, titles

GARDEN = (
    "Water the tomatoes at dawn, prune the roses in late winter, mulch the vegetable beds with "
    "straw, sow carrots thinly, and keep slugs away from the lettuce with copper tape."
)
CORPUS = [
    {"title": "Invoicing", "text": "Customer invoices are generated every night by Ledgerline."},
    {"title": "Ledgerline", "text": "Written in Go. Priya carries its pager."},
    {"title": "Garage", "text": "My vehicle is a blue Volvo estate."},
    {"title": "Allotment", "text": f"{GARDEN} The shed door says: here we are. {GARDEN}"},
    {"title": "Greenhouse", "text": f"{GARDEN} Ask the notaries first. {GARDEN}"},
]


@pytest.mark.parametrize(
    ("route", "query", "answer"),
    [
        ("exact", '"here we are"', "Allotment"),
        ("lexical", "notary", "Greenhouse"),
        ("semantic", "what car do I drive", "Garage"),
        ("graph", "customer invoices", "Ledgerline"),
    ],
)
def test_only_one_route_finds_the_answer(any_brain, route, query, answer):
    put(any_brain, *CORPUS)
    found = {item["title"]: item for item in any_brain.recall(query)["items"]}
    assert found[answer]["routes"] == [route]

    without = any_brain.recall(query, routes=[other for other in ROUTES if other != route])
    assert answer not in [item["title"] for item in without["items"]]
    assert without["diagnosis"]["routes"][route]["state"] == "off"


def test_nothing_relevant_gives_nothing(brain):
    put(brain, *CORPUS)
    answer = brain.recall("quantum chromodynamics lecture")
    assert (answer["items"], answer["context"]) == ([], "")
    assert {report["state"] for report in answer["diagnosis"]["routes"].values()} == {"ok"}
    assert titles(brain, "Volvo") == ["Garage"]


def test_one_stray_word_does_not_outrank_a_match_in_meaning(brain):
    put(brain, *CORPUS, "The backup drive is full.")
    assert titles(brain, "what sort of car do I drive")[:2] == ["Garage", None]


def test_an_empty_brain_says_so(any_brain):
    reports = any_brain.recall("anything")["diagnosis"]["routes"]
    assert {route: report["state"] for route, report in reports.items()} == dict.fromkeys(
        ROUTES, "empty"
    )


@pytest.mark.parametrize(
    ("query", "holder", "look_alike"),
    [
        (r"C:\repo\src\main.py", r"It starts in C:\repo\src\main.py today.", "repo src main py C"),
        ("a/b", "We ran an a/b test.", "Plan b is a fallback for data/b."),
        ("QP47-812", "Ticket qp47-812 is open.", "QP47-8120 and 812 QP47 are closed."),
        ('it\'s "quoted" & (odd)', 'She wrote: it’s "quoted" & (odd).', "An odd quote."),
        ("src/main.py", "See /srv/app/src/main.py for it.", "See src/domain.py and main.py."),
        ('"cold storage"', "Copies go to Cold\nstorage.", "The storage room is cold."),
        ('"ten euros"', "It costs ten\u00a0euros.", "Euros: ten."),
        ("100%_done", "It says 100%_done here.", "It says 100 are done."),
        ("'; DROP TABLE passages; --", "Try '; DROP TABLE passages; -- on it.", "Drop passages."),
        ("🦊", "The mascot is 🦊.", "The mascot is 🐻."),
        ("ÉCOLE-7", "Room école-7 is free.", "The école has 7 rooms."),
    ],
)
def test_a_literal_matches_to_the_letter(brain, query, holder, look_alike):
    put(brain, look_alike, holder)
    assert texts(brain, query, routes=["exact"]) == [holder]
    assert texts(brain, query)[0] == holder


def test_a_title_in_the_query_is_an_exact_hit(brain):
    put(
        brain,
        {"title": "Blue Harbour (project)", "text": "Ships in spring."},
        {"title": "Harbour", "text": "Boats moor here."},
    )
    assert titles(brain, "when is blue harbour due", routes=["exact"]) == ["Blue Harbour (project)"]
    assert titles(brain, "where is the harbour", routes=["exact"]) == ["Harbour"]


@pytest.mark.parametrize(
    ("query", "holder"),
    [
        ("汇率", "外币汇率换算"),
        ("猫", "我的猫很可爱"),
        ("서울", "저는 서울에서 삽니다"),
        ("タワー", "東京タワーに行った"),
        ("muller", "Frau Müller kommt morgen."),
        ("МОСКВА", "Москва большая"),
        ("failed", "\x1b[31mFAILED\x1b[0m at once"),
        ("deploying", "We deployed on Friday."),
        ("user name", "Call getUserName first."),
        ("zebra unicorn phoenix", "Only a zebra was seen."),
    ],
)
def test_any_word_is_a_lexical_hit(brain, query, holder):
    put(brain, holder, "今天天气很好", "The kettle is on.")
    assert texts(brain, query, routes=["lexical"]) == [holder]


def test_stop_words_match_nothing(brain):
    put(brain, "The kettle is on the stove.")
    assert texts(brain, "where is the giraffe", routes=["lexical"]) == []
    assert len(texts(brain, "where is the kettle", routes=["lexical"])) == 1
