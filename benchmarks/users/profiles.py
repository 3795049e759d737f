"""How much of what each Memora persona still prefers is in their brief, and of what is over."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from benchmarks.changes import sets
from benchmarks.changes.shapes import History
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from benchmarks.sets import DataError
from recollect_api.proof.client import Brain

_MAX_TOKENS = 3000


def counts(brain: Brain, history: History, ids: dict[str, str]) -> Counter[str]:
    """Score one persona. A line counts if it is from the turn that shared an item, and names it."""
    brief = brain.post("brief", scopes=[history.group], max_tokens=_MAX_TOKENS)
    found = Counter(lines=len(brief["pages"]))
    for question in history.questions:
        item = question.text.removeprefix("How do I feel about ").removesuffix("?").lower()
        sources = {ids[name] for name in question.gold | question.old}
        lines = [
            p for p in brief["pages"] if p["source_id"] in sources and item in p["text"].lower()
        ]
        stands = any(line["status"] == "current" and not line["newer"] for line in lines)
        if question.gold:
            found.update(standing=1, held=bool(lines), unlabelled=stands)
        else:
            found.update(dropped=1, stand=stands)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.users.profiles", description=__doc__
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder of the sets")
    parser.add_argument("--out", type=Path, default=Path("reports", "profiles"))
    arguments = parser.parse_args()
    try:
        histories = sets.load("memora-dev", arguments.data)
    except DataError as error:
        sys.exit(f"error: {error}")
    rows = {}
    with scratch_server("networkx") as server:
        brain = server.brain()
        for history in histories:
            results = brain.write(
                [one | {"scope": history.group} for one in history.sources.values()]
            )
            brain.settle()
            ids = dict(zip(history.sources, (one["id"] for one in results), strict=True))
            rows[str(history.group)] = counts(brain, history, ids)
    rows["all"] = sum(rows.values(), Counter[str]())
    print_table("persona", rows, ["lines", "standing", "held", "unlabelled", "dropped", "stand"])
    write_report(arguments.out, rows)


if __name__ == "__main__":
    main()
