"""Score what is still true on every set of changes, through HTTP and with the default settings.

The product's weights were fitted on most of these sets. `python -m benchmarks.changes.fit` gives
the held-out scores of those.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.changes import scoring, sets
from benchmarks.changes.scoring import Outcome
from benchmarks.changes.shapes import History, Stored
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from benchmarks.sets import DataError
from recollect.client.endpoint import Json
from recollect.errors import RecollectError

_OF_PROVIDERS = tuple(f"RECOLLECT_{name}" for name in ("PROVIDER_", "CHAT_", "QUERY_", "PASSAGE_"))


def evaluate(
    server: Server, name: str, histories: Sequence[History], choices: Mapping[str, Json] = {}
) -> dict[str, str]:
    """Write each history into a Brain of its own, ask its questions, and score the answers.

    `choices` has the body for each route that turns a provider on.
    """
    outcomes, times, tokens = [], [], 0
    for history in histories:
        brain = server.brain()
        for route, choice in choices.items():
            brain.put(route, **choice)
        stored = Stored.write(name, history, brain)
        for question in history.questions:
            scopes = [question.scope] if question.scope else None
            started = time.perf_counter()
            items = brain.post("recall", query=question.text, scopes=scopes)["items"]
            times.append(time.perf_counter() - started)
            answer = scoring.returned(items, stored.names)
            outcomes.append(Outcome(question, answer, stored.statuses))
        tokens += brain.get("embedder")["tokens_this_month"]
    costs = {"p50 ms": f"{1000 * statistics.median(times):.1f}", "tokens": f"{tokens:,}"}
    return scoring.score(outcomes) | costs


def _sample(history: History, count: int) -> History:
    """Return a small part of a history. It lacks the other sources, so it is easier."""
    changes = [one for one in history.questions if one.old][:count]
    questions = changes + [one for one in history.questions if one.gold and not one.old][:count]
    named = {name for one in questions for name in one.old | one.new | one.gold}
    return History({k: v for k, v in history.sources.items() if k in named}, questions)


def _choices(uses: Sequence[str], ceiling: int) -> dict[str, Json]:
    choices: dict[str, Json] = {}
    if "embeddings" in uses:
        choices["embedder"] = {"provider": True, "token_ceiling": ceiling}
    if {"extract", "hide"} & {*uses}:
        choices["model"] = {"extract": True, "hide": "hide" in uses, "token_ceiling": ceiling}
    return choices


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the public sets")
    parser.add_argument("--sets", nargs="+", choices=sets.NAMES, default=sets.NAMES)
    parser.add_argument("--graph", choices=["networkx", "neo4j"], default="networkx")
    parser.add_argument("--out", type=Path, default=Path("reports/changes"))
    parser.add_argument(
        "--provider",
        nargs="+",
        default=[],
        choices=["embeddings", "extract", "hide"],
        help="what to use the provider and the chat model of the environment for",
    )
    parser.add_argument("--token-ceiling", type=int, default=1_000_000, help="for each history")
    parser.add_argument(
        "--sample",
        type=int,
        help="of each set, write only the sources of this many changes and as many other questions",
    )
    arguments = parser.parse_args()
    try:
        loaded = {name: sets.load(name, arguments.data) for name in arguments.sets}
    except DataError as error:
        sys.exit(f"error: {error}")
    if arguments.sample:
        loaded = {name: [_sample(some[0], arguments.sample)] for name, some in loaded.items()}
    choices = _choices(arguments.provider, arguments.token_ceiling)
    settings = {k: v for k, v in os.environ.items() if choices and k.startswith(_OF_PROVIDERS)}
    try:
        with scratch_server(arguments.graph, **settings) as server:
            report = {name: evaluate(server, name, some, choices) for name, some in loaded.items()}
    except RecollectError as error:
        sys.exit(f"error: {error}")
    print_table("set", report, [*scoring.COLUMNS, "p50 ms", "tokens"])
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
