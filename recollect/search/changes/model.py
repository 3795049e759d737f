"""The fitted models. `python -m benchmarks.changes.fit` writes the file that they are read from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple, Self

import numpy as np

from recollect.search.query import Floats


@dataclass(frozen=True)
class Network:
    """A logistic regression with one small hidden layer beside it.

    The hidden layer lets a feature count in some pairs only: that two numbers differ means a
    change when the question asks for one number, and nothing when it asks for a sum.
    """

    names: Sequence[str]
    inputs: Floats
    """A row for each feature: its direct weight, and then its weight in each hidden unit."""
    biases: Floats
    """In the same order as a row of `inputs`."""
    outputs: Floats
    """The weight of each hidden unit."""

    def chances(self, rows: Sequence[Mapping[str, float]]) -> Floats:
        """Return the probability for each row of features."""
        table = np.array([[row[name] for name in self.names] for row in rows], np.float64)
        summed = table.reshape(len(rows), len(self.names)) @ self.inputs + self.biases
        odds = summed[:, 0] + np.maximum(summed[:, 1:], 0) @ self.outputs
        # Rounded, so that the order of a sum cannot tip a pair over the threshold.
        return np.asarray(np.exp(-np.logaddexp(0, -odds)).round(6))

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        inputs, biases, outputs = (stored[part] for part in ("inputs", "biases", "outputs"))
        return cls([*inputs], np.array([*inputs.values()]), np.array(biases), np.array(outputs))


class ChangeModel(NamedTuple):
    """What is fitted for one use."""

    shortlist: Mapping[str, float]
    """The weights that choose the pairs worth reading, in log odds, with the constant as `bias`."""
    network: Network
    threshold: float
    """The least probability at which a pair counts as a change."""

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["shortlist"], Network.load(stored["network"]), stored["threshold"])


FILE = files("recollect.search.changes") / "weights.json"
_STORED = json.loads(FILE.read_text("utf-8"))
AT_RECALL = ChangeModel.load(_STORED["recall"])
"""For two passages that were found for a question."""
FOR_DRAFTS = ChangeModel.load(_STORED["draft"])
"""For a new note and a passage that was found with that note as the question."""
