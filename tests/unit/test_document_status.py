"""What a document says of itself, read as the file readers and the write gate read it."""

import pytest

from recollect.text.document_names import names_meant, names_of
from recollect.text.document_status import may_declare, own_status
from recollect_api.files import reading
from recollect_api.files.file import Options, Report

PATH = "/repo/docs/adr/0004-queues.md"
FOLDER = (
    *("0002-cron.md", "0003-use-redis-for-jobs.md", "0009-kafka.md", "2020-01-05-notes.md"),
    *("old policy.md", "../guides/deploys.md", "0012-split/README.md"),
)
PATHS = [f"/repo/docs/adr/{name}".replace("adr/../", "") for name in FOLDER]


def record(status, header="Date: 2017-06-30"):
    return (
        f"# 4. Queues\n\n{header}\n\n## Status\n\n{status}\n\n## Context\n\nJobs pile up.\n\n"
        "## Decision\n\nWe will use a queue.\n"
    )


def page(matter, body="# Queues\n\nJobs go on a queue.\n"):
    return f"---\n{matter}\n---\n\n{body}"


def read(text, path=PATH, **options):
    report = Report()
    (source,) = reading.read(path, text.encode(), Options(**options), report)
    return source, report.warnings


def status_of(text, path=PATH):
    source, _ = read(text, path)
    found = own_status(source["text"], source["title"], path, source["metadata"])
    if found.ended or found.successors or found.predecessors:
        assert may_declare(source["text"], source["metadata"])
    return found


def named(references, *, loosely=False):
    """Return the files in `FOLDER` that some references lead to."""
    meant = {name for one in references for name in names_meant(one, PATH, loosely=loosely)}
    return [name for name, path in zip(FOLDER, PATHS, strict=True) if meant & {*names_of(path)}]


@pytest.mark.parametrize(
    "text",
    [
        record("Superseded by [ADR 9](0009-kafka.md)"),
        record("Superceded by [9. Use Kafka for some parts](0009-kafka.md)"),
        record("Superseded by [ADR 9](0009-renamed.md)"),
        record("**Superseded** by ADR-0009 on 2019-02-01."),
        record("Superseded by\n[ADR 9](./0009-kafka.md)"),
        record("~~Accepted~~ Superseded by [ADR 9][9]"),
        record("Accepted\n\nSuperseded by ADR 9: Kafka"),
        record("- 2017-06-30: accepted\n- 2019-02-01: replaced by 0009-kafka.md"),
        record("Deprecated in favour of [[0009-kafka]]"),
        record("Superseded by https://git.example/x/blob/main/docs/adr/0009-kafka.md"),
        record("Superseded by ADR 9").replace("\n", "\r\n"),
        "# Queues\n\n* Status: superseded by [ADR-0009](0009-kafka.md)\n* Date: 2017-06-30\n",
        "# Queues\n\n**Status:** Superseded by ADR 9\n",
        "# Queues\n\n| Field | Value |\n|---|---|\n| Status | Superseded by ADR 9 |\n",
        "# Queues\n\n## Status: Superseded by ADR 9\n",
        "Queues\n======\n\nStatus\n------\n\nSuperseded by ADR 9\n",
        page('status: "superseded by ADR-0009"'),
        page("status: superseded\nsuperseded_by: 9"),
        page("supersededBy: [0009-kafka.md]"),
        page("Superseded-By: 0009-kafka"),
        page("superseded_by: [[0009-kafka]]"),
    ],
)
def test_a_record_names_its_successor(text):
    status = status_of(text)
    assert (status.ended, named(status.successors, loosely=True)) == (True, ["0009-kafka.md"])


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (record("Deprecated"), "queues.md"),
        (record("Deprecated (no superseding record). See the wiki for details."), "queues.md"),
        (record("- [ ] Accepted\n- [x] Superseded"), "queues.md"),
        (record("Superseded by the new platform"), "queues.md"),
        (page("deprecated: true"), "handbook/queues.md"),
        (page("status: Obsolete"), "handbook/queues.md"),
        (page("status: superseded"), "api-notes/queues.md"),
        (page("superseded_by: the wiki"), "handbook/queues.md"),
        ('+++\nstatus = "deprecated"\n+++\nJobs go on a queue.', "queues.md"),
        ("PEP: 4\nTitle: Queues\nStatus: Superseded\n\nAbstract\n========\n\nText.", "p.rst"),
        ("= ADR 4: Queues\n\n== Status\n\nDeprecated\n\n== Notes\n\nText.", "queues.adoc"),
    ],
)
def test_a_document_says_that_it_has_ended(text, path):
    assert status_of(text, path).ended


