"""What holds for every reader."""

import random

import pytest

from benchmarks.files import fuzz
from benchmarks.files.samples import NAMES, TEXTS, sample
from recollect.errors import InvalidInput
from tests.reading import CASES, case, said, sources

SAID = ["Zoë says “no” to the lease.", "It costs 5 € in Malmö."]
AURORA = (
    "The workshop is in the Aurora room. Please send the signed lease to Zoë Müller before Friday."
)
MOVED = "I moved to Tartu last week."


@pytest.mark.parametrize("name", TEXTS)
def test_files_as_people_save_them_read_like_clean_ones(name):
    text = TEXTS[name](SAID).replace("\\u00eb", "ë")
    clean, _ = sources(f"/{name}", text)
    assert all(one in " ".join(source["text"] for source in clean) for one in SAID)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        for ending in ("\n", "\r\n", "\r"):
            saved = text.replace("\n", ending).encode(encoding)
            assert sources(f"/{name}", saved)[0] == clean, (encoding, ending)


@pytest.mark.parametrize("name", NAMES)
def test_an_extensions_case_does_not_matter(name):
    lower, upper = (sources(one, sample(name, SAID))[0] for one in (name, name.upper()))
    assert [one["text"] for one in lower] == [one["text"] for one in upper]
    assert SAID[1] in " ".join(one["text"] for one in lower)


@pytest.mark.parametrize(
    "path", [*NAMES, *sorted(CASES.glob("*.*"))], ids=lambda one: str(one)[-20:]
)
def test_a_damaged_file_gives_text_or_a_clear_error(path):
    is_made = isinstance(path, str)
    name, content = (path, sample(path, SAID)) if is_made else (path.name, path.read_bytes())
    chance = random.Random(name)
    assert fuzz.outcome(name, content) == "read"
    for _ in range(25):
        assert fuzz.outcome(name, fuzz.damaged(content, chance)) in ("read", "refused")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("struck.docx", "The notice period is 60 days."),
        ("struck.html", "# Plans\nThe team plan costs 55 euros."),
        ("checkboxes.docx", "Allergies of the guest:\n[x] Peanuts\n[ ] Shellfish"),
        (
            "checkboxes.html",
            "# Launch\n- [x] Backups tested\n- [ ] Security review signed\n"
            "Tags | billing, urgent\nPaid | yes\nRefunded | no",
        ),
        (
            "form-table.docx",
            "Tenant | Mira Holt | City | Bergen\nLandlord | Jon Aker | Term | Two years",
        ),
        ("equation.docx", "The dose is d=15×w milligrams, and never above 900."),
        (
            "clauses.docx",
            "1. Rent is due monthly.\nIt is paid by transfer.\n2. Pets are not allowed.\n"
            "Fish are an exception.\n3. Either side may give notice.\n"
            "A breach of clause 2 ends the lease.",
        ),
        ("filled-form.pdf", "Claim form\nPolicy number: HX-48213"),
        (
            "hyphenated.pdf",
            "The cold store was inspected by Ingrid Halvorsen,\nwho found that the refrigeration\n"
            "unit had failed.",
        ),
        ("base64.eml", AURORA),
        ("quoted-printable.eml", AURORA),
        ("notebook.ipynb", "# Churn study\nChurn fell in spring.\n```\nplot(churn)\n```"),
        (
            "site-name-title.html",
            "# Rotating the signing keys\nKeys are rotated every ninety days.",
        ),
    ],
    ids=lambda one: one[:20],
)
def test_the_cases_that_are_documents(name, text):
    (source,), report = case(name)
    assert source["text"].replace("\n\n", "\n") == text
    assert report.warnings == (["left out: struck passages (2)"] if "struck" in name else [])


def test_the_cases_titles_authors_and_dates():
    def fields(name):
        (source,), _ = case(name)
        return source["title"], source.get("author"), source.get("occurred_at", "")[:16]

    assert fields("base64.eml") == ("Réunion déplacée", "Mira Holt", "2026-03-03T08:15")
    assert fields("vault/Diary.md") == ("Diary", "Mira Holt", "2025-01-02T00:00")
    assert fields("site-name-title.html") == ("Rotating the signing keys", None, "")


@pytest.mark.parametrize(
    ("name", "turns", "last_day"),
    [
        ("codex-rollout.jsonl", [("user", None), ("assistant", "Codex")], "2026-03-02"),
        ("copilot-events.jsonl", [("user", None), ("assistant", "Copilot")], "2026-03-02"),
        ("cursor-transcript.jsonl", [("user", None), ("assistant", "Cursor")], ""),
        ("gemini-session.json", [("user", None), ("assistant", "Gemini")], "2026-03-02"),
        ("qwen-session.jsonl", [("user", None), ("assistant", "Qwen")], "2026-03-02"),
        ("claude-project/s1.jsonl", [("user", None), ("assistant", "Claude")], "2026-03-02"),
        ("claude-attachment.json", [("user", None), ("tool", "paste.txt")], "2026-03-02"),
        ("slack.zip", [("user", "Mira Holt")], "2026-03-02"),
        ("slack/ops/2026-03-02.json", [("user", "Mira Holt")], "2026-03-02"),
        ("whatsapp.txt", [*[("user", "Mira Holt")] * 2, ("user", "Jon Aker")], "2026-03-02"),
        ("telegram.json", [("user", "Mira Holt")] * 2, "2026-03-02"),
        ("meeting.vtt", [("user", "Mira Holt")], ""),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_the_cases_that_are_turns(name, turns, last_day):
    found, report = case(name)
    assert [turn[:2] for turn in said(found)] == turns
    assert found[-1].get("occurred_at", "")[:10] == last_day
    assert report.warnings == report.problems == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("codex-rollout.jsonl", f"{MOVED} Noted, I will use Estonian holidays."),
        ("claude-attachment.json", "Summarise this. The deposit is 2400 euros."),
        ("slack.zip", "@Jon Aker I will renew the wildcard certificate."),
        ("meeting.vtt", "We agreed to freeze the schema until April."),
    ],
    ids=lambda one: one[:20],
)
def test_what_the_cases_turns_say(name, text):
    assert " ".join(turn["text"] for turn in case(name)[0]) == text


@pytest.mark.parametrize(
    "name",
    [
        *("claude-project/s1/tool-results/toolu_01.txt", "slack/users.json", "slack/channels.json"),
        "claude-project/s1/subagents/agent-a1.meta.json",
    ],
)
def test_a_side_file_is_skipped_only_beside_its_export_or_log(name):
    with pytest.raises(InvalidInput, match=r"Slack's export|agent's log"):
        case(name)
    assert len(sources(name, (CASES / name).read_bytes())[0]) == 1
