"""Many clients over many Brains: throughput, latency, leaks between Brains, and memory."""

import argparse
import random
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.team import Team, scratch_team
from recollect.client.endpoint import Json
from recollect_api.local.postgres import LocalPostgres
from recollect_api.proof.client import Brain

_MIX = {"recall": 65, "context": 15, "write": 15, "list": 5}
_THINGS = ["invoice", "contract", "pallet", "ticket", "permit", "sample", "report", "parcel"]
_PLACES = ["Norden", "Sydvik", "Harbour Gate", "Mill Street", "Osprey House", "Heron Yard"]
_MARKER = re.compile(r"tenant(\d+)x")
_FLAT = 1.1


@dataclass(frozen=True)
class _Answer:
    kind: str
    ms: float
    status: int
    own: bool
    foreign: bool


def _note(chance: random.Random, tenant: int) -> Json:
    """Every Brain speaks of the same things and places, so a leak would rank well."""
    thing, place, number = chance.choice(_THINGS), chance.choice(_PLACES), chance.randrange(10**6)
    text = f"Someone sent {thing} N-{number} to {place} after a review by tenant{tenant}x."
    return {"kind": "note", "text": text, "title": f"{thing} of tenant{tenant}x"}


def _request(brain: Brain, kind: str, chance: random.Random, tenant: int) -> httpx.Response:
    query = f"which {chance.choice(_THINGS)} went to {chance.choice(_PLACES)}"
    if kind == "write":
        return brain.attempt("sources", sources=[_note(chance, tenant)])
    if kind == "list":
        return brain.http.get(f"{brain.path}/sources?limit=20")
    return brain.attempt(kind, query=query, **({"max_tokens": 800} if kind == "context" else {}))


def _client(
    keys: list[Brain], team: Team[LocalPostgres], number: int, until: float
) -> list[_Answer]:
    chance, answers = random.Random(number), []
    with team.http(number % len(team.apis)) as http:
        while time.monotonic() < until:
            tenant = chance.randrange(len(keys))
            http.headers["Authorization"] = keys[tenant].http.headers["Authorization"]
            (kind,) = chance.choices([*_MIX], [*_MIX.values()])
            started = time.perf_counter()
            response = _request(Brain(http, keys[tenant].name), kind, chance, tenant)
            ms, seen = (time.perf_counter() - started) * 1000, {*_MARKER.findall(response.text)}
            own = str(tenant) in seen
            answers.append(_Answer(kind, ms, response.status_code, own, len(seen) > own))
    return answers


def load(team: Team[LocalPostgres], clients: int, brains: int, seconds: float) -> Json:
    chance, keys = random.Random(0), []
    for tenant in range(brains):
        brain = Brain.create(team.http())
        brain.write([_note(chance, tenant) for _ in range(100)])
        keys.append(brain.through_key("writer", f"member-{tenant}"))
    for brain in keys:
        brain.settle()
    running = [service.process() for service in (*team.apis, *team.workers)]
    memory, started = [], time.monotonic()
    with ThreadPoolExecutor(clients) as pool:
        jobs = [pool.submit(_client, keys, team, n, started + seconds) for n in range(clients)]
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(round(sum(one.memory_info().rss for one in running if one) / 2**20))
        answers = [answer for job in jobs for answer in job.result()]
    elapsed, by_kind = time.monotonic() - started, defaultdict(list)
    for answer in answers:
        by_kind[answer.kind].append(answer.ms)
    by_kind["all"] = [answer.ms for answer in answers]
    for brain in keys:
        brain.settle()
    return {
        "latency": {
            kind: {"requests": len(times), "per_second": round(len(times) / elapsed, 1)}
            | {f"p{p}_ms": round(percentile(times, p)) for p in (50, 95, 99)}
            for kind, times in by_kind.items()
        },
        "errors": sum(answer.status >= 400 for answer in answers),
        "answers_with_own_text": sum(answer.own for answer in answers),
        "answers_with_foreign_text": sum(answer.foreign for answer in answers),
        "memory_mib_at_each_tenth": memory,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--brains", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--out", type=Path, default=Path("reports/load"))
    arguments = parser.parse_args()
    with scratch_team() as team:
        result = load(team, arguments.clients, arguments.brains, arguments.seconds)
        latency = result["latency"]
        print_table("request", latency, [*latency["all"]])
        for name in result.keys() - {"latency"}:
            print(f"{name.replace('_', ' ')}: {result[name]}")
        write_report(arguments.out, result)
        memory = result["memory_mib_at_each_tenth"]
        if result["errors"] or result["answers_with_foreign_text"]:
            sys.exit("error: requests failed, or text crossed between Brains")
        if not result["answers_with_own_text"] or memory[-1] > _FLAT * memory[1]:
            sys.exit("error: nothing was found, or memory grew by more than a tenth once warm")


if __name__ == "__main__":
    main()
