"""Model-labelled pairs of notes: does the later outdate the earlier, and only when it should?"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

CASES = Path(__file__).with_name("cases")
_STANDING = ("current", "disputed")


def load(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def evaluate(brain: Brain, pairs: Sequence[Json]) -> Json:
    """Each pair has a scope of its own."""
    written = [
        brain.write([{"kind": "note", "scope": pair["id"], **pair[side]} for pair in pairs])
        for side in ("earlier", "later")
    ]
    brain.settle()
    missed, flagged, hidden = [], [], []
    for pair, *sides in zip(pairs, *written, strict=True):
        earlier, later = (brain.get(f"sources/{side['id']}")["status"] for side in sides)
        found = {"current": "unchanged", "disputed": "disputed"}.get(earlier, "changed")
        if pair["expect"] == "unchanged" and (earlier, later) != ("current", "current"):
            flagged.append(pair["id"])
        elif found != pair["expect"]:
            missed.append(pair["id"])
        wrongly_fell = found == "changed" and pair["expect"] != "changed"
        if wrongly_fell or later not in _STANDING or _loses_a_true_part(brain, pair):
            hidden.append(pair["id"])
    look_alikes = sum(pair["expect"] == "unchanged" for pair in pairs)
    changes = len(pairs) - look_alikes
    return {
        "caught": f"{changes - len(missed)}/{changes}",
        "flagged": f"{len(flagged)}/{look_alikes}",
        "hidden": len(hidden),
        "ids": {"missed": missed, "flagged": flagged, "hidden": hidden},
    }


def _loses_a_true_part(brain: Brain, pair: Json) -> bool:
    return any(
        part not in brain.recall(f'"{part}"', scopes=[pair["id"]])["context"]
        for part in pair.get("keep", ())
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pairs", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("pairs*.jsonl")))
    parser.add_argument("--out", type=Path, default=Path("reports/pairs"))
    arguments = parser.parse_args()
    with scratch_server("networkx") as server:
        report = {path.name: evaluate(server.brain(), load(path)) for path in arguments.files}
    print_table("file", report, ["caught", "flagged", "hidden"])
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
