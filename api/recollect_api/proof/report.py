"""Running the proof in throwaway Brains, and its report as JSON and as a page."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from html import escape
from pathlib import Path

import httpx

from recollect import __version__
from recollect.client.endpoint import Json
from recollect.errors import Unavailable
from recollect_api.proof.checks import PASS
from recollect_api.proof.client import Brain
from recollect_api.proof.contradictions import CHECKS, matrix
from recollect_api.proof.lifecycle import Lifecycle

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #8884 }
th[scope=row] { font-weight: normal }
.pass { color: light-dark(#15703a, #6fd694) }
.fail { color: light-dark(#b3261e, #ff8a80); font-weight: 600 }
"""


def prove(http: httpx.Client) -> Json:
    with ExitStack() as stack:

        def new_brain() -> Brain:
            brain = Brain.create(http)
            stack.callback(brain.delete)
            return brain

        try:
            home = new_brain()
            lifecycle = Lifecycle(home, new_brain())
            report: Json = {
                "recollect": __version__,
                "at": datetime.now(UTC).isoformat(timespec="seconds"),
                "graph": home.get("status")["graph"],
                "lifecycle": lifecycle.run(),
                "contradictions": matrix(new_brain),
                "measures": lifecycle.measures(),
            }
        except httpx.TransportError as error:
            stack.pop_all()
            raise Unavailable(f"no answer from {http.base_url}: {error}") from None
    return report | {"passed": set(_cells(report)) == {PASS}}


def _cells(report: Json) -> Iterator[str]:
    yield from report["lifecycle"].values()
    for row in report["contradictions"].values():
        yield from row.values()


def verdict(report: Json) -> str:
    cells = [cell.partition(":")[0] for cell in _cells(report)]
    return f"{cells.count(PASS)} passed, {cells.count('FAIL')} failed, {cells.count('N/A')} N/A"


def write(report: Json, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(json.dumps(report, indent=2))
    steps = {step: [cell] for step, cell in report["lifecycle"].items()}
    changes = {name: list(row.values()) for name, row in report["contradictions"].items()}
    measures = {name.replace("_", " "): [str(value)] for name, value in report["measures"].items()}
    about = f"Recollect {report['recollect']}, graph in {report['graph']}, {report['at']}"
    (folder / "report.html").write_text(
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Recollect proof</title><style>{_STYLE}</style>"
        f"<h1>{verdict(report)}</h1><p>{escape(about)}</p>"
        + _table("Erasure", ["step", "result"], steps)
        + _table("Contradictions", ["change", *CHECKS], changes)
        + _table("Measures", ["measure", "value"], measures),
        "utf-8",
    )


def _table(title: str, columns: list[str], rows: dict[str, list[str]]) -> str:
    def cell(text: str) -> str:
        style = "pass" if text == PASS else "fail" if text.startswith(("FAIL", "N/A")) else ""
        return f'<td class="{style}">{escape(text)}'

    head = "".join(f"<th>{escape(name)}" for name in columns)
    body = (f'<tr><th scope="row">{escape(k)}{"".join(map(cell, v))}' for k, v in rows.items())
    return f"<h2>{title}</h2><table><tr>{head}{''.join(body)}</table>"
