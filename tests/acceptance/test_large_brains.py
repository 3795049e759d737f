"""The short cuts that keep recall quick in a large Brain must not change what it finds."""

from recollect.search.term_cache import COMMON
from tests.support import put, texts, titles

CRATES = {f"c{n}": f"Crate {n} left the depot{' by barge' * (n % 3)}." for n in range(COMMON + 20)}


def keyed(by_key):
    return [{"key": key, "text": text} for key, text in by_key.items()]


def ranked(brain):
    items = brain.recall("crate depot barge", routes=["lexical"], scopes=["default"])["items"]
    return [(item["text"], item["score"]) for item in items]


def test_a_common_term_follows_every_kind_of_change(server, brain):
    results = put(brain, *keyed(CRATES))
    before = ranked(brain)
    erased = next(key for key, text in CRATES.items() if text == before[0][0])
    brain.post("erasures", source_id=next(one["id"] for one in results if one["key"] == erased))
    assert before[0][0] not in dict(ranked(brain))

    changes = {"new": "Crate depot barge barge barge.", "c0": "Barge barge, crate depot barge."}
    changes |= {f"c{n}": f"Parcel {n} was lost." for n in range(3, 90, 3)}
    put(brain, *keyed(changes))
    put(brain, "Crate depot barge.", scope="elsewhere")
    twin = server.brain()
    put(twin, *keyed({key: text for key, text in (CRATES | changes).items() if key != erased}))

    assert ranked(brain) == ranked(twin)
    assert {text for text, _ in ranked(brain)[:2]} == {changes["new"], changes["c0"]}


def test_a_literal_is_found_behind_many_better_matches_of_its_words(brain):
    wanted = "After a long and uneventful week the clerk wrote left depot on a form, and so it was."
    put(brain, *CRATES.values(), wanted)
    assert texts(brain, '"left depot"', routes=["exact"]) == [wanted]
    assert texts(brain, 'crate "and so it was"', routes=["exact"]) == [wanted]
    assert texts(brain, '"depot left"', routes=["exact"]) == []


def test_a_hop_with_many_partners_keeps_the_one_that_adds_the_missing_words(brain):
    places = [f"Quay {a}{b}" for a in ("Ar", "Bel", "Cor", "Dun", "El", "Fen") for b in "aeiouy"]
    route = {"title": "Tern ferry", "text": f"The Tern ferry calls at {', '.join(places)}."}
    pages = [{"title": place, "text": "A stone landing with steps."} for place in places]
    pages[20]["text"] = "A stone landing with steps, beside a lighthouse."
    noise = [f"Lighthouse {n} is a lighthouse with a stop." for n in range(40)]
    put(brain, route, *pages, *noise)
    found = titles(brain, "Which stop of the Tern ferry has a lighthouse?", limit=3)
    assert {"Tern ferry", places[20]} <= set(found)
