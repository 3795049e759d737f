"""The render stage: cite the chosen passages, and fit them into a block for a prompt."""

import re
from collections.abc import Mapping, Sequence
from uuid import UUID

from recollect.models.recall import Diagnosis, Hop, Item, RecallRequest, RecallResponse
from recollect.search.blocks import first_line
from recollect.search.bridges import Link
from recollect.search.candidates import Candidates
from recollect.search.changes.resolving import Newer
from recollect.search.context import assemble
from recollect.search.excerpts import Clues
from recollect.search.query import Query
from recollect.search.ranking import Ranked
from recollect.search.reports import routes_down
from recollect.store.search import ItemFields
from recollect.text.cleaning import plural


def cite(
    found: Candidates,
    best: Sequence[tuple[Ranked, float]],
    newer: Newer,
    passages: Mapping[int, ItemFields],
) -> list[Item]:
    """Return the chosen passages as items, each with its routes and its path.

    Each comes with its confidence. One that is missing from `passages` has ceased to be eligible
    meanwhile, and is left out.
    """
    items = []
    for (match, score, link, *_), confidence in best:
        if match.id in passages:
            routes, path = found.direct_routes(match.id), []
            if link:
                routes, path = [*routes, "graph"], [_hop(found, link)]
            later = [passages[one.new] for one in newer.get(match.id, ()) if one.new in passages]
            items.append(
                Item(
                    **passages[match.id],
                    score=round(score, 6),
                    confidence=confidence,
                    # Only the search for later statements, which is by meaning, leaves no trace.
                    routes=routes or ["semantic"],
                    path=path,
                    newer=[*dict.fromkeys(fields["source_id"] for fields in later)],
                )
            )
    return items


def render(
    items: Sequence[Item],
    queries: Mapping[str | None, Query],
    diagnosis: Diagnosis,
    request: RecallRequest,
    is_doubtful: bool = False,
) -> RecallResponse:
    """Return the answer: the items that fit in `max_bytes`, and the block that shows them.

    `queries` has the query as each Brain weighs it, by the `brain` of that Brain's items.
    """
    kept, context = assemble(
        items,
        lambda item: clues_for(queries[item.brain], item, items),
        first_line(routes_down(diagnosis.routes), is_doubtful, request.max_bytes),
        request.max_bytes,
        cut=request.mode != "history",
    )
    if left_out := len(items) - len(kept):
        warning = f"{plural(left_out, 'more item')} did not fit in max_bytes"
        diagnosis = diagnosis.model_copy(update={"warnings": [*diagnosis.warnings, warning]})
    return RecallResponse(items=kept, context=context, diagnosis=diagnosis)


def clues_for(query: Query, item: Item, others: Sequence[Item]) -> Clues:
    """Return what an excerpt should keep: the query's words, and the names that link the item."""
    bridges = [hop.entity for one in others for hop in one.path if hop.source_id == item.source_id]
    return Clues(
        terms=query.idf,
        patterns=[literal.pattern for literal in query.literals],
        bridges=[re.escape(name) for name in bridges + [hop.entity for hop in item.path] if name],
    )


def _hop(found: Candidates, link: Link) -> Hop:
    seed = link.seed and (found.eligible.get(link.seed) or found.stale.get(link.seed))
    if not seed:
        return Hop(source_id=None, title=None, relation=link.relation, entity=link.entity)
    return Hop(
        source_id=UUID(bytes=seed.source),
        title=seed.row.title,
        relation=link.relation,
        entity=link.entity,
        start=seed.row.start,
        end=seed.row.start + len(seed.row.text),
    )
