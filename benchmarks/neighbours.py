"""Can one caller stall the rest? A quiet Brain's recall while another Brain is kept busy."""

import argparse
import math
import random
import socket
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from string import ascii_lowercase

import psutil

from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json
from recollect_api.local import registry
from recollect_api.local.postgres import LocalPostgres
from recollect_api.proof.client import Brain, answer

_MOST_RATIO = 3
_EVERY_S = 0.125
_FAILED_S = 60
_BASELINE, _IMPORT = "bulk load", "long import"
_ERASURES = 5
_THINGS = ["invoice", "contract", "pallet", "ticket", "permit", "sample", "report", "parcel"]
_PLACES = ["Norden", "Sydvik", "Harbour Gate", "Mill Street", "Osprey House", "Heron Yard"]


class _Quiet:
    """The Brain that minds its own business, through connections of its own."""

    def __init__(self, server: Server) -> None:
        self._brain, chance = server.brain().through_key("admin", "quiet"), random.Random(0)
        notes = [
            f"Someone sent {chance.choice(_THINGS)} N-{number} to {chance.choice(_PLACES)}."
            for number in range(200)
        ]
        written = self._brain.write([{"kind": "note", "text": note} for note in notes])
        self._brain.settle()
        self._erasable = (one["id"] for one in written)
        self._chance = chance
        for _ in range(20):
            self.recall_s()

    def recall_s(self) -> float:
        """Return how long a recall took. One that fails or finds nothing counts as a minute."""
        query = f"which {self._chance.choice(_THINGS)} went to {self._chance.choice(_PLACES)}"
        started = time.monotonic()
        response = self._brain.attempt("recall", query=query)
        found = response.is_success and response.json()["items"]
        return time.monotonic() - started if found else _FAILED_S

    def erasure_ms(self) -> float:
        # By then, what the caller has just sent is under way.
        time.sleep(0.5)
        started = time.monotonic()
        self._brain.post("erasures", source_id=next(self._erasable))
        return (time.monotonic() - started) * 1000


class _Caller:
    """The neighbour. Each of its deeds is one round, which is repeated until the time is up."""

    def __init__(self, server: Server, seconds: float) -> None:
        self._server, self._seconds, self._chance = server, seconds, random.Random(1)
        self._words = ["".join(self._chance.choices(ascii_lowercase, k=6)) for _ in range(20_000)]
        self._brains: list[Brain] = []
        self.has_sent = threading.Event()
        # Metadata makes an export far larger than the sockets' buffers, with little to index.
        self._large = server.brain()
        self._large.write(
            [{"text": f"Record {n}.", "metadata": {"body": self._text(2150)}} for n in range(1000)]
        )
        self._large.settle()
        self._export = server.http.get(f"{self._large.path}/export").raise_for_status().content
        self._documents = [self._text(150) for _ in range(400)]

    def deeds(self) -> dict[str, Callable[[], None]]:
        secret, code = "secret=a1" * 2000 + "(", "class A " + "x" * 60_000
        notes = [
            {"kind": "note", "text": f"The proxy listens on port {8000 + n}.", "author": f"A{n}"}
            for n in range(200)
        ]
        return {
            _BASELINE: lambda: self._write([{"text": self._text(150)} for _ in range(40)]),
            "secret text": lambda: self._write([{"text": secret}]),
            "code text": lambda: self._write([{"text": code, "metadata": {"format": "code"}}]),
            "paused exports": self._pause_exports,
            _IMPORT: self._import,
            "400 scopes": self._write_to_many_scopes,
            "200 authors": lambda: self._write(notes),
        }

    def clear_up(self) -> None:
        """Delete the Brains of a deed, so that their jobs do not run into the next."""
        while self._brains:
            self._brains.pop().delete()

    def write_cpu_s(self, scopes: int) -> float:
        """Return the CPU time of one write to a fenced Brain."""
        brain, sources = self._fenced_brain(), self._spread(scopes)
        before = _cpu_s(self._server)
        brain.write(sources)
        spent = _cpu_s(self._server) - before
        self.clear_up()
        return spent

    def _text(self, words: int) -> str:
        return " ".join(self._chance.choices(self._words, k=words))

    def _new_brain(self) -> Brain:
        self._brains.append(self._server.brain())
        return self._brains[-1]

    def _write(self, sources: list[Json]) -> None:
        brain = self._new_brain()
        brain.write(sources)
        self.has_sent.set()
        brain.settle()

    def _pause_exports(self) -> None:
        url, key = self._server.http.base_url, self._server.http.headers["Authorization"]
        request = f"GET {self._large.path}/export HTTP/1.1\r\nHost: {url.host}\r\n"
        with ExitStack() as stack:
            downloads = [stack.enter_context(socket.socket()) for _ in range(20)]
            for download in downloads:
                download.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                download.connect((url.host, url.port))
                download.sendall(f"{request}Authorization: {key}\r\n\r\n".encode())
            time.sleep(self._seconds)
            if not any(map(_has_begun, downloads)):
                raise RuntimeError("no export began")

    def _import(self) -> None:
        def upload() -> Iterator[bytes]:
            yield self._export
            self.has_sent.set()

        brain = self._new_brain()
        answer(brain.http.post(f"{brain.path}/import", content=upload()))

    def _fenced_brain(self) -> Brain:
        brain = self._new_brain()
        brain.post("erasures", text="Xylophone Quartz")
        if not brain.get("fences")["items"]:
            raise RuntimeError("the erasure left no fence")
        return brain

    def _spread(self, scopes: int) -> list[Json]:
        return [{"text": text, "scope": f"s{n % scopes}"} for n, text in enumerate(self._documents)]

    def _write_to_many_scopes(self) -> None:
        (self._brains[-1] if self._brains else self._fenced_brain()).write(self._spread(400))


