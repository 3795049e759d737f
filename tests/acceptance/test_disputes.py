"""Many values for one thing make one dispute, which is resolved once."""

import json
from itertools import combinations
from uuid import uuid4

import pytest

from benchmarks.visitor import Visitor
from recollect import Client
from tests.support import call_tool, key_of, notes, put, refusal, statuses

DAYS = ["Monday", "Friday", "Tuesday", "Monday"]


def port(number, author=None):
    text = f"The proxy listens on port {8000 + number}."
    return {"kind": "note", "text": text, "author": author or f"Author {number}"}


def say(brain, *texts):
    """Have another author write each note, and return the ids of the sources."""
    return [notes(brain, text, author=f"Author {uuid4().hex}")[0] for text in texts]


def cutover(brain, *days):
    return say(brain, *(f"The cutover is on {day}." for day in days or DAYS))


def state(brain, value, on_conflict="dispute"):
    fields = {"subject": "Atlas", "predicate": "owner", "single": True, "on_conflict": on_conflict}
    return brain.post("claims", value=value, **fields)


def the_dispute(brain):
    (dispute,) = brain.get("disputes")["items"]
    return dispute


def sources_in(dispute):
    return [claim["support"][0]["source_id"] for claim in dispute["claims"]]


def claim_of(brain, source):
    return brain.get("claims", source_id=source)["items"][0]["id"]


def resolve(brain, source):
    keep = source if source == "both" else claim_of(brain, source)
    return brain.post(f"disputes/{the_dispute(brain)['id']}/resolve", keep=keep)


def with_status(brain, status):
    return [one["value"] for one in brain.get("claims", status=status, limit=1000)["items"]]


def exported(brain):
    return [json.loads(line) for line in brain.http.get(f"{brain.path}/export").iter_lines()]


def imported(server, records):
    copy = server.brain()
    content = "".join(json.dumps(one) + "\n" for one in records)
    copy.http.post(f"{copy.path}/import", content=content).raise_for_status()
    copy.settle()
    return copy


def stored_in_pairs(server, brain):
    """Return a copy of a Brain with its cutover dispute as release 0.1.0 stored one."""
    claims, records = the_dispute(brain)["claims"], exported(brain)
    shape = next(one for one in records if one["type"] == "decision")
    shape = {k: v for k, v in shape.items() if k not in ("part_of", "side", "compatible")}
    kept = [one for one in records if one["type"] not in ("decision", "end")]
    kept += [
        shape | {"id": str(uuid4()), "loser": old["id"], "winner": new["id"]}
        for old, new in combinations(claims, 2)
        if old["value"] != new["value"]
    ]
    end = records[-1] | {"records": records[-1]["records"] + len(kept) + 1 - len(records)}
    return imported(server, [*kept, end])


