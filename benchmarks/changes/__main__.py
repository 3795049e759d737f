"""Score what is still true on every set of changes, through HTTP and with the default settings.

The product's weights were fitted on most of these sets. `python -m benchmarks.changes.fit` gives
the held-out scores of those.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.changes import scoring, sets
from benchmarks.changes.scoring import Outcome
from benchmarks.changes.shapes import History, Stored
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from benchmarks.sets import DataError


def evaluate(server: Server, name: str, histories: Sequence[History]) -> dict[str, str]:
    """Write each history into a Brain of its own, ask its questions, and score the answers."""
    outcomes, times = [], []
    for history in histories:
        brain = server.brain()
        stored = Stored.write(name, history, brain)
        for question in history.questions:
            scopes = [question.scope] if question.scope else None
            started = time.perf_counter()
            items = brain.post("recall", query=question.text, scopes=scopes)["items"]
            times.append(time.perf_counter() - started)
            answer = scoring.returned(items, stored.names)
            outcomes.append(Outcome(question, answer, stored.statuses))
    return scoring.score(outcomes) | {"p50 ms": f"{1000 * statistics.median(times):.1f}"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the public sets")
    parser.add_argument("--sets", nargs="+", choices=sets.NAMES, default=sets.NAMES)
    parser.add_argument("--graph", choices=["networkx", "neo4j"], default="networkx")
    parser.add_argument("--out", type=Path, default=Path("reports/changes"))
    arguments = parser.parse_args()
    try:
        loaded = {name: sets.load(name, arguments.data) for name in arguments.sets}
    except DataError as error:
        sys.exit(f"error: {error}")
    with scratch_server(arguments.graph) as server:
        report = {name: evaluate(server, name, histories) for name, histories in loaded.items()}
    print_table("set", report, [*scoring.COLUMNS, "p50 ms"])
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
