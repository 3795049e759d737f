"""Recall over a team's runbooks, decision records, changelog and code."""

import pytest

from tests.support import as_member, call_tool, put, refusal, sql, texts

DOUBT = "Low confidence: nothing in memory clearly answers this."
FILLER = "It was discussed at length in the weekly meeting, and the notes were circulated. " * 8
RELEASES = {
    "0.9.0": "Added exports to Parquet.",
    "0.8.1": "Uploads no longer time out, and `ON CONFLICT` is used for retries.",
    "0.8.0": "Added a dark theme.",
    "0.7.2": "Dropped support for old browsers.",
}
CODE = '''"""Queries for table {n}."""

def load_{n}(cursor, limit=1):
    # If the Brain is empty, this returns None.
    part{n} = cursor.execute("SELECT * FROM t{n} JOIN u ON u.id = t{n}.id ON CONFLICT DO NOTHING")
    return part{n} or None  # Changed in 0.{n}
'''
FILES = {
    "CHANGELOG.md": "# Changelog\n\n"
    + "\n\n".join(f"## {number}\n\n{what}\n\n{FILLER}" for number, what in RELEASES.items()),
    "adr/0007-queue.md": f"""# Use Postgres as the queue, not RabbitMQ

## Context

This ADR compares a table in Postgres with RabbitMQ. {FILLER}

## Decision

We keep one store, because a job then commits together with its data. {FILLER}

## Consequences

Throughput is capped at some thousand jobs a second. {FILLER}
""",
    "runbooks/bucket.md": "# Buckets\n\nTo delete a bucket, empty it and run `store rm`.",
    "runbooks/tunnel.md": "# VPN tunnels\n\nTo delete a tunnel, revoke its key and run `net down`.",
    "runbooks/user.md": "# Accounts\n\nTo delete an account, ask Priya Nair to run `people drop`.",
    "runbooks/printer.md": "# Printer\n\nThe toner is kept in the cupboard by the lift.",
    **{
        f"runbooks/postgres-{job}.md": f"# Postgres {job}\n\nWe pick a quiet hour for {job}."
        for job in ("vacuum", "backups", "upgrades", "failover", "tuning", "audits", "restores")
    },
    **{f"src/table_{n}.py": CODE.format(n=n) for n in range(12)},
}


@pytest.fixture(scope="module")
def team(server, tmp_path_factory):
    brain, folder = server.brain(), tmp_path_factory.mktemp("repository")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    server.command("add", str(folder), "--brain", brain.name, check=True)
    brain.settle()
    return brain


def test_a_release_is_found_by_its_number(team):
    assert RELEASES["0.8.1"] in texts(team, "What changed in 0.8.1?")[0]


def test_the_one_right_document_gives_several_sections(team):
    best = texts(team, "Why did we pick Postgres over RabbitMQ?")[:3]
    assert any("a job then commits together" in text for text in best)
    assert any("This ADR compares" in text for text in best)


def test_entities_are_names_of_things(server, team):
    held = "SELECT name FROM entities WHERE brain_id = (SELECT id FROM brains WHERE name = %s)"
    names = {name for (name,) in sql(server, held, (team.name,))}
    assert {"RabbitMQ", "Priya Nair", "Parquet"} <= names
    assert not names & {"None", "SELECT", "ON", "This ADR", "If the Brain", "limit=1", "part3"}


def test_a_question_that_nothing_answers_is_flagged_and_still_gets_its_items(team):
    found = team.recall("What is the parental leave policy for the weekly team?")
    assert found["items"]
    assert max(item["confidence"] for item in found["items"]) < 0.5
    assert found["context"].splitlines()[0] == DOUBT


def test_a_question_that_is_answered_is_not_flagged(team):
    found = team.recall("In which cupboard do we keep the toner?")
    confidences = [item["confidence"] for item in found["items"]]
    assert 1 >= confidences[0] > 0.5 > confidences[-1] >= 0
    assert DOUBT not in found["context"]


