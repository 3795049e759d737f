"""Checks that each pattern and pure step takes at most 15 times as long on ten times the input.

python -m benchmarks.patterns [--only TEXT]
"""

import argparse
import gc
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.hostile import finding, inputs
from benchmarks.hostile.erasure_steps import erasure_steps
from benchmarks.hostile.inputs import Attack
from benchmarks.hostile.steps import Step, steps
from benchmarks.reporting import print_table, write_report

MOST_GROWTH = 15
# Below this, at the larger size, a call has hardly read its input and the ratio is noise.
_LEAST_S = 50e-6
_LONGEST_S = 30.0
_SAMPLE_S = 0.002
_SUSPECTS, _TRIES, _ROUNDS = 3, 3, 10


class Growth(NamedTuple):
    ratio: float
    seconds: float
    """The CPU time of one call at the larger size."""
    attack: Attack


def pattern_steps(found: list[finding.Found], count: int) -> Iterator[Step]:
    """Yield a step for each way in which each pattern is used."""
    for one in found:
        source = one.pattern.pattern
        spelt = source if isinstance(source, str) else source.decode()
        attacks = inputs.generic() + inputs.derived(spelt, one.pattern.flags, count)
        for method in sorted(one.methods):
            yield Step(f"{one.name} {method}", _caller(one.pattern, method), attacks)


def _caller(pattern: Any, method: str) -> Callable[[str], object]:
    call, binary = getattr(pattern, method), isinstance(pattern.pattern, bytes)

    def run(text: str) -> object:
        result = call(text.encode() if binary else text)
        return deque(result, maxlen=0) if method == "finditer" else result

    return run


def worst(step: Step, size: int) -> Growth | None:
    """Return the steepest growth, or None if no input takes long enough to be measured.

    Every input is timed once. The steepest and the slowest are then timed with care, and so is
    any that seems to fail.
    """
    size = int(size * step.scale)
    seen = []
    for attack in step.attacks:
        large = _seconds(step.run, attack.text(10 * size))
        if large < _LEAST_S:
            continue
        growth = Growth(large / _seconds(step.run, attack.text(size)), large, attack)
        if growth.ratio > MOST_GROWTH or large >= _LONGEST_S:
            growth = _measured(step, attack, size)
            if growth.ratio > MOST_GROWTH:
                return growth
        seen.append(growth)
    suspects = sorted(seen)[-_SUSPECTS:] + sorted(seen, key=lambda one: one.seconds)[-1:]
    return max((_measured(step, one.attack, size) for one in suspects), default=None)


def _measured(step: Step, attack: Attack, size: int) -> Growth:
    """Take the best of several tries at each size, and try for longer before a failure."""
    texts = attack.text(size), attack.text(10 * size)
    small, large = (_seconds(step.run, text) for text in texts)
    if large >= _LONGEST_S:
        return Growth(float("inf"), large, attack)
    # Both sizes are timed for equally long, or the shorter would more often miss a disturbance.
    calls = int(_SAMPLE_S / large) + 1
    for _ in range(_ROUNDS):
        for _ in range(_TRIES):
            small = min(small, _seconds(step.run, texts[0], 10 * calls))
            large = min(large, _seconds(step.run, texts[1], calls))
        if large <= MOST_GROWTH * small or large > 3 * MOST_GROWTH * small:
            break
    return Growth(large / small, large, attack)


def _seconds(run: Callable[[str], object], text: str, calls: int = 1) -> float:
    """Return the CPU time of one call, or `_LONGEST_S` if it has to be stopped."""
    signal.setitimer(signal.ITIMER_PROF, _LONGEST_S)
    gc.disable()
    start = time.thread_time()
    try:
        for _ in range(calls):
            run(text)
        return max(time.thread_time() - start, 1e-9) / calls
    except TimeoutError:
        return _LONGEST_S
    finally:
        gc.enable()
        signal.setitimer(signal.ITIMER_PROF, 0)


def _time_out(*_: object) -> None:
    raise TimeoutError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="characters in the smaller input")
    parser.add_argument("--inputs", type=int, default=300, help="derived from each pattern")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names to check")
    parser.add_argument("--out", type=Path, default=Path("reports/patterns"))
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, _time_out)

    def chosen(name: str) -> bool:
        return any(part in name for part in options.only)

    found = finding.find(list(finding.product_modules()))
    fixed = [one for one in found if one.pattern is not None and chosen(one.name)]
    built = [one.name for one in found if one.pattern is None]
    whole = [step for step in (*steps(), *erasure_steps()) if chosen(step.name)]
    rows: dict[str, dict[str, Any]] = {}
    tried, failed = 0, []
    for step in [*pattern_steps(fixed, options.inputs), *whole]:
        tried += len(step.attacks)
        if growth := worst(step, options.size):
            ratio, ms = round(growth.ratio, 1), round(growth.seconds * 1000, 2)
            rows[step.name] = {"growth": ratio, "ms": ms, "input": str(growth.attack)}
            if growth.ratio > MOST_GROWTH:
                failed.append(step.name)
                print(f"FAILED {step.name}: {ratio} times, {ms} ms, {growth.attack}", flush=True)
    steepest = sorted(rows.items(), key=lambda row: -row[1]["growth"])
    print_table("Steepest", dict(steepest[: len(failed) + 10]), ["growth", "ms"])
    print("Built from a caller's input, so timed only within steps:", *built, sep="\n  ")
    print(f"{len(fixed)} patterns, {len(whole)} steps, {tried:,} inputs, {len(failed)} failed")
    write_report(options.out, {"size": options.size, "failed": failed, "rows": rows})
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
