"""Decision records that supersede each other, in any order of loading."""

from itertools import permutations

import pytest

from recollect_api.files import reading
from recollect_api.files.file import Options, Report
from tests.support import erase, export, imported, put, statuses, titles

ASKED = "Which hostname pattern do machines get?"


def record(number, title, date, status, decision, folder="/repo/adr"):
    text = (
        f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nWe must choose.\n\n"
        f"## Decision\n\n{decision}\n"
    )
    return file(f"{folder}/{number:04}-{title.lower()}.md", text)


def file(name, text):
    (source,) = reading.read(name, text.encode(), Options(), Report())
    return source


def old(status="Accepted", **place):
    return record(4, "Hosts", "2017-07-14", status, "Machines get a hostname pattern.", **place)


def new(status="Accepted", **place):
    return record(15, "Zones", "2018-03-06", status, "Each stack has a private zone.", **place)


def add(brain, *sources):
    return [put(brain, one)[0]["id"] for one in sources]


def found(brain, **options):
    return list(dict.fromkeys(titles(brain, ASKED, **options)))


SUPERSEDED, SUPERSEDES = "Superseded by [Zones](0015-zones.md)", "Accepted\n\nSupersedes ADR 4"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "pair",
    [
        (old(SUPERSEDED), new()),
        (old(), new(SUPERSEDES)),
        (old(SUPERSEDED), new(SUPERSEDES)),
    ],
    ids=["the old says so", "the new says so", "both say so"],
)
def test_a_superseded_record_leads_to_its_successor_from_that_one_s_date(brain, pair, order):
    earlier, later = add(brain, *pair[::order])[::order]
    assert brain.get(f"sources/{earlier}")["replaced_by"] == [later]
    assert found(brain) == found(brain, valid_at="2018-04-01") == ["Zones"]
    assert found(brain, valid_at="2018-01-01") == ["Hosts"]
    assert "superseded since 2018-03-06" in brain.recall(ASKED, mode="history")["context"]


def test_a_chain_is_the_same_in_every_order_and_in_one_write(server):
    last = record(20, "Mesh", "2019-01-01", "Accepted\n\nSupersedes ADR 15", "A mesh routes calls.")
    for sources in permutations([old(SUPERSEDED), new(), last]):
        brain = server.brain()
        brain.write(sources[:1])
        put(brain, *sources[1:])
        assert found(brain) == ["Mesh"]


def test_a_record_with_no_successor_is_out_until_its_status_changes(brain):
    (result,) = put(brain, old("Deprecated"))
    assert "out of date" in result["warnings"][0]
    assert (found(brain), found(brain, valid_at="2018-01-01")) == ([], ["Hosts"])
    assert put(brain, old("Deprecated"))[0]["outcome"] == "unchanged"
    assert len(brain.get("replacements")["items"]) == 1
    add(brain, old())
    assert found(brain) == ["Hosts"]


def test_the_change_follows_edits_and_deletions_of_either_record(brain):
    earlier, later = add(brain, old(), new("Proposed\n\nSupersedes ADR 4"))
    assert statuses(brain, earlier) == ["current"]
    assert put(brain, new(SUPERSEDES))[0]["warnings"] == [
        f"its status supersedes the source {earlier}"
    ]
    add(brain, old("Accepted by the board"))
    assert statuses(brain, earlier) == ["superseded"]
    brain.http.delete(f"{brain.path}/sources/{later}").raise_for_status()
    assert statuses(brain, earlier) == ["current"]
    brain.post(f"sources/{later}/restore")
    assert statuses(brain, earlier) == ["superseded"]
    add(brain, old("Partly superseded"))
    assert statuses(brain, earlier) == ["current"]
    add(brain, old(), new())
    assert statuses(brain, earlier) == ["current"]


def test_an_undo_outlasts_edits_of_both_records(brain):
    earlier, _ = add(brain, old(SUPERSEDED), new(SUPERSEDES))
    brain.post(f"replacements/{brain.get('replacements')['items'][0]['id']}/undo")
    assert statuses(brain, earlier) == ["current"]
    add(brain, old(f"{SUPERSEDED}."), new(f"{SUPERSEDES}."))
    assert statuses(brain, earlier) == ["current"]


def test_a_number_means_one_record_of_the_same_folder_and_scope(brain):
    elsewhere = add(brain, old(folder="/other/adr"), old() | {"scope": "theirs"})
    (earlier, _) = add(brain, old(), new(SUPERSEDES))
    assert statuses(brain, earlier, *elsewhere) == ["superseded", "current", "current"]
    (namesake,) = add(brain, record(4, "Logs", "2017-07-15", "Accepted", "Logs are kept."))
    assert statuses(brain, earlier, namesake) == ["current", "current"]


@pytest.mark.parametrize("order", [1, -1])
def test_two_records_that_supersede_each_other_both_stay(brain, order):
    pair = old("Accepted\n\nSupersedes ADR 15"), new(SUPERSEDES)
    assert statuses(brain, *add(brain, *pair[::order])) == ["current", "current"]


def test_front_matter_counts_in_a_file_or_a_text_but_a_writer_s_metadata_does_not(brain):
    matter = "---\nstatus: accepted\nsuperseded_by: travel.md\n---\nFly business class."
    ids = add(
        brain,
        file("trips.md", matter),
        {"text": "---\ndeprecated: true\n---\nTake a taxi."},
        {"text": "Take a train.", "metadata": {"status": "deprecated", "deprecated": True}},
        {"text": old("Deprecated")["text"], "kind": "note"},
    )
    assert statuses(brain, *ids) == ["current", "superseded", "current", "current"]
    add(brain, file("travel.md", "Fly economy."))
    assert statuses(brain, ids[0]) == ["superseded"]


def test_an_import_still_finds_a_record_that_arrives_later(server, brain):
    add(brain, new(SUPERSEDES))
    copy = imported(server, export(brain))
    assert statuses(copy, *add(copy, old())) == ["superseded"]


def test_an_erasure_changes_no_status(brain):
    earlier, later = add(brain, old(), new(SUPERSEDES))
    erase(brain, text="Supersedes ADR 4")
    assert statuses(brain, earlier) == ["superseded"]
    erase(brain, source_id=later)
    assert statuses(brain, earlier) == ["superseded"]
