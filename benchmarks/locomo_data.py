"""LoCoMo (Maharana et al. 2024): long conversations, each a corpus of turns."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from benchmarks.corpus import Corpus, Question
from recollect.client.endpoint import Json

# The fifth category asks about things that were never said.
_SCORED = (1, 2, 3, 4)


def conversations(rows: list[Json]) -> list[Corpus]:
    return [_corpus(row) for row in rows]


def _corpus(row: Json) -> Corpus:
    turns = dict(_turns(row["conversation"]))
    questions = [
        Question(one["question"], gold)
        for one in row["qa"]
        if one["category"] in _SCORED and (gold := frozenset(turns.keys() & _evidence(one)))
    ]
    return Corpus([*turns.values()], [*turns], questions)


def _evidence(question: Json) -> list[str]:
    """One entry may hold several ids."""
    return re.findall(r"D\d+:\d+", " ".join(question["evidence"]))


def _turns(conversation: Json) -> Iterator[tuple[str, Json]]:
    for part, turns in conversation.items():
        if not isinstance(turns, list):
            continue
        written = conversation[f"{part}_date_time"]
        moment = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in turns:
            source = {
                "kind": "turn",
                "text": " ".join(filter(None, [turn["text"], turn.get("blip_caption")])),
                "author": turn["speaker"],
                "thread": part,
                "occurred_at": moment.isoformat(),
            }
            yield turn["dia_id"], source
