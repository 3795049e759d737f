"""The fitted weights. `python -m benchmarks.fit` writes the file that they are read from."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

from recollect.search.query import Floats

Features = dict[str, Floats]
"""By name, each with one value for every passage or every pair."""


class Weights(NamedTuple):
    """The weight of each feature, by part of the score. A weighted sum is in log odds."""

    match: Mapping[str, float]
    context: Mapping[str, float]
    chain: Mapping[str, float]


FILE = files("recollect.search") / "weights.json"
FITTED = Weights(**json.loads(FILE.read_text("utf-8")))


def weigh(features: Features, weights: Mapping[str, float]) -> Floats:
    """Return the weighted sum of some features."""
    first, *rest = (weights[name] * values for name, values in features.items())
    return sum(rest, first)
