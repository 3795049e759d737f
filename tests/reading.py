"""Running the readers of `recollect add` without a server."""

from pathlib import Path

from recollect_api.cli.folders import content_of
from recollect_api.files.file import Options, Report
from recollect_api.files.reading import read

CASES = Path(__file__).parent / "cases"
"""Small model-written files that are easy to misread."""


def sources(name, content, **options):
    report = Report()
    content = content.encode() if isinstance(content, str) else content
    return list(read(name, content, Options(**options), report)), report


def document(name, content, **options):
    (source,), report = sources(name, content, **options)
    assert (report.warnings, report.problems) == ([], [])
    return source


def said(turns):
    return [(turn["role"], turn.get("author"), turn["text"]) for turn in turns]


def case(name):
    """Return the sources of a case and its report, with the files beside it at hand."""
    path, report = CASES / name, Report()

    def beside(relative):
        return content_of(str(path.parent / relative))

    return list(read(str(path), path.read_bytes(), Options(), report, beside)), report


def lines_of(name, content):
    """Return the lines of a document that are not empty, and its warnings."""
    (source,), report = sources(name, content)
    return [line for line in source["text"].split("\n") if line], report.warnings
