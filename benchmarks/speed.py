"""The speed of ingest and recall against an earlier release's, side by side in one run."""

import argparse
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks import sets
from benchmarks.corpus import Corpus
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

_PACKAGES = (".", "api", "graph", "workers")
# By default, Postgres looks once a minute for tables whose statistics are out of date.
_SETTLING_S = 75


def median_ms(brains: dict[str, Brain], questions: list[str]) -> dict[str, float]:
    """Ask each question of every Brain in turn, so that all meet the same state of the machine."""
    times: dict[str, list[float]] = {name: [] for name in brains}
    for turn, question in enumerate(questions):
        for name in sorted(brains, reverse=turn % 2 == 1):
            started = time.perf_counter()
            brains[name].recall(question, limit=10, max_bytes=16384)
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: statistics.median(one) for name, one in times.items()}


def compare(corpus: Corpus, graph: str, earlier: Path) -> dict[str, Json]:
    code = ":".join(str(earlier.resolve() / folder) for folder in _PACKAGES)
    with ExitStack() as stack:
        brains, ingest = {}, {}
        for name, settings in (
            ("earlier", {"PYTHONPATH": code, "PYTHONSAFEPATH": "1"}),
            ("now", {}),
        ):
            brains[name] = stack.enter_context(scratch_server(graph, **settings)).brain()
            started = time.perf_counter()
            corpus.write(brains[name])
            ingest[name] = time.perf_counter() - started
        time.sleep(_SETTLING_S)
        # Each question is timed once, since a server may cache what it found for it.
        questions = [one.text for one in corpus.questions]
        half = len(questions) // 2
        median_ms(brains, questions[:half])
        found = {"ingest_s": ingest, "recall_p50_ms": median_ms(brains, questions[half:])}
    return {
        f"{graph} {measure}": {name: round(figure, 1) for name, figure in pair.items()}
        | {"ratio": f"{pair['now'] / pair['earlier']:.2f}"}
        for measure, pair in found.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("earlier", type=Path, help="a checkout of that release, whose dependencies are installed")
    add("--data", type=Path, required=True)
    add("--set", default="hotpotqa-dev", choices=sets.SETS, help="only its first Brain is used")
    add("--graph", nargs="+", default=["networkx", "neo4j"], choices=["neo4j", "networkx"])
    add("--out", type=Path, default=Path("reports/speed"))
    arguments = parser.parse_args()
    corpus, *_ = sets.load(arguments.set, arguments.data)
    rows: dict[str, Json] = {}
    for graph in arguments.graph:
        rows |= compare(corpus, graph, arguments.earlier)
    print_table("", rows, ["earlier", "now", "ratio"])
    write_report(arguments.out, rows)


if __name__ == "__main__":
    main()
