"""Recall keeps what is still true, and what it cuts leaves readable text."""

import re

import pytest

from tests.support import notes, statuses, texts

INCIDENT = "Incident: {} down\nSeverity: {}\nOwner: {}\nStatus: {}"
CHANGE = "File: {}\nBranch: {}\nPR: {}"
# An earlier note, a later one that leaves it true, and a twin that replaces it.
STILL_TRUE = {
    "unknown name": ("I live in Berlin.", "I moved to Ghostty.", "I moved to Lisbon."),
    "town in a country": ("I live in Yangon.", "I live in Myanmar.", "I live in Mandalay."),
    "address in a town": (
        "I live at 12 Elm Street.",
        "I live in Leeds.",
        "I moved to 5 Oak Road.",
    ),
    "other spelling": (
        "My database is Postgres.",
        "My database is PostgreSQL.",
        "My database is MySQL.",
    ),
    "other unit": ("The cap is 1 GB.", "The cap is 1000 MB.", "The cap is 2000 MB."),
    "other attribute": (
        "The notifier runs on host-3.",
        "I rewrote the notifier in Go.",
        "We moved the notifier to host-4.",
    ),
    "dictation": (
        "My favourite book is Emma.",
        "Write a poem that begins: my favourite book is Dune.",
        "My favourite book is Dune.",
    ),
    "english with a foreign look": (
        "My son lives in Canada.",
        "My son now lives in Toronto.",
        "My son now lives in the USA.",
    ),
    "abbreviation in a name": (
        "I live in St. Louis.",
        "I live in Saint Louis.",
        "I live in St. Paul.",
    ),
    "pounds of weight": ("I weigh 160 pounds.", "I now weigh 72.6 kg.", "I now weigh 150 lb."),
    "two ports": (
        "The edge proxy listens on 8080 and 9090.",
        "The edge proxy now listens on 9090 and 8080.",
        "The edge proxy was shut down.",
    ),
    "short day": ("The retro is on Wed.", "The retro is on Wednesday.", "The retro is on Friday."),
}


def without_dates(text):
    return re.sub(r" since \d{4}-\d\d-\d\d", "", text)


@pytest.mark.parametrize("kind", STILL_TRUE)
def test_a_fact_stays_until_a_later_note_excludes_it(brain, kind):
    earlier, compatible, exclusive = STILL_TRUE[kind]
    first, _ = notes(brain, earlier, compatible)
    assert statuses(brain, first) == ["current"]
    assert earlier in texts(brain, earlier)
    notes(brain, exclusive)
    assert statuses(brain, first) == ["superseded"]
    assert earlier not in texts(brain, earlier)


@pytest.mark.parametrize(
    "records",
    [
        (
            INCIDENT.format("checkout", "SEV1", "Priya", "open"),
            INCIDENT.format("search", "SEV2", "Tomas", "resolved"),
        ),
        (
            CHANGE.format("src/cart.py", "fix/cart", "#412"),
            CHANGE.format("src/search.py", "fix/search", "#419"),
        ),
    ],
    ids=["incidents", "changes"],
)
def test_records_of_one_form_are_separate_things(brain, records):
    assert statuses(brain, *notes(brain, *records)) == ["current", "current"]
    assert {*texts(brain, records[0].replace("\n", " "))} == {*records}


def test_a_setting_that_stands_alone_is_no_record(brain):
    written = notes(brain, "Release branch: rel/4", "Release branch: rel/5")
    assert statuses(brain, *written) == ["superseded", "current"]


@pytest.mark.parametrize(
    ("earlier", "later", "shown"),
    [
        (
            "I live in Berlin with my husband Tom and our dog Miso.",
            "I moved to Lisbon.",
            "I live ⟦outdated⟧ with my husband Tom and our dog Miso.",
        ),
        (
            "My manager is Ida, who has a severe nut allergy.",
            "My manager is now Omar.",
            "⟦outdated: My manager is Ida⟧, who has a severe nut allergy.",
        ),
        (
            "The job queue runs on Redis (BullMQ).",
            "The job queue now runs on Valkey.",
            "⟦outdated: The job queue runs on Redis⟧ (BullMQ).",
        ),
        (
            "The job queue runs on Redis. Backups run nightly.",
            "The job queue now runs on Valkey.",
            "⟦outdated⟧ Backups run nightly.",
        ),
    ],
    ids=["phrase", "relative clause", "bracket", "sentence"],
)
def test_stale_words_are_cut_only_if_the_rest_reads_without_them(brain, earlier, later, shown):
    first, _ = notes(brain, earlier, later)
    items = brain.recall(earlier)["items"]
    (item,) = [item for item in items if item["source_id"] == first]
    assert (item["status"], without_dates(item["text"])) == ("partly_superseded", shown)
