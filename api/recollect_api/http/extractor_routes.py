"""A Brain's extractor."""

from fastapi import APIRouter

from recollect.models.extraction import ExtractorChoice, ExtractorInfo
from recollect.services.admin import extractor_choice
from recollect_api.http.dependencies import Admin, Core

router = APIRouter(prefix="/v1/brains/{name}/extractor")


@router.get("")
def read_extractor(runtime: Core, access: Admin) -> ExtractorInfo:
    """Show what reads the Brain's claims, and what else is installed. Needs every scope."""
    return extractor_choice.describe_extractor(runtime, access)


@router.put("")
def choose_extractor(runtime: Core, access: Admin, request: ExtractorChoice) -> ExtractorInfo:
    """Switch the extractor, and read the text again in the background. Needs every scope."""
    return extractor_choice.choose_extractor(runtime, access, request)
