"""Fit the chance that a passage is worth a reminder.

It is fitted on the made-up repositories, each alone and all in one Brain, and on public sets that
are asked their own questions and the others'. The scale is then set so that 0.5 leaves a fixed
share of the unrelated prompts without a reminder.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks import pools, sets
from benchmarks.agents import cases
from benchmarks.corpus import Corpus, Question
from benchmarks.fit import arguments_of, write_weights
from benchmarks.logistic import Observed, fit_signs
from benchmarks.pools import Loaded
from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server
from recollect.search.reminding import Signs, signs
from recollect.search.weights import FITTED
from recollect.services.brief.reminders import candidates, shortened

_PUBLIC = ("locomo-dev", "longmemeval-dev", "mtrag-dev", "aws-dev")
_ASKED, _FOLDS, _SHOWN = 100, 4, 3
_PROMPTS, _POOLED = "prompts", "prompts, in one Brain"
_QUIET = 0.92
_PUBLIC_IMPORTANCE, _IMPORTANCE = 0.25, 1.0


class Asked(NamedTuple):
    """A prompt for a Brain, with the sources that it is no mistake to give."""

    group: str
    fold: int
    loaded: Loaded
    question: Question
    also: frozenset[str] = frozenset()


_Seen = tuple[Asked, Sequence[tuple[str, Signs]]]


def prompts(server: Server) -> Iterator[Asked]:
    """Yield the prompts of the `dev` repositories. Each repository is one fold."""
    repositories = cases.load("dev")
    sources = [one for case in repositories for one in case.corpus.sources]
    names = [case.name + name for case in repositories for name in case.corpus.names]
    pooled = pools.load(server, Corpus(sources, names, []))
    for fold, case in enumerate(repositories):
        alone = pools.load(server, case.corpus)
        for question, also in zip(case.corpus.questions, case.also, strict=True):
            yield Asked(_PROMPTS, fold, alone, question, also)
            gold, also = (frozenset(case.name + n for n in some) for some in (question.gold, also))
            yield Asked(_POOLED, fold, pooled, replace(question, gold=gold), also)


def public(server: Server, data: Path) -> Iterator[Asked]:
    """Yield some of each set's own questions, and as many of the other sets'."""
    draw, corpora = random.Random(0), {name: sets.load(name, data) for name in _PUBLIC}
    for name, own in corpora.items():
        others = [q for n, some in corpora.items() if n != name for c in some for q in c.questions]
        for corpus in own:
            loaded, count = pools.load(server, corpus), _ASKED // len(own)
            asked = draw.sample(corpus.questions, min(count, len(corpus.questions)))
            asked += [Question(one.text, frozenset()) for one in draw.sample(others, count)]
            yield from (Asked(name, at % _FOLDS, loaded, one) for at, one in enumerate(asked))


def observe(ask: pools.Asker, one: Asked) -> _Seen:
    """Return the name and the signs of each candidate for a prompt."""
    indexes, query, _ = ask(one.loaded, replace(one.question, text=shortened(one.question.text)))
    linked = candidates(indexes, query)
    measured, found = signs(linked, indexes.progress.passages), linked.candidates.eligible
    return one, [(one.loaded.names[found[id_].source], held) for id_, held in measured.items()]


def fitted(seen: Sequence[_Seen]) -> dict[str, float]:
    """Return the weights, with their constant set by the unrelated prompts."""
    observed = [
        Observed(held, name in one.question.gold, _importance(one.group))
        for one, found in seen
        for name, held in found
        if name not in one.also
    ]
    weights = fit_signs(observed, [*observed[0].signs])
    unrelated = [found for one, found in seen if one.group == _PROMPTS and not one.question.gold]
    odds = sorted(
        max((_odds(held, weights) for _, held in some), default=-99) for some in unrelated
    )
    return weights | {"always": round(weights["always"] - odds[int(_QUIET * len(odds))], 2)}


def held_out(seen: Sequence[_Seen]) -> dict[str, dict[str, float]]:
    """Score each fold under weights that were fitted on the others."""
    results = defaultdict[str, defaultdict[str, list[bool]]](lambda: defaultdict(list))
    for fold in range(_FOLDS):
        weights = fitted([one for one in seen if one[0].fold != fold])
        for one, found in (one for one in seen if one[0].fold == fold):
            scored = sorted(((_odds(held, weights), name) for name, held in found), reverse=True)
            given = {name for odds, name in scored[:_SHOWN] if odds >= 0}
            if one.question.gold:
                results[one.group]["right"].append(bool(given & one.question.gold))
            else:
                results[one.group]["quiet"].append(not given)
    return {
        group: {measure: round(100 * fmean(some), 1) for measure, some in measures.items()}
        for group, measures in results.items()
    }


def _importance(group: str) -> float:
    return _PUBLIC_IMPORTANCE if group in _PUBLIC else _IMPORTANCE


def _odds(held: Signs, weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in held.items())


def main() -> None:
    arguments = arguments_of("agents.fit", __doc__)
    with pools.kept_or_scratch(arguments.home) as server:
        try:
            asked = [*prompts(server), *public(server, arguments.data)]
        except sets.DataError as error:
            sys.exit(f"error: {error}")
        with pools.asking(server) as ask:
            seen = [observe(ask, one) for one in asked]
    table, weights = held_out(seen), fitted(seen)
    print_table("held out", table, ["right", "quiet"])
    write_report(arguments.out, {"held out": table, "weights": weights})
    if arguments.write:
        write_weights(FITTED._replace(reminder=weights))


if __name__ == "__main__":
    main()
