"""Finding the weights under which gold passages outrank the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recollect.search.query import Floats
from recollect.search.weights import Features

_RIDGE = 1e-4
# Bounds the pull of a gold passage that no weights could raise.
_HOPELESS = 0.02
_STEPS, _LONGEST_STEP, _SETTLED = 200, 2.0, 1e-6


@dataclass(frozen=True)
class Example:
    """One question. A passage's odds are the sum of its groups' odds, times its own."""

    gold: NDArray[np.intp]
    """For each passage, the number of the evidence that it is part of, from 1, or else 0."""
    importance: float
    own: Features
    offset: Floats
    """Log odds of each passage that no weight changes."""
    groups: Features
    members: NDArray[np.intp]
    """Two rows, with the places of each group's passages. The second is -1 in a group of one."""


def fit(examples: Sequence[Example], names: Sequence[str]) -> dict[str, float]:
    loss = _Loss(examples, names)
    weights = _minimise(loss, np.zeros(len(names))) / loss.scales
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


class _Loss:
    """How unlikely each piece of evidence is to be drawn ahead of all wrong passages."""

    def __init__(self, examples: Sequence[Example], names: Sequence[str]) -> None:
        sizes = [len(one.gold) for one in examples]
        starts, self._size = np.cumsum([0, *sizes[:-1]]), sum(sizes)
        self._question = np.repeat(np.arange(len(examples)), sizes)
        numbers = np.concatenate([one.gold for one in examples])
        self._gold = numbers > 0
        pieces, self._piece = np.unique(
            np.stack([self._question, numbers])[:, self._gold], axis=1, return_inverse=True
        )
        self._asked_in = pieces[0]
        importance = np.array([one.importance for one in examples])
        self._pull = (importance / importance.sum())[self._asked_in]
        self._offset = np.concatenate([one.offset for one in examples])
        self._own = np.concatenate([_table(one.own, names, len(one.gold)) for one in examples])
        self._groups = np.concatenate(
            [_table(one.groups, names, one.members.shape[1]) for one in examples]
        )
        # Features that are themselves scores would otherwise dwarf the shares.
        largest = np.maximum(np.abs(self._own).max(axis=0), np.abs(self._groups).max(axis=0))
        self.scales = np.maximum(largest / 2, 1)
        self._own /= self.scales
        self._groups /= self.scales
        placed = zip(examples, starts, strict=True)
        self._members = np.hstack(
            [np.where(one.members < 0, self._size, one.members + at) for one, at in placed]
        )

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """With its gradient."""
        narrow = weights.astype(np.float32)
        of_group = _odds(self._groups @ narrow)
        summed = sum(np.bincount(row, of_group, self._size + 1) for row in self._members)
        of_groups = np.asarray(summed)[:-1]
        odds = of_groups * _odds(self._own @ narrow + self._offset)
        right = np.bincount(self._piece, odds[self._gold])
        field = right + np.bincount(self._question, odds * ~self._gold)[self._asked_in]
        chance = right / field
        loss = _RIDGE * weights @ weights - self._pull @ np.log(chance + _HOPELESS)

        pull = self._pull * chance / (chance + _HOPELESS)
        push = np.bincount(self._asked_in, pull / field, self._question[-1] + 1)
        slope = odds * push[self._question]
        slope[self._gold] = -odds[self._gold] * (pull * (1 - chance) / right)[self._piece]
        group_slope = of_group * np.append(slope / of_groups, 0)[self._members].sum(axis=0)
        gradient = slope.astype(np.float32) @ self._own
        gradient += group_slope.astype(np.float32) @ self._groups
        return float(loss), gradient + 2 * _RIDGE * weights


def _table(features: Features, names: Sequence[str], rows: int) -> NDArray[np.float32]:
    return np.stack([features.get(name, np.zeros(rows)) for name in names], 1, dtype=np.float32)


def _odds(scores: NDArray[np.floating]) -> Floats:
    return np.asarray(np.exp(scores.astype(np.float64).clip(-150, 150)))


def _minimise(loss: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """BFGS, halving each step until it descends."""
    identity = np.eye(len(point))
    inverse, (height, gradient) = identity, loss(point)
    for number in range(_STEPS):
        step = -inverse @ gradient
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        while (tried := loss(point + step))[0] > height and np.abs(step).max() > _SETTLED:
            step /= 2
        gain, change = height - tried[0], tried[1] - gradient
        point, (height, gradient) = point + step, tried
        if gain < _SETTLED and number > len(point) // 2:
            break
        if (curvature := step @ change) > 0:
            inverse = inverse if number else identity * curvature / (change @ change)
            turn = identity - np.outer(step, change) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature
    return point
