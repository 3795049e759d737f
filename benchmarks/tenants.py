"""Are creating, recalling from and deleting a Brain as quick among thousands as among a few?"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect_api.proof.client import Brain

T = TypeVar("T")
_NOTES = [{"text": "Norden ships the pumps."}, {"title": "Norden", "text": "Pay in thirty days."}]


def _round(server: Server, times: dict[str, list[float]]) -> None:
    def timed(name: str, action: Callable[[], T]) -> T:
        started = time.perf_counter()
        result = action()
        times[name].append((time.perf_counter() - started) * 1000)
        return result

    brain = timed("create", server.brain)
    timed("write and settle", lambda: (brain.write(_NOTES), brain.settle()))  # type: ignore[func-returns-value]
    if len(timed("recall", lambda: brain.recall("who ships pumps"))["items"]) != len(_NOTES):
        raise RuntimeError("a Brain did not return its own two sources")
    timed("delete", brain.delete)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tenants", description=__doc__)
    parser.add_argument("--brains", type=int, default=3000)
    parser.add_argument("--graph", default="networkx", choices=["neo4j", "networkx"])
    parser.add_argument("--out", type=Path, default=Path("reports/tenants"))
    arguments = parser.parse_args()
    with scratch_server(arguments.graph) as few, scratch_server(arguments.graph) as many:
        made: list[Brain] = []
        for _ in range(arguments.brains):
            made.append(many.brain())
            made[-1].write(_NOTES)
        for brain in made:
            brain.settle()
        times: list[dict[str, list[float]]] = [defaultdict(list), defaultdict(list)]
        for _ in range(100):
            for server, own in zip((few, many), times, strict=True):
                _round(server, own)
    rows = {}
    for name in times[0]:
        alone, crowded = (percentile(own[name], 50) for own in times)
        rows[name] = {"alone_ms": round(alone, 1), "crowded_ms": round(crowded, 1)}
        rows[name]["ratio"] = round(crowded / alone, 2)
    print_table("p50", rows, ["alone_ms", "crowded_ms", "ratio"])
    write_report(arguments.out, {"brains": arguments.brains, "graph": arguments.graph, **rows})


if __name__ == "__main__":
    main()
