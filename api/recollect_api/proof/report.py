"""Running the proof in throwaway Brains, and its report as JSON and as a page."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import httpx
from jinja2 import Template

from recollect import __version__
from recollect.client.endpoint import Json
from recollect.errors import Unavailable
from recollect_api.proof.checks import PASS
from recollect_api.proof.client import Brain
from recollect_api.proof.contradictions import CHECKS, matrix
from recollect_api.proof.lifecycle import Lifecycle


def prove(http: httpx.Client) -> Json:
    with ExitStack() as stack:

        def new_brain() -> Brain:
            brain = Brain.create(http)
            stack.callback(brain.delete)
            return brain

        try:
            home = new_brain()
            has_model = home.get("model")["model"] is not None
            lifecycle = Lifecycle(home, new_brain(), new_brain() if has_model else None)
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
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(report, verdict=verdict(report), checks=CHECKS)
    (folder / "report.html").write_text(page.lstrip(), "utf-8")
