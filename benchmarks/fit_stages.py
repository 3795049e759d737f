"""What each part of the ranking is fitted on, as examples made by the product's own code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.corpus import Question
from benchmarks.fitting import Example, fit
from benchmarks.logistic import Observed, fit_signs
from benchmarks.pools import LIMIT, Asker, Loaded
from recollect.search import extending, follow_ups, ranking, steps
from recollect.search.fetching import fetch, fetch_following
from recollect.search.linking import link
from recollect.search.matches import Match
from recollect.search.query import Floats
from recollect.search.ranking import Pool
from recollect.search.steps import Step
from recollect.search.weights import Features, Weights

# What one question counts for, so that no set's style prevails by its size.
NEEDS_A_CHAIN = {
    "hotpotqa-dev": 0.7,
    "hotpotqa-untitled": 0.5,
    "musique-dev": 2,
    "musique-hard-dev": 2.5,
    "2wiki-dev": 1,
}
NEEDS_NONE = {
    "musique-steps": 1,
    "locomo-dev": 1,
    "longmemeval-dev": 0.5,
    "mtrag-dev": 1.5,
    "aws-dev": 4,
}
FOLLOWS_ON, CHANGES_SUBJECT = "mtrag-conversation", "mtrag-new-subject"
IMPORTANCE = NEEDS_A_CHAIN | NEEDS_NONE | {FOLLOWS_ON: 1, CHANGES_SUBJECT: 1}
# A passage is mostly ranked by itself where one is the answer, so chains count for less in that.
_CHAIN_SETS_ALONE = 0.25
# In log odds. A pair that trails the best by more has no bearing on the fit, and only slows it.
_OUT_OF_REACH = 18


@dataclass
class Case:
    """One question, with what a recall gathered for it."""

    set: str
    fold: int
    loaded: Loaded
    question: Question
    pool: Pool | None = None
    follow_up_signs: dict[str, float] | None = None
    steps: Sequence[Step] = ()

    def gather(self, ask: Asker) -> None:
        """Fetch and link the candidates. Any turns before the question are taken to matter."""
        indexes, query, joint = ask(self.loaded, self.question)
        found = fetch(indexes, query, LIMIT)
        if joint:
            found, hits = follow_ups.compare_searches(indexes, found, joint, LIMIT)
            self.follow_up_signs = follow_ups.signs(found)
            found = fetch_following(indexes, replace(found, follows=1), hits)
        self.pool = link(indexes, found, LIMIT).pool

    def gather_steps(self, ask: Asker) -> None:
        """Fetch what could follow the best pair, and the best three."""
        indexes, query, _ = ask(self.loaded, self.question)
        linked = link(indexes, fetch(indexes, query, LIMIT), LIMIT)
        ranked = ranking.rank(linked.pool)
        chain = extending.best_pair(ranked)
        linked, step = extending.next_step(indexes, linked, ranked, chain)
        self.steps = [step]
        ranked, third = extending.take(step, ranked)
        if third:
            _, step = extending.next_step(indexes, linked, ranked, [*chain, third.id])
            self.steps = [*self.steps, step]

    def labels(self, found: Sequence[Match], share: float = 1) -> tuple[NDArray[np.intp], float]:
        """Return the number of the evidence that each passage is part of, and the worth of one."""
        numbers = {name: number for number, name in enumerate(sorted(self.question.gold), 1)}
        marks = np.array([numbers.get(self.loaded.names[one.source], 0) for one in found])
        return marks, share * IMPORTANCE[self.set] / len(numbers)


def fitted(cases: Sequence[Case], weights: Weights) -> Weights:
    """Fit all but the steps. Each part starts from zero, and builds on those before it."""
    with_pools = [(case, case.pool) for case in cases if case.pool and case.pool.found]
    alone = [one for one in with_pools if one[0].set in NEEDS_A_CHAIN | NEEDS_NONE]
    stages: dict[str, tuple[Callable[[Case, Pool, Weights], Example], list[tuple[Case, Pool]]]] = {
        "match": (_match, alone),
        "context": (_context, alone),
        "earlier": (_earlier, [one for one in with_pools if one[0].set == FOLLOWS_ON]),
        "chain": (_chain, [one for one in alone if one[0].set in NEEDS_A_CHAIN]),
    }
    for stage, (example, chosen) in stages.items():
        examples = [example(case, pool, weights) for case, pool in chosen]
        weights = weights._replace(**{stage: fit(examples, [*getattr(weights, stage)])})
    needs = [_needs_a_chain(*one, weights) for one in with_pools if one[0].set != CHANGES_SUBJECT]
    follows = [
        Observed(case.follow_up_signs, case.set == FOLLOWS_ON)
        for case in cases
        if case.follow_up_signs
    ]
    return weights._replace(
        multihop=fit_signs(needs, [*weights.multihop]),
        follow_up=fit_signs(follows, [*weights.follow_up]),
    )


def with_fitted_steps(cases: Sequence[Case], weights: Weights) -> Weights:
    """Fit the steps, on the evidence that each question's chain so far lacks."""
    examples = []
    for case in cases:
        for step in case.steps:
            (marks, worth), kept = case.labels(step.found), step.allowed
            features = {name: values[kept] for name, values in steps.features(step)[0].items()}
            examples.append(_singly((marks[kept], worth), features, np.zeros(kept.sum())))
    return weights._replace(step=fit([one for one in examples if one.gold.any()], [*weights.step]))


