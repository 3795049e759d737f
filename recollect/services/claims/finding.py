"""Finding a fact's history by words."""

from uuid import UUID

from recollect.models.claims import Histories, History, HistoryRequest
from recollect.models.recall import RecallRequest
from recollect.services.access import Access
from recollect.services.claims.listing import claim_history
from recollect.services.process.runtime import Runtime
from recollect.services.recall.service import recall

_ITEMS = 5


def find_histories(runtime: Runtime, access: Access, request: HistoryRequest) -> Histories:
    """Those of the claims in the best passage that makes any."""
    try:
        claims = [UUID(request.fact)]
    except ValueError:
        asked = RecallRequest(
            query=request.fact, scopes=request.scopes, mode="history", limit=_ITEMS
        )
        said = (item.claims for item in recall(runtime, access, asked).items)
        claims = [claim.id for claim in next(filter(None, said), [])]
    found: list[History] = []
    for claim in claims:
        if not any(claim == one.id for history in found for one in history.timeline):
            found.append(claim_history(runtime, access, claim))
    return Histories(items=found)
