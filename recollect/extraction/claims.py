"""The values that an extractor takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from recollect.models.extraction import Cardinality as Cardinality
from recollect.models.extraction import Cue as Cue
from recollect.models.extraction import ExtractedClaim as ExtractedClaim

Similarity = Callable[[str, str], float]
"""Says how alike two texts are in meaning, as a cosine."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a source. `heading` is the path of headings above it, joined by " › "."""

    text: str
    heading: str
    speaker: str
    said_at: datetime


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Why an earlier and a later claim cannot both hold: "replaced", "reversed" or "ended"."""

    reason: str
    sure: bool = True
    widened_from: tuple[str, ...] = ()
    """The earlier claim's attribute, if the later one names it in fewer words."""
    closes_period: bool = False
    """Whether the later claim says the same, and adds the date on which it ended."""
    names_section: bool = False
    """Whether the later claim names the section that the earlier one stands in."""


Conflict = Contradiction
