"""Logistic regression over a few named signs, by Newton's method."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_RIDGE, _STEPS = 3e-4, 25


class Observed(NamedTuple):
    """The signs of one case, whether it is a positive one, and what it counts for."""

    signs: Mapping[str, float]
    label: bool
    importance: float = 1


def fit_signs(cases: Sequence[Observed], names: Sequence[str]) -> dict[str, float]:
    """Return the weights under which the signs give the log odds of the label."""
    table = np.array([[one.signs[name] for name in names] for one in cases], np.float64)
    labels, importance = np.array([one[1:] for one in cases], np.float64).T
    importance /= importance.sum()
    weights, ridge = np.zeros(len(names)), _RIDGE * np.array([name != "always" for name in names])
    for _ in range(_STEPS):
        chance = 0.5 + np.tanh(table @ weights / 2) / 2
        slope = table.T @ (importance * (chance - labels)) + ridge * weights
        curvature = (table.T * importance * chance * (1 - chance)) @ table + np.diag(ridge + 1e-9)
        weights -= np.linalg.solve(curvature, slope)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
