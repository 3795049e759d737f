"""A question for the chat model, and its cited answer."""

from uuid import UUID

from pydantic import BaseModel, Field

from recollect.models.recall import Diagnosis, Item, RecallRequest


class AskRequest(RecallRequest):
    max_bytes: int = Field(default=8000, ge=1, description="Of the evidence that the model reads.")
    stream: bool = Field(
        default=False,
        description='Answer in JSON Lines: `{"text"}` for each piece as it comes, and last the '
        'whole answer or `{"error"}`.',
    )


class Citation(BaseModel):
    number: int = Field(description="As in `[1]` in the answer. It counts `items` from 1.")
    source_id: UUID
    version: int
    start: int = Field(description="The item's span in its source.")
    end: int
    text: str = Field(description="The item's sentence that is most like what cites it.")
    supported: bool = Field(description="Whether the words, names and numbers citing it are in it.")


class AskResponse(BaseModel):
    answer: str = Field(description="Plain text from a model, which must not be taken for markup.")
    citations: list[Citation]
    items: list[Item]
    asked_model: bool = Field(description="False if no evidence was confident enough to send.")
    warnings: list[str]
    diagnosis: Diagnosis
