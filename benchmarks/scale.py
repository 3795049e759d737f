"""Ingest and recall at several sizes of Brain, with the same questions at each."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from os import cpu_count
from pathlib import Path

import psutil
import psycopg
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from benchmarks import sets
from benchmarks.corpus import Corpus, Question
from benchmarks.metrics import percentile
from benchmarks.mixtures import paragraphs
from benchmarks.paths import time_entities
from benchmarks.recipe import recipe_over
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json
from recollect.embedding.minilm import MiniLM
from recollect.embedding.space import RELEVANT
from recollect.models.recall import ROUTES
from recollect_api.local import registry
from recollect_api.local.postgres import LocalPostgres
from recollect_api.proof.client import Brain

_QUESTIONS, _WARM_UP, _NOTES, _BARE_SAMPLE, _OF_ENTITIES = 200, 20, 15, 1000, 100
_EXACT_SCAN = f"""
    SELECT v.source_id::text FROM (
        SELECT brain_id, passage_id, -(embedding <#> %(vector)b) AS cosine FROM vectors
        WHERE brain_id = (SELECT id FROM brains WHERE name = %(brain)s)
        ORDER BY cosine DESC LIMIT 10
    ) x JOIN passages p ON (p.brain_id, p.id) = (x.brain_id, x.passage_id)
    JOIN versions v ON (v.brain_id, v.id) = (p.brain_id, p.version_id)
    WHERE cosine >= {RELEVANT}
"""


def bare_rate(sources: Sequence[Json]) -> float:
    """Passages a second of the embedder alone, on as many threads as a worker gives it."""
    model = MiniLM()
    model.load()
    started = time.perf_counter()
    with ThreadPoolExecutor(min(cpu_count() or 1, 4)) as pool:
        list(pool.map(lambda one: model.embed(f"{one['title']}: {one['text']}"), sources))
    return round(len(sources) / (time.perf_counter() - started), 1)


def stored_bytes(server: Server) -> int:
    with psycopg.connect(LocalPostgres(server.home).url()) as connection:
        ((size,),) = connection.execute("SELECT pg_database_size(current_database())")
    return int(size)


def _ingest(server: Server, sources: list[Json]) -> tuple[Brain, Json]:
    """The embedder is timed alone just before, on a sample of the same texts."""
    bare = bare_rate(sources[:: max(len(sources) // _BARE_SAMPLE, 1)])
    brain, before, started = server.brain(), stored_bytes(server), time.perf_counter()
    brain.write(sources)
    while (state := brain.post("settle", timeout_s=600))["pending"] > state["stalled"]:
        print(f"{state['pending']:,} jobs to go", file=sys.stderr)
    brain.settle()
    seconds, passages = time.perf_counter() - started, brain.get("status")["counts"]["passages"]
    return brain, {
        "passages": passages,
        "ingest_per_s": round(passages / seconds, 1),
        "bare_embedder_per_s": bare,
        "bytes_per_passage": (stored_bytes(server) - before) // passages,
    }


def time_recalls(brains: dict[int, Brain], questions: Sequence[Question]) -> dict[int, Json]:
    """The sizes take turns, so that a slow moment of the machine falls on all of them."""
    times: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in brains}
    for question in questions:
        for size, brain in brains.items():
            started = time.perf_counter()
            routes = brain.recall(question.text)["diagnosis"]["routes"]
            spent = {"recall": (time.perf_counter() - started) * 1000}
            for name, ms in (spent | {r: routes[r]["ms"] for r in ROUTES}).items():
                times[size][name].append(ms)
    return {size: {name: _spread(ms) for name, ms in own.items()} for size, own in times.items()}


def _spread(times: Sequence[float]) -> Json:
    return {f"p{p}_ms": round(percentile(times, p), 1) for p in (50, 95, 99)}


def nearest_found(server: Server, brain: Brain, questions: Sequence[Question]) -> float:
    """The percentage of an exact scan's ten nearest sources that the semantic route returns."""
    model, found, wanted = MiniLM(), 0, 0
    model.load()
    with psycopg.connect(LocalPostgres(server.home).url()) as connection:
        register_vector(connection)
        for question in questions:
            params = {"brain": brain.name, "vector": HalfVector(model.embed(question.text).vector)}
            exact = {id_ for (id_,) in connection.execute(_EXACT_SCAN, params)}
            items = brain.recall(question.text, routes=["semantic"])["items"]
            found += len(exact.intersection(item["source_id"] for item in items))
            wanted += len(exact)
    return round(100 * found / wanted, 1)


def _lag(brain: Brain) -> float:
    """From sending a note until recall's every route has it."""
    times = []
    for number in range(_NOTES):
        started = time.perf_counter()
        (note,) = brain.write([{"kind": "note", "text": f"Crate {number} went out by the gate."}])
        brain.post("settle", source_ids=[note["id"]])
        times.append((time.perf_counter() - started) * 1000)
    return round(percentile(times, 50), 1)


def _statements(server: Server, brain: Brain, questions: Sequence[Question]) -> float:
    """The median for a recall, from Postgres's log. The least of three leaves out any poll."""

    def logged(question: Question) -> int:
        start = log.stat().st_size
        brain.recall(question.text)
        return log.read_bytes()[start:].count(b"LOG:  ")

    log = server.home.log("postgres")
    with psycopg.connect(LocalPostgres(server.home).url(), autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET log_statement = 'all'")
        connection.execute("SELECT pg_reload_conf(), pg_sleep(0.5)")
        counts = [min(logged(question) for _ in range(3)) for question in questions[:15]]
        connection.execute("ALTER SYSTEM RESET log_statement")
        connection.execute("SELECT pg_reload_conf()")
    return percentile(counts, 50)


def _recipe_times(server: Server, brain: Brain, questions: Sequence[Question]) -> Iterator[float]:
    with recipe_over(server, brain.name) as recipe:
        for question in questions:
            started = time.perf_counter()
            recipe.search(question.text)
            yield (time.perf_counter() - started) * 1000


def measure(server: Server, corpus: Corpus, sizes: Sequence[int], *, baselines: bool) -> Json:
    """The `baselines` do not depend on the graph store, so one run of them is enough."""
    questions = corpus.questions[:_QUESTIONS]
    process = psutil.Process(registry.running(server.home)[0].pid)
    brains, rows = {}, {}
    for size in sizes:
        brains[size], rows[size] = _ingest(server, [*islice(paragraphs(corpus, questions), size)])
    time_recalls(brains, corpus.questions[-_WARM_UP:])
    latencies = time_recalls(brains, questions)
    memory = round(process.memory_info().rss / 2**20)
    entities = time_entities(brains[max(sizes)], questions[:_OF_ENTITIES])
    for size, brain in brains.items():
        rows[size] |= {"statements": _statements(server, brain, questions), "lag_ms": _lag(brain)}
        if baselines:
            latencies[size]["Postgres recipe"] = _spread([*_recipe_times(server, brain, questions)])
            rows[size]["nearest_10_found"] = nearest_found(server, brain, questions)
    found = {"sizes": rows, "latency": latencies, "entities": entities}
    return found | {"server_mib_with_all_sizes": memory}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="HotpotQA dev, or its folder")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--graph", nargs="+", default=["networkx", "neo4j"])
    parser.add_argument("--out", type=Path, default=Path("reports/scale"))
    arguments = parser.parse_args()
    try:
        (corpus,) = sets.load("hotpotqa-dev", arguments.data)
    except sets.DataError as error:
        sys.exit(f"error: {error}")
    report: Json = {}
    for graph in arguments.graph:
        with scratch_server(graph) as server:
            result = report[graph] = measure(server, corpus, arguments.sizes, baselines=not report)
        rows = {f"{size:,}": row for size, row in result["sizes"].items()}
        print_table(graph, rows, [*next(iter(rows.values()))])
        for size, latency in result["latency"].items():
            print_table(f"{size:,}", latency, [*latency["recall"]])
        print_table("the largest", result["entities"], [*result["entities"]["recall"]])
        print(f"Server memory: {result['server_mib_with_all_sizes']} MiB")
        write_report(arguments.out, report)


if __name__ == "__main__":
    main()
