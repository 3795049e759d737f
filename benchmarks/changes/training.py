"""Fitting the two parts of a change model to labelled pairs, by gradient descent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search.changes.model import Network
from recollect.search.query import Floats

Narrow = NDArray[np.float32]

# Several small networks from different starts are averaged, which is steadier than one large one.
_STARTS, _UNITS = 3, 10
_STEPS, _RATE = 150, 0.02
_HIDDEN_RIDGE, _DIRECT_RIDGE, _SHORTLIST_RIDGE = 6e-3, 4e-3, 1e-3
# Added to each feature's deviation, so that a rare one cannot get a huge weight.
_LEAST_SPREAD = 0.15


class Labelled(NamedTuple):
    """A row of features for each pair, whether it is a change, and what it counts for."""

    names: Sequence[str]
    table: Narrow
    labels: Narrow
    importance: Narrow


def fit_shortlist(pairs: Labelled) -> dict[str, float]:
    """Return the weights of a logistic regression, with its constant as `bias`."""
    fitted = _descend(pairs, units=0, seed=0, direct_ridge=_SHORTLIST_RIDGE)
    weights = [*fitted.inputs[:, 0], fitted.biases[0]]
    return {
        name: round(float(w), 3) for name, w in zip([*pairs.names, "bias"], weights, strict=True)
    }


def fit_network(pairs: Labelled) -> Network:
    """Return one network whose log odds are the mean of several that were fitted apart."""
    each = [_descend(pairs, _UNITS, seed, _DIRECT_RIDGE) for seed in range(_STARTS)]

    def joined(parts: list[Floats]) -> Floats:
        direct = np.mean([part[..., :1] for part in parts], axis=0)
        return np.concatenate([direct, *(part[..., 1:] for part in parts)], axis=-1).round(3)

    inputs, biases = joined([one.inputs for one in each]), joined([one.biases for one in each])
    outputs = (np.concatenate([one.outputs for one in each]) / _STARTS).round(3)
    # The ridge leaves many units with nothing to do.
    used = np.abs(outputs) >= 0.01
    return Network(pairs.names, inputs[:, [True, *used]], biases[[True, *used]], outputs[used])


def _descend(pairs: Labelled, units: int, seed: int, direct_ridge: float) -> Network:
    """Minimise the weighted log loss with Adam, and fold the features' scaling into the weights."""
    mean, spread = pairs.table.mean(axis=0), pairs.table.std(axis=0) + _LEAST_SPREAD
    table = np.hstack([(pairs.table - mean) / spread, np.ones((len(pairs.table), 1), np.float32)])
    importance, chance = pairs.importance / pairs.importance.sum(), np.random.default_rng(seed)
    inputs = chance.normal(0, 0.05, (table.shape[1], 1 + units)).astype(np.float32)
    outputs = chance.normal(0, 0.1, units).astype(np.float32)
    inputs[-1, 0] = -3
    ridge = np.full(inputs.shape, _HIDDEN_RIDGE, np.float32)
    ridge[:, 0], ridge[-1] = direct_ridge, 0
    moments = [[np.zeros_like(part), np.zeros_like(part)] for part in (inputs, outputs)]
    for step in range(1, _STEPS + 1):
        summed = table @ inputs
        hidden = np.maximum(summed[:, 1:], 0)
        odds = (summed[:, 0] + hidden @ outputs).clip(-30, 30)
        error = (1 / (1 + np.exp(-odds)) - pairs.labels) * importance
        back = np.hstack([error[:, None], error[:, None] * outputs * (hidden > 0)])
        slopes = table.T @ back + ridge * inputs, hidden.T @ error + _HIDDEN_RIDGE * outputs
        rate = _RATE * min(1, 2 * (1 - step / _STEPS) + 0.02)
        for part, slope, (first, second) in zip((inputs, outputs), slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            part -= rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-6)
    scaled = (inputs[:-1] / spread[:, None]).astype(np.float64)
    return Network(pairs.names, scaled, inputs[-1] - mean @ scaled, outputs.astype(np.float64))
