"""The sets that list their sources, and name gold evidence by a source's key.

AWS manuals: siagholami/aws-documentation, CC BY 4.0. MTRAG-UN: IBM, Apache-2.0. MuSiQue: Trivedi
et al. 2022, CC BY 4.0. LongMemEval: Wu et al. 2025, MIT.
"""

import random
import re
from dataclasses import replace

from benchmarks.corpus import Corpus, Question
from recollect.client.endpoint import Json
from recollect.text.words import terms

_LEANS_ON_TURNS = re.compile(
    r"\b(?:its?|they|them|their|that|this|these|those|he|she|his|her|him|meant?|else)\b", re.I
)
_LEAST_TERMS = 3


def answerable(data: Json) -> list[Corpus]:
    """Return the questions that have gold evidence, each asked by itself."""
    (corpus,) = in_conversation(data)
    return [replace(corpus, questions=[replace(one, before=()) for one in corpus.questions])]


def in_conversation(data: Json) -> list[Corpus]:
    """Return the questions that have gold evidence, each after the turns that came before it."""
    return [_corpus(data, [one for one in data["questions"] if one.get("gold")])]


def after_another_subject(data: Json) -> list[Corpus]:
    """Return the questions that seem to stand alone, each after another's conversation."""
    (corpus,), chance = in_conversation(data), random.Random(0)
    questions = []
    for one in corpus.questions:
        if not _LEANS_ON_TURNS.search(one.text) and len(terms(one.text)) >= _LEAST_TERMS:
            others = [other for other in corpus.questions if other.before and other != one]
            questions += [replace(one, before=other.before) for other in chance.sample(others, 2)]
    return [replace(corpus, questions=questions)]


def unanswerable(data: Json) -> list[Corpus]:
    """Return the questions that no source answers, each after the turns that came before it."""
    return [_corpus(data, [one for one in data["questions"] if one.get("gold") == []])]


def _corpus(data: Json, asked: list[Json]) -> Corpus:
    questions = [
        Question(one["question"], frozenset(one["gold"]), tuple(one.get("before", ())))
        for one in asked
    ]
    return Corpus(data["sources"], [one["key"] for one in data["sources"]], questions)
