"""Time the hooks, as ratios of things that are timed in turn with them."""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.agents import cases
from benchmarks.agents.machine import Chat, Machine
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect_api.agents.repositories import scope_of
from recollect_api.proof.client import Brain

_AGENT, _STARTS, _TURNS = "claude-code", 5, 30
_LARGE_BYTES, _ABOUT_THE_SAME = 50 * 2**20, 1.25


class Timer:
    """Collects times by name."""

    def __init__(self) -> None:
        self._times = defaultdict[str, list[float]](list)

    def time(self, name: str, call: Callable[[], object]) -> None:
        """Time one call."""
        started = time.perf_counter()
        call()
        self._times[name].append((time.perf_counter() - started) * 1000)

    def medians(self) -> dict[str, float]:
        """Return each name's median, in ms."""
        return {name: round(median(some), 1) for name, some in self._times.items()}


def measure(brain: Brain, machine: Machine) -> dict[str, float]:
    """Run the command that `connect` installs, through a shell as the agent does."""
    folder, timer, repositories = machine.repository("project"), Timer(), cases.load("dev")
    scope = scope_of(folder)
    brain.write([one | {"scope": scope} for case in repositories for one in case.corpus.sources])
    brain.settle()
    machine.recollect("connect", _AGENT, "--brain", brain.name, "--no-earlier", check=True)
    settings = json.loads((machine.home / ".claude" / "settings.json").read_text())
    installed = partial(
        machine.run, "sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"]
    )
    for case in repositories:
        chat = Chat(machine, _AGENT, folder)
        timer.time("a start's hook", partial(installed, input=chat.payload("start")))
        for question in case.corpus.questions:
            payload = chat.payload("prompt", prompt=question.text)
            timer.time("a bare Python start", partial(machine.run, sys.executable, "-c", "pass"))
            timer.time("a prompt's hook", partial(installed, input=payload))
            timer.time("a recall", partial(brain.recall, question.text, scopes=[scope, "default"]))

    chats = {size: Chat(machine, _AGENT, folder) for size in ("small", "50 MB")}
    chats["small"].write("user", "Let us begin.")
    while not chats["50 MB"].log.exists() or chats["50 MB"].log.stat().st_size < _LARGE_BYTES:
        chats["50 MB"].write("assistant", f"The build took {time.perf_counter_ns()} ns.")
        chats["50 MB"].write("tool", "one line of a build's output\n" * 2000)
    for chat in chats.values():
        chat.hook("stop")
    for number in range(_TURNS):
        for size, chat in chats.items():
            brain.settle()
            before = brain.get("status")["counts"]["sources"]
            chat.write("user", f"The {size} log has gained turn {number}.")
            timer.time(f"one turn of a {size} log", partial(installed, input=chat.payload("stop")))
            if brain.get("status")["counts"]["sources"] != before + 1:
                sys.exit("error: the hook did not store the one new turn")
    return timer.medians()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agents.speed", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("reports", "hooks"))
    arguments = parser.parse_args()
    with scratch_server("networkx") as server, tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder), server.home.path, RECOLLECT_HOOK_SECONDS="120")
        ms = measure(server.brain(), machine)
    starts = (ms["a prompt's hook"] - ms["a recall"]) / ms["a bare Python start"]
    growth = ms["one turn of a 50 MB log"] / ms["one turn of a small log"]
    print_table("median", {name: {"ms": value} for name, value in ms.items()}, ["ms"])
    print(
        f"A prompt's hook takes a recall and {starts:.1f} starts. The logs' ratio is {growth:.2f}."
    )
    write_report(arguments.out, {"ms": ms, "starts": starts, "growth": growth})
    if starts > _STARTS or growth > _ABOUT_THE_SAME:
        sys.exit("error: a hook is too slow")


if __name__ == "__main__":
    main()
