"""The graph: finding an entity, and its neighbourhood."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from recollect.services.entities import find_entities, surroundings
from recollect_api.console import paths, picture
from recollect_api.console.forms import Fields, SearchForm, parsed
from recollect_api.console.marking import Marker
from recollect_api.console.screens import Show
from recollect_api.http.dependencies import Core, Reader

router = APIRouter(prefix=f"{paths.IN_BRAIN}/graph")
_SUGGESTED = 48


@router.get("")
@router.post("")
def entities(runtime: Core, access: Reader, screen: Show, fields: Fields) -> Response:
    words = parsed(SearchForm, fields).words.strip()
    found = find_entities(runtime, access, words)[:_SUGGESTED]
    return screen.show("entities", words=words, entities=found, path_of=picture.entity_path)


@router.get("/{entity}")
def neighbourhood(
    runtime: Core,
    access: Reader,
    screen: Show,
    entity: Annotated[str, Path(pattern="^[0-9a-f]{16}$")],
    cursor: str | None = None,
) -> Response:
    around = surroundings(runtime, access, picture.entity_id(entity), cursor)
    return screen.show(
        "neighbourhood",
        around=around,
        picture=picture.draw(around),
        marker=Marker(around.entity.name),
        path_of=picture.entity_path,
    )
