"""Entities, what is known of one, and the paths between two."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from recollect.models.base import Label, Lookup, PageQuery
from recollect.models.claims import AsOf, Claim, Phrase
from recollect.models.sources import Kind, Status

ID_PATTERN = "[0-9a-f]{16}"
MOST_STEPS = 4
MOST_COUNTED = 100

EntityId = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
End = Literal["start", "end"]


class Outlook(AsOf):
    """The scopes and the time that a question about entities is asked of."""

    scopes: list[Label] | None = Field(
        default=None, description="All that the key may read by default."
    )


class EntityQuery(PageQuery, Outlook):
    q: Lookup = Field(
        default="", max_length=1000, description="A name, an alias or some words of a name."
    )


class Entity(BaseModel):
    id: str = Field(description="It follows from the name, and holds in this Brain only.")
    name: str
    aliases: list[str]
    sources: int = Field(
        description=f"How many hold its name, up to {MOST_COUNTED}, by its newest 1,000 passages."
    )


class Quotation(BaseModel):
    source_id: UUID
    version: int
    kind: Kind
    title: str | None
    text: str = Field(description="The sentences that hold the names, with stale words cut.")
    start: int = Field(description="Where the first of them starts in the source.")
    end: int
    status: Status
    said_at: datetime


class Mention(Quotation):
    about: bool = Field(description="Whether the entity is the source's title.")
    spelling: str = Field(description="What `text` calls it, if it does.")


class Neighbour(BaseModel):
    id: str
    name: str
    shared: list[UUID] = Field(description="The sources that name both, the clearest first.")


class EntityDetail(Entity):
    facts: list[Claim] = Field(description="The claims about it that are current or disputed.")
    timeline: list[Claim] = Field(description="Those and the ones that have ended, oldest first.")
    passages: list[Mention] = Field(description="Its own sources, and then the newest others.")
    neighbours: list[Neighbour] = Field(description="The most closely tied come first.")
    warnings: list[str]


class PathRequest(Outlook):
    start: Phrase = Field(description="A name, an alias or an entity's id.")
    end: Phrase
    limit: int = Field(default=3, ge=1, le=20)
    max_steps: int = Field(default=MOST_STEPS, ge=1, le=MOST_STEPS)


class Step(Quotation):
    entity: str = Field(description="The name that this step leads to.")
    entity_id: str


class EntityPath(BaseModel):
    steps: list[Step] = Field(description="The first leads from `start`, and the last to `end`.")


class Paths(BaseModel):
    paths: list[EntityPath] = Field(description="The shortest come first.")
    start: Entity | None = Field(description="Null if its name is ambiguous.")
    end: Entity | None
    candidates: dict[End, list[Entity]] = Field(description="For each ambiguous name.")
    warnings: list[str]
