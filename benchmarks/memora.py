"""Memora (Genies Inc., Apache-2.0): are changed preferences caught, and unchanged ones kept?"""

import argparse
import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

_ROLES = {"user_agent": "user", "ai_agent": "assistant"}


def evaluate(brain: Brain, conversations: Sequence[Json]) -> Counter[str]:
    """One persona. Only the turns are written, never the labels."""
    written = [brain.write([*_turns(conversation)]) for conversation in conversations]
    brain.settle()
    counts: Counter[str] = Counter()
    for index, turn, changed in _cases(conversations):
        current = brain.get(f"sources/{written[index][turn]['id']}")["status"] == "current"
        counts.update(
            {"changes": 1, "caught": int(not current)}
            if changed
            else {"unchanged": 1, "kept": int(current)}
        )
    return counts


def _turns(conversation: Json) -> Iterator[Json]:
    for turn in conversation["conversation"]:
        yield {
            "kind": "turn",
            "text": turn["message"],
            "author": turn["speaker"],
            "role": _ROLES[turn["speaker"]],
            "thread": str(conversation["session_id"]),
        }


def _cases(conversations: Sequence[Json]) -> Iterator[tuple[int, int, bool]]:
    """The turn that first shares each added item, and whether the item later changes.

    An item that is touched more than once, or added again, is not scored.
    """
    for index, conversation in enumerate(conversations):
        if conversation["operation"] != "add":
            continue
        item = conversation["operation_details"]["item"]
        sharing = [
            number
            for number, turn in enumerate(conversation["conversation"])
            if turn["speaker"] == "user_agent"
            and turn["share_memory"]
            and item.lower() in turn["message"].lower()
        ]
        later = [
            other["operation"]
            for other in conversations[index + 1 :]
            if item in map(other["operation_details"].get, ("item", "old_item"))
        ]
        if sharing and later in ([], ["update"], ["delete"]):
            yield index, sharing[0], bool(later)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memora", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the set's file or folder")
    parser.add_argument("--out", type=Path, default=Path("reports/memora"))
    arguments = parser.parse_args()
    path = arguments.data / "memora-dev.json.gz" if arguments.data.is_dir() else arguments.data
    personas = defaultdict(list)
    try:
        content = path.read_bytes()
        for conversation in json.loads(
            gzip.decompress(content) if path.suffix == ".gz" else content
        ):
            personas[conversation["persona"]].append(conversation)
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"error: {path} cannot be read as Memora: {error!r}")
    with scratch_server("networkx") as server:
        report = {name: evaluate(server.brain(), talks) for name, talks in personas.items()}
    report["all"] = sum(report.values(), Counter())
    print_table("persona", report, ["changes", "caught", "unchanged", "kept"])
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
