"""As many paragraphs as a benchmark needs, mixed from the sentences of a few thousand real ones."""

import random
from collections.abc import Iterator, Sequence

from benchmarks.corpus import Corpus, Question
from recollect.client.endpoint import Json
from recollect.text.sentences import sentences
from recollect.text.splitting import split


def paragraphs(corpus: Corpus, questions: Sequence[Question]) -> Iterator[Json]:
    """Yield the questions' own evidence, the other real paragraphs, then mixtures without end."""
    evidence, others = real_paragraphs(corpus, questions)
    yield from evidence
    yield from others
    yield from (source for source, _ in Mixer(others).mixtures(seed=0))


def real_paragraphs(corpus: Corpus, questions: Sequence[Question]) -> tuple[list[Json], list[Json]]:
    """Return the questions' evidence, and those of the other paragraphs that are one passage."""
    gold = {name for one in questions for name in one.gold}
    named = list(zip(corpus.names, corpus.sources, strict=True))
    others = [source for name, source in named if name not in gold and _is_one_passage(source)]
    return [source for name, source in named if name in gold], others


class Mixer:
    def __init__(self, real: Sequence[Json]) -> None:
        self.parts = [[one["text"][a:b] for a, b in sentences(one["text"])] for one in real]
        self._words = sorted({w for one in real for w in one["title"].split() if w.istitle()})

    def mixtures(self, seed: int) -> Iterator[tuple[Json, list[str]]]:
        """Yield sources of one passage each, with their sentences.

        A mixture has the length of a real paragraph, and sentences from several.
        """
        chance = random.Random(seed)
        while True:
            opening = chance.choice(self.parts)
            chosen = [opening[0], *(chance.choice(chance.choice(self.parts)) for _ in opening[1:])]
            title = " ".join(chance.sample(self._words, 3))
            if _is_one_passage(source := {"title": title, "text": " ".join(chosen)}):
                yield source, chosen


def _is_one_passage(source: Json) -> bool:
    return len(split(source["text"], title=source["title"])) == 1
