"""Paths between the two gold titles of 2Wiki dev's bridge questions, on each graph store."""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import sets
from benchmarks.corpus import Question
from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

_BRIDGES = ("compositional", "inference")
_HUBS = ("United States", "American", "English", "New York", "London")
_WARM_UP = 30


def shapes(brain: Brain, start: str, end: str) -> list[list[tuple[str, str, str]]]:
    """Return the paths without their ids, which differ between Brains."""
    answer = brain.attempt("paths", start=start, end=end)
    found = answer.json()["paths"] if answer.is_success else []
    return [[(s["entity"], s["title"], s["text"]) for s in path["steps"]] for path in found]


def time_entities(brain: Brain, questions: Sequence[Question]) -> Json:
    """Time each kind of call in turn with a recall. A stranger is another question's title."""
    times: dict[str, list[float]] = {}
    hubs = [brain.get("entities", q=name, limit=1)["items"][0]["id"] for name in _HUBS]
    for number, question in enumerate(questions):
        start, end = sorted(question.gold)
        stranger, hub = max(questions[number - 1].gold), hubs[number % len(hubs)]
        id_ = brain.get("entities", q=start, limit=1)["items"][0]["id"]
        calls: dict[str, tuple[Callable[..., object], str, Json]] = {
            "recall": (brain.post, "recall", {"query": question.text}),
            "find by name": (brain.get, "entities", {"q": end}),
            "entity": (brain.get, f"entities/{id_}", {}),
            "path": (brain.post, "paths", {"start": start, "end": end}),
            "path to a stranger": (brain.attempt, "paths", {"start": start, "end": stranger}),
            "entity, a hub": (brain.get, f"entities/{hub}", {}),
            "path from a hub": (brain.attempt, "paths", {"start": hub, "end": end}),
        }
        for name, (call, route, fields) in calls.items():
            started = time.perf_counter()
            call(route, **fields)
            times.setdefault(name, []).append((time.perf_counter() - started) * 1000)
    recall = statistics.median(times["recall"][_WARM_UP:])
    return {
        name: {f"p{p}_ms": round(percentile(ms[_WARM_UP:], p), 1) for p in (50, 95)}
        | {"p50 to a recall's": f"{statistics.median(ms[_WARM_UP:]) / recall:.2f}"}
        for name, ms in times.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paths", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the public sets")
    parser.add_argument("--graph", nargs="+", default=["networkx", "neo4j"])
    parser.add_argument("--out", type=Path, default=Path("reports/paths"))
    arguments = parser.parse_args()
    (corpus,) = sets.load("2wiki-dev", arguments.data)
    pairs = [sorted(one.gold) for one in corpus.questions if one.kind in _BRIDGES]
    found, rows = {}, {}
    for graph in arguments.graph:
        with scratch_server(graph) as server:
            corpus.write(brain := server.brain())
            found[graph] = [shapes(brain, *pair) for pair in pairs]
        lengths = Counter(len(paths[0]) if paths else 0 for paths in found[graph])
        rows[graph] = {"pairs": len(pairs), "found": len(pairs) - lengths[0]}
        rows[graph] |= {f"in {steps}": lengths[steps] for steps in range(1, 5)}
    print_table("", rows, [*rows[arguments.graph[0]]])
    write_report(arguments.out, rows)
    if any(paths != found[arguments.graph[0]] for paths in found.values()):
        sys.exit("error: the graph stores gave different paths")


if __name__ == "__main__":
    main()
