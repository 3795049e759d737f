"""Are one user's recall, brief, export and erasure as quick among thousands of users as alone?"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.changes import sets
from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from benchmarks.sets import DataError
from benchmarks.users.copies import multiply
from recollect import Client
from recollect.client.endpoint import Json
from recollect_api.local.postgres import LocalPostgres

BRAIN = "app"
_TURNS, _TURNS_OF_A_THREAD, _RECALLS, _MOST_RATIO = 50, 10, 10, 2
Times = dict[str, list[float]]


def conversations(data: Path) -> list[list[Json]]:
    """Cut Memora's turns into the turns of users, whose threads all have the same names."""
    turns = [one for each in sets.load("memora-dev", data) for one in each.sources.values()]
    return [
        [
            turn | {"thread": f"chat-{number // _TURNS_OF_A_THREAD}"}
            for number, turn in enumerate(turns[start : start + _TURNS])
        ]
        for start in range(0, len(turns) - _TURNS + 1, _TURNS)
    ]


def fill(server: Server, users: Sequence[list[Json]], written: int, scopes: int) -> None:
    """Write some users through HTTP, and copy their rows until there are `scopes` of them."""
    brain = server.brain(BRAIN)
    for number in range(written):
        brain.write([turn | {"scope": f"user:{number}"} for turn in users[number % len(users)]])
    brain.settle()
    multiply(LocalPostgres(server.home).url(), scopes // written - 1)
    brain.settle()


@contextmanager
def client_of(server: Server) -> Iterator[Client]:
    key = server.http.headers["Authorization"].removeprefix("Bearer ")
    with Client(str(server.http.base_url), key, brain=BRAIN, timeout=None) as client:
        yield client


def visit(user: Client, turns: list[Json], times: Times) -> None:
    """Write one user's turns, time each call, and check that it did its work."""

    def timed(name: str, call: Callable[[], object]) -> None:
        started = time.perf_counter()
        if not call():
            raise RuntimeError(f"the {name} came back empty")
        times[name].append((time.perf_counter() - started) * 1000)

    timed("write and index", partial(user.add, turns))  # type: ignore[arg-type]
    asked = [turn["text"] for turn in turns if turn["role"] == "user"]
    for query in asked[:: len(asked) // _RECALLS][:_RECALLS]:
        timed("recall", lambda: user.recall(query).items)  # noqa: B023
    timed("brief", lambda: user.brief(max_tokens=3000).pages)
    timed("export", lambda: user.export().count(b'"type":"version"') == len(turns))
    timed("erasure", lambda: (done := user.forget()).complete and done.counts.sources == len(turns))


def compare(alone: Server, crowded: Server, users: Sequence[list[Json]]) -> dict[str, Json]:
    """Have each user visit both servers in turn, and return the medians. The first warms up."""
    times: list[Times] = [defaultdict(list), defaultdict(list)]
    with client_of(alone) as one, client_of(crowded) as other:
        for number, turns in enumerate(users):
            for client, own in zip((one, other), times, strict=True):
                scope = f"visitor:{time.time_ns()}"
                visit(client.scoped(scope), turns, own if number else defaultdict(list))
    rows = {}
    for name in times[0]:
        few, many = (percentile(own[name], 50) for own in times)
        rows[name] = {"alone_ms": round(few, 1), "crowded_ms": round(many, 1)}
        rows[name]["ratio"] = round(many / few, 2)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.users.crowd", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the sets")
    parser.add_argument("--scopes", type=int, default=10_000)
    parser.add_argument("--written", type=int, default=100, help="the rest are copies of these")
    parser.add_argument("--visitors", type=int, default=20)
    parser.add_argument("--graph", default="networkx", choices=["neo4j", "networkx"])
    parser.add_argument("--out", type=Path, default=Path("reports/crowd"))
    arguments = parser.parse_args()
    try:
        users = conversations(arguments.data)
    except DataError as error:
        sys.exit(f"error: {error}")
    with scratch_server(arguments.graph) as alone, scratch_server(arguments.graph) as crowded:
        alone.brain(BRAIN)
        fill(crowded, users, arguments.written, arguments.scopes)
        counts = crowded.http.get(f"/v1/brains/{BRAIN}/status").json()["counts"]
        visitors = users[:: len(users) // (arguments.visitors + 1)][: arguments.visitors + 1]
        rows = compare(alone, crowded, visitors)
    print_table(f"p50 among {counts['scopes']:,}", rows, ["alone_ms", "crowded_ms", "ratio"])
    write_report(arguments.out, {"graph": arguments.graph, "counts": counts, **rows})
    if slow := [name for name, row in rows.items() if row["ratio"] > _MOST_RATIO]:
        sys.exit(f"more than {_MOST_RATIO} times as slow: {', '.join(slow)}")


if __name__ == "__main__":
    main()
