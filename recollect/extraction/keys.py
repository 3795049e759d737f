"""The keys by which any extractor's claims are found. Two are compared only if they share one."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from recollect.extraction.claims import ExtractedClaim
from recollect.text.names import name_key
from recollect.text.words import terms

_PROBE_TERMS = 3


class LookupKeys(NamedTuple):
    active: tuple[str, ...]
    """The keys through which a claim acts on earlier ones."""
    every: tuple[str, ...]
    """Those, and the keys by which it is only found."""


def lookup_keys(claim: ExtractedClaim) -> LookupKeys:
    """Return a claim's keys. Every claim is found by its subject and attribute."""
    shared = attribute_key(claim)
    active = claim.keys if claim.keys or claim.passive_keys else (shared,)
    return LookupKeys(active, tuple(dict.fromkeys((*active, *claim.passive_keys, shared))))


def attribute_key(claim: ExtractedClaim) -> str:
    """Return the key that claims share if they have one subject and attribute."""
    attribute = " ".join(terms(claim.attribute.replace("_", " ")))
    return f"{name_key(claim.subject)}|{attribute or name_key(claim.attribute)}"


def probes(claim: ExtractedClaim) -> Iterator[tuple[str, str]]:
    """Yield pairs of terms that a passage on the same subject would hold, or one term twice."""
    for phrase in (terms(claim.subject), terms(claim.value), *map(str.split, claim.mentions)):
        words = sorted([*dict.fromkeys(phrase)][:_PROBE_TERMS])
        pairs = combinations(words * 2 if len(words) == 1 else words, 2)
        yield from (pair for pair in pairs if pair[1][0].isalpha())