@pytest.mark.parametrize("way", ["in turn", "newest first", "in one batch", "stated"])
def test_many_values_make_one_dispute_and_a_decision_each(brain, way):
    count = 200 if way == "in one batch" else 8
    if way == "in one batch":
        put(brain, *map(port, range(count)))
    for number in range(count) if way != "in one batch" else ():
        if way == "stated":
            state(brain, f"Team {number}")
        else:
            dated = {"occurred_at": f"{2020 - number}-01-01"} if way == "newest first" else {}
            put(brain, port(number) | dated)
    dispute = the_dispute(brain)
    assert len(dispute["claims"]) == len(with_status(brain, "disputed")) == count
    assert sum(one["type"] == "decision" for one in exported(brain)) == count - 1

    kept = dispute["claims"][count // 2]
    choice = brain.post(f"disputes/{dispute['id']}/resolve", keep=kept["id"])
    assert with_status(brain, "current") == [kept["value"]]
    assert len(with_status(brain, "superseded")) == count - 1
    assert brain.get("disputes")["items"] == []
    brain.post(f"decisions/{choice['id']}/undo")
    assert the_dispute(brain) == dispute


def test_a_dispute_too_large_to_compare_at_once_hides_no_agreeing_claim(brain):
    (first, *_) = put(brain, *map(port, range(230)))
    (last,) = put(brain, port(0, "Late"))
    assert len(the_dispute(brain)["claims"]) == 231
    choice = resolve(brain, last["id"])
    assert statuses(brain, first["id"], last["id"]) == ["current", "current"]
    assert len(with_status(brain, "superseded")) == 229
    assert brain.get("disputes")["items"] == []
    brain.post(f"decisions/{choice['id']}/undo")
    assert len(the_dispute(brain)["claims"]) == 231


@pytest.mark.parametrize("stored", ["today", "imported", "in pairs"])
def test_a_choice_spares_what_says_the_same(server, brain, stored):
    sources = cutover(brain)
    if stored != "today":
        today = stored == "imported"
        brain = imported(server, exported(brain)) if today else stored_in_pairs(server, brain)
    assert sources_in(the_dispute(brain)) == sources
    choice = resolve(brain, sources[3])
    assert statuses(brain, *sources) == ["current", "superseded", "superseded", "current"]
    assert brain.get("disputes")["items"] == []

    brain = imported(server, exported(brain))
    brain.post(f"decisions/{choice['id']}/undo")
    sources += cutover(brain, "Sunday")
    assert sources_in(the_dispute(brain)) == sources
    resolve(brain, "both")
    assert statuses(brain, *sources) == ["current"] * 5


def test_a_choice_spares_what_is_compatible(brain):
    hosts = ("Azure", "EC2", "AWS", "Fargate")
    azure, ec2, aws, fargate = say(brain, *(f"The relay runs on {one}." for one in hosts))
    choice = resolve(brain, ec2)
    assert statuses(brain, ec2, aws) == ["current"] * 2
    assert statuses(brain, azure, fargate) == ["superseded"] * 2
    brain.post(f"decisions/{choice['id']}/undo")
    resolve(brain, aws)
    assert statuses(brain, azure, aws) == ["superseded", "current"]
    assert sources_in(the_dispute(brain)) == [ec2, fargate]


def test_what_was_kept_side_by_side_is_not_disputed_or_superseded_later(brain):
    kept = cutover(brain, "Monday", "Friday", "Tuesday")
    resolve(brain, "both")
    (late,) = cutover(brain, "Sunday")
    assert {*sources_in(the_dispute(brain))} == {*kept, late}
    resolve(brain, kept[1])
    assert statuses(brain, *kept, late) == ["current"] * 3 + ["superseded"]


def take_out(brain, source, how):
    if how == "archive":
        brain.post(f"sources/{source}/archive")
    elif how == "delete":
        brain.http.delete(f"{brain.path}/sources/{source}").raise_for_status()
    elif how == "retract":
        brain.post(f"claims/{claim_of(brain, source)}/retract", base_revision=1)
    elif how == "supersede":
        old = brain.get(f"sources/{source}")
        notes(brain, "The cutover is on Saturday.", key=old["key"], author=old["author"])
        brain.post(f"sources/{source}/archive")
    else:
        brain.post("erasures", source_id=source)
    brain.settle()


@pytest.mark.parametrize(
    ("how", "first"),
    [("archive", 0), ("delete", 1), ("retract", 1), ("supersede", 1), ("erase", 0)],
)
def test_those_that_still_disagree_stay_one_dispute(brain, how, first):
    days = ["Sunday", "Friday", "Monday", "Tuesday", "Monday"]
    sources = [
        notes(brain, f"The cutover is on {day}.", author=f"Author {n}", key=f"note-{n}")[0]
        for n, day in enumerate(days)
    ]
    before = the_dispute(brain)["id"]
    for leaving in (sources[first], sources[1 - first]):
        take_out(brain, leaving, how)
        sources.remove(leaving)
        dispute = the_dispute(brain)
        assert (dispute["id"], sources_in(dispute)) == (before, sources)
        assert statuses(brain, *sources) == ["disputed"] * len(sources)
    take_out(brain, sources.pop(1), how)
    assert statuses(brain, *sources) == ["current", "current"]
    assert brain.get("disputes")["items"] == []


def test_an_author_who_changes_sides_leaves_the_old_value_behind(brain):
    (old,) = notes(brain, "The cutover is on Monday.", author="Ana")
    others = cutover(brain, "Friday", "Tuesday")
    others += notes(brain, "The cutover is on Sunday.", author="Ana")
    others += notes(brain, "The cutover is on Saturday.", author="Bo", occurred_at="2020-01-01")
    assert statuses(brain, old) == ["superseded"]
    assert {*sources_in(the_dispute(brain))} == {*others}


def test_a_claim_whose_words_were_erased_stays_in_its_dispute(brain):
    sources = say(brain, *(f"The office is in {town}." for town in ("Paris", "Odense", "Riga")))
    brain.post("erasures", text="Odense")
    brain.settle()
    dispute = the_dispute(brain)
    assert (sources_in(dispute), "Odense" in str(dispute)) == (sources, False)
    resolve(brain, sources[2])
    assert statuses(brain, *sources) == ["superseded", "superseded", "current"]


def test_a_corrected_claim_changes_sides(brain):
    ana, bo, cy = (state(brain, name) for name in ("Ana", "Bo", "Cy"))
    before, then = the_dispute(brain)["id"], cy["recorded_at"]
    brain.post(f"claims/{ana['id']}/correct", base_revision=1, value="Cy")
    assert (the_dispute(brain)["id"], len(the_dispute(brain)["claims"])) == (before, 3)
    brain.post(f"claims/{bo['id']}/retract", base_revision=1)
    assert with_status(brain, "current") == ["Cy", "Cy"]
    assert brain.get(f"claims/{cy['id']}", known_at=then)["status"] == "disputed"


def test_a_stated_choice_supersedes_the_whole_dispute(brain):
    for name in ("Ana", "Bo", "Cy"):
        state(brain, name)
    state(brain, "Di", "supersede")
    assert (with_status(brain, "current"), brain.get("disputes")["items"]) == (["Di"], [])


def test_disputes_on_other_things_stay_apart_and_come_in_pages(brain):
    things = ("The cutover is on {}.", "The audit is on {}.", "The retro is on {}.")
    say(brain, *(thing.format(day) for day in DAYS[:3] for thing in things))
    first = brain.get("disputes", limit=2)
    second = brain.get("disputes", limit=2, cursor=first["next_cursor"])
    found = [[c["text"] for c in one["claims"]] for one in first["items"] + second["items"]]
    assert found == [[thing.format(day) for day in DAYS[:3]] for thing in things]
    assert second["next_cursor"] is None
    one, other = first["items"]
    refusal(brain.attempt(f"disputes/{one['id']}/resolve", keep=other["claims"][0]["id"]), 422)
    brain.post(f"disputes/{one['id']}/resolve", keep="both")
    assert brain.get("disputes")["items"] == [other, *second["items"]]


def test_recall_brings_the_rivals_when_the_first_claim_is_gone(any_brain):
    brain = any_brain
    first, friday, tuesday, sunday = cutover(brain, "Monday", "Friday", "Tuesday", "Sunday")
    brain.post("erasures", source_id=first)
    brain.settle()
    items = brain.recall("Tuesday", routes=["lexical", "graph"])["items"]
    steps = {one["source_id"]: [hop["relation"] for hop in one["path"]] for one in items}
    assert steps == {tuesday: [], friday: ["disputed_by"], sunday: ["disputed_by"]}
    resolve(brain, "both")
    brain.settle()
    assert len(brain.recall("Tuesday", routes=["lexical", "graph"])["items"]) == 1


def test_every_door_shows_one_dispute(server, brain):
    put(brain, *map(port, range(15)))
    arguments = {"text": port(15)["text"], "author": "Agent"}
    told = call_tool(brain.through_key("writer", "agent").http, "remember", **arguments)
    assert told.count("| disputed |") == 10
    assert "6 earlier claims are also in dispute" in told

    def run(*words):
        result = server.command(*words, "--brain", brain.name)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    assert "More claims are in this dispute" in run("remember", port(16)["text"])
    listed = run("disputes")
    assert (listed.count("Dispute "), listed.count("disputed ·")) == (1, 17)
    page = Visitor(brain).get("facts/disputes").text
    assert (page.count("All are true"), page.count("Keep this one")) == (1, 17)

    with Client(str(server.http.base_url), key_of(brain), brain=brain.name) as client:
        (dispute,) = client.disputes()
        client.undo(client.resolve(dispute.id, keep=dispute.claims[3].id).id)
        assert client.disputes() == [dispute]
    run("resolve", str(dispute.id), "--keep", str(dispute.claims[9].id))
    assert with_status(brain, "current") == [dispute.claims[9].value]
