"""Fit the ranking's weights on the dev sets, and cross-validate them.

Every feature and every score comes from the product's own ranking. Pools are gathered once, under
the weights in force, so run it again after a large change.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import pools, sets
from benchmarks.fitting import Example, fit
from benchmarks.metrics import Answer, score
from benchmarks.pools import Gathered
from benchmarks.reporting import print_table, write_report
from benchmarks.server import scratch_server
from recollect.search import ranking
from recollect.search.query import Floats
from recollect.search.ranking import Pool
from recollect.search.weights import FILE, FITTED, Features, Weights

# What one question counts for, so that no set's style prevails by its size.
IMPORTANCE = {
    "hotpotqa-dev": 0.5,
    "hotpotqa-untitled": 0.5,
    "musique-dev": 2,
    "musique-steps": 1,
    "2wiki-dev": 1,
    "locomo-dev": 1,
}
FOLDS = 5
_COLUMNS = ["recall@1", "recall@2", "recall@5", "recall@10"]


class Case(NamedTuple):
    set: str
    fold: int
    gathered: Gathered


def in_folds(name: str, corpora: Sequence[Sequence[Gathered]]) -> Iterator[Case]:
    """A set of several corpora is split by corpus, and any other into runs of questions.

    Sets that were made from the same rows thus hold out about the same ones.
    """
    for number, corpus in enumerate(corpora):
        for at, one in enumerate(corpus):
            yield Case(name, number % FOLDS if len(corpora) > 1 else at * FOLDS // len(corpus), one)


def fitted(cases: Sequence[Case]) -> Weights:
    """Each stage builds on the scores of the one before. All start from zero."""
    weights = Weights(*(dict.fromkeys(stage, 0.0) for stage in FITTED))
    stages: dict[str, Callable[[Case, Weights], Example]] = {
        "match": _match,
        "context": _context,
        "chain": _chain,
    }
    for stage, example in stages.items():
        examples = [example(case, weights) for case in cases if case.gathered.direct.found]
        weights = weights._replace(**{stage: fit(examples, [*getattr(weights, stage)])})
    return weights


def _match(case: Case, weights: Weights) -> Example:
    pool = case.gathered.direct
    unfitted = ranking.match_scores(pool.found, weights)
    return _singly(case, pool, ranking.match_features(pool.found), unfitted)


def _context(case: Case, weights: Weights) -> Example:
    pool = case.gathered.direct
    match = ranking.match_scores(pool.found, weights)
    return _singly(case, pool, ranking.context_features(pool, match), match)


def _singly(case: Case, pool: Pool, features: Features, offset: Floats) -> Example:
    members = np.stack([np.arange(len(offset)), np.full(len(offset), -1)])
    return Example(*_labels(case, pool), features, offset, {}, members)


def _chain(case: Case, weights: Weights) -> Example:
    pool = case.gathered.whole
    own = ranking.own_scores(pool, weights)
    rows, pairs = ranking.pairs(pool, own)
    seed, partner = np.nonzero(pairs.allowed)
    first = np.array(rows)[seed]
    members = np.stack([first, np.where(partner == first, -1, partner)])
    groups = {name: values[pairs.allowed] for name, values in pairs.features.items()}
    return Example(*_labels(case, pool), {"own": own}, np.zeros(len(own)), groups, members)


def _labels(case: Case, pool: Pool) -> tuple[NDArray[np.bool_], float]:
    gold, names = case.gathered.gold, case.gathered.names
    marks = np.array([names[one.source] in gold for one in pool.found])
    return marks, IMPORTANCE[case.set] / len(gold)


def scores(ranked_by: Sequence[tuple[Case, Weights]]) -> Mapping[str, Mapping[str, float]]:
    answers = defaultdict(list)
    for case, weights in ranked_by:
        best = ranking.diverse(ranking.rank(case.gathered.whole, weights))[: pools.LIMIT]
        returned = [case.gathered.names[one.match.source] for one in best]
        answers[case.set].append(Answer(case.gathered.gold, returned, 0, 0))
    scored = {name: score(some) for name, some in answers.items()}
    return {name: {key: one[key] for key in _COLUMNS} for name, one in scored.items()}


def report(cases: Sequence[Case], out: Path) -> Weights:
    without = [fitted([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]
    weights = fitted(cases)
    tables = {
        "held out": scores([(case, without[case.fold]) for case in cases]),
        "fitted on all": scores([(case, weights) for case in cases]),
    }
    for name, table in tables.items():
        print_table(name, table, _COLUMNS)
    write_report(out, {"folds": FOLDS, **tables, "weights": weights._asdict()})
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the sets")
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--out", type=Path, default=Path("reports/fit"))
    arguments = parser.parse_args()
    try:
        loaded = {name: sets.load(name, arguments.data) for name in IMPORTANCE}
    except sets.DataError as error:
        sys.exit(f"error: {error}")
    cases: list[Case] = []
    with scratch_server("networkx") as server, pools.runtime_beside(server) as runtime:
        for name, corpora in loaded.items():
            print(f"Gathering {name}", file=sys.stderr)
            cases += in_folds(name, [pools.gather(runtime, server.brain(), one) for one in corpora])
    weights = report(cases, arguments.out)
    if arguments.write:
        Path(str(FILE)).write_text(json.dumps(weights._asdict(), indent=2) + "\n")


if __name__ == "__main__":
    main()
