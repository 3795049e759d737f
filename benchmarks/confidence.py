"""Fit `confidence`, and measure it on questions that a Brain can answer and on ones that it cannot.

A Brain is asked its own set's questions, and as many of the other sets'. Small memories and bare
keywords are cut from the same sets, so that the scale holds for them too.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks import keyed_data, pools, sets
from benchmarks.changes import sets as histories
from benchmarks.corpus import Corpus, Question
from benchmarks.fit import FOLDS, arguments_of, write_weights
from benchmarks.logistic import Observed, fit_signs
from benchmarks.pools import Asker, Loaded
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server
from recollect.models.recall import CONFIDENT, ROUTES, Route
from recollect.search import confidence
from recollect.search.weights import FITTED, Weights, chance
from recollect.services.recall.service import best_passages
from recollect.text.words import words

_SETS = (
    *("hotpotqa-dev", "musique-dev", "musique-hard-dev", "2wiki-dev", "locomo-dev"),
    *("longmemeval-dev", "mtrag-dev", "mtrag-conversation", "aws-dev"),
)
_LANES: dict[str, Sequence[Route]] = {
    "answerable": ROUTES,
    "answerable_by_words": ("exact", "lexical", "graph"),
    "answerable_by_meaning": ("exact", "semantic", "graph"),
}
_MOST_ASKED, _KEYWORDS = 200, 30
# The sizes of the small memories, in sources, and how many questions each has the evidence for.
_SMALL = ((2, 1), (3, 1), (4, 1), (6, 2), (10, 3), (15, 4), (30, 6), (80, 10))
_SMALL_FROM = ("musique-steps", "locomo-dev", "longmemeval-dev", "mtrag-dev", "2wiki-dev")
# The lanes with fewer routes are fitted on every so many questions.
_FEWER = 3


class Asked(NamedTuple):
    """A question put to a Brain. It has gold evidence only if that Brain holds the answer."""

    group: str
    loaded: Loaded
    question: Question


def questions(server: Server, data: Path) -> list[Asked]:
    """Write the sets, and return what each Brain is to be asked."""
    draw = random.Random(0)
    corpora = {name: sets.load(name, data) for name in {*_SETS, *_SMALL_FROM}}
    asked = []
    for name in _SETS:
        family = name.partition("-")[0]
        others = [other for other in _SETS if not other.startswith(family)]
        for corpus in corpora[name]:
            loaded, count = pools.load(server, corpus), _MOST_ASKED // len(corpora[name])
            own = draw.sample(corpus.questions, min(count, len(corpus.questions)))
            foreign = [_unanswered(_any(corpora[draw.choice(others)], draw)) for _ in range(count)]
            asked += [Asked(name, loaded, one) for one in (*own, *foreign)]
            short = _keywords(corpus, own, foreign, _KEYWORDS // len(corpora[name]))
            asked += [Asked("keywords", loaded, one) for one in short]
    small = [_small_memories(corpora[name], corpora, draw) for name in _SMALL_FROM]
    for group, corpus in (*(("small", one) for one in small), ("notes", _notes(draw))):
        loaded = pools.load(server, corpus)
        asked += [Asked(group, loaded, one) for one in corpus.questions]
    return asked


def _any(corpora: Sequence[Corpus], draw: random.Random) -> Question:
    return draw.choice(draw.choice(corpora).questions)


def _unanswered(question: Question, scope: str | None = None) -> Question:
    return replace(question, gold=frozenset(), scope=scope)


def _keywords(
    corpus: Corpus, own: Sequence[Question], foreign: Sequence[Question], count: int
) -> Iterator[Question]:
    """Cut questions down to their longest words. A Brain's own keep words of their evidence."""
    texts = dict(zip(corpus.names, (one["text"] for one in corpus.sources), strict=True))
    for number, question in enumerate([*own[:count], *foreign[:count]]):
        evidence = texts[min(question.gold)] if question.gold else question.text
        held = {
            word.text for word in words(question.text) if word.text in evidence and not word.stop
        }
        longest = sorted(held, key=lambda word: (-len(word), word))[: 2 + number % 2]
        if longest[1:]:
            yield Question(" ".join(longest), question.gold)


def _small_memories(
    corpora: Sequence[Corpus], every: Mapping[str, Sequence[Corpus]], draw: random.Random
) -> Corpus:
    """Cut scopes of a few sources from a set. Each is also asked the questions of other sets."""
    sources, names, asked = [], [], []
    others = [one for name, one in sorted(every.items()) if one is not corpora]
    for number, (size, answered) in enumerate(_SMALL * 3):
        corpus, scope = draw.choice(corpora), f"part-{number}"
        own = draw.sample(corpus.questions, answered)
        kept = {name for one in own for name in one.gold}
        kept |= {*draw.sample(corpus.names, max(size - len(kept), 0))}
        for name, source in zip(corpus.names, corpus.sources, strict=True):
            if name in kept:
                names.append(name)
                sources.append(source | {"scope": scope})
        asked += [replace(one, scope=scope) for one in own]
        asked += [_unanswered(_any(draw.choice(others), draw), scope) for _ in own]
    return Corpus(sources, names, asked)


