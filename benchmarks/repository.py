"""Ask a repository's docs and code, with the graph route and without it.

The questions that come with this file are model-written, for `docs`, `httpx`, `README.md` and
`CHANGELOG.md` of encode/httpx at commit ae1b9f66. Nothing is tuned on them. Each lists its pieces
of evidence, and a piece is one or more places, as `FILE:LINE`, of which any will do.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect.models.recall import CONFIDENT, ROUTES
from recollect_api.proof.client import Brain

_QUESTIONS = Path(__file__).parent / "cases" / "repository.json"
_LANES = {"all": ROUTES, "without graph": [route for route in ROUTES if route != "graph"]}
_CUTS = (1, 3, 10)


def holds(item: Json, place: str) -> bool:
    """Say whether an item's text includes the line at `FILE:LINE`. A web page has no lines."""
    file, _, line = place.rpartition(":")
    if item["line"] is None or not Path(item["file"]).match(file):
        return False
    return 0 <= int(line) - int(item["line"]) <= str(item["text"]).count("\n")


def is_complete(items: Sequence[Json], evidence: Sequence[Sequence[str]]) -> bool:
    """Say whether some items hold every piece of a question's evidence."""
    return all(any(holds(item, place) for item in items for place in piece) for piece in evidence)


def counts(brain: Brain, questions: Sequence[Json], routes: Sequence[str]) -> dict[str, float]:
    """Count the questions whose evidence is all in the top few items, and the confident answers."""
    answers = [(brain.recall(q["question"], routes=routes)["items"], q) for q in questions]
    top = {
        f"top {k}": sum(is_complete(items[:k], one["evidence"]) for items, one in answers)
        for k in _CUTS
    }
    sure = sum(any(item["confidence"] >= CONFIDENT for item in items) for items, _ in answers)
    return {"questions": len(questions), **top, "confident": sure}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.repository", description=__doc__)
    parser.add_argument("folder", type=Path, help="the files to load")
    parser.add_argument("--questions", type=Path, default=_QUESTIONS)
    parser.add_argument("--out", type=Path, default=Path("reports", "repository"))
    arguments = parser.parse_args()
    questions = json.loads(arguments.questions.read_text("utf-8"))
    with scratch_server("networkx") as server:
        brain = server.brain()
        server.command("add", str(arguments.folder), "--brain", brain.name, check=True)
        brain.settle()
        table = {lane: counts(brain, questions, routes) for lane, routes in _LANES.items()}
    print_table("routes", table, [*table["all"]])
    write_report(arguments.out, table)


if __name__ == "__main__":
    main()
