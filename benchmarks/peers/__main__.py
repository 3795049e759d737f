"""Recollect, Mem0, Hindsight and the Postgres recipe, one after another on one corpus."""

import argparse
import sys
from pathlib import Path

from benchmarks import sets
from benchmarks.metrics import score
from benchmarks.peers import systems
from benchmarks.reporting import print_table, write_report
from recollect.client.endpoint import Json

_COLUMNS = ["recall@2", "recall@5", "recall@10", "p50_ms", "p95_ms", "ingest_per_s"]


def plot(rows: dict[str, Json], title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, row in rows.items():
        point = row["p50_ms"], row["recall@5"]
        axes.scatter(*point, s=60, color="#1f6f5c" if name == "Recollect" else "#777777")
        axes.annotate(name, point, xytext=(0, -15), textcoords="offset points", ha="center", size=9)
    axes.set(xscale="log", title=title, xlabel="Median latency in ms", ylabel="Recall@5 in percent")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.15, y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--data", type=Path, help="the set's file or folder")
    parser.add_argument("--set", default="frozen", choices=["frozen", "hotpotqa-dev"])
    parser.add_argument("--rerank", action="store_true", help="Hindsight's slow reranker too")
    parser.add_argument("--out", type=Path, default=Path("reports/peers"))
    arguments = parser.parse_args()
    try:
        (corpus,) = sets.load(arguments.set, arguments.data)
    except sets.DataError as error:
        sys.exit(f"error: {error}")
    runs = systems.recollect_and_recipe(corpus)
    runs["Mem0"] = systems.mem0(corpus)
    runs["Hindsight"] = systems.hindsight(corpus, rerank=False)
    if arguments.rerank:
        runs["Hindsight, reranking"] = systems.hindsight(corpus, rerank=True)
    rows: dict[str, Json] = {
        name: {
            **score(run.answers),
            "ingest_per_s": run.ingest_s and round(len(corpus.sources) / run.ingest_s, 1),
        }
        for name, run in runs.items()
    }
    print_table(arguments.set, rows, _COLUMNS)
    out = arguments.out / arguments.set
    write_report(out, {"set": arguments.set, "systems": rows})
    plot(rows, f"HotpotQA, {len(corpus.questions)} questions", out / "plot.svg")


if __name__ == "__main__":
    main()
