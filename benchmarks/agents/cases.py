"""Made-up repositories, each with its notes, its past conversations and new prompts.

They are model-written and model-labelled. Nothing is tuned on the `unseen` ones.
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import Corpus, Question
from recollect.client.endpoint import Json

SETS = ("dev", "unseen")
_START = datetime(2026, 1, 1, 9, tzinfo=UTC)


class Repository(NamedTuple):
    """Its sources go by the names that the prompts' labels use."""

    name: str
    corpus: Corpus
    also: list[frozenset[str]]
    """For each prompt, what is no mistake to give besides its gold."""
    purposes: dict[str, str | None]
    """By source: `rule`, `decision`, `open`, `fact`, or None for what is worth nothing later."""


def load(name: str) -> list[Repository]:
    """Return the repositories of one set."""
    file = Path(__file__).parents[1] / "cases" / f"prompts-{name}.json"
    return [*map(_repository, json.loads(file.read_text("utf-8")))]


def _repository(case: Json) -> Repository:
    written = [
        (note, {"kind": "note", "occurred_at": _time(note["day"], 0)}) for note in case["notes"]
    ]
    for number, conversation in enumerate(case["conversations"]):
        for minute, turn in enumerate(conversation["turns"], 1):
            said = {"role": turn["role"], "occurred_at": _time(conversation["day"], minute)}
            said |= {"author": "Claude"} if turn["role"] == "assistant" else {}
            written.append((turn, {"kind": "turn", "thread": f"{case['name']}-{number}", **said}))
    corpus = Corpus(
        [fields | {"text": one["text"]} for one, fields in written],
        [one["id"] for one, _ in written],
        [Question(one["text"], frozenset(one["gold"])) for one in case["prompts"]],
    )
    also = [frozenset(one["also"]) for one in case["prompts"]]
    return Repository(case["name"], corpus, also, {one["id"]: one["brief"] for one, _ in written})


def _time(day: int, minute: int) -> str:
    return (_START + timedelta(days=day, minutes=minute)).isoformat()
