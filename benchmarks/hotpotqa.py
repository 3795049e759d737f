"""Evidence retrieval on HotpotQA and other sets, through the HTTP API and the real worker."""

import argparse
import hashlib
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import sets
from benchmarks.corpus import Corpus
from benchmarks.metrics import Answer, score
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

LANES = {
    "all": ["exact", "lexical", "semantic", "graph"],
    "no graph": ["exact", "lexical", "semantic"],
    "no semantic": ["exact", "lexical", "graph"],
    "no lexical": ["exact", "semantic", "graph"],
    "no exact": ["lexical", "semantic", "graph"],
    "exact+lexical": ["exact", "lexical"],
    "semantic": ["semantic"],
}
DEEP = "all, deep"
_COLUMNS = [
    *("recall@1", "recall@2", "recall@5", "recall@10", "complete@10", "precision"),
    *("empty", "largest_context", "p50_ms", "p95_ms"),
]
_FLOORS = [("all", "recall@10", 97), ("all", "recall@5", 94), ("exact+lexical", "recall@10", 90)]


class Written(NamedTuple):
    brain: Brain
    corpus: Corpus
    names: dict[str, str]


def evaluate(server: Server, corpora: Sequence[Corpus], lanes: Sequence[str], order: str) -> Json:
    """Each corpus gets a Brain of its own."""
    started, written = time.perf_counter(), []
    for corpus in corpora:
        brain, corpus = server.brain(), corpus.reversed() if order == "reversed" else corpus
        written.append(Written(brain, corpus, corpus.write(brain)))
    ingest_s = time.perf_counter() - started
    results = {
        name: lane(written, LANES["all"], "deep") if name == DEEP else lane(written, LANES[name])
        for name in lanes
    }
    statuses = [one.brain.get("status") for one in written]
    counts = Counter(documents=sum(len(corpus.sources) for corpus in corpora))
    for status in statuses:
        counts.update(status["counts"])
    return {
        "graph": statuses[0]["graph"],
        "order": order,
        "corpus": counts,
        "ingest_s": round(ingest_s, 1),
        "coverage": [status["coverage"] for status in statuses],
        "model_usage": [usage for status in statuses for usage in status["usage"]],
        "lanes": results,
    }


def lane(written: Sequence[Written], routes: list[str], effort: str = "fast") -> Json:
    answers, ranking = [], hashlib.sha256()
    for brain, corpus, names in written:
        for question in corpus.questions:
            started = time.perf_counter()
            turns = {"conversation": question.before} if question.before else {}
            found = brain.recall(
                question.text, routes=routes, effort=effort, limit=10, max_bytes=16384, **turns
            )
            ms = (time.perf_counter() - started) * 1000
            _check_routes(found["diagnosis"], routes)
            returned = [names[item["source_id"]] for item in found["items"]]
            ranking.update(repr([(one["text"], one["score"]) for one in found["items"]]).encode())
            answers.append(Answer(question.gold, returned, len(found["context"].encode()), ms))
    return {"routes": routes, **score(answers), "ranking_sha256": ranking.hexdigest()}


def _check_routes(diagnosis: Json, routes: list[str]) -> None:
    reports = {route: diagnosis["routes"][route] for route in routes}
    for route, report in (reports | {"rerank": diagnosis["rerank"]}).items():
        if report and report["state"] != "ok":
            raise RuntimeError(f"the {route} route was {report['state']}: {report['reason']}")


def shortfalls(runs: Sequence[Json], *, frozen: bool) -> list[str]:
    """Every run must rank alike, and on the frozen set reach the floors of the lanes that ran."""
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
            if lane in lanes and lanes[lane][measure] < floor
        ]
        compared = {"all", "no graph"} <= lanes.keys()
        if compared and lanes["no graph"]["recall@5"] >= lanes["all"]["recall@5"]:
            found.append("the graph route does not raise recall@5")
    return found


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hotpotqa", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the set's file or folder; the frozen rows download without it")
    add("--set", default="frozen", choices=sets.SETS)
    add("--lanes", nargs="+", default=[*LANES], choices=LANES, help="all of them by default")
    add(
        "--deep", action="store_true", help="add a lane with `effort: deep`; needs the models extra"
    )
    add("--embedder", default="default", help="a sentence-transformers model; needs that extra too")
    add("--graph", nargs="+", default=["neo4j"], choices=["neo4j", "networkx"])
    add("--reverse-too", action="store_true", help="also ingest in reverse, on each graph store")
    add("--out", type=Path, help="the folder for report.json; by default under reports/")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    try:
        corpora = sets.load(arguments.set, arguments.data)
    except sets.DataError as error:
        sys.exit(f"error: {error}")
    frozen, questions = arguments.set == "frozen", sum(len(one.questions) for one in corpora)
    out = arguments.out or Path("reports", "hotpotqa" if frozen else arguments.set)
    lanes = [*arguments.lanes, *([DEEP] if arguments.deep else [])]
    # A missed deadline would make the scores depend on the machine.
    settings = {"RECOLLECT_EMBEDDER": arguments.embedder, "RECOLLECT_RERANK_SECONDS": "600"}
    runs: list[Json] = []
    for graph in arguments.graph:
        with scratch_server(graph, **settings) as server:
            for order in ("given", "reversed") if arguments.reverse_too else ("given",):
                runs.append(run := evaluate(server, corpora, lanes, order))
                print(
                    f"\n{arguments.set} on {graph}, {order} order: "
                    f"{questions} questions, {run['corpus']['documents']} documents, "
                    f"{run['corpus']['passages']} passages indexed in {run['ingest_s']} s"
                )
                print_table("lane", run["lanes"], _COLUMNS)
            problems = shortfalls(runs, frozen=frozen)
            report = {
                "set": arguments.set,
                "embedder": arguments.embedder,
                "questions": questions,
                "runs": runs,
            }
            write_report(out, report | {"shortfalls": problems})
            if problems:
                sys.exit("error: " + "; ".join(problems))


if __name__ == "__main__":
    main()
