"""Entities and the paths between them."""

from typing import Annotated

from fastapi import APIRouter, Query

from recollect.models.base import Page
from recollect.models.entities import (
    Entity,
    EntityDetail,
    EntityId,
    EntityQuery,
    Outlook,
    PathRequest,
    Paths,
)
from recollect.services import entities
from recollect_api.http.dependencies import Core, Reader

router = APIRouter(prefix="/v1/brains/{name}")


@router.get("/entities")
def find_entities(
    runtime: Core, access: Reader, query: Annotated[EntityQuery, Query()]
) -> Page[Entity]:
    """Find entities by a name, an alias or words. Without `q`, list those of the latest sources."""
    return entities.find_entities(runtime, access, query)


@router.get("/entities/{entity_id}")
def read_entity(
    runtime: Core, access: Reader, entity_id: EntityId, outlook: Annotated[Outlook, Query()]
) -> EntityDetail:
    """Read an entity, with its facts and how they changed, its passages and its neighbours."""
    return entities.read_entity(runtime, access, entity_id, outlook)


@router.post("/paths")
def find_paths(runtime: Core, access: Reader, request: PathRequest) -> Paths:
    """Find how two entities are connected. Each step quotes its source."""
    return entities.find_paths(runtime, access, request)