def _has_begun(download: socket.socket) -> bool:
    with suppress(BlockingIOError):
        return download.recv(12, socket.MSG_DONTWAIT) == b"HTTP/1.1 200"
    return False


def _cpu_s(server: Server) -> float:
    """Return the CPU time of the server and its Postgres, with that of backends that have ended."""
    postgres = LocalPostgres(server.home).process()
    assert postgres is not None
    (entry,) = registry.running(server.home)
    total = sum(postgres.cpu_times()[:4])
    for process in (psutil.Process(entry.pid), *postgres.children()):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def _measure(quiet: _Quiet, caller: _Caller, name: str, seconds: float) -> Json:
    """Time the quiet Brain while the caller repeats one deed."""
    deed, started = caller.deeds()[name], time.monotonic()

    def repeat() -> None:
        while time.monotonic() < started + seconds:
            deed()

    times: list[float] = []
    erasures: list[Future[float]] = []
    caller.has_sent.clear()
    with ThreadPoolExecutor(1 + _ERASURES) as pool:
        busy = pool.submit(repeat)
        while not busy.done():
            erasing = name in (_BASELINE, _IMPORT) and len(erasures) < _ERASURES
            if erasing and caller.has_sent.is_set():
                caller.has_sent.clear()
                erasures.append(pool.submit(quiet.erasure_ms))
            took = quiet.recall_s()
            # A long stall must not count once: each recall that fell due meanwhile waited too.
            times += [took - missed * _EVERY_S for missed in range(math.ceil(took / _EVERY_S))]
            time.sleep(-took % _EVERY_S)
        busy.result()
    caller.clear_up()
    found = {"recalls": len(times), "p95_ms": percentile(times, 95) * 1000}
    if erasures:
        found["erasure_ms"] = statistics.median(one.result() for one in erasures)
    return found


def _row(value: float, baseline: float) -> Json:
    return {"ms": round(value), "baseline_ms": round(baseline), "ratio": round(value / baseline, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.neighbours", description=__doc__)
    parser.add_argument("--seconds", type=float, default=12, help="for each thing")
    parser.add_argument("--graph", default="networkx", choices=["neo4j", "networkx"])
    parser.add_argument("--out", type=Path, default=Path("reports/neighbours"))
    arguments = parser.parse_args()
    with scratch_server(arguments.graph) as server:
        quiet, caller = _Quiet(server), _Caller(server, arguments.seconds)
        found = {}
        for name in caller.deeds():
            found[name] = _measure(quiet, caller, name, arguments.seconds)
            print(f"{name}: {found[name]['p95_ms']:.0f} ms", file=sys.stderr)
        spread, single = (min(caller.write_cpu_s(n) for _ in range(2)) for n in (400, 1))
    baseline = found[_BASELINE]
    rows = {f"p95, {name}": _row(one["p95_ms"], baseline["p95_ms"]) for name, one in found.items()}
    rows[f"erasure, {_IMPORT}"] = _row(found[_IMPORT]["erasure_ms"], baseline["erasure_ms"])
    rows["CPU, 400 scopes"] = _row(spread * 1000, single * 1000)
    print_table("measure", rows, ["ms", "baseline_ms", "ratio"])
    recalls = {name: one["recalls"] for name, one in found.items()}
    write_report(arguments.out, {"graph": arguments.graph, "rows": rows, "recalls": recalls})
    if baseline["p95_ms"] * _MOST_RATIO > arguments.seconds * 1000 / 2:
        sys.exit("error: the baseline is too slow to show a stall; use a quieter machine")
    if over := [name for name, row in rows.items() if row["ratio"] > _MOST_RATIO]:
        sys.exit(f"error: more than {_MOST_RATIO} times the baseline: {'; '.join(over)}")


if __name__ == "__main__":
    main()