def _match(case: Case, pool: Pool, weights: Weights) -> Example:
    unfitted = weights._replace(match=dict.fromkeys(weights.match, 0))
    offset = ranking.match_scores(pool.found, unfitted)
    return _singly(_labels_alone(case, pool), ranking.match_features(pool.found), offset)


def _context(case: Case, pool: Pool, weights: Weights) -> Example:
    match = ranking.match_scores(pool.found, weights)
    offset = match + ranking.unfitted_scores(pool)
    return _singly(_labels_alone(case, pool), ranking.context_features(pool, match), offset)


def _earlier(case: Case, pool: Pool, weights: Weights) -> Example:
    own = ranking.own_scores(pool, weights._replace(earlier=dict.fromkeys(weights.earlier, 0)))
    return _singly(case.labels(pool.found), ranking.earlier_features(pool.found), own)


def _chain(case: Case, pool: Pool, weights: Weights) -> Example:
    own = ranking.own_scores(pool, weights)
    rows, pairs = ranking.pairs(pool, own)
    scores = ranking.pair_scores(pairs, weights)
    near = pairs.allowed & (scores > scores.max() - _OUT_OF_REACH)
    # Each passage keeps its best pair, so that it has some odds.
    near[scores.argmax(axis=0), range(len(own))] = True
    seed, partner = np.nonzero(near)
    first = np.array(rows)[seed]
    members = np.stack([first, np.where(partner == first, -1, partner)])
    groups = {name: values[near] for name, values in pairs.features.items()}
    return Example(*case.labels(pool.found), {"own": own}, np.zeros(len(own)), groups, members)


def _needs_a_chain(case: Case, pool: Pool, weights: Weights) -> Observed:
    own = ranking.own_scores(pool, weights)
    _, pairs = ranking.pairs(pool, own)
    signs = ranking.multihop_signs(pool, own, pairs, ranking.pair_scores(pairs, weights))
    return Observed(signs, case.set in NEEDS_A_CHAIN, IMPORTANCE[case.set])


def _labels_alone(case: Case, pool: Pool) -> tuple[NDArray[np.intp], float]:
    return case.labels(pool.found, _CHAIN_SETS_ALONE if case.set in NEEDS_A_CHAIN else 1)


def _singly(labels: tuple[NDArray[np.intp], float], features: Features, offset: Floats) -> Example:
    members = np.stack([np.arange(len(offset)), np.full(len(offset), -1)])
    return Example(*labels, features, offset, {}, members)
