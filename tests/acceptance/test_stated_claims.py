"""Claims that clients state and review."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import as_member, notes, put, refusal, statuses, texts


def home(town, **more):
    return {"subject": "Ana", "predicate": "lives_in", "value": town, **more}


def act(brain, claim, action, **fields):
    return brain.post(f"claims/{claim['id']}/{action}", base_revision=claim["revision"], **fields)


def status(brain, claim, **as_of):
    return brain.get(f"claims/{claim['id']}", **as_of)["status"]


def recalled(brain, **options):
    brain.settle()
    return texts(brain, "where does Ana live", **options)


def test_a_proposal_is_recalled_once_it_is_accepted(brain):
    proposal = brain.post("claims", **home("Berlin", state="proposed"))
    assert (proposal["status"], recalled(brain)) == ("proposed", [])
    accepted = act(as_member(brain, "writer", "bo"), proposal, "accept")
    assert (accepted["status"], accepted["revision"], accepted["actor"]) == ("current", 2, "bo")
    assert recalled(brain) == ["Ana lives in Berlin."]
    assert len(brain.get("claims")["items"]) == 1


def test_revisions_are_kept_and_a_stale_base_is_refused(brain):
    first = brain.post("claims", **home("Berlin"))
    second = act(brain, first, "correct", value="Bern")
    stale = brain.attempt(f"claims/{first['id']}/retract", base_revision=1)
    assert "revision 2" in refusal(stale, 409, "stale_revision")
    assert recalled(brain) == ["Ana lives in Bern."]
    assert recalled(brain, known_at=first["recorded_at"]) == ["Ana lives in Berlin."]

    act(brain, second, "retract")
    assert recalled(brain) == []
    revisions = brain.get(f"claims/{first['id']}/history")["revisions"]
    assert [(one["action"], one["value"]) for one in revisions] == [
        ("state", "Berlin"),
        ("correct", "Bern"),
        ("retract", "Bern"),
    ]
    assert status(brain, first, known_at=second["recorded_at"]) == "current"
    refusal(brain.attempt(f"claims/{first['id']}/accept", base_revision=3), 409, "wrong_state")


def test_a_second_value_is_a_conflict_that_choosing_resolves(brain):
    berlin = brain.post("claims", **home("Berlin"))
    lisbon = brain.post("claims", **home("Lisbon", state="proposed"))
    for response in (
        brain.attempt("claims", **home("Oslo", predicate="Lives In", subject="ana")),
        brain.attempt(f"claims/{lisbon['id']}/accept", base_revision=1),
    ):
        assert berlin["id"] in refusal(response, 409, "claim_conflict")
        assert response.json()["conflicts"] == [berlin["id"]]
    assert recalled(brain) == ["Ana lives in Berlin."]

    act(brain, lisbon, "accept", on_conflict="supersede")
    assert recalled(brain) == ["Ana lives in Lisbon."]
    refusal(brain.attempt("claims", **home("Berlin")), 409, "claim_conflict")


def test_separate_windows_keep_both(brain):
    berlin = brain.post("claims", **home("Berlin"))
    act(brain, berlin, "correct", valid_from="2015-01-01", valid_to="2020-01-01")
    brain.post("claims", **home("Lisbon", valid_from="2020-01-01"))
    assert recalled(brain) == ["Ana lives in Lisbon."]
    assert recalled(brain, valid_at="2018-01-01") == ["Ana lives in Berlin."]
    assert recalled(brain, valid_at="2010-01-01") == []
    context = brain.recall("Ana", valid_at="2018-01-01")["context"]
    assert "| true from 2015-01-01 | true until 2020-01-01 |" in context


@pytest.mark.parametrize("step", [1, -1])
def test_dates_settle_a_conflict_in_either_order(brain, step):
    for town, since in [("Berlin", "2015-01-01"), ("Lisbon", "2020-01-01")][::step]:
        brain.post("claims", **home(town, valid_from=since))
    assert recalled(brain) == ["Ana lives in Lisbon."]
    assert recalled(brain, valid_at="2018-01-01") == ["Ana lives in Berlin."]
    inside = home("Oslo", valid_from="2021-01-01", valid_to="2022-01-01")
    refusal(brain.attempt("claims", **inside), 409, "claim_conflict")


def test_a_claim_about_the_future_waits_for_its_time(brain):
    brain.post("claims", **home("Berlin"))
    later = brain.post("claims", **home("Lisbon", valid_from="2999-01-01"))
    assert (later["status"], recalled(brain)) == ("upcoming", ["Ana lives in Berlin."])
    assert recalled(brain, valid_at="2999-06-01") == ["Ana lives in Lisbon."]
    act(brain, later, "retract")
    assert recalled(brain, valid_at="2999-06-01") == ["Ana lives in Berlin."]


def test_an_attribute_may_hold_many_values(brain):
    for language in ("German", "Portuguese"):
        brain.post("claims", subject="Ana", predicate="speaks", value=language)
    odd = {"subject": "Norm 7", "predicate": "prüf-kriterium für"}
    first = brain.post("claims", **odd, value="Dichte", single=True)
    assert brain.get("claims", subject="norm  7")["items"] == [first]
    assert first["predicate"] == "prüf-kriterium für"
    refusal(brain.attempt("claims", **odd, value="Härte"), 409, "claim_conflict")
    assert {claim["status"] for claim in brain.get("claims")["items"]} == {"current"}


def test_stating_what_stands_changes_nothing_even_in_parallel(brain):
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(lambda _: brain.attempt("claims", **home("Berlin")), range(4)))
    assert sorted(response.status_code for response in responses) == [200, 200, 200, 201]
    assert len({response.json()["id"] for response in responses}) == 1


def test_a_rejected_value_stays_out_until_it_is_unblocked(brain):
    rejected = act(brain, brain.post("claims", **home("Berlin", state="proposed")), "reject")
    assert rejected["id"] in refusal(
        brain.attempt("claims", **home("berlin")), 409, "value_blocked"
    )
    (note,) = notes(brain, "I live in Berlin.", author="Ana", occurred_at="2024-01-01")
    (other,) = notes(brain, "I live in Berlin.", author="Bo")
    assert statuses(brain, note, other) == ["retracted", "current"]

    act(brain, rejected, "unblock")
    assert statuses(brain, note) == ["current"]
    assert brain.post("claims", **home("Berlin"))["status"] == "current"


def test_stated_claims_and_plain_text_meet(brain):
    berlin = brain.post("claims", **home("Berlin"))
    (lisbon,) = notes(brain, "I moved to Lisbon.", author="Ana")
    assert status(brain, berlin) == "superseded"
    assert brain.post("claims", **home("Berlin"))["status"] == "superseded"
    assert brain.post("claims", **home("Berlin", on_conflict="supersede"))["status"] == "current"
    assert statuses(brain, lisbon) == ["superseded"]


def test_a_claim_read_from_text_can_be_corrected_and_retracted(brain):
    berlin, lisbon = notes(brain, "I live in Berlin.", "I moved to Lisbon.", author="Ana")
    (moved,) = brain.get("claims", source_id=lisbon)["items"]
    assert (moved["origin"], moved["text"]) == ("note", "I moved to Lisbon.")
    corrected = act(brain, moved, "correct", value="Porto")
    assert statuses(brain, berlin, lisbon) == ["superseded", "retracted"]
    assert recalled(brain) == ["Ana lives in Porto."]
    act(brain, corrected, "retract")
    assert recalled(brain) == ["I live in Berlin."]


def test_support_cites_a_source_of_the_same_scope(brain):
    (lease,) = put(brain, "Lease signed in Berlin.")
    (elsewhere,) = put(brain, "Another lease.", scope="other")
    for span, code in (
        ({"source_id": elsewhere["id"]}, 404),
        ({"source_id": lease["id"], "end": 99}, 422),
    ):
        refusal(brain.attempt("claims", **home("Berlin", support=[span])), code)
    claim = brain.post(
        "claims", **home("Berlin", support=[{"source_id": lease["id"], "start": 16}])
    )
    assert claim["support"][1] == {"source_id": lease["id"], "version": 1, "start": 16, "end": 23}


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ({"value": " "}, "invalid_input"),
        ({"valid_from": "2020-01-01", "valid_to": "2019-01-01"}, "invalid_input"),
        ({"predicate": "password", "value": "hunter2000"}, "secret_detected"),
        ({"object": "x"}, "invalid_input"),
    ],
)
def test_a_bad_claim_is_refused_and_nothing_is_stored(brain, bad, code):
    refusal(brain.attempt("claims", **home("Berlin") | bad), 422, code)
    assert brain.get("claims")["items"] == brain.get("sources")["items"] == []


@pytest.mark.parametrize("word", ["?!", "\x00", "名前", "'); --", "x " * 499, "_"])
def test_odd_words_make_a_claim(brain, word):
    claim = brain.post("claims", subject=word, predicate=word, value=word)
    brain.settle()
    assert (claim["value"], claim["status"]) == (word.strip().replace("\x00", "�"), "current")
