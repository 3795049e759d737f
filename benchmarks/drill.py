"""The fault drill: kill each kind of process under steady writes and reads, then count."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.reporting import print_table, write_report
from benchmarks.team import Service, Team, scratch_team
from benchmarks.traffic import Traffic
from recollect.client.endpoint import Json
from recollect_api.local.neo4j import LocalNeo4j
from recollect_api.local.postgres import LocalPostgres
from recollect_api.local.processes import is_alive, wait_for
from recollect_api.proof.client import Brain

_COLUMNS = ["acknowledged", "held_up", "recalls", "without_graph", "recalls_failed", "seconds"]


def drill(team: Team[LocalPostgres], seconds: float) -> tuple[dict[str, Json], list[str]]:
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
    traffic, phases = Traffic(team, brain.name), {}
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
    return phases, _faults(brain, traffic, phases)


def _kill(victim: Service | LocalNeo4j | LocalPostgres) -> None:
    process = victim.process()
    if process is None:
        raise RuntimeError("a process had died before its turn")
    for one in (process, *process.children()):
        if is_alive(one):
            one.kill()
    wait_for(lambda: not is_alive(process), 10)


def _faults(brain: Brain, traffic: Traffic, phases: dict[str, Json]) -> list[str]:
    status, expected = brain.get("status"), len(traffic.acknowledged) + 1
    counts = {name: status["counts"][name] for name in ("sources", "versions", "passages")}
    counts |= {f"{route} index": one["indexed"] for route, one in status["coverage"].items()}
    faults = [f"{name}: {n}, not {expected}" for name, n in counts.items() if n != expected]
    faults += [f"{crate} is not recalled once" for crate in traffic.not_recalled_once()]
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
