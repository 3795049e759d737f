"""The graph route's other hop: from a claim that fell or is disputed, to what says otherwise."""

from collections.abc import Mapping, Sequence

import numpy as np

from recollect.graph import Graph, View
from recollect.models.claims import STALE
from recollect.models.recall import Item, ItemClaim
from recollect.recall.evidence import Evidence
from recollect.recall.links import Link
from recollect.recall.query import Query
from recollect.text.words import terms

# For a passage that matched the query by other words than the claim's.
_BESIDE_THE_POINT = 0.5


def successions(graph: Graph, view: View, query: Query, shaken: Mapping[int, Item]) -> list[Link]:
    """A link's strength is how much of its seed's match the partner inherits."""
    claims = {
        str(claim.id): (id_, _relevance(query, item, claim))
        for id_, item in shaken.items()
        for claim in item.claims
        if claim.status != "current"
    }
    found = graph.successors(view, sorted(claims)) if claims else []
    links = [
        Link(claims[one.claim][0], one.passage, claims[one.claim][1], one.relation, "")
        for one in found
    ]
    return [link for link in links if link.partner != link.seed]


def inheriting(
    found: Mapping[int, Evidence], fallen: Mapping[int, Evidence], links: Sequence[Link]
) -> list[Evidence]:
    """Each passage that was found, matching at least as well as what it replaced or disputes."""
    heirs = dict(found)
    for link in links:
        if link.partner in found and link.seed is not None:
            old = fallen.get(link.seed) or found[link.seed]
            heirs[link.partner] = _at_least(heirs[link.partner], old, link.strength)
    return list(heirs.values())


def _at_least(one: Evidence, old: Evidence, share: float) -> Evidence:
    return one._replace(
        share=max(one.share, old.share * share),
        words=np.maximum(one.words, old.words * share),
        cosine=max(one.cosine, old.cosine * share),
        phrases=max(one.phrases, old.phrases * share),
        sentence=max(one.sentence, old.sentence * share),
        literal=max(one.literal, old.literal * share),
        entry=max(one.entry, old.entry * share),
    )


def _relevance(query: Query, item: Item, claim: ItemClaim) -> float:
    start, end = (max(offset - item.start, 0) for offset in claim.clause)
    mostly_this = item.status in STALE or 2 * (end - start) > len(item.text)
    asked = query.idf.keys() & terms(item.text[start:end], indexing=True)
    return 1.0 if mostly_this or asked else _BESIDE_THE_POINT
