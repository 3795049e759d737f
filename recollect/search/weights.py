"""The fitted weights.

`benchmarks.fit`, `benchmarks.confidence` and `benchmarks.agents.fit` write the file that has them.
"""

import json
import math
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
    multihop: Mapping[str, float]
    """Of the signs that a question needs a chain."""
    step: Mapping[str, float]
    follow_up: Mapping[str, float]
    """Of the signs that a question follows on from the turns before it."""
    earlier: Mapping[str, float]
    """Of what those turns then lend to a passage."""
    answerable: Mapping[str, float]
    """Of the signs that a Brain holds anything on a question. The next two serve fewer routes."""
    answerable_by_words: Mapping[str, float]
    answerable_by_meaning: Mapping[str, float]
    reminder: Mapping[str, float]
    """Of the signs that a passage matters to a prompt which did not ask for it."""


FILE = files("recollect.search") / "weights.json"
FITTED = Weights(**json.loads(FILE.read_text("utf-8")))


def weigh(features: Features, weights: Mapping[str, float]) -> Floats:
    """Return the weighted sum of some features."""
    first, *rest = (weights[name] * values for name, values in features.items())
    return sum(rest, first)


def chance(signs: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """Return the probability that a weighted sum of signs stands for."""
    return (
        0.5 + math.tanh(math.fsum(weights[name] * value for name, value in signs.items()) / 2) / 2
    )
