"""A Brain's embedder, and the provider's ledger."""

from fastapi import APIRouter

from recollect.models.base import Page
from recollect.models.embedders import EmbedderChoice, EmbedderInfo, ProviderCall
from recollect.services.admin import embedder_choice
from recollect_api.http.dependencies import Admin, Core, Paging

router = APIRouter(prefix="/v1/brains/{name}/embedder")


@router.get("")
def read_embedder(runtime: Core, access: Admin) -> EmbedderInfo:
    """Show the active and next model, and this month's tokens. Needs every scope."""
    return embedder_choice.describe_embedder(runtime, access)


@router.put("")
def choose_embedder(runtime: Core, access: Admin, request: EmbedderChoice) -> EmbedderInfo:
    """Turn the provider on or off. Needs every scope."""
    return embedder_choice.choose_embedder(runtime, access, request)


@router.get("/calls")
def list_calls(runtime: Core, access: Admin, query: Paging) -> Page[ProviderCall]:
    """List the calls to the provider. Needs every scope."""
    return embedder_choice.list_calls(runtime, access, query)
