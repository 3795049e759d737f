"""The graph: finding an entity, its page, and the paths between two."""

from fastapi import APIRouter, Response

from recollect.models.entities import MOST_COUNTED, EntityId, EntityQuery, Outlook, PathRequest
from recollect.services.claims.timelines import moments_of
from recollect.services.entities import find_entities, find_paths, read_entity
from recollect_api.console import paths, picture
from recollect_api.console.forms import Fields, SearchForm, parsed
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader

router = APIRouter(prefix=f"{paths.IN_BRAIN}/graph")
_SUGGESTED, _MOMENTS = 48, 25


@router.get("")
@router.post("")
def entities(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    words = parsed(SearchForm, fields).words.strip()
    found = find_entities(runtime, access, parsed(EntityQuery, {"q": words, "limit": _SUGGESTED}))
    return screen.show("entities", words=words, entities=found.items)


@router.get("/paths")
def path_finder(access: Reader, screen: Show) -> Response:
    return screen.show("paths", asked={}, found=None)


@router.post("/paths")
def connections(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    found = find_paths(runtime, access, parsed(PathRequest, fields))
    return screen.show("paths", asked=fields, found=found)


@router.get("/{entity}")
def entity_page(runtime: Core, access: Reader, screen: Show, entity: EntityId) -> Response:
    found = read_entity(runtime, access, entity, Outlook())
    latest = found.timeline[::-1][:_MOMENTS]
    moments = moments_of(runtime, access, latest)
    return screen.show(
        "entity",
        entity=found,
        moments=moments,
        picture=picture.draw(found),
        most_counted=MOST_COUNTED,
    )
