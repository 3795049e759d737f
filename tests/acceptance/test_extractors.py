"""A Brain's text is read by an extractor from another package, and nothing is lost on the way."""

import os
import shutil
from contextlib import contextmanager

import psutil
import pytest

from recollect import Client
from recollect_api.local import registry
from recollect_api.proof.client import Brain
from tests import outside
from tests.support import (
    as_member,
    erase,
    eventually,
    export,
    imported,
    key_of,
    load,
    notes,
    put,
    refusal,
    serving,
    sql,
    statuses,
    texts,
    whole_database,
)

BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."
MONDAY, FRIDAY = "The cutover is on Monday.", "The cutover is on Friday."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return outside.install(tmp_path_factory.mktemp("package"))


def with_path(site):
    paths = [str(site), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths)}


@pytest.fixture(scope="module")
def host(tmp_path_factory, site):
    """A server that has the package."""
    home = tmp_path_factory.mktemp("host")
    with serving(home, RECOLLECT_JOB_ATTEMPTS="1", **with_path(site)) as running:
        yield running


@pytest.fixture
def brain(host):
    return host.brain()


def choose(brain, name):
    return brain.http.put(f"{brain.path}/extractor", json={"name": name})


def switch(brain, name):
    choose(brain, name).raise_for_status()
    brain.settle(120)


@contextmanager
def held(site):
    """Stop `plain` at the words "Wait here". Yields a function that waits until it is there."""
    hold, waiting = site.parent / "hold", site.parent / "waiting"
    waiting.unlink(missing_ok=True)
    hold.touch()
    try:
        yield lambda: eventually(waiting.exists)
    finally:
        hold.unlink()


def claims(brain, **filters):
    return brain.get("claims", limit=1000, **filters)["items"]


def readers(brain, **filters):
    return {one["extractor"].partition("/")[0] for one in claims(brain, **filters)}


def history(brain, source):
    return brain.get(f"claims/{claims(brain, source_id=source)[0]['id']}/history")


def review(brain, source, action, **fields):
    (claim,) = claims(brain, source_id=source)
    brain.post(f"claims/{claim['id']}/{action}", base_revision=claim["revision"], **fields)


def decide_everything(brain):
    """Make each kind of decision in a scope of its own. Return what checks that they all stand."""
    sources = {}
    for scope in ("undone", "kept", "chosen"):
        if scope == "undone":
            sources[scope] = notes(brain, BERLIN, LISBON, scope=scope)
            brain.post(f"decisions/{history(brain, sources[scope][0])['decisions'][0]['id']}/undo")
            continue
        sides = [{"text": MONDAY, "author": "Ana"}, {"text": FRIDAY, "author": "Bo"}]
        sources[scope] = [one["id"] for one in put(brain, *sides, kind="note", scope=scope)]
        (dispute,) = brain.get("disputes")["items"]
        keep = "both" if scope == "kept" else claims(brain, source_id=sources[scope][0])[0]["id"]
        brain.post(f"disputes/{dispute['id']}/resolve", keep=keep)
    reviews = {"reject": {}, "retract": {}, "correct": {"value": "Bern"}}
    for action, fields in reviews.items():
        sources[action] = notes(brain, BERLIN, scope=action)
        review(brain, sources[action][0], action, **fields)
    sources["ended"] = notes(brain, BERLIN, scope="ended", occurred_at="2019-01-01")
    review(brain, sources["ended"][0], "correct", valid_to="2020-01-01")
    brain.post("claims", subject="Cy", predicate="lives_in", value="Riga", scope="stated")
    brain.settle()

    def on_record(brain):
        return {
            claim["id"]: (
                claim["status"],
                [(one["action"], one["actor"]) for one in found["revisions"]],
                [one for one in found["decisions"] if one["decided_by"] or one["undone_by"]],
            )
            for scope in [*sources, "stated"]
            for claim in claims(brain, scope=scope)
            for found in [brain.get(f"claims/{claim['id']}/history")]
        }

    before = on_record(brain)
    assert len(before) == 11

    def check(brain):
        assert on_record(brain) == before
        assert brain.get("disputes")["items"] == []
        recalled = {
            scope: sorted(texts(brain, "Berlin Bern Lisbon Riga cutover", scopes=[scope]))
            for scope in [*sources, "stated"]
        }
        (corrected,) = recalled.pop("correct")
        assert "Bern" in corrected
        assert recalled == {
            "undone": [BERLIN, LISBON],
            "kept": [FRIDAY, MONDAY],
            "chosen": [MONDAY],
            "stated": ["Cy lives in Riga."],
            **{scope: [] for scope in ("reject", "retract", "ended")},
        }

    check(brain)
    return check


