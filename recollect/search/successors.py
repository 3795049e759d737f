"""The graph route's other hop: from a replaced source or a fallen claim to what says otherwise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

import numpy as np

from recollect.models.claims import STALE
from recollect.models.graph import Graph, Successor, View
from recollect.models.recall import Item, ItemClaim
from recollect.search.bridges import Link
from recollect.search.matches import Match
from recollect.search.query import Query
from recollect.store import decisions, replacements
from recollect.store.search import Search
from recollect.text.words import terms

# For a passage that matched the query by other words than the claim's.
_BESIDE_THE_POINT = 0.5
_MOST_RIVALS = 10


def successions(
    graph: Graph, search: Search, view: View, query: Query, challenged: Mapping[int, Item]
) -> list[Link]:
    """Link each passage that is not current to those that replace it, or dispute its claims.

    A link's strength is how much of its seed's match the partner inherits.
    """
    claims = {
        str(claim.id): (id_, _relevance(query, item, claim))
        for id_, item in challenged.items()
        for claim in item.claims
        if claim.status != "current"
    }
    found = graph.successors(view, sorted(claims)) if claims else []
    found = sorted({*found, *_standing_rivals(search, challenged.values())})
    links = [
        Link(claims[one.claim][0], one.passage, claims[one.claim][1], one.relation, "")
        for one in found
    ]
    links += _to_declared_successors(search, query, challenged)
    return [link for link in links if link.partner != link.seed]


def _to_declared_successors(
    search: Search, query: Query, challenged: Mapping[int, Item]
) -> list[Link]:
    """Link each passage of a replaced source to the sources at the end of its chain."""
    replaced = {id_: item.source_id for id_, item in challenged.items() if item.replaced_by}
    if not replaced:
        return []
    eligible = search.eligible
    times = eligible.params["valid_at"], eligible.params["known_at"]
    following = defaultdict(list)
    for earlier, later in replacements.successions(
        search.connection, eligible.visible.brain, {*replaced.values()}, *times
    ):
        following[earlier].append(later)
    pairs = [(id_, last) for id_, one in replaced.items() for last in _chain_ends(following, one)]
    found = search.closest_passages(pairs, query.term_ids)
    return [Link(seed, partner, 1.0, "superseded_by", "") for seed, partner in found]


def _chain_ends(following: Mapping[UUID, Sequence[UUID]], start: UUID) -> set[UUID]:
    """Return the sources that can be reached from one, and that nothing follows."""
    seen, due = {start}, [start]
    while due:
        new = {*following.get(due.pop(), ())} - seen
        seen |= new
        due += new
    return seen - following.keys() - {start}


def _standing_rivals(search: Search, items: Iterable[Item]) -> list[Successor]:
    """Find rivals in Postgres: the graph ties a claim to one of its group, which may be gone."""
    disputed = {claim.id for item in items for claim in item.claims if claim.status == "disputed"}
    if not disputed:
        return []
    found = decisions.rival_passages(search.connection, search.eligible, disputed, _MOST_RIVALS)
    return [Successor(str(claim), passage, "disputed_by") for claim, passage in found]


def inheriting(
    found: Mapping[int, Match], stale: Mapping[int, Match], links: Sequence[Link]
) -> list[Match]:
    """Return the passages, each matching at least as well as what it replaced or disputes."""
    heirs = dict(found)
    for link in links:
        if link.partner in found and link.seed is not None:
            old = stale.get(link.seed) or found[link.seed]
            heirs[link.partner] = _at_least(heirs[link.partner], old, link.strength)
    return list(heirs.values())


def _at_least(one: Match, old: Match, share: float) -> Match:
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
    """Return how much of a passage's match is owed to one of its claims."""
    start, end = (max(offset - item.start, 0) for offset in claim.clause)
    mostly_this = item.status in STALE or 2 * (end - start) > len(item.text)
    asked = query.idf.keys() & terms(item.text[start:end], indexing=True)
    return 1.0 if mostly_this or asked else _BESIDE_THE_POINT
