"""Putting another model's cosines on the default model's scale.

Models differ in what they call unrelated: about 0 for some, and 0.7 for others. A few sample pairs
show where a model puts unrelated and related texts, and a line maps both to the default's.
"""

from dataclasses import replace

import numpy as np

from recollect.embedding.space import Embedder, Space

_SAMPLES = {
    "When does the bakery open?": "Fresh bread is sold from six in the morning, except on Sundays.",
    "How do I reset my password?": "Follow the link on the sign-in page to choose a new one.",
    "Which river runs through Cairo?": "The Nile flows north through Egypt's capital to the sea.",
    "Why did the deployment fail?": "The release was rolled back after a migration timed out.",
    "What is she allergic to?": "Noor gets a rash from shellfish and avoids prawns and crab.",
    "Who composed the symphony?": "Sibelius finished his fifth work for orchestra in 1915.",
    "How much is the rent?": "Tenants pay 900 euros a month for the flat, heating included.",
    "Who won the match?": "The visitors scored twice in extra time and took the cup.",
    "How do plants make food?": "Leaves use sunlight to turn water and carbon dioxide into sugar.",
    "When is the car due for service?": "The garage will change the oil and brakes in March.",
    "What did the court decide?": "The judges dismissed the appeal and upheld the fine.",
    "What should I pack for the hike?": "Take boots, a rain jacket and a map up the mountain.",
}
# A model that tells related from unrelated by less than this cannot be measured on so few pairs.
_LEAST_GAP = 0.02


def calibrated(space: Space, embedder: Embedder, default: Embedder) -> Space:
    """The space with its width and its line."""
    (low, high, width), (usual_low, usual_high, _) = _levels(embedder), _levels(default)
    space = replace(space, width=width)
    if high - low < _LEAST_GAP:
        return space
    slope = (usual_high - usual_low) / (high - low)
    return replace(space, slope=slope, intercept=usual_low - slope * low)


def _levels(embedder: Embedder) -> tuple[float, float, int]:
    """The mean cosine of unrelated pairs and of related ones, and the vectors' width."""
    questions = np.array([one.vector for one in embedder.embed_all([*_SAMPLES], "query")])
    answers = np.array([one.vector for one in embedder.embed_all([*_SAMPLES.values()], "passage")])
    cosines, related = questions @ answers.T, np.eye(len(_SAMPLES), dtype=bool)
    return float(cosines[~related].mean()), float(cosines[related].mean()), answers.shape[1]
