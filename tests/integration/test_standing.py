"""Recall skips the SQL function `claim_status` for claims that look untouched.

That shortcut, `_TOUCHED` in `store/eligibility.py`, must know every way in which a claim can fall.
"""

import re

from tests.support import notes, sql

WEIGHED = {"state", "corrected", "origin", "expires", "valid_to"}
# Each counts only together with one of the above, or for a version that the rule has left out.
SUBORDINATE = {
    "valid_from",
    "said_at",
    "recorded_at",
    "replaced_at",
    "version_id",
    "brain_id",
    "id",
}


def test_the_shortcut_gives_the_status_that_the_whole_rule_gives(brain):
    def review(text, action, **fields):
        (source,) = notes(brain, text)
        (claim,) = brain.get("claims", source_id=source)["items"]
        brain.post(f"claims/{claim['id']}/{action}", base_revision=1, **fields)

    notes(brain, "The proxy listens on port 80.", "I live in Berlin.", "I moved to Lisbon.")
    notes(brain, "The cutover is on Monday.", author="Ana")
    notes(brain, "The cutover is on Friday.", author="Bo")
    review("The lease is 60 seconds.", "retract")
    review("Mei owns search.", "correct", value="Ida")
    review("The standup is at 9:30.", "correct", valid_from="2020-01-01", valid_to="2021-01-01")
    brain.post("claims", subject="Kai", predicate="drives", value="a van", valid_from="2999-01-01")
    brain.settle()
    expected = {
        "The proxy listens on port 80.": "current",
        "I live in Berlin.": "superseded",
        "The cutover is on Monday.": "disputed",
        "The cutover is on Friday.": "disputed",
        "The lease is 60 seconds.": "retracted",
        "Mei owns search.": "retracted",
        "The standup is at 9:30.": "superseded",
        "Kai drives a van.": "upcoming",
    }
    ids = {
        brain.get(f"sources/{source['id']}")["text"]: source["id"]
        for source in brain.get("sources")["items"]
    }
    # Asking about a time turns the shortcut off.
    for options in ({}, {"known_at": "2998-01-01"}):
        items = brain.recall(" ".join(expected), mode="history", limit=50, **options)["items"]
        found = {item["source_id"]: item["status"] for item in items}
        assert {text: found[ids[text]] for text in expected} == expected


def test_the_whole_rule_reads_nothing_that_the_shortcut_does_not_know_of(server):
    query = "SELECT prosrc FROM pg_proc WHERE proname IN ('claim_standing', 'claim_status')"
    rule = " ".join(source for (source,) in sql(server, query))
    assert set(re.findall(r"\br\.(\w+)", rule)) == WEIGHED | SUBORDINATE
    assert set(re.findall(r"\b(?:FROM|JOIN) (\w+) ", rule)) == {"decisions", "versions"}
