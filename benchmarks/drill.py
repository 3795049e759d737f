"""The fault drill: kill each kind of process under steady writes and reads, then count."""

import argparse
import itertools
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.reporting import print_table, write_report
from benchmarks.team import Service, Team, scratch_team
from recollect.client.endpoint import Json
from recollect_api.local.neo4j import LocalNeo4j
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import is_alive, wait_for
from recollect_api.proof.client import Brain

_COLUMNS = ["acknowledged", "held_up", "recalls", "without_graph", "recalls_failed", "seconds"]
_PAUSE_S, _HELD_UP_S = 0.15, 1.0


class _Traffic:
    """Clients as a load balancer would send them: on to the next API when one does not answer."""

    def __init__(self, team: Team, name: str) -> None:
        self._apis = [Brain(team.http(n), name) for n in range(len(team.apis))]
        self._numbers = itertools.count()
        self.stop = threading.Event()
        self.tally: Counter[str] = Counter()
        self.acknowledged: dict[str, str] = {}

    def write(self) -> None:
        while not self.stop.wait(_PAUSE_S):
            number = next(self._numbers)
            text = f"Crate CR-{number:06} was loaded at Harbour Gate {number % 7}."
            # The three ways in which a retry is recognised: by content, by key, and a turn's key.
            source: Json = [{"kind": "note"}, {"key": text}, {"kind": "turn", "key": text}][
                number % 3
            ]
            started = time.monotonic()
            while not (answer := self._ask(number, "sources", sources=[source | {"text": text}])):
                time.sleep(_PAUSE_S)
            self.acknowledged[text] = answer["results"][0]["id"]
            self.tally["acknowledged"] += 1
            self.tally["held_up"] += time.monotonic() - started > _HELD_UP_S

    def wait_for_a_write(self) -> None:
        written = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) > written, 60)

    def read(self) -> None:
        for turn in itertools.count():
            if self.stop.wait(_PAUSE_S):
                return
            answer = self._ask(turn, "recall", query="what was loaded at Harbour Gate 3")
            if not answer or not answer["items"]:
                self.tally["recalls_failed"] += 1
                continue
            self.tally["recalls"] += 1
            graph = answer["diagnosis"]["routes"]["graph"]
            self.tally["without_graph"] += graph["state"] == "unavailable"

    def _ask(self, turn: int, route: str, **body: object) -> Json | None:
        for step in range(len(self._apis)):
            try:
                response = self._apis[(turn + step) % len(self._apis)].attempt(route, **body)
            except httpx.TransportError:
                continue
            if response.status_code != 503:
                answer: Json = response.raise_for_status().json()
                return answer
        return None


def drill(team: Team, seconds: float) -> tuple[dict[str, Json], list[str]]:
    """Each victim stays down for `seconds`. Returns each phase's tally, and the faults."""
    brain = Brain.create(team.http())
    brain.write([{"text": "Harbour Gate 3 is where fruit is loaded.", "title": "Harbour Gate 3"}])
    brain.settle()
    victims: dict[str, Service | LocalNeo4j | LocalPostgres] = {
        "worker": team.workers[0],
        "API": team.apis[1],
        "Neo4j": team.neo4j,
        "Postgres": team.postgres,
    }
    traffic, phases = _Traffic(team, brain.name), {}
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(job) for job in (traffic.write, traffic.write, traffic.read)]
        try:
            for name, victim in victims.items():
                before, started = traffic.tally.copy(), time.monotonic()
                time.sleep(seconds / 2)
                _kill(victim)
                time.sleep(seconds)
                victim.start()
                time.sleep(seconds / 2)
                traffic.wait_for_a_write()
                tally = {key: (traffic.tally - before)[key] for key in _COLUMNS}
                phases[name] = tally | {"seconds": round(time.monotonic() - started)}
        finally:
            traffic.stop.set()
            team.postgres.start()
        for client in clients:
            client.result()
    started = time.monotonic()
    brain.settle(300)
    phases["catching up"] = dict.fromkeys(_COLUMNS, 0) | {
        "seconds": round(time.monotonic() - started)
    }
    return phases, _faults(brain, traffic.acknowledged, phases)


def _kill(victim: Service | LocalNeo4j | LocalPostgres) -> None:
    process = victim.process()
    if process is None:
        raise RuntimeError("a process had died before its turn")
    for one in (process, *process.children()):
        if is_alive(one):
            one.kill()
    wait_for(lambda: not is_alive(process), 10)


def _faults(brain: Brain, acknowledged: dict[str, str], phases: dict[str, Json]) -> list[str]:
    status, expected = brain.get("status"), len(acknowledged) + 1
    counts = {name: status["counts"][name] for name in ("sources", "versions", "passages")}
    counts |= {f"{route} index": one["indexed"] for route, one in status["coverage"].items()}
    faults = [f"{name}: {n}, not {expected}" for name, n in counts.items() if n != expected]
    for text, id_ in acknowledged.items():
        found = brain.recall(text.split()[1], routes=["exact"])["items"]
        if [item["source_id"] for item in found] != [id_]:
            faults.append(f"{text.split()[1]} is recalled {len(found)} times")
    for name in ("worker", "API", "Neo4j"):
        if phases[name]["recalls_failed"] or not phases[name]["acknowledged"]:
            faults.append(f"requests failed while only the {name} was down")
    if not phases["Neo4j"]["without_graph"] or not phases["Postgres"]["held_up"]:
        faults.append("an outage went unnoticed, so the drill shows nothing")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="for which each stays down")
    parser.add_argument("--out", type=Path, default=Path("reports/drill"))
    arguments = parser.parse_args()
    with scratch_team() as team:
        phases, faults = drill(team, arguments.seconds)
        print_table("killed", phases, _COLUMNS)
        write_report(arguments.out, {"phases": phases, "faults": faults})
        if faults:
            sys.exit("error: " + "; ".join(faults[:10]))
    print("No acknowledged write was lost or doubled.")


if __name__ == "__main__":
    main()
