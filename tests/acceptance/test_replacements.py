"""Declared changes: `replaces`, `expires_at`, and settling a pair after the fact."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import pytest

from recollect.store.database import Database
from recollect.store.replacements import kept_pairs
from recollect_api.local.postgres import LocalPostgres
from tests.support import (
    as_member,
    erase,
    eventually,
    export,
    imported,
    load,
    notes,
    put,
    refusal,
    sql,
    statuses,
    texts,
)

# No rule reads these as a change, and each shares no word with the one before.
FLAKE8 = "Lint everything with flake8 before pushing."
RUFF = "Ruff took over our style checks."
BIOME = "Biome does that job from here on."
ASKED = "flake8 lint"


def write(brain, text, **fields):
    return put(brain, text, kind="note", **fields)[0]


def replaced(brain, **fields):
    """Return the ids of a note and of the one that replaces it."""
    old = write(brain, FLAKE8, **fields)["id"]
    return old, write(brain, RUFF, replaces=[old])["id"]


def post(brain, route, **body):
    return brain.http.post(f"{brain.path}/{route}", json=body)


def listed(brain, **query):
    return brain.get("replacements", **query)["items"]


def undo_last(brain):
    return brain.post(f"replacements/{listed(brain)[0]['id']}/undo")


def now():
    return datetime.now(UTC).isoformat()


def test_a_replaced_source_leaves_every_current_read_and_its_words_lead_on(any_brain):
    brain = any_brain
    old = write(brain, "Ana Silva lives in Berlin. Lint with flake8.", pinned=True)["id"]
    assert "Berlin" in brain.post("context", max_tokens=500)["context"]
    result = write(brain, RUFF, replaces=[old])
    assert result["warnings"] == [f"replaces: {old} was pinned, and this source is not"]

    (item,) = brain.recall(ASKED)["items"]
    assert item["text"] == RUFF
    assert [(hop["source_id"], hop["relation"]) for hop in item["path"]] == [(old, "superseded_by")]
    assert texts(brain, ASKED, routes=["lexical", "exact"]) == []
    assert texts(brain, "Ana Silva", routes=["graph"]) == [RUFF]
    window = brain.post("context", max_tokens=500, query=ASKED, open=[old])["context"]
    assert RUFF in window
    assert "Berlin" not in window
    assert {claim["status"] for claim in brain.get("claims", source_id=old)["items"]} == {
        "superseded"
    }

    earlier, later = (brain.get(f"sources/{id_}") for id_ in (old, result["id"]))
    assert (earlier["status"], earlier["replaced_by"]) == ("superseded", [later["id"]])
    assert (later["status"], later["replaces"]) == ("current", [old])
    history = brain.recall(ASKED, mode="history")["items"]
    assert {one["source_id"]: one["status"] for one in history} == {
        old: "superseded",
        later["id"]: "current",
    }
    assert f"superseded since {later['recorded_at'][:10]}" in brain.get(f"pages/{old}")["context"]


def test_reads_as_of_a_time_see_what_held_and_what_was_known(brain):
    old = write(brain, FLAKE8, occurred_at="2024-01-01")["id"]
    before = now()
    write(brain, RUFF, replaces=[old], occurred_at="2024-06-01")
    between = now()
    undo_last(brain)
    assert texts(brain, ASKED) == texts(brain, ASKED, known_at=before) == [FLAKE8]
    assert texts(brain, ASKED, known_at=between) == [RUFF]
    assert texts(brain, ASKED, known_at=between, valid_at="2024-03-01") == [FLAKE8]
    assert texts(brain, ASKED, known_at=between, valid_at="2024-07-01") == [RUFF]


def test_a_replacement_dated_ahead_waits_for_its_day(brain):
    old = write(brain, FLAKE8)["id"]
    assert (
        "still to come"
        in write(brain, RUFF, replaces=[old], occurred_at="2999-01-01")["warnings"][0]
    )
    assert texts(brain, ASKED) == [FLAKE8]
    assert texts(brain, ASKED, valid_at="2999-02-01") == [RUFF]


def test_a_chain_leads_to_its_end_even_through_a_link_that_is_gone(brain):
    first, second = replaced(brain)
    third = write(brain, BIOME, replaces=[second])["id"]
    assert texts(brain, ASKED) == [BIOME]
    refusal(post(brain, "replacements", earlier=third, later=first), 409, "replacement_cycle")
    brain.http.delete(f"{brain.path}/sources/{second}").raise_for_status()
    assert texts(brain, ASKED) == [BIOME]
    erase(brain, source_id=second)
    assert texts(brain, ASKED) == [BIOME]
    assert [one["earlier"] for one in listed(brain)] == [first]


def test_deleting_the_successor_brings_the_source_back_but_erasing_it_does_not(brain):
    old, new = replaced(brain)
    brain.post(f"sources/{new}/archive")
    assert texts(brain, ASKED) == []
    assert brain.http.delete(f"{brain.path}/sources/{new}").json()["replaces"] == []
    assert texts(brain, ASKED) == [FLAKE8]
    assert brain.post(f"sources/{new}/restore")["replaces"] == [old]
    assert texts(brain, ASKED) == [RUFF]
    erase(brain, source_id=new)
    assert (statuses(brain, old), texts(brain, ASKED)) == (["superseded"], [])
    undo_last(brain)
    assert texts(brain, ASKED) == [FLAKE8]


def test_a_new_text_under_a_replaced_key_is_current_but_a_new_tag_is_not(brain):
    old, new = replaced(brain, key="lint")
    retagged = write(brain, FLAKE8, key="lint", tags=["ci"])
    assert (retagged["version"], statuses(brain, old)) == (2, ["superseded"])
    assert f"it stays replaced by {new}" in retagged["warnings"][0]
    assert (
        "does not replace this one" in write(brain, "Lint with pylint.", key="lint")["warnings"][0]
    )
    assert "has a new version" in write(brain, RUFF, replaces=[old])["warnings"][0]
    assert texts(brain, "lint") == ["Lint with pylint."]
    assert [one["stands"] for one in listed(brain)] == [False]


def test_a_new_version_of_the_successor_still_replaces(brain):
    old = write(brain, FLAKE8)["id"]
    write(brain, RUFF, key="style", replaces=[old])
    write(brain, BIOME, key="style")
    assert texts(brain, ASKED) == [BIOME]


def test_repeats_change_nothing_and_do_not_reverse_an_undo(brain):
    old, new = replaced(brain)
    assert write(brain, RUFF, replaces=[old, old])["outcome"] == "unchanged"
    assert write(brain, FLAKE8)["outcome"] == "unchanged"
    assert write(brain, RUFF, replaces=[new])["warnings"] == [
        "replaces: a source cannot replace itself"
    ]
    assert (len(listed(brain)), texts(brain, ASKED)) == (1, [RUFF])
    undone = undo_last(brain)
    assert (undone["undone_by"], undone["stands"]) == ("owner", False)
    refusal(post(brain, f"replacements/{undone['id']}/undo"), 409, "wrong_state")
    assert "that was undone" in write(brain, RUFF, replaces=[old])["warnings"][0]
    assert texts(brain, ASKED) == [FLAKE8]
    brain.post("replacements", earlier=old, later=new)
    assert texts(brain, ASKED) == [RUFF]


def test_a_repeat_can_declare_what_the_first_write_did_not(brain):
    old, new = notes(brain, FLAKE8, RUFF)
    again = write(brain, RUFF, replaces=[old])
    assert (again["id"], again["version"], again["outcome"]) == (new, 1, "updated")
    assert texts(brain, ASKED) == [RUFF]


def test_going_back_and_forth_keeps_the_history(brain):
    old, new = replaced(brain)
    meanwhile = now()
    for version in (2, 3):
        assert write(brain, FLAKE8, replaces=[new])["version"] == version
        assert write(brain, FLAKE8, replaces=[new])["outcome"] == "unchanged"
        assert texts(brain, ASKED) == texts(brain, "ruff style") == [FLAKE8]
        assert write(brain, RUFF, replaces=[old])["version"] == version
        assert texts(brain, ASKED) == texts(brain, "ruff style") == [RUFF]
    assert texts(brain, "ruff style", valid_at=meanwhile) == [RUFF]


def test_a_replaced_source_no_longer_holds_down_the_one_that_replaced_it(brain):
    berlin, lisbon = notes(brain, "I live in Berlin.", "I moved to Lisbon.")
    assert statuses(brain, berlin, lisbon) == ["superseded", "current"]
    brain.post("replacements", earlier=lisbon, later=berlin)
    assert statuses(brain, berlin, lisbon) == ["current", "superseded"]
    undo_last(brain)
    assert statuses(brain, berlin, lisbon) == ["superseded", "current"]
    brain.post("replacements", earlier=lisbon, later=berlin)
    erase(brain, source_id=lisbon)
    assert texts(brain, "Where do I live?") == ["I live in Berlin."]


def test_replacing_one_side_ends_a_dispute_and_the_claim_can_be_stated_again(brain):
    owned = {"subject": "Atlas", "predicate": "owner", "single": True, "on_conflict": "dispute"}
    ana, _ = (brain.post("claims", **owned, value=value) for value in ("Ana", "Bo"))
    assert len(brain.get("disputes")["items"]) == 1
    write(brain, "She has handed it over.", replaces=[ana["support"][0]["source_id"]])
    assert brain.get("disputes")["items"] == []
    assert brain.get(f"claims/{ana['id']}")["status"] == "superseded"
    assert brain.post("claims", **owned, value="Ana")["status"] == "disputed"


def test_an_id_of_another_scope_is_refused_like_one_that_nothing_has(brain):
    theirs, gone = notes(brain, FLAKE8, BIOME, scope="theirs")
    erase(brain, source_id=gone)
    details = set()
    for key in (brain, as_member(brain, "writer", scopes=["default"])):
        for id_ in (theirs, gone, str(uuid4())):
            batch = [{"text": "Sound."}, {"text": RUFF, "replaces": [id_]}]
            details.add(refusal(post(key, "sources", sources=batch), 404, "source_not_found"))
    assert details == {"sources[1].replaces[0]: no such source in its scope"}
    assert [one["id"] for one in brain.get("sources")["items"]] == [theirs]
    mine = write(brain, RUFF)["id"]
    assert "same scope" in refusal(post(brain, "replacements", earlier=theirs, later=mine), 422)
    result = write(brain, RUFF, scope="theirs", replaces=[theirs, gone])
    assert result["warnings"] == [f"replaces: {gone} has been erased"]
    assert statuses(brain, theirs) == ["superseded"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"replaces": "a-key"}, "replaces: Input should be a valid list"),
        ({"replaces": ["a-key"]}, "replaces[0]: Input should be a valid UUID"),
        ({"replaces": [str(UUID(int=n)) for n in range(101)]}, "at most 100 items"),
        ({"expires_at": "tomorrow"}, "expires_at: must be an ISO 8601 time"),
        ({"expires_at": 1798509500}, "expires_at: must be an ISO 8601 time"),
        ({"expires_at": "2024-01-01", "occurred_at": "2024-01-01"}, "must be after `occurred_at`"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(brain, fields, cause):
    assert cause in refusal(post(brain, "sources", sources=[{"text": RUFF, **fields}]), 422)


def test_a_source_expires_with_no_further_write(brain):
    soon = datetime.now(UTC) + timedelta(seconds=1)
    passing = write(brain, "I live in Berlin.", expires_at=soon.isoformat())["id"]
    lasting = write(brain, FLAKE8, expires_at="9999-12-31T23:59:59Z")["id"]
    eventually(lambda: statuses(brain, passing, lasting) == ["superseded", "current"])
    assert texts(brain, "Berlin") == []
    assert [claim["status"] for claim in brain.get("claims", source_id=passing)["items"]] == [
        "superseded"
    ]
    assert texts(brain, "Berlin", valid_at=(soon - timedelta.resolution).isoformat()) != []
    assert "true until 9999-12-31" in brain.recall(ASKED)["context"]


def test_an_expiry_can_be_moved_and_taken_away(brain):
    dates = {"occurred_at": "2024-01-01", "expires_at": "2024-02-01", "key": "lint"}
    result = write(brain, FLAKE8, **dates)
    assert result["warnings"] == ["its expiry has passed, so it is left out of current recall"]
    assert (texts(brain, ASKED), texts(brain, ASKED, valid_at="2024-01-15")) == ([], [FLAKE8])
    route, before = f"sources/{result['id']}/expire", now()
    refusal(post(brain, route, expires_at="2023-01-01"), 422)
    assert brain.post(route, expires_at="2024-04-01")["expires_at"] == "2024-04-01T00:00:00Z"
    assert texts(brain, ASKED, valid_at="2024-03-01") == [FLAKE8]
    assert texts(brain, ASKED, valid_at="2024-03-01", known_at=before) == []
    assert brain.post(route, expires_at=None)["status"] == "current"
    assert (
        "that was undone"
        in write(brain, FLAKE8, **dates | {"expires_at": "2024-04-01"})["warnings"][0]
    )
    assert texts(brain, ASKED) == [FLAKE8]


def test_an_expired_note_is_true_again_when_it_is_said_again(brain):
    write(brain, FLAKE8, expires_at="2024-01-01")
    write(brain, RUFF, expires_at="2024-01-01", key="synced")
    assert write(brain, FLAKE8, expires_at="2024-01-01")["outcome"] == "unchanged"
    assert write(brain, RUFF, key="synced")["outcome"] == "unchanged"
    assert texts(brain, "flake8 ruff") == []
    assert write(brain, FLAKE8)["version"] == 2
    assert write(brain, RUFF, key="synced", expires_at="2999-01-01")["version"] == 2
    assert sorted(texts(brain, "flake8 ruff")) == [FLAKE8, RUFF]


def test_a_long_source_is_replaced_only_when_all_of_it_is_meant(brain):
    old, new = notes(brain, f"{FLAKE8} " + "More on other matters. " * 60, RUFF)
    assert "all 1,424 characters" in refusal(
        post(brain, "replacements", earlier=old, later=new), 409, "long_source"
    )
    assert statuses(brain, old) == ["current"]
    made = brain.post("replacements", earlier=old, later=new, whole=True)
    assert brain.post("replacements", earlier=old, later=new) == made
    assert statuses(brain, old) == ["superseded"]


@pytest.fixture
def kept(server, brain):
    """Ask the store which pairs of some sources are kept."""
    ((number,),) = sql(server, "SELECT id FROM brains WHERE name = %s", [brain.name])
    with closing(Database(LocalPostgres(server.home).service_url())) as database:

        def ask(*ids, known_at=None):
            with database.connection(number) as connection:
                found = kept_pairs(connection, number, [*map(UUID, ids)], known_at)
            return {frozenset(map(str, pair)) for pair in found}

        yield ask


def test_keeping_and_replacing_a_pair_take_each_other_s_place(brain, kept):
    old, new, other = notes(brain, FLAKE8, RUFF, BIOME)
    pair, before = {"earlier": old, "later": new}, datetime.now(UTC)
    made = brain.post("replacements", **pair, keep="both")
    assert brain.post("replacements", earlier=new, later=old, keep="both") == made
    assert kept(old, new, other) == {frozenset([old, new])}
    assert kept(old, other) == kept(old, new, known_at=before) == set()
    brain.post("replacements", **pair)
    assert (kept(old, new), statuses(brain, old)) == (set(), ["superseded"])
    brain.post("replacements", **pair, keep="both")
    assert (len(kept(old, new)), statuses(brain, old)) == (1, ["current"])
    undo_last(brain)
    assert kept(old, new) == set()
    events = [one for one in brain.get("audit")["items"] if one["action"] != "source.created"]
    assert [one["action"] for one in events][-6:] == [
        *("source.kept", "replacement.undone", "source.replaced"),
        *("replacement.undone", "source.kept", "replacement.undone"),
    ]


def test_a_pair_is_also_kept_by_an_undo_a_dispute_or_a_draft(brain, kept):
    homes = notes(brain, "I live in Berlin.", "I moved to Lisbon.")
    owned = {"subject": "Atlas", "predicate": "owner", "single": True, "on_conflict": "dispute"}
    stated = [brain.post("claims", **owned, value=value) for value in ("Ana", "Bo", "Cy")]
    owners = [claim["support"][0]["source_id"] for claim in stated]
    assert kept(*homes, *owners) == set()
    (decision,) = brain.post("history", fact="Berlin")["items"][0]["decisions"]
    brain.post(f"decisions/{decision['id']}/undo")
    brain.post(f"disputes/{brain.get('disputes')['items'][0]['id']}/resolve", keep="both")
    draft = brain.post("capture/confirm", text=RUFF, action="keep_both", source_id=homes[0])["id"]
    assert kept(*homes, draft) == {frozenset(homes), frozenset([homes[0], draft])}
    assert len(kept(*owners)) == 3


def test_an_export_keeps_every_declaration_with_its_history(server, brain):
    old, new = replaced(brain)
    meanwhile = now()
    undo_last(brain)
    brain.post("replacements", earlier=old, later=new, keep="both")
    write(brain, BIOME, replaces=[new], expires_at="2999-01-01")
    write(brain, "Elsewhere.", scope="other", expires_at="2999-01-01")
    copy = imported(server, export(brain))
    assert listed(copy) == listed(brain)
    assert copy.get("sources") == brain.get("sources")
    assert texts(copy, "ruff style") == [BIOME]
    assert texts(copy, ASKED, known_at=meanwhile) == [RUFF]
    assert listed(imported(server, export(brain, scope="other"))) == listed(brain)[:1]

    records = [json.loads(line) for line in export(brain).splitlines()]
    next(one for one in records if one["type"] == "replacement")["scope"] = "other"
    assert "in its scope" in refusal(load(server.brain(), "\n".join(map(json.dumps, records))), 422)


def test_a_shared_copy_ends_when_its_original_did(server, brain):
    other = server.brain()
    old, new = replaced(brain, occurred_at="2024-01-01")

    def share(id_):
        copy = brain.post("shares", source_id=id_, to_brain=other.name)["id"]
        return other.get(f"sources/{copy}")

    assert (share(old)["status"], share(new)["replaces"]) == ("superseded", [])
    undo_last(brain)
    assert share(old)["status"] == "current"
    brain.post(f"sources/{old}/expire", expires_at="2999-01-01")
    assert share(old)["expires_at"] == "2999-01-01T00:00:00Z"
