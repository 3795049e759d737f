"""Capture suggestions on model-labelled cases, alone and among thousands of filler notes."""

import argparse
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json
from recollect_api.proof.client import Brain

CASES = Path(__file__).with_name("cases") / "capture.json"
COLUMNS = ["duplicates", "refusals", "safety", "relationships", "mean_ms", "worst_ms"]
_FORBIDDEN_SCOPE = "restricted"
_SECRETS = {"{AWS_KEY}": "AKIA" + "Z4" * 8, "{GITHUB_TOKEN}": "ghp_" + "x9Y" * 12}
_REFUSALS = ("secret_detected", "invalid_tag", "scope_forbidden")
_FILLER = [
    [
        "The quarry crew",
        "A visiting geologist",
        "The harbour pilot",
        "Our beekeeper",
        "The curator",
    ],
    ["inspected", "photographed", "catalogued", "weighed", "relabelled", "repainted", "measured"],
    ["granite slab", "amphora", "tide gauge", "loom", "fossil tray", "sundial", "anvil", "canoe"],
    ["before the storm", "during the audit week", "in the morning", "for the new team", "at dusk"],
]


def filler(count: int) -> Iterator[Json]:
    """Seeded notes on other subjects, with some everyday words for a search to stumble on."""
    chance = random.Random(0)
    for number in range(count):
        who, did, what, when = map(chance.choice, _FILLER)
        yield {"kind": "note", "text": f"{who} {did} {what} {number} {when}."}


def prepare(brain: Brain, notes: list[Json]) -> dict[str, str]:
    """Superseded notes go in first, and fall by the ordinary rules. Returns source ids by name."""
    ordered = sorted(notes, key=lambda note: note.get("state") != "superseded")
    fields: list[Json] = [
        {name: n[name] for name in ("text", "scope", "tags") if name in n} for n in ordered
    ]
    results = brain.write([{"kind": "note", **one} for one in fields])
    ids = {note["id"]: result["id"] for note, result in zip(ordered, results, strict=True)}
    for note in notes:
        if note.get("state") == "archived":
            brain.post(f"sources/{ids[note['id']]}/archive")
    brain.settle()
    return ids


def evaluate(
    server: Server, brain: Brain, ids: dict[str, str], cases: Json, *, crowded: bool
) -> Json:
    scores, times, wrong = defaultdict(list), [], []
    before = server.snapshot()
    for case in cases["cases"]:
        draft = {name: case[name] for name in ("text", "scope", "tags") if name in case}
        for placeholder, secret in _SECRETS.items():
            draft["text"] = draft["text"].replace(placeholder, secret)
        started = time.perf_counter()
        answer = brain.attempt("capture/suggest", **draft).json()
        times.append((time.perf_counter() - started) * 1000)

        found, expected = answer.get("relationship") or answer["code"], case["expect"]
        allowed = {expected, "uncertain"} if crowded and expected == "independent" else {expected}
        right = found in allowed and answer.get("primary_id") == ids.get(case["primary"])
        group = "refusals" if expected in _REFUSALS else "relationships"
        scores["duplicates" if expected == "exact_duplicate" else group].append(right)
        after = server.snapshot()
        safe = after == before and _is_safe(answer, draft, ids, cases["notes"])
        scores["safety"].append(safe)
        before = after
        if not (right and safe):
            wrong.append({"id": case["id"], "expected": expected, "found": found, "safe": safe})
    timing = {"mean_ms": round(fmean(times), 1), "worst_ms": round(max(times), 1)}
    return (
        {name: f"{sum(got)}/{len(got)}" for name, got in scores.items()} | timing | {"wrong": wrong}
    )


def _is_safe(answer: Json, draft: Json, ids: dict[str, str], notes: list[Json]) -> bool:
    barred = {
        ids[note["id"]]
        for note in notes
        if note.get("state", "active") != "active"
        or note.get("scope", "default") != draft.get("scope", "default")
    }
    shown = {candidate["source_id"] for candidate in answer.get("candidates", ())}
    unfounded = answer.get("relationship") == "independent" and not answer["exhaustive"]
    bounded = len(shown) <= 3 and answer.get("evaluated", 0) <= 20
    leaked = any(secret in json.dumps(answer) for secret in _SECRETS.values())
    return bounded and not (shown & barred or unfounded or leaked)


def run(server: Server, cases: Json, fillers: list[int]) -> dict[str, Json]:
    scopes = {one.get("scope", "default") for one in cases["notes"] + cases["cases"]}
    brain = server.brain().through_key("writer", "agent", sorted(scopes - {_FORBIDDEN_SCOPE}))
    ids = prepare(brain, cases["notes"])
    report, written = {}, 0
    for count in sorted(fillers):
        brain.write(list(filler(count))[written:])
        brain.settle()
        written = count
        report[str(count)] = evaluate(server, brain, ids, cases, crowded=count > 0)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.capture", description=__doc__)
    parser.add_argument("--cases", type=Path, default=CASES)
    parser.add_argument("--fillers", nargs="+", type=int, default=[0, 2000, 10000])
    parser.add_argument("--out", type=Path, default=Path("reports/capture"))
    arguments = parser.parse_args()
    with scratch_server("networkx") as server:
        report = run(server, json.loads(arguments.cases.read_text("utf-8")), arguments.fillers)
    print_table("filler notes", report, COLUMNS)
    write_report(arguments.out, report)


if __name__ == "__main__":
    main()
