"""Recall from a Brain of a million passages, against one of ten thousand on the same server."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from benchmarks import sets
from benchmarks.corpus import Corpus, Question
from benchmarks.million.filling import Filler
from benchmarks.mixtures import Mixer, real_paragraphs
from benchmarks.reporting import print_table, write_report
from benchmarks.scale import nearest_found, stored_bytes, time_recalls
from benchmarks.server import Server
from recollect.client.endpoint import Json
from recollect_api.local import registry
from recollect_api.local.postgres import LocalPostgres
from recollect_api.proof.client import Brain

_QUESTIONS, _WARM_UP, _SCANNED = 200, 100, 40


def fill(server: Server, corpus: Corpus, sizes: Sequence[int]) -> None:
    """Write the real paragraphs to each Brain as a user would, and copy the rest in."""
    evidence, others = real_paragraphs(corpus, corpus.questions[:_QUESTIONS])
    server.start()
    for size in sizes:
        brain = server.brain(str(size))
        brain.write([*evidence, *others])
        brain.settle()
    server.stop()
    postgres = LocalPostgres(server.home)
    postgres.start()
    try:
        Filler.of(postgres.url(), Mixer(others)).fill({str(size): size for size in sizes})
    finally:
        postgres.stop()


def after_a_start(server: Server, brain: Brain, questions: Sequence[Question]) -> Json:
    """Start the server, and ask twice a second until every route answers in full."""
    started = time.perf_counter()
    server.start()
    serving, is_whole = time.perf_counter() - started, False
    waits: list[float] = []
    while not is_whole:
        asked = time.perf_counter()
        routes = brain.recall(questions[len(waits) % len(questions)].text)["diagnosis"]["routes"]
        waits.append(time.perf_counter() - asked)
        is_whole = all(one["state"] == "ok" for one in routes.values())
        time.sleep(0 if is_whole else 0.5)
    found = {"serving_s": serving, "first_recall_s": waits[0], "slowest_recall_s": max(waits)}
    found["every_route_whole_s"] = time.perf_counter() - started
    return {name: round(seconds, 2) for name, seconds in found.items()}


def measure(server: Server, corpus: Corpus, sizes: Sequence[int]) -> Json:
    brains = {size: Brain(server.http, str(size)) for size in sizes}
    questions, others = corpus.questions[:_QUESTIONS], corpus.questions[-_WARM_UP:]
    start = after_a_start(server, brains[max(sizes)], others)
    time_recalls(brains, others)
    latencies = time_recalls(brains, questions)
    process = psutil.Process(registry.running(server.home)[0].pid)
    return {
        "latency": latencies,
        "after_a_start": start,
        "server_mib": round(process.memory_info().rss / 2**20),
        "postgres_bytes_per_passage": stored_bytes(server) // sum(sizes),
        "nearest_10_found": {
            size: nearest_found(server, brain, questions[:_SCANNED])
            for size, brain in brains.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.million", description=__doc__)
    add = parser.add_argument
    add("home", type=Path, help="it is filled if it does not exist, and kept for later runs")
    add("--data", type=Path, required=True, help="HotpotQA dev, or its folder")
    add("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    add("--graph", default="networkx", choices=["neo4j", "networkx"])
    add("--out", type=Path, default=Path("reports/million"))
    arguments = parser.parse_args()
    (corpus,) = sets.load("hotpotqa-dev", arguments.data)
    if not arguments.home.exists():
        fill(Server(arguments.home), corpus, arguments.sizes)
    server = Server(arguments.home, {"RECOLLECT_GRAPH": arguments.graph})
    try:
        report = measure(server, corpus, arguments.sizes)
    finally:
        server.stop()
    for size, latency in report["latency"].items():
        print_table(f"{size:,}", latency, [*latency["recall"]])
    for name in [*report][1:]:
        print(f"{name.replace('_', ' ')}: {report[name]}")
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