@pytest.mark.parametrize("other", ["plain", "blind"])
def test_every_decision_of_a_person_survives_a_switch_and_the_way_back(brain, other):
    check = decide_everything(brain)
    # Nobody has ruled on these, so they show that the text really is read again.
    unruled = notes(brain, BERLIN, LISBON, scope="unruled")
    for name in (other, "english"):
        switch(brain, name)
        check(brain)
        assert readers(brain, scope="unruled") == {name} - {"blind"}
        assert statuses(brain, *unruled)[0] == ("current" if name == "blind" else "superseded")
        assert brain.get("status")["reading"]["to_reread"] == 0


def test_decisions_on_another_extractors_claims_survive_too(brain):
    switch(brain, "plain")
    check = decide_everything(brain)
    for name in ("english", "blind", "plain"):
        switch(brain, name)
        check(brain)


def test_new_text_is_read_by_the_chosen_extractor_in_that_brain_alone(host, brain):
    other = host.brain()
    with Client(str(host.http.base_url), key_of(brain), brain=brain.name) as client:
        assert {"english", "plain"} <= {*client.extractor().installed}
        assert client.extractor("plain").extractor == "plain/1"
    for one in (brain, other):
        notes(one, "I live in Gondor.", "I moved to Rohan.")
    assert texts(brain, "Gondor Rohan") == ["I moved to Rohan."]
    assert {(one["extractor"], one["rule"]) for one in claims(brain)} == {("plain/1", "home")}
    assert "plain" not in readers(other)


def test_a_killed_worker_loses_nothing_and_status_shows_the_progress(new_server, site):
    server = new_server(**with_path(site))
    with server.foreground("serve", "--port=0", "--no-worker"):
        server.start()
        brain = server.brain()
        with server.foreground("worker"):
            check = decide_everything(brain)
            # More than one batch comes before the passage at which the worker stops.
            filler = [f"The dial{n} is {n}." for n in range(70)]
            put(brain, *filler, "Wait here.", BERLIN, LISBON, kind="note", scope="unruled")
            total = brain.get("status")["reading"]["read"]
            with held(site) as arrival:
                choose(brain, "plain").raise_for_status()
                arrival()
                (worker,) = [one for one in registry.running(server.home) if not one.url]
                psutil.Process(worker.pid).kill()

        reading = brain.get("status")["reading"]
        assert 0 < reading["read"] < total == reading["read"] + reading["to_reread"]
        shown = server.command("status", "--brain", brain.name).stdout
        assert f"plain/1, {reading['read']} passages read, {reading['to_reread']} to read" in shown
        check(brain)
        assert texts(brain, "Berlin Lisbon", scopes=["unruled"], limit=1) == [LISBON]

        sql(server, "UPDATE jobs SET run_at = now()")  # The dead worker's lease runs out.
        with server.foreground("worker"):
            brain.settle(120)
        assert brain.get("status")["reading"] == reading | {"read": total, "to_reread": 0}
        check(brain)
        assert readers(brain, scope="unruled") == {"plain"}
        found = [one["status"] for one in claims(brain, scope="unruled")]
        assert sorted(found) == ["current"] * 71 + ["superseded"]


def test_a_switch_back_in_mid_reading_discards_that_reading(brain, site):
    notes(brain, f"{BERLIN} Wait here.", LISBON)
    before = claims(brain)
    assert [one["status"] for one in before] == ["superseded", "current"]
    with held(site) as arrival:
        choose(brain, "plain").raise_for_status()
        arrival()
        choose(brain, "english").raise_for_status()
    brain.settle()
    assert claims(brain) == before


def test_a_rebuild_in_mid_reading_finishes_it(brain, site):
    sources = notes(brain, "Wait here.", BERLIN, LISBON)
    with held(site) as arrival:
        choose(brain, "plain").raise_for_status()
        arrival()
        brain.post("maintenance")
    brain.settle()
    assert brain.get("status")["reading"] == {"extractor": "plain/1", "read": 3, "to_reread": 0}
    assert (readers(brain), statuses(brain, sources[1])) == ({"plain"}, ["superseded"])


def test_an_undo_survives_an_edit_under_an_extractor_that_finds_nothing(brain):
    berlin, _ = notes(brain, BERLIN, key="k") + notes(brain, LISBON)
    twin, _ = notes(brain, BERLIN, key="k", scope="twin") + notes(brain, LISBON, scope="twin")
    brain.post(f"decisions/{history(brain, berlin)['decisions'][0]['id']}/undo")
    switch(brain, "blind")
    for scope in ("default", "twin"):
        notes(brain, f"Bring snacks. {BERLIN}", key="k", scope=scope)
    switch(brain, "english")
    assert statuses(brain, berlin, twin) == ["current", "partly_superseded"]


