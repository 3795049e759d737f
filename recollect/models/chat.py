"""A Brain's use of the chat model, and what a load would cost at a provider."""

from pydantic import BaseModel, Field

from recollect.models.base import Request


class ModelChoice(Request):
    """What is left out stays as it is."""

    ask: bool | None = Field(default=None, description="Send questions and their evidence to it.")
    extract: bool | None = Field(
        default=None, description="Have it read passages for claims, in place of the rules."
    )
    hide: bool | None = Field(
        default=None, description="Let its proposals supersede text, and not just label it."
    )
    token_ceiling: int | None = Field(
        default=None, ge=1, lt=2**53, description="For each month, with any embeddings."
    )


class ModelInfo(BaseModel):
    model: str | None = Field(description="The server's chat model, if it has one.")
    ask: bool
    extract: bool
    hide: bool
    token_ceiling: int | None
    tokens_this_month: int
    answers: int = Field(description="How many of its readings of passages are kept.")
    unusable: int = Field(description="The part of `answers` that was not the JSON asked for.")
    to_read: int = Field(description="The passages that it has yet to read, or would have to.")
    tokens_to_read: int = Field(description="An estimate of what those cost.")
    problem: str | None = Field(description="Why what is turned on cannot be used just now.")


class Amount(Request):
    sources: int = Field(default=0, ge=0, lt=2**40)
    bytes: int = Field(default=0, ge=0, lt=2**50, description="Of their text, in UTF-8.")


class Load(Request):
    statements: Amount = Field(default=Amount(), description="Notes, and turns of people.")
    documents: Amount = Amount()
    other_turns: Amount = Field(default=Amount(), description="Those of assistants and tools.")


class Estimate(BaseModel):
    """In tokens. Each is 0 unless the Brain uses a provider for it."""

    is_paid: bool = Field(description="Whether what is written to this Brain goes to a provider.")
    embedding: int
    extraction: int = Field(description="For the notes and turns.")
    extraction_at_most: int = Field(description="If every passage of the documents is read too.")
    tokens_left: int | None = Field(description="Under the ceiling. Null for a key with scopes.")