def _notes(draw: random.Random) -> Corpus:
    """Return young memories of model-written notes, each asked its own questions and another's."""
    sources, names, asked = [], list[str](), []
    worlds = histories.load("young-ordinary-notes", None)
    for world in worlds:
        others = [one for other in worlds if other is not world for one in other.questions]
        names += world.sources
        sources += [s | {"scope": f"{world.group}/{s['scope']}"} for s in world.sources.values()]
        for one in world.questions:
            scope = f"{world.group}/{one.scope}"
            asked.append(Question(one.text, one.gold | one.new, scope=scope))
            asked.append(Question(draw.choice(others).text, frozenset(), scope=scope))
    return Corpus(sources, names, asked)


def observe(ask: Asker, one: Asked, routes: Sequence[Route]) -> Mapping[str, float] | None:
    """Return the signs of one recall, or None if it finds nothing."""
    prepared = ask(one.loaded, one.question, routes)
    linked, best, *_ = best_passages(prepared, pools.LIMIT)
    passages = prepared.indexes.progress.passages
    return confidence.signs(linked.candidates, best, passages) if best else None


_Seen = Sequence[tuple[Asked, Mapping[str, float] | None]]


def fitted(seen: _Seen, names: Sequence[str]) -> dict[str, float]:
    """Fit one lane. A group's own questions count as much in all as the others that it is asked."""
    counts: dict[tuple[str, bool], int] = defaultdict(int)
    for one, _ in seen:
        counts[one.group, bool(one.question.gold)] += 1
    cases = []
    for one, signs in seen:
        if signs:
            is_own = bool(one.question.gold)
            cases.append(Observed(signs, is_own, 1 / counts[one.group, is_own]))
    return fit_signs(cases, names)


def held_out(seen: _Seen, names: Sequence[str]) -> dict[str, dict[str, float]]:
    """Score each group under weights that were fitted on all the other questions' folds."""
    confident = defaultdict(list)
    for fold in range(FOLDS):
        weights = fitted([one for at, one in enumerate(seen) if at % FOLDS != fold], names)
        for one, signs in seen[fold::FOLDS]:
            odds = chance({name: signs[name] for name in names}, weights) if signs else 0
            confident[one.group, bool(one.question.gold)].append(odds >= CONFIDENT)
    return _table(confident)


def through_http(asked: Sequence[Asked]) -> dict[str, dict[str, float]]:
    """Score each group by the server's answers, under the weights that it was started with."""
    confident = defaultdict(list)
    for group, loaded, question in asked:
        scopes = [question.scope] if question.scope else None
        found = loaded.brain.recall(question.text, scopes=scopes, conversation=question.before)
        is_sure = any(item["confidence"] >= CONFIDENT for item in found["items"])
        confident[group, bool(question.gold)].append(is_sure)
    return _table(confident)


def _table(confident: Mapping[tuple[str, bool], Sequence[bool]]) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = defaultdict(lambda: {"answerable": 0, "others": 0})
    for (group, is_own), some in confident.items():
        table[group]["answerable" if is_own else "others"] = round(100 * fmean(some), 1)
    return table


def fit_all(ask: Asker, asked: Sequence[Asked]) -> tuple[Weights, dict[str, dict[str, float]]]:
    """Return the weights of every lane, and the held-out scores of the default one."""
    weights, table = FITTED, dict[str, dict[str, float]]()
    for lane, routes in _LANES.items():
        some = asked if routes == ROUTES else asked[::_FEWER]
        seen, names = [(one, observe(ask, one, routes)) for one in some], [*getattr(FITTED, lane)]
        weights = weights._replace(**{lane: fitted(seen, names)})
        table = table or held_out(seen, names)
    return weights, table


def on_topic(server: Server, data: Path) -> list[Asked]:
    """Return MTRAG's unanswerable questions, which are on their Brain's subjects."""
    file, _ = sets.SETS["mtrag-dev"]
    (corpus,) = sets.read_file("mtrag-dev", data / file, keyed_data.unanswerable)
    loaded = pools.load(server, corpus)
    alone = [Asked("unanswerable", loaded, replace(q, before=())) for q in corpus.questions]
    return [*alone, *(Asked("unanswerable, with turns", loaded, q) for q in corpus.questions)]


def main() -> None:
    arguments = arguments_of("confidence", __doc__)
    with pools.kept_or_scratch(arguments.home) as server:
        try:
            asked, harder = questions(server, arguments.data), on_topic(server, arguments.data)
        except sets.DataError as error:
            sys.exit(f"error: {error}")
        served = through_http([*asked, *harder])
        with pools.asking(server) as ask:
            weights, table = fit_all(ask, asked)
    tables = {"in force, through HTTP": served, "refitted, held out": table}
    for name, one in tables.items():
        print_table(name, one, ["answerable", "others"])
    write_report(arguments.out, {"folds": FOLDS, **tables})
    if arguments.write:
        write_weights(weights)


if __name__ == "__main__":
    main()