def test_what_is_erased_while_an_extractor_holds_it_does_not_come_back(host, brain, site):
    doomed, *_ = notes(
        brain,
        "The password is Zanzibar7. Wait here.",
        "The courier is Quillfeather. The depot is Leeds.",
        "The colour is teal.",
    )
    with held(site) as arrival:
        choose(brain, "plain").raise_for_status()
        arrival()
        receipts = [brain.post("erasures", source_id=doomed)]
        receipts += [brain.post("erasures", text="Quillfeather")]
    brain.settle()
    everything = whole_database(host)
    assert "Zanzibar7" not in everything and "Quillfeather" not in everything
    assert ("teal", "plain/1") in [(one["value"], one["extractor"]) for one in claims(brain)]
    assert texts(brain, "Leeds", routes=["lexical"]) == [
        "The courier is [erased]. The depot is Leeds."
    ]
    assert all(brain.post(f"erasures/{one['id']}/verify")["clean"] for one in receipts)
    assert brain.get("status")["reading"]["to_reread"] == 0


def test_an_erasure_reaches_the_hints_of_another_extractor(host, brain):
    switch(brain, "plain")
    notes(brain, "# Wrenfield\n" + "Some filler goes first. " * 120 + "\n\nThe depot is Leeds.")
    hints = "SELECT 1 FROM claim_revisions WHERE statement::text LIKE '%Wrenfield%'"
    assert sql(host, hints)
    erase(brain, text="Wrenfield")
    assert "Wrenfield" not in whole_database(host)


def test_an_export_and_a_backup_taken_in_mid_reading_finish_it(
    host, brain, site, new_server, tmp_path
):
    check = decide_everything(brain)
    filler = [f"The dial{n} is {n}." for n in range(70)]
    put(brain, *filler, "Wait here.", BERLIN, LISBON, kind="note", scope="unruled")
    with held(site) as arrival:
        choose(brain, "plain").raise_for_status()
        arrival()
        assert readers(brain, scope="unruled") == {"english", "plain"}
        content = export(brain)
        host.command("backup", str(tmp_path / "backup"), check=True)
    brain.settle()

    second = new_server(**with_path(site))
    shutil.copytree(host.home.path / "journal", second.home.path / "journal")
    second.command("restore", str(tmp_path / "backup"), "--yes", check=True)
    second.start()
    sql(second, "UPDATE jobs SET run_at = now() WHERE lease IS NOT NULL")
    for copy in (imported(host, content), Brain(second.http, brain.name)):
        copy.settle()
        check(copy)
        assert copy.get("status")["reading"] == brain.get("status")["reading"]
        assert readers(copy, scope="unruled") == {"plain"}
        assert len(claims(copy, scope="unruled", status="superseded")) == 1


def test_an_export_opens_where_its_extractor_is_not_installed(server, brain):
    switch(brain, "plain")
    check = decide_everything(brain)
    sources = notes(brain, BERLIN, LISBON, scope="unruled")
    copy = server.brain()
    (warning,) = load(copy, export(brain)).json()["warnings"]
    assert "the extractor plain is not installed" in warning
    copy.settle()
    check(copy)
    assert readers(copy, scope="unruled") == {"english"}
    assert statuses(copy, *sources) == ["superseded", "current"]


def test_an_upgrade_reads_again_and_an_uninstall_makes_the_work_wait(new_server, site, tmp_path):
    own_site = shutil.copytree(site, tmp_path / "site")
    server = new_server(**with_path(own_site))
    server.start()
    brain = server.brain()
    switch(brain, "plain")
    berlin, _ = notes(brain, BERLIN, MONDAY)
    ids = [one["id"] for one in claims(brain)]

    server.stop()
    server.environment["PLAIN_VERSION"] = "2"
    server.start()
    brain.settle()
    assert [(one["id"], one["extractor"]) for one in claims(brain)] == [(i, "plain/2") for i in ids]

    server.stop()
    shutil.rmtree(own_site)
    server.start()
    problem = "the extractor plain is not installed"
    saved = server.command("remember", LISBON, "--brain", brain.name)
    assert (saved.returncode, problem in saved.stderr) == (0, True)
    assert problem in server.command("extractor", "--brain", brain.name).stderr
    stated = brain.attempt("claims", subject="Cy", predicate="lives_in", value="Riga")
    assert problem in refusal(stated, 503, "extractor_unavailable")
    assert sorted(texts(brain, "Berlin Lisbon", routes=["lexical"])) == [BERLIN, LISBON]
    other = server.brain()
    assert statuses(other, *notes(other, BERLIN, LISBON)) == ["superseded", "current"]

    server.command("extractor", "english", "--brain", brain.name, check=True)
    eventually(lambda: not brain.post("settle", timeout_s=5)["pending"])
    assert statuses(brain, berlin) == ["superseded"]


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("nonesuch", 422, "must be an installed extractor: blind, english, faulty"),
        ("Plain", 422, "must be an installed extractor"),
        ("plain/1", 422, "must be an installed extractor"),
        ("os:getcwd", 422, "must be an installed extractor"),
        ("", 422, "name"),
        ("a\0b", 422, "name"),
        (None, 422, "name"),
        ("missing", 503, "the extractor missing cannot be loaded: AttributeError"),
        ("quitting", 503, "the extractor quitting cannot be loaded: SystemExit"),
        ("misnamed", 503, "with the name of its entry point"),
        ("unversioned", 503, "with a version"),
    ],
)
def test_an_extractor_that_cannot_be_used_is_refused(brain, name, status, cause):
    assert cause in refusal(choose(brain, name), status)
    assert brain.get("extractor")["extractor"].startswith("english/")


