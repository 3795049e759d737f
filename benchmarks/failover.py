"""The failover drill: kill Patroni's primary while clients write and erase, then count."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.patroni import Cluster
from benchmarks.reporting import print_table, write_report
from benchmarks.server import clean_environment
from benchmarks.team import Team, scratch_team_on
from benchmarks.traffic import Traffic
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

_COUNTS = ["acknowledged", "erased", "recalls", "recalls_failed", "erased_recalled"]
_STEADY_S, _STALLED_S = 5, 3


def fail_over(team: Team[Cluster], traffic: Traffic) -> Json:
    """Lose the primary once, and bring it back as a standby."""
    cluster, before = team.postgres, traffic.tally.copy()
    time.sleep(_STEADY_S)
    victim = cluster.primary()
    cluster.stall_replication(victim)
    time.sleep(_STALLED_S)
    cluster.kill(victim)
    killed = time.monotonic()
    # An answer that was on its way must not count as the recovery.
    time.sleep(1)
    traffic.wait_for_a_write()
    outage = time.monotonic() - killed
    cluster.start_node(victim)
    cluster.wait_until_whole()
    counts = {name: (traffic.tally - before)[name] for name in _COUNTS}
    return counts | {"outage_seconds": round(outage), "primary": f"{victim} to {cluster.primary()}"}


def damage(brain: Brain, traffic: Traffic) -> dict[str, int]:
    brain.settle(300)
    stored = brain.http.get(f"{brain.path}/export").raise_for_status().text
    verified = (brain.attempt(f"erasures/{id_}/verify") for id_ in traffic.erased.values())
    return {
        "writes_lost": len(traffic.not_recalled_once()),
        "erased_values_stored": sum(value in stored for value in traffic.erased),
        "receipts_not_clean": sum(not one.json().get("clean") for one in verified),
    }


def proof_passes(team: Team[Cluster], folder: Path) -> bool:
    key = team.http().headers["Authorization"].removeprefix("Bearer ")
    environment = clean_environment() | {"RECOLLECT_URL": team.apis[0].url, "RECOLLECT_KEY": key}
    command = [sys.executable, "-m", "recollect_api", "prove", "--out", str(folder / "proof")]
    return subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.failover", description=__doc__)
    parser.add_argument("--failovers", type=int, default=3)
    parser.add_argument("--asynchronous", action="store_true", help="to see what that loses")
    parser.add_argument("--out", type=Path, default=Path("reports/failover"))
    arguments = parser.parse_args()
    with scratch_team_on(partial(Cluster, synchronous=not arguments.asynchronous)) as team:
        brain = Brain.create(team.http())
        brain.write([{"text": "Harbour Gate 3 is where fruit is loaded."}])
        brain.settle()
        traffic = Traffic(team, brain.name)
        jobs = (traffic.write, traffic.write, traffic.erase, traffic.read, traffic.look_for_erased)
        with ThreadPoolExecutor(len(jobs)) as pool:
            clients = [pool.submit(job) for job in jobs]
            try:
                rounds = {str(n + 1): fail_over(team, traffic) for n in range(arguments.failovers)}
            finally:
                traffic.stop.set()
            for client in clients:
                client.result()
        found = {"with no restart": damage(brain, traffic)}
        if arguments.asynchronous:
            for service in (*team.apis, *team.workers):
                service.stop()
            for service in (*team.apis, *team.workers):
                service.start()
            found["after a restart"] = damage(brain, traffic)
        proved = proof_passes(team, arguments.out)
    print_table("failover", rounds, [*_COUNTS, "outage_seconds", "primary"])
    print_table("", found, list(found["with no restart"]))
    write_report(arguments.out, {"failovers": rounds, "damage": found, "proof_passes": proved})
    if not proved:
        sys.exit("error: the proof fails after the failovers")
    if any(found["with no restart"].values()) or traffic.tally["erased_recalled"]:
        sys.exit("error: something that was acknowledged did not hold")
    print("No acknowledged write was lost, no erased value returned, and the proof passes.")


if __name__ == "__main__":
    main()
