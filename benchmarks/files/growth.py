"""Does a file of ten times the usual size take at most 12 times the time and memory to read?"""

import argparse
import gc
import random
import sys
import time
import tracemalloc
from pathlib import Path

from benchmarks.files.samples import NAMES, sample
from benchmarks.reporting import print_table, write_report
from recollect_api.files.file import Options, Report
from recollect_api.files.reading import read

_MOST_RATIO, _RUNS = 12, 7
_WORDS = "ferry harbour lease Müller invoice renew signed Friday with the before after quay".split()  # noqa: SIM905


def _read(name: str, content: bytes) -> None:
    if not sum(len(one["text"]) for one in read(f"/{name}", content, Options(), Report())):
        raise RuntimeError(f"{name} gave no text")


def _seconds(name: str, content: bytes) -> float:
    gc.collect()
    started = time.process_time()
    _read(name, content)
    return time.process_time() - started


def _peak_bytes(name: str, content: bytes) -> int:
    tracemalloc.start()
    _read(name, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(name: str, sentences: int) -> dict[str, float]:
    """Read the two sizes in turn, and compare the quickest run of each."""
    chance = random.Random(0)
    said = [" ".join(chance.choices(_WORDS, k=12)) + "." for _ in range(10 * sentences)]
    files = sample(name, said[:sentences]), sample(name, said)
    runs = [[_seconds(name, one) for one in files] for _ in range(_RUNS)]
    usual_s, large_s = map(min, zip(*runs, strict=True))
    usual, large = (_peak_bytes(name, one) for one in files)
    return {
        "usual_ms": round(usual_s * 1000, 1),
        "time": round(large_s / usual_s, 1),
        "usual_mb": round(usual / 1e6, 1),
        "memory": round(large / usual, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.files.growth", description=__doc__)
    parser.add_argument("--sentences", type=int, default=2000, help="in a file of the usual size")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--out", type=Path, default=Path("reports/files"))
    arguments = parser.parse_args()
    rows = {name: measure(name, arguments.sentences) for name in arguments.only}
    print_table("file", rows, ["usual_ms", "time", "usual_mb", "memory"])
    write_report(arguments.out, rows)
    if steep := [n for n, row in rows.items() if max(row["time"], row["memory"]) > _MOST_RATIO]:
        sys.exit(f"more than {_MOST_RATIO} times: {', '.join(steep)}")


if __name__ == "__main__":
    main()
