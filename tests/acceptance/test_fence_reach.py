"""An erasure fences what it held, and reaches nobody else's scope or Brain."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from recollect import Client
from recollect_api.local.postgres import LocalPostgres
from recollect_api.proof.client import Brain, answer, connect
from tests.support import (
    as_member,
    erase,
    eventually,
    export,
    key_of,
    load,
    notes,
    put,
    refusal,
    sql,
    text_of,
    texts,
    trigger,
    whole_database,
)

ALLERGY, CANCEL = "I am allergic to peanuts.", "Cancel my subscription."
DO_NOT = "Please do not cancel my subscription."


def outcomes(brain, text, *scopes):
    return [brain.write([{"text": text, "scope": scope}])[0]["outcome"] for scope in scopes]


@pytest.mark.parametrize("by", ["scope", "source", "claim", "author"])
def test_one_users_erasure_leaves_another_users_words_whole(brain, by):
    allergy, cancel = notes(brain, ALLERGY, CANCEL, scope="user:ana", author="Ana")
    (claim,) = brain.get("claims", source_id=allergy)["items"]
    targets = {
        "scope": [{"scope": "user:ana"}],
        "source": [{"source_id": allergy}, {"source_id": cancel}],
        "claim": [{"claim_id": claim["id"]}, {"source_id": cancel}],
        "author": [{"author": "Ana"}],
    }
    for target in targets[by]:
        erase(brain, **target)
    written = put(brain, ALLERGY, DO_NOT, CANCEL, kind="note", scope="user:bo")
    assert [text_of(brain, one["id"]) for one in written] == [ALLERGY, DO_NOT, CANCEL]
    assert [one["warnings"] for one in written] == [[]] * 3
    assert outcomes(brain, ALLERGY, "user:ana") == outcomes(brain, CANCEL, "user:ana") == ["fenced"]


def test_a_sentences_fence_matches_only_the_whole_sentence(brain):
    erase(brain, source_id=notes(brain, CANCEL)[0])
    kept = [DO_NOT, "Cancel my subscription to the paper.", "Do not\ncancel my subscription."]
    cut = {
        "Hello. CANCEL my\nSubscription! Thanks.": "Hello. [erased]! Thanks.",
        "good morning. cancel my subscription": "good morning. [erased]",
        "To do:\n- **Cancel my subscription**\n- Shop": "To do:\n- **[erased]**\n- Shop",
    }
    stored = [text_of(brain, one["id"]) for one in put(brain, *kept, *cut)]
    assert stored == [*kept, *cut.values()]


def test_a_neighbour_who_says_the_same_does_not_keep_a_fence_away(brain):
    notes(brain, ALLERGY, scope="user:bo")
    erase(brain, source_id=notes(brain, ALLERGY, scope="user:ana")[0])
    assert outcomes(brain, ALLERGY, "user:ana", "user:bo") == ["fenced", "created"]


@pytest.mark.parametrize(
    ("target", "fence", "expected"),
    [
        ("source", None, ["fenced", "created"]),
        ("source", "brain", ["fenced", "fenced"]),
        ("source", "none", ["created", "created"]),
        ("text", None, ["fenced", "fenced"]),
        ("text", "scope", ["fenced", "created"]),
        ("text", "none", ["created", "created"]),
    ],
)
def test_fence_overrides_the_reach(brain, target, fence, expected):
    (source,) = notes(brain, CANCEL, scope="a")
    erase(brain, fence=fence, **{"source_id": source} if target == "source" else {"text": CANCEL})
    assert outcomes(brain, CANCEL, "a", "b") == expected
    listed = [(one["target"], one["reach"], one["scopes"]) for one in brain.get("fences")["items"]]
    reaches = [[], [(target, "scope", ["a"])], [(target, "brain", None)]]
    assert listed == reaches[expected.count("fenced")]


def test_a_key_for_one_scope_cannot_fence_the_brain(brain):
    (source,) = notes(brain, CANCEL, scope="a")
    limited = as_member(brain, "admin", scopes=["a"])
    refusal(limited.attempt("erasures", source_id=source, fence="brain"), 403, "scope_forbidden")
    assert erase(limited, source_id=source, fence="scope")["counts"]["fences"] == 1


def test_a_write_across_many_scopes_meets_each_ones_own_fences(brain):
    scopes = [f"user:{n}" for n in range(400)]
    erase(brain, source_id=notes(brain, CANCEL, scope=scopes[7])[0])
    results = brain.write([{"text": CANCEL, "scope": scope} for scope in scopes])
    assert [n for n, one in enumerate(results) if one["outcome"] == "fenced"] == [7]


@pytest.mark.parametrize("fence", [None, "brain"])
def test_a_share_gives_power_over_the_copy_alone(server, brain, fence):
    team = server.brain()
    (own,) = notes(team, "The roof is not mended.", scope="inbox")
    grants = [
        {"brain": brain.name, "role": "admin"},
        {"brain": team.name, "role": "writer", "scopes": ["inbox"]},
    ]
    key = answer(server.http.post("/v1/keys", json={"name": "guest", "grants": grants}))["key"]
    guest = Brain(connect(str(server.http.base_url), key), brain.name)
    (source,) = notes(guest, "This draft is not final.")
    copy = guest.post("shares", source_id=source, to_brain=team.name, scope="inbox")["id"]
    erase(guest, text="not", fence=fence)

    assert text_of(team, copy) == "This draft is [erased] final."
    assert text_of(team, own) == "The roof is not mended."
    for scope in ("inbox", "default"):
        assert put(team, "We are not amused.", scope=scope)[0]["warnings"] == []
    assert outcomes(team, "This draft is not final.", "inbox", "default") == ["fenced", "created"]


def test_an_erased_scopes_name_leaves_the_brains_that_it_was_shared_with(server, brain):
    scope, emptied, used = f"user:{brain.name[-8:]}", server.brain(), server.brain()
    earlier, later = notes(brain, ALLERGY, CANCEL, scope=scope)
    brain.post("shares", source_id=earlier, to_brain=emptied.name)
    brain.post("shares", source_id=later, to_brain=used.name)
    (own,) = notes(used, "Our own kettle.", scope=scope)
    erase(brain, source_id=earlier)
    erase(brain, scope=scope)
    assert scope.encode() not in export(emptied)
    assert [(one["id"], one["scope"]) for one in used.get("sources")["items"]] == [(own, scope)]
    used.delete()
    assert scope not in whole_database(server)


def test_a_preview_does_not_tell_what_another_scope_holds(brain):
    notes(brain, "Norden is buying Sydvik.", scope="board")
    spy = as_member(brain, "admin", scopes=["mine"])
    guesses = notes(spy, "Norden is buying Sydvik.", "Ostrand is buying Vestby.", scope="mine")
    right, wrong = (spy.post("erasures", source_id=id_, dry_run=True)["counts"] for id_ in guesses)
    assert right == wrong
    assert right["fences"] == 1 and right["entities"] > 0


def test_the_admin_of_one_scope_gets_the_receipt_for_erasing_it(server, brain):
    notes(brain, ALLERGY, scope="a")
    own, other = (as_member(brain, "admin", scopes=[scope]) for scope in "ab")
    with Client(str(server.http.base_url), key_of(own), brain=brain.name) as client:
        receipt = client.forget(scope="a")
    assert (receipt.status, receipt.counts.sources) == ("complete", 1)
    assert own.post(f"erasures/{receipt.id}/verify")["clean"]
    assert [len(key.get("erasures")["items"]) for key in (own, other)] == [1, 0]


def test_a_key_for_one_scope_sees_no_erasure_that_was_not_made_there(brain):
    (source,) = notes(brain, "Ring Quillfeather.", scope="a", author="Ana")
    (elsewhere,) = notes(brain, CANCEL, scope="b")
    limited = as_member(brain, "admin", scopes=["a"])
    for target in ({"text": "Quillfeather"}, {"author": "Ana"}, *[{"source_id": elsewhere}] * 2):
        erase(brain, **target)
    seen = erase(brain, source_id=source)
    assert [one["id"] for one in limited.get("erasures")["items"]] == [seen["id"]]
    assert not any("erased" in event["action"] for event in limited.get("audit")["items"])
    assert sum("erased" in event["action"] for event in brain.get("audit")["items"]) == 5


def test_paused_downloads_hold_no_connection(server, brain):
    brain.write([{"text": "Kettle.", "metadata": {"pad": f"{n:08}" * 2000}} for n in range(600)])
    other = server.brain()
    requests = (brain.http.build_request("GET", f"{brain.path}/export") for _ in range(24))
    paused = [brain.http.send(request, stream=True) for request in requests]
    try:
        notes(other, ALLERGY)
        assert texts(other, "peanuts") == [ALLERGY]
        assert b'"type":"end"' in paused[0].read()[-100:]
    finally:
        for response in paused:
            response.close()
        brain.delete()


def test_only_its_own_brain_waits_for_an_import(server, brain):
    (source,) = notes(brain, ALLERGY)
    content, target = export(brain), server.brain()
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    hold = "PERFORM pg_advisory_xact_lock(7); RETURN NEW;"
    with (
        trigger(server, "INSERT ON audit_events", hold, "NEW.action = 'brain.imported'"),
        ThreadPoolExecutor() as pool,
        psycopg.connect(LocalPostgres(server.home).url()) as holder,
    ):
        holder.execute("SELECT pg_advisory_xact_lock(7)")
        importing = pool.submit(load, target, content)
        eventually(lambda: sql(server, waiting))
        own = pool.submit(target.post, "erasures", text="peanuts")
        eventually(lambda: len(sql(server, waiting)) == 2)
        elsewhere = server.brain()
        brain.post("shares", source_id=source, to_brain=elsewhere.name)
        assert elsewhere.post("erasures", text="allergic")["complete"]
        assert not (importing.done() or own.done())
    assert importing.result().status_code == 200
    assert own.result()["rewritten"] == [source]
    assert outcomes(target, "Peanuts", "default") == ["fenced"]


def test_brains_that_share_with_each_other_can_erase_at_the_same_time(server, brain):
    pair, together = (brain, server.brain()), threading.Barrier(2)
    ids = [
        [r["id"] for r in one.write([{"text": f"{one.name} {n}"} for n in range(8)])]
        for one in pair
    ]

    def share_and_erase(side):
        own, other = pair[side], pair[1 - side]
        for id_ in ids[side]:
            together.wait(60)
            own.post("shares", source_id=id_, to_brain=other.name)
            together.wait(60)
            assert own.post("erasures", source_id=id_)["counts"]["copies"] == 1

    with ThreadPoolExecutor() as pool:
        list(pool.map(share_and_erase, (0, 1)))
    assert [one.get("sources")["items"] for one in pair] == [[], []]