def test_min_confidence_keeps_only_what_bears_on_the_query(server, team):
    (only,) = texts(team, "In which cupboard do we keep the toner?", min_confidence=0.5)
    assert "cupboard" in only
    asked = {"query": "What is the parental leave policy for the weekly team?"}
    quiet = team.recall(**asked, min_confidence=0.5)
    assert (quiet["items"], quiet["context"]) == ([], DOUBT)
    window = team.post("context", **asked, max_tokens=800)
    assert window["pages"]
    assert window["context"].splitlines()[0] == DOUBT
    assert team.post("context", **asked, max_tokens=800, min_confidence=0.5)["pages"] == []
    assert DOUBT in call_tool(as_member(team, "reader").http, "recall", **asked)
    assert DOUBT in server.command("recall", asked["query"], "--brain", team.name).stdout
    assert "min_confidence: " in refusal(team.attempt("recall", **asked, min_confidence=2), 422)


FOLLOW_UP = "and how do I delete it?"
OPENINGS = {
    "store rm": ["How do I make a bucket?", "Pick a name and a region for the bucket."],
    "net down": ["Is the VPN tunnel up?", "Yes, the tunnel has been up since Monday."],
    "people drop": ["Who set up the intern's account?", "Priya made that account."],
}


@pytest.mark.parametrize("answer", OPENINGS)
def test_a_follow_up_is_read_with_the_turns_before_it(server, team, answer):
    turns = OPENINGS[answer]
    first = team.recall(FOLLOW_UP, conversation=turns)["items"][0]
    assert (answer in first["text"], first["confidence"] >= 0.5) == (True, True)
    window = team.post("context", query=FOLLOW_UP, conversation=turns, max_tokens=500)
    assert answer in window["pages"][0]["text"]
    agent = as_member(team, "reader").http
    said = call_tool(agent, "recall", query=FOLLOW_UP, conversation=turns, limit=1)
    flags = [word for turn in turns for word in ("--conversation", turn)]
    printed = server.command("recall", FOLLOW_UP, *flags, "--limit", "1", "--brain", team.name)
    assert answer in said
    assert answer in printed.stdout


@pytest.mark.parametrize("question", ["Where is the printer toner kept?", "What changed in 0.8.1?"])
def test_a_change_of_subject_is_answered_as_if_it_stood_alone(team, question):
    assert texts(team, question, conversation=OPENINGS["net down"])[0] == texts(team, question)[0]


def test_turns_that_are_blank_or_huge_do_no_harm(team):
    alone = texts(team, FOLLOW_UP)
    assert texts(team, FOLLOW_UP, conversation=["", " "]) == alone
    assert texts(team, FOLLOW_UP, conversation=None) == alone
    turns = ["Some old chatter. " * 2000] * 50 + OPENINGS["net down"] * 3
    assert "net down" in texts(team, FOLLOW_UP, conversation=turns)[0]
    assert "conversation" in refusal(team.attempt("recall", query="it", conversation="hi"), 422)


def test_the_turns_lead_to_nothing_in_another_scope(brain):
    put(brain, FILES["runbooks/bucket.md"], {"text": FILES["runbooks/tunnel.md"], "scope": "net"})
    asked = {"conversation": OPENINGS["net down"]}
    assert texts(brain, FOLLOW_UP, **asked)[0] == FILES["runbooks/tunnel.md"]
    assert texts(brain, FOLLOW_UP, **asked, scopes=["default"]) == [FILES["runbooks/bucket.md"]]


@pytest.mark.parametrize(
    ("later_title", "marked"), [("Travel policy 2026", True), ("Office moves", False)]
)
def test_a_section_is_outdated_only_by_a_document_on_its_subject(brain, later_title, marked):
    def document(title, day, fact):
        text = f"# {title}\n\n{FILLER}\n\n## Rules\n\n{fact}\n\n## Notes\n\n{FILLER}"
        return {"title": title, "text": text, "occurred_at": day}

    old = document("Travel policy 2025", "2025-01-06", "The hotel limit is 120 euros a night.")
    new = document(later_title, "2026-01-05", "Desks are bookable. The hotel limit is now 150.")
    put(brain, old, new)
    items = brain.recall("What is the hotel limit?")["items"]
    assert [bool(item["newer"]) for item in items if "120 euros" in item["text"]] == [marked]