def test_only_an_admin_of_every_scope_may_switch(brain):
    refusal(choose(as_member(brain, "writer"), "plain"), 403)
    refusal(choose(as_member(brain, "admin", scopes=["a"]), "plain"), 403)
    assert choose(as_member(brain, "admin"), "plain").json()["extractor"] == "plain/1"


FAULTS = {
    "raises": "raised ValueError in plain_extractors:",
    "exits": "raised SystemExit in plain_extractors:",
    "unsure": "raised KeyError in plain_extractors:",
    "The colour is incomparable.": "raised ValueError in plain_extractors:",
    "The colour is vague.": "returned something other than a Contradiction",
    "nothing": "returned something other than a list of claims for each passage",
    "flat": "returned something other than a list of claims for each passage",
    "short": "returned 0 lists of claims for 1 passages",
    "beyond": "returned a span that is empty, or lies outside",
    "backwards": "returned a span that is empty, or lies outside",
    "negative": "returned a claim with start",
    "clause": "returned a claim with a field of the wrong type",
    "number": "returned a claim with value",
    "hints": "returned a claim with hints",
    "nan": "returned a claim with hints: Input should be a finite number",
    "nul": "returned a claim that holds a NUL",
    "tuple": "returned a tuple in place of an ExtractedClaim",
}


def test_each_fault_of_an_extractor_fails_one_job_and_is_named(host, brain):
    switch(brain, "faulty")
    notes(brain, "The colour is teal.")
    faults = [{"text": f"{fault} (confidential)", "kind": "note"} for fault in FAULTS]
    written = brain.write([*faults, {"text": f"lazy {BERLIN}", "kind": "note"}])
    assert brain.post("settle", timeout_s=60)["failed"] == len(FAULTS)
    errors = {job["source_id"]: job["error"] for job in brain.get("jobs")["items"]}
    for source, cause in zip(written, FAULTS.values(), strict=False):
        assert f"the extractor faulty/1 {cause}" in errors[source["id"]]
    stated = brain.attempt("claims", subject="Cy", predicate="code", value="confidential")
    assert "the extractor faulty/1 raised KeyError" in refusal(stated, 500, "extractor_failed")
    assert "confidential" not in str(errors) + stated.text + host.home.log("server").read_text()
    assert sorted(one["value"] for one in claims(brain)) == ["Berlin", "teal"]
    assert len(texts(brain, "confidential", routes=["lexical"], limit=50)) == len(FAULTS)

    switch(brain, "plain")
    assert brain.get("jobs")["items"] == []


def test_a_passage_keeps_its_claims_while_the_new_extractor_fails_on_it(brain):
    sources = notes(brain, BERLIN, f"raises\n\n{LISBON}")
    choose(brain, "faulty").raise_for_status()
    assert brain.post("settle", timeout_s=60)["failed"] == 1
    assert statuses(brain, *sources) == ["superseded", "current"]
    assert brain.get("status")["reading"] == {"extractor": "faulty/1", "read": 1, "to_reread": 1}


@pytest.mark.parametrize("text", ["outage\nThe colour is red.", "The colour is unreachable."])
def test_work_waits_out_an_outage_in_reading_or_comparing(brain, site, text):
    switch(brain, "faulty")
    (teal,) = notes(brain, "The colour is teal.")
    (outage := site.parent / "outage").touch()
    brain.write([{"text": text, "kind": "note"}])
    state = eventually(lambda: (s := brain.post("settle", timeout_s=0.2))["stalled"] and s)
    assert (state["unavailable"], state["failed"]) == ({"claims": "the model is warming up"}, 0)
    outage.unlink()
    eventually(lambda: not brain.post("settle", timeout_s=5)["pending"])
    assert statuses(brain, teal) == ["superseded"]
