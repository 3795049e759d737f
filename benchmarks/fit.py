"""Fit the ranking's weights on the dev sets, and cross-validate them.

Every feature and every score comes from the product's own stages. Candidates are gathered once,
under the weights in force, so run it again after a large change.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks import pools, sets
from benchmarks.fit_stages import IMPORTANCE, NEEDS_A_CHAIN, Case, fitted, with_fitted_steps
from benchmarks.metrics import Answer, score
from benchmarks.pools import Asker, Loaded
from benchmarks.reporting import print_table, write_report
from recollect.search.weights import FILE, FITTED, Weights
from recollect.services.recall.service import retrieve

FOLDS = 5
_COLUMNS = ["recall@1", "recall@2", "recall@5", "recall@10"]


def in_folds(name: str, corpora: Sequence[Loaded]) -> Iterator[Case]:
    """Split a set of several corpora by corpus, and any other into runs of questions.

    Sets that were made from the same rows thus hold out about the same ones.
    """
    for number, loaded in enumerate(corpora):
        questions = loaded.corpus.questions
        for at, one in enumerate(questions):
            fold = number % FOLDS if len(corpora) > 1 else at * FOLDS // len(questions)
            yield Case(name, fold, loaded, one)


def fit_all(ask: Asker, cases: Sequence[Case]) -> Weights:
    """Gather the cases and fit every part, which leaves the new weights in force."""
    for case in cases:
        case.gather(ask)
    pools.put_in_force(weights := fitted(cases, FITTED))
    for case in (one for one in cases if one.set in NEEDS_A_CHAIN):
        case.gather_steps(ask)
    pools.put_in_force(weights := with_fitted_steps(cases, weights))
    return weights


def held_out(
    ask: Asker, cases: Sequence[Case], weights: Weights
) -> Mapping[str, Mapping[str, float]]:
    """Score whole recalls of each fold, under weights that were fitted on the others."""
    answers = defaultdict(list)
    for fold in range(FOLDS):
        others = [case for case in cases if case.fold != fold]
        pools.put_in_force(with_fitted_steps(others, fitted(others, weights)))
        for case in (one for one in cases if one.fold == fold):
            items = retrieve(ask(case.loaded, case.question), pools.LIMIT).items
            returned = [case.loaded.names[item.source_id.bytes] for item in items]
            answers[case.set].append(Answer(case.question.gold, returned, 0, 0))
    scored = {name: score(some) for name, some in answers.items()}
    return {name: {key: one[key] for key in _COLUMNS} for name, one in scored.items()}


def write_weights(weights: Weights) -> None:
    """Replace the product's weights."""
    Path(str(FILE)).write_text(json.dumps(weights._asdict(), indent=2) + "\n")


def arguments_of(name: str, description: str | None) -> argparse.Namespace:
    """Parse the arguments of a command that fits weights."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{name}", description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the sets")
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    parser.add_argument("--home", type=Path, help="keep the indexed sets here for the next run")
    parser.add_argument("--out", type=Path, default=Path("reports", name))
    return parser.parse_args()


def main() -> None:
    arguments = arguments_of("fit", __doc__)
    try:
        corpora = {name: sets.load(name, arguments.data) for name in IMPORTANCE}
    except sets.DataError as error:
        sys.exit(f"error: {error}")
    cases: list[Case] = []
    with pools.kept_or_scratch(arguments.home) as server:
        for name, some in corpora.items():
            print(f"Writing {name}", file=sys.stderr)
            cases += in_folds(name, [pools.load(server, one) for one in some])
        with pools.asking(server) as ask:
            weights = fit_all(ask, cases)
            table = held_out(ask, cases, weights)
    print_table("held out", table, _COLUMNS)
    write_report(arguments.out, {"folds": FOLDS, "held out": table, "weights": weights._asdict()})
    if arguments.write:
        write_weights(weights)


if __name__ == "__main__":
    main()
