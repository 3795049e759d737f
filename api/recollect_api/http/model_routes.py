"""A Brain's use of the chat model, its answers, and what a load would cost."""

from fastapi import APIRouter, Response

from recollect.models.answers import AskRequest, AskResponse
from recollect.models.chat import Estimate, Load, ModelChoice, ModelInfo
from recollect.services import costs
from recollect.services.admin import model_choice
from recollect.services.ask import service
from recollect_api.http.dependencies import Admin, Core, Reader, Writer
from recollect_api.http.streaming import streamed

router = APIRouter(prefix="/v1/brains/{name}")


@router.get("/model")
def read_model(runtime: Core, access: Admin) -> ModelInfo:
    """Show what the chat model is used for, and this month's tokens. Needs every scope."""
    return model_choice.describe_model(runtime, access)


@router.put("/model")
def choose_model(runtime: Core, access: Admin, request: ModelChoice) -> ModelInfo:
    """Turn the uses of the chat model on or off. Needs every scope."""
    return model_choice.choose_model(runtime, access, request)


@router.post("/estimate")
def estimate(runtime: Core, access: Writer, request: Load) -> Estimate:
    """Estimate the tokens that a load would cost at a provider."""
    return costs.estimate(runtime, access, request)


@router.post("/ask", response_model=AskResponse)
def ask(runtime: Core, access: Reader, request: AskRequest) -> AskResponse | Response:
    """Have the chat model answer from recall's evidence, with checked citations."""
    if not request.stream:
        return service.ask(runtime, access, request)
    pieces = service.ask_in_pieces(runtime, access, request)
    return streamed(pieces, lambda whole: whole.model_dump(mode="json"))
