"""Reading each set of changes into histories."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks import sets
from benchmarks.changes.directory import directory
from benchmarks.changes.shapes import History, Question
from benchmarks.sets import DataError
from recollect.client.endpoint import Json

CASES = Path(__file__).parents[1] / "cases" / "changes"
_STYLES = ("coding", "assistant", "tickets", "meetings", "chats", "agents")
_ROLES = {"user_agent": "user", "ai_agent": "assistant"}
_JOINS_A_SCOPE, _NOT_CHANGED_YET = 0.7, 0.4


def load(name: str, data: Path | None) -> list[History]:
    """Return a set's histories. `data` is a public set's file, or the folder of them all."""
    if name in _OWN:
        return _OWN[name]()
    if data is None:
        raise DataError(f"the set {name} needs --data")
    if name == "locomo-dev":
        return [
            History(
                dict(zip(corpus.names, corpus.sources, strict=True)),
                [Question(one.text, gold=one.gold) for one in corpus.questions],
                group=str(number),
            )
            for number, corpus in enumerate(sets.load(name, data))
        ]
    path = data / f"{name}.json.gz" if data.is_dir() else data
    return sets.read_file(name, path, _PUBLIC[name])


def _keyed(content: Json) -> list[History]:
    """Read a file of sources with keys, and of questions that name those keys."""
    questions = [
        Question(
            one["question"],
            one.get("scope"),
            old=frozenset(one.get("old", ())),
            new=frozenset(one.get("new", ())),
            gold=frozenset(one.get("gold", ())),
            answers=tuple(one.get("answers", ())),
            hops=2 if one["type"] == "multi" else 1,
        )
        for one in content["questions"]
    ]
    return [History({one["key"]: one for one in content["sources"]}, questions)]


def _memora(conversations: list[Json]) -> list[History]:
    """Read Memora (Genies Inc., Apache-2.0) as one history for each persona."""
    personas = defaultdict(list)
    for conversation in conversations:
        personas[conversation["persona"]].append(conversation)
    return [
        History(dict(_turns(talks)), [*_preferences(talks)], group=persona)
        for persona, talks in personas.items()
    ]


def _turns(conversations: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    for index, conversation in enumerate(conversations):
        for number, turn in enumerate(conversation["conversation"]):
            source = {
                "kind": "turn",
                "text": turn["message"],
                "author": turn["speaker"],
                "role": _ROLES[turn["speaker"]],
                "thread": str(conversation["session_id"]),
            }
            yield f"{index}/{number}", source


def _preferences(conversations: Sequence[Json]) -> Iterator[Question]:
    """Ask about each added item, and label the turn that first shares it.

    An item that is touched more than once, or added again, is not scored.
    """

    def sharing(index: int, item: str) -> list[str]:
        return [
            f"{index}/{number}"
            for number, turn in enumerate(conversations[index]["conversation"])
            if turn["speaker"] == "user_agent"
            and turn["share_memory"]
            and item.lower() in turn["message"].lower()
        ]

    for index, conversation in enumerate(conversations):
        if conversation["operation"] != "add":
            continue
        item = conversation["operation_details"]["item"]
        first, text = frozenset(sharing(index, item)[:1]), f"How do I feel about {item}?"
        later = [
            at
            for at, other in enumerate(conversations)
            if at > index and item in map(other["operation_details"].get, ("item", "old_item"))
        ]
        operations = [conversations[at]["operation"] for at in later]
        if first and not later:
            yield Question(text, gold=first)
        elif first and operations in (["update"], ["delete"]):
            yield Question(text, old=first, new=frozenset(sharing(later[0], item)))


def _cases(*files: str) -> list[Json]:
    return [
        json.loads(line)
        for file in files
        for line in (CASES / f"{file}.jsonl").read_text("utf-8").splitlines()
    ]


def _history(cases: Sequence[Json], group: str | None = None) -> History:
    """Turn model-labelled cases into one history, with a scope for each world.

    The notes of a world's cases are shuffled together, each case's in its own order.
    """
    slots = [case for case in cases for _ in case["notes"]]
    random.Random(0).shuffle(slots)
    pending = {case["id"]: enumerate(case["notes"]) for case in cases}
    sources = {}
    for case in slots:
        number, text = next(pending[case["id"]])
        sources[f"{case['id']}/{number}"] = {"kind": "note", "scope": case["world"], "text": text}

    def named(case: Json, label: str) -> frozenset[str]:
        return frozenset(f"{case['id']}/{number}" for number in case.get(label, ()))

    questions = [
        Question(
            text,
            case["world"],
            old=named(case, "old"),
            new=named(case, "new"),
            gold=named(case, "gold"),
        )
        for case in cases
        for text in (case["question"], *case.get("other_questions", ()))
    ]
    return History(sources, questions, group)


def _young_memories(cases: Sequence[Json]) -> list[History]:
    """Split each world into scopes of a few notes, in which some changes have not happened yet.

    Every memory starts like this, and among so few notes any two look close.
    """
    chance, worlds = random.Random(0), defaultdict[str, list[Json]](list)
    for case in chance.sample(cases, len(cases)):
        scopes = worlds[case["world"]]
        joins = scopes and chance.random() < _JOINS_A_SCOPE
        young = case | {"world": scopes[-1]["world"] if joins else f"part-{len(scopes)}"}
        if "old" in case and chance.random() < _NOT_CHANGED_YET:
            young |= {"notes": [case["notes"][case["old"][0]]], "gold": [0], "old": [], "new": []}
        scopes.append(young)
    return [_history(some, group=world) for world, some in worlds.items()]


_PUBLIC: dict[str, Callable[[Any], list[History]]] = {
    "longmemeval-dev": _keyed,
    "beam-dev": _keyed,
    "factconsolidation-6k": _keyed,
    "memora-dev": _memora,
}
_OWN: dict[str, Callable[[], list[History]]] = {
    "ordinary-notes": lambda: [_history(_cases("ordinary"))],
    "young-ordinary-notes": lambda: _young_memories(_cases("ordinary")),
    "notes": lambda: [_history(_cases(*_STYLES))],
    "young-notes": lambda: _young_memories(_cases(*_STYLES)),
    "fresh-notes": lambda: [_history(_cases("fresh"))],
    "directory": lambda: [directory(*one) for one in enumerate((2 / 3, 2 / 3, 0.3, 0.3))],
}
NAMES = [*_PUBLIC, "locomo-dev", *_OWN]
