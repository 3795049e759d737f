"""Replay past conversations through the hooks, and then new prompts, each in a new conversation."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import fmean

from benchmarks.agents import cases
from benchmarks.agents.machine import Chat, Machine
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.text.words import terms
from recollect_api.agents.repositories import scope_of

_AGENT = "claude-code"
_WANTED = ("rule", "decision", "open")


def outcomes(
    server: Server, machine: Machine, case: cases.Repository
) -> Iterator[tuple[str, bool]]:
    """Load one repository, and yield a measure and whether it was met, for each prompt and line."""
    brain, folder = server.brain(), machine.repository(case.name)
    machine.recollect("connect", _AGENT, "--brain", brain.name, "--no-earlier", check=True)
    for thread, sources in groupby(case.corpus.sources, lambda one: one.get("thread")):
        if thread is None:
            brain.write([one | {"scope": scope_of(folder)} for one in sources])
            continue
        past = Chat(machine, _AGENT, folder)
        for turn in sources:
            past.write(turn["role"], turn["text"], turn["occurred_at"])
        past.hook("stop")
    brain.settle()
    texts = dict(zip(case.corpus.names, (one["text"] for one in case.corpus.sources), strict=True))

    def quoted_in(context: str) -> set[str]:
        """Return the sources whose words a hook's output quotes."""
        blocks = [
            block.partition("\n> ")[2] for block in context.replace("&lt;", "<").split("\n\n")
        ]
        quotes = [block.replace("\n> ", "\n") for block in blocks if block]
        return {name for name, text in texts.items() if any(one in text for one in quotes)}

    briefed = quoted_in(Chat(machine, _AGENT, folder).start())
    for name, purpose in case.purposes.items():
        if purpose in _WANTED or purpose is None:
            yield (
                f"in the brief: {'routine turns' if purpose is None else purpose}",
                name in briefed,
            )
    for question in case.corpus.questions:
        added = Chat(machine, _AGENT, folder).hook("prompt", prompt=question.text)
        if not question.gold:
            yield "unrelated prompts that get nothing", not added
            continue
        is_right = bool(quoted_in(added) & question.gold)
        shared = max(len({*terms(question.text)} & {*terms(texts[n])}) for n in question.gold)
        yield "the others that get the right note", is_right
        yield (
            f"  of those that share {'two words or more' if shared > 1 else 'fewer'} with it",
            is_right,
        )
        yield "  counting the brief at the start", is_right or bool(briefed & question.gold)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.agents.prompts", description=__doc__
    )
    parser.add_argument("--set", default="unseen", choices=cases.SETS)
    parser.add_argument("--out", type=Path, default=Path("reports", "prompts"))
    arguments, results = parser.parse_args(), defaultdict(list)
    with scratch_server("networkx") as server, tempfile.TemporaryDirectory() as folder:
        # A missed deadline would make the scores depend on the machine.
        machine = Machine(Path(folder), server.home.path, RECOLLECT_HOOK_SECONDS="60")
        for case in cases.load(arguments.set):
            for measure, is_met in outcomes(server, machine, case):
                results[measure].append(is_met)
    table = {
        measure: {"cases": len(some), "percent": round(100 * fmean(some), 1)}
        for measure, some in results.items()
    }
    print_table(arguments.set, table, ["cases", "percent"])
    write_report(arguments.out, {"set": arguments.set, **table})


if __name__ == "__main__":
    main()
