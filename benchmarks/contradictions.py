"""The contradiction matrix of `recollect prove`, on a scratch server for each graph store."""

import argparse
import sys
from pathlib import Path

from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect_api.proof.checks import PASS
from recollect_api.proof.contradictions import CHECKS, matrix


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.contradictions", description=__doc__
    )
    graphs = ["neo4j", "networkx"]
    parser.add_argument("--graph", nargs="+", default=graphs, choices=graphs)
    parser.add_argument("--out", type=Path, default=Path("reports/contradictions"))
    arguments = parser.parse_args()
    report = {}
    for graph in arguments.graph:
        with scratch_server(graph) as server:
            report[graph] = rows = matrix(server.brain)
            print_table(graph, rows, CHECKS)
            write_report(arguments.out, report)
            if failed := sum(cell != PASS for row in rows.values() for cell in row.values()):
                sys.exit(f"error: {failed} cells did not pass on {graph}")


if __name__ == "__main__":
    main()
