"""Each console page's time and size on a small Brain and a large one.

python -m benchmarks.console [--sources 10000] [--graph networkx]
"""

import argparse
import random
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx

from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from benchmarks.visitor import Visitor
from recollect.client.endpoint import Json
from recollect.models.recall import ROUTES
from recollect_api.proof.client import Brain

_SMALL = 100
_ROUNDS = 9
_SYLLABLES = ["ka", "lo", "mir", "ten", "vo", "sha", "ru", "bel", "dor", "ni", "pa", "zu"]
_THINGS = ["invoices", "backups", "alerts", "refunds", "reports", "exports", "orders", "logins"]
_CITIES = ["Lisbon", "Berlin", "Tallinn", "Porto", "Oslo", "Madrid"]
_ENTITY = re.compile("graph/[0-9a-f]{16}")
_PLAIN = "sources add facts facts/changes facts/disputes graph erase"
_ADMIN = "admin admin/jobs admin/members admin/keys admin/audit"


def made_up(count: int) -> list[Json]:
    """Four in five are documents, which all name one hub. The notes replace or dispute others."""
    chance = random.Random(count)
    sources: list[Json] = []
    while len(sources) < count:
        names = ["".join(chance.choices(_SYLLABLES, k=4)).title() for _ in range(17)]
        for name, other in zip(names[1:], names, strict=False):
            text = f"{name} sends {chance.choice(_THINGS)} to {other} each night, through Tollgate."
            sources.append({"title": name, "text": text})
        old, new = chance.sample(_CITIES, 2)
        sources += [
            {"kind": "note", "author": author, "text": text}
            for author, text in [
                (names[0], f"I live in {old}."),
                (names[0], f"I moved to {new}."),
                (names[0], f"The {names[1]} cutover is on Monday."),
                (names[2], f"The {names[1]} cutover is on Friday."),
            ]
        ]
    return sources[:count]


def requests(brain: Brain) -> dict[str, Callable[[], httpx.Response]]:
    visitor = Visitor(brain)
    get, post = visitor.get, visitor.post
    source = brain.get("sources", limit=1)["items"][0]
    claim = brain.get("claims", limit=1)["items"][0]
    hub = next(one for one in visitor.links(post("graph", words="Tollgate")) if _ENTITY.search(one))
    receipt = brain.post("erasures", text="nothing holds this")
    return {
        "recall, empty": get,
        "recall, results": partial(post, query="Who sends refunds each night?", routes=ROUTES),
        **{path: partial(get, path) for path in f"{_PLAIN} {_ADMIN}".split()},
        "sources, common word": partial(post, "sources", words="refunds"),
        "sources, no match": partial(post, "sources", words="absent"),
        "source": partial(get, f"sources/{source['id']}"),
        "facts, search": partial(post, "facts", words="Lisbon"),
        "timeline": partial(get, f"facts/{claim['id']}"),
        "graph, search": partial(post, "graph", words="Tollgate"),
        "graph, hub": partial(get, hub),
        "preview of a source": partial(post, "erase/preview", source_id=source["id"]),
        "preview of a value": partial(post, "erase/preview", text=source["title"]),
        "receipt": partial(get, f"erase/{receipt['id']}"),
    }


def compare(small: Brain, large: Brain) -> dict[str, dict[str, float]]:
    """The two take turns, so that other load on the machine falls on both."""
    rows, of_large = {}, requests(large)
    for name, of_small in requests(small).items():
        rounds = [(_timed(of_small), _timed(of_large[name])) for _ in range(_ROUNDS)]
        (ms, kb), (large_ms, large_kb) = (
            map(median, zip(*side, strict=True)) for side in zip(*rounds, strict=True)
        )
        rows[name] = {
            "small ms": round(ms, 1),
            "large ms": round(large_ms, 1),
            "time ratio": round(large_ms / ms, 1),
            "small KB": round(kb, 1),
            "large KB": round(large_kb, 1),
            "size ratio": round(large_kb / kb, 1),
        }
    return rows


def _timed(request: Callable[[], httpx.Response]) -> tuple[float, float]:
    started = time.perf_counter()
    page = request().raise_for_status()
    return (time.perf_counter() - started) * 1000, len(page.content) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=10_000, help="in the large Brain")
    parser.add_argument("--graph", choices=["networkx", "neo4j"], default="networkx")
    parser.add_argument("--out", type=Path, default=Path("reports/console"))
    options = parser.parse_args()
    if options.sources < _SMALL:
        parser.error(f"--sources must be at least {_SMALL}, the size of the small Brain")
    with scratch_server(options.graph) as server:
        small, large = server.brain("small"), server.brain("large")
        for brain, count in ((small, _SMALL), (large, options.sources)):
            brain.write(made_up(count))
            brain.settle()
        rows = compare(small, large)
    print_table("page", rows, list(rows["source"]))
    write_report(
        options.out, {"sources": [_SMALL, options.sources], "graph": options.graph, "pages": rows}
    )


if __name__ == "__main__":
    main()
