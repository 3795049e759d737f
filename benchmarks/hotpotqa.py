"""Evidence retrieval on HotpotQA and its kin, through the HTTP API and the real worker."""

import argparse
import hashlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks import multihop_data
from benchmarks.metrics import Answer, score
from benchmarks.multihop_data import DataError, Dataset
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect_api.proof.client import Brain, Json

LANES = {
    "all": ["exact", "lexical", "semantic", "graph"],
    "no graph": ["exact", "lexical", "semantic"],
    "no semantic": ["exact", "lexical", "graph"],
    "no lexical": ["exact", "semantic", "graph"],
    "no exact": ["lexical", "semantic", "graph"],
    "exact+lexical": ["exact", "lexical"],
    "semantic": ["semantic"],
}
_COLUMNS = [
    *("recall@2", "recall@5", "recall@10", "complete@10", "precision"),
    *("empty", "largest_context", "p50_ms", "p95_ms"),
]
_FLOORS = [("all", "recall@10", 97), ("all", "recall@5", 94), ("exact+lexical", "recall@10", 90)]


def evaluate(brain: Brain, dataset: Dataset, *, reverse: bool) -> Json:
    """Only paragraphs are written: never a question, an answer or a label."""
    paragraphs = list(dataset.documents)[:: -1 if reverse else 1]
    started = time.perf_counter()
    results = brain.write([paragraph._asdict() for paragraph in paragraphs])
    brain.settle()
    ingest_s = time.perf_counter() - started
    documents = {r["id"]: dataset.documents[p] for r, p in zip(results, paragraphs, strict=True)}
    lanes = {name: _lane(brain, dataset, documents, routes) for name, routes in LANES.items()}
    status = brain.get("status")
    return {
        "graph": status["graph"],
        "order": "reversed" if reverse else "given",
        "corpus": {"documents": len(paragraphs), **status["counts"]},
        "ingest_s": round(ingest_s, 1),
        "coverage": status["coverage"],
        "model_usage": status["usage"],
        "lanes": lanes,
    }


def _lane(brain: Brain, dataset: Dataset, documents: dict[str, str], routes: list[str]) -> Json:
    answers, ranking = [], hashlib.sha256()
    for question in dataset.questions:
        started = time.perf_counter()
        found = brain.recall(question.text, routes=routes, limit=10, max_bytes=16384)
        ms = (time.perf_counter() - started) * 1000
        for route in routes:
            if (report := found["diagnosis"]["routes"][route])["state"] != "ok":
                raise RuntimeError(f"the {route} route was {report['state']}: {report['reason']}")
        returned = [documents[item["source_id"]] for item in found["items"]]
        ranking.update(repr([(item["text"], item["score"]) for item in found["items"]]).encode())
        answers.append(Answer(question.gold, returned, len(found["context"].encode()), ms))
    return {"routes": routes, **score(answers), "ranking_sha256": ranking.hexdigest()}


def shortfalls(runs: Sequence[Json], *, frozen: bool) -> list[str]:
    """Every run must rank alike, and on the frozen set reach the floors."""
    lanes = runs[0]["lanes"]
    found = [
        f"lane {name!r} ranks differently on {run['graph']} in {run['order']} order"
        for run in runs[1:]
        for name, lane in run["lanes"].items()
        if lane["ranking_sha256"] != lanes[name]["ranking_sha256"]
    ]
    if frozen:
        found += [
            f"lane {lane!r} has {measure} {lanes[lane][measure]}, below {floor}"
            for lane, measure, floor in _FLOORS
            if lanes[lane][measure] < floor
        ]
        if lanes["no graph"]["recall@5"] >= lanes["all"]["recall@5"]:
            found.append("the graph route does not raise recall@5")
    return found


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hotpotqa", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the set's file or folder; the frozen rows download without it")
    add("--set", default="frozen", choices=multihop_data.FILES)
    add("--graph", nargs="+", default=["neo4j"], choices=["neo4j", "networkx"])
    add("--reverse-too", action="store_true", help="also ingest in reverse, on each graph store")
    add("--out", type=Path, default=Path("reports/hotpotqa"), help="the folder for report.json")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    try:
        dataset = multihop_data.load(arguments.set, arguments.data)
    except DataError as error:
        sys.exit(f"error: {error}")
    runs: list[Json] = []
    for graph in arguments.graph:
        with scratch_server(graph) as server:
            for reverse in (False, True) if arguments.reverse_too else (False,):
                runs.append(run := evaluate(server.brain(), dataset, reverse=reverse))
                print(
                    f"\n{arguments.set} on {graph}, {run['order']} order: "
                    f"{len(dataset.questions)} questions, {run['corpus']['documents']} documents, "
                    f"{run['corpus']['passages']} passages indexed in {run['ingest_s']} s"
                )
                print_table("lane", run["lanes"], _COLUMNS)
            problems = shortfalls(runs, frozen=arguments.set == "frozen")
            report = {"set": arguments.set, "questions": len(dataset.questions), "runs": runs}
            write_report(arguments.out, report | {"shortfalls": problems})
            if problems:
                sys.exit("error: " + "; ".join(problems))


if __name__ == "__main__":
    main()
