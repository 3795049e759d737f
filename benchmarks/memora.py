"""Memora (Genies Inc., Apache-2.0): do the rules catch changed preferences, and keep the others?

This reads each turn's status, and asks nothing. `python -m benchmarks.changes` also asks.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from benchmarks.changes import sets
from benchmarks.changes.shapes import Stored
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from benchmarks.sets import DataError

_SET = "memora-dev"


def count(stored: Stored) -> Counter[str]:
    """Count one persona's changed and unchanged preferences, and those whose status is right."""
    questions = stored.history.questions
    changed = [stored.statuses[name] for one in questions for name in one.old]
    unchanged = [stored.statuses[name] for one in questions for name in one.gold]
    return Counter(
        changes=len(changed),
        caught=len(changed) - changed.count("current"),
        unchanged=len(unchanged),
        kept=unchanged.count("current"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memora", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the set's file or folder")
    parser.add_argument("--out", type=Path, default=Path("reports/memora"))
    arguments = parser.parse_args()
    try:
        personas = sets.load(_SET, arguments.data)
    except DataError as error:
        sys.exit(f"error: {error}")
    with scratch_server("networkx") as server:
        report = {
            str(one.group): count(Stored.write(_SET, one, server.brain())) for one in personas
        }
    report["all"] = sum(report.values(), Counter())
    print_table("persona", report, ["changes", "caught", "unchanged", "kept"])
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
