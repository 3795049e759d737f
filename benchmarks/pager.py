"""Does the context pager bring an old fact into a small window?"""

import argparse
import json
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from benchmarks.metrics import percentile
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.client.endpoint import Json
from recollect.text.tokens import count_tokens
from recollect.text.words import terms
from recollect_api.proof.client import Brain

WINDOW = 450
POLICIES = ("rule", "hybrid")
FLOORS = {"topic": 8, "paraphrase": 8, "no shared word": 3}
_CASES = Path(__file__).with_name("cases") / "pager.json"
_START = datetime(2024, 1, 1, tzinfo=UTC)

_WHO = ["The night crew", "An inspector", "The supplier", "Our planner", "A trainee", "The depot"]
_DID = ["reviewed", "postponed", "measured", "replaced", "logged", "shipped", "cleaned", "labelled"]
_WHAT = ["the pump seals", "two pallets", "the spare gaskets", "a cable drum", "the shipment forms"]
_WHEN = ["before the audit", "after the storm", "during the handover", "ahead of the inspection"]
_ATTRIBUTES = ["locker code", "invoice number", "berth number", "permit number"]


@dataclass(frozen=True)
class Probe:
    question: str
    fact: str


def _records(seed: int, count: int) -> Iterator[tuple[Json, Probe]]:
    """Oldest first. Every record states a fact in the same words, so only the cue tells them apart.

    The fact stands anywhere in the record: in its cue's sentence, or in the one after or before.
    """
    chance = random.Random(seed)
    syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
    cues = chance.sample(["".join(parts) for parts in product(syllables, repeat=3)], count)
    for number, cue in enumerate(cues):
        filler = [
            " ".join(map(chance.choice, (_WHO, _DID, _WHAT, _WHEN))) + "."
            for _ in range(chance.randint(40, 70))
        ]
        attribute, fact = chance.choice(_ATTRIBUTES), f"QX-{chance.randrange(10**7):07}"
        said = chance.choice(
            [
                f"The {attribute} for the {cue} shipment is {fact}.",
                f"The {cue} shipment arrived. Its {attribute} is {fact}.",
                f"Someone noted the {attribute} {fact}. That was for the {cue} shipment.",
            ]
        )
        filler.insert(chance.randint(0, len(filler)), said)
        at = (_START + timedelta(hours=number)).isoformat()
        probe = Probe(f"What is the {attribute} for the {cue} shipment?", fact)
        yield {"text": " ".join(filler), "occurred_at": at}, probe


def _ask(brain: Brain, probes: list[Probe], policy: str) -> Json:
    found = over = 0
    times = []
    for probe in probes:
        started = time.perf_counter()
        window = brain.post("context", query=probe.question, max_tokens=WINDOW, policy=policy)
        times.append((time.perf_counter() - started) * 1000)
        found += probe.fact in window["context"]
        over += window["over_budget"] or count_tokens(window["context"]) > WINDOW
    p50 = round(percentile(times, 50), 1)
    return {"found": found, "probes": len(probes), "over_budget": over, "p50_ms": p50}


def cued(brain: Brain, seed: int, records: int, probes: int) -> dict[str, Json]:
    """Half of the probes are for the oldest tenth of the records, and half for the newest."""
    made = list(_records(seed, records))
    brain.write([record for record, _ in made])
    brain.settle()
    chance, tenth = random.Random(seed), max(records // 10, probes // 2)
    chosen = [*chance.sample(made[:tenth], probes // 2), *chance.sample(made[-tenth:], probes // 2)]
    return {policy: _ask(brain, [probe for _, probe in chosen], policy) for policy in POLICIES}


def by_meaning(brain: Brain) -> dict[tuple[str, str], Json]:
    """By kind of question and policy."""
    data = json.loads(_CASES.read_text())
    named, unnamed = data["cases"], data["no_shared_word"]
    for case in unnamed:
        if shared := {*terms(case["note"])} & {*terms(case["question"])}:
            raise ValueError(f"a question shares {shared} with its note")
    distractors = map(" ".join, product(*data["distractors"].values()))
    texts = [*(case["note"] for case in named + unnamed), *distractors]
    brain.write([{"kind": "note", "text": text} for text in texts])
    brain.settle()
    probes = {
        "topic": [Probe(case["topic"], case["note"]) for case in named],
        "paraphrase": [Probe(case["paraphrase"], case["note"]) for case in named],
        "no shared word": [Probe(case["question"], case["note"]) for case in unnamed],
    }
    return {(k, p): _ask(brain, probes[k], p) for k, p in product(probes, POLICIES)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pager", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--out", type=Path, default=Path("reports/pager"))
    arguments = parser.parse_args()
    rows = {}
    with scratch_server("networkx") as server:
        for (kind, policy), row in by_meaning(server.brain()).items():
            rows[f"{kind}, {policy}"] = row | {"floor": FLOORS[kind]}
        for seed in arguments.seeds:
            for policy, row in cued(server.brain(), seed, 2000, 200).items():
                rows[f"store {seed}, {policy}"] = row | {"floor": row["probes"]}
        print_table("probes", rows, ["found", "probes", "over_budget", "p50_ms"])
        write_report(arguments.out, {"window": WINDOW, "rows": rows})
        short = [n for n, row in rows.items() if row["found"] < row["floor"] or row["over_budget"]]
        if short:
            sys.exit(f"error: short of the floor: {'; '.join(short)}")


if __name__ == "__main__":
    main()
