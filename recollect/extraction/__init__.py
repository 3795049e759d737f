"""From text to claims. These names are public, for packages that supply an extractor."""

from recollect.extraction.claims import Cardinality, Contradiction, Cue, ExtractedClaim, Passage
from recollect.extraction.comparison import Comparison
from recollect.extraction.extractor import Extractor

__all__ = [
    "Cardinality",
    "Comparison",
    "Contradiction",
    "Cue",
    "ExtractedClaim",
    "Extractor",
    "Passage",
]