@pytest.mark.parametrize(
    "status",
    [
        "Accepted",
        "Rejected",
        "Partly superseded",
        "Superseded in part by [ADR 9](0009-kafka.md)",
        "Superseded by ADR 9 for mobile clients",
        "Superseded by [ADR 9](0009-kafka.md) (section 2 only)",
        "Superseded by [ADR 9](0009-kafka.md)\nfor batch jobs",
        "Superseded by ADR 9.\n\nThe retry limits still apply.",
        "Accepted\n\nAmended by [ADR 9](0009-kafka.md)",
        "Accepted. Will be superseded by ADR 9.",
        "Not deprecated",
        "Deprecated?",
        "Deprecated once ADR 9 ships",
        "Superseded by ADR 9\n\nReinstated on 2020-01-01",
        "Proposed | Accepted | Deprecated | Superseded",
        "Deprecated, accepted or proposed",
        "Superseded / Deprecated",
        "- Proposed\n- Accepted\n- Deprecated\n- Superseded",
        "- Proposed\n- Accepted\n- Superseded by [ADR-0005](0005-example.md)",
        "Superseded by ADR-XXXX",
        "Superseded by [ADR-NNNN](NNNN-title.md)",
        "{proposed | rejected | accepted | deprecated | … | superseded by ADR-0123}",
        "- [x] Accepted\n- [ ] Superseded by ADR 9",
        "Accepted\n<!--\nSuperseded by ADR 9\n-->",
        "Accepted\n\n```\nSuperseded by ADR 9\n```",
        "~~Superseded by ADR 9~~",
    ],
)
def test_a_hedged_or_unfilled_status_hides_nothing(status):
    found = status_of(record(status))
    assert (found.ended, [*found.successors]) == (False, [])


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (page("status: closed"), "issues/12.md"),
        (page("status: archived"), "notes/a.md"),
        (page("deprecated: false\nsuperseded_by:"), "notes/a.md"),
        (page("superseded-by:\n  - N/A\n  - ''"), "notes/a.md"),
        (page("status: implementable\nsuperseded-by: /keps/example.md"), "keps/a.md"),
        (page("replaces: /that-idea.md\nsuperseded-by: /our-effort.md"), "proposals/a.md"),
        (page("status:\n  - deprecated"), "web/escape.md"),
        (page("deprecated: v2.1"), "guide/a.md"),
        (page("deprecated: true"), "docs/api/escape.md"),
        (page("deprecated: true\nsince: 1.2"), "escape.md"),
        (page("title: String.escape()\nstatus: deprecated", "Escapes it."), "escape.md"),
        (page("deprecated: true", "# Escape\n\n## Parameters\n\nA string."), "escape.md"),
        ("# Libfoo\n\n## Status\n\nDeprecated\n\n## Install\n\nRun it.", "README.md"),
        ("# Outage\n\nStatus: obsolete\n", "incidents/a.md"),
        (record("Deprecated") + record("Accepted"), "decisions.md"),
        ("# Log\n\nStatus: deprecated\n\n## Second\n\nStatus: accepted\n", "adr/log.md"),
        (f"# Writing records\n\n````\n{record('Deprecated')}\n````\n", "adr/README.md"),
    ],
)
def test_other_statuses_are_not_the_document_s_own(text, path):
    assert not status_of(text, path).ended


@pytest.mark.parametrize(
    ("text", "earlier"),
    [
        (record("Accepted\n\nSupersedes [3. Jobs](0003-use-redis-for-jobs.md)"), FOLDER[1:2]),
        (record("Accepted. Supersedes ADR-0002 and ADR-0003."), FOLDER[:2]),
        (record("Accepted", "Supersedes: 2, 3"), FOLDER[:2]),
        (record("Accepted") + "\n## Links\n\n- Supersedes [a](0002-cron.md)\n", FOLDER[:1]),
        (page("supersedes: [2, ../guides/deploys.md]"), (FOLDER[0], FOLDER[5])),
        (page("replaces: /docs/guides/deploys.md"), FOLDER[5:6]),
        (page('supersedes: "[[Old policy]]"'), FOLDER[4:5]),
        (page('supersedes: "[x](old%20policy.md)"'), FOLDER[4:5]),
        (page("supersedes: 2020-01-05-notes"), FOLDER[3:4]),
        (page("supersedes: ADR-12"), FOLDER[6:]),
        (page("supersedes: 2020"), ()),
        (page("supersedes: RFC 2"), ()),
        (page("supersedes: 0002-renamed.md"), ()),
        (page("supersedes: ../other/0002-cron.md"), ()),
        (page("supersedes: 2\nstatus: proposed"), ()),
        (page("supersedes: 2\ndraft: true"), ()),
        (record("Pending\n\nSupersedes ADR 2"), ()),
        (record("Accepted\n\nSupersedes ADR 2 in part"), ()),
        (record("Accepted\n\nSupersedes ADR 2's retry rules"), ()),
        (record("Accepted\n\nSupersedes the retry rules of ADR 2"), ()),
        (record("Accepted\n\nSupersedes [retries](0002-cron.md#retries)"), ()),
        (record("Accepted\n\nReplaces 2 old scripts"), ()),
        (record("Accepted") + "\nSupersedes ADR 2\n", ()),
    ],
)
def test_a_document_supersedes_only_what_it_plainly_names(text, earlier):
    status = status_of(text)
    assert (status.ended, named(status.predecessors)) == (False, list(earlier))


@pytest.mark.parametrize(
    ("text", "path", "day"),
    [
        (record("Accepted"), "a.md", "2017-06-30"),
        (record("Accepted", "* **Date:** 30 June 2017"), "a.md", "2017-06-30"),
        (record("Accepted", "## Date\n\n2017-06-30"), "a.md", "2017-06-30"),
        (page("date: 2020-01-02", record("Accepted")), "a.md", "2020-01-02"),
        ("Queues\n======\n\n:Date: 2017-06-30\n", "adr/a.rst", "2017-06-30"),
        (record("Accepted", "Date: YYYY-MM-DD"), "a.md", None),
        (record("Accepted", "") + "\nDate: 2017-06-30\n", "a.md", None),
        ("# Offsite\n\nDate: 2030-06-30\n", "a.md", None),
    ],
)
def test_a_record_is_dated_by_its_own_line(text, path, day):
    source, warnings = read(text, path)
    assert (source.get("occurred_at", "")[:10] or None, warnings) == (day, [])


def test_an_ambiguous_date_is_not_guessed():
    text = record("Accepted", "Date: 01/02/2017")
    source, (warning,) = read(text)
    assert "occurred_at" not in source
    assert "pass --dates dmy or --dates mdy" in warning
    assert read(text, dates="dmy")[0]["occurred_at"].startswith("2017-02-01")
