"""An entity's neighbourhood as boxes and lines, in pixels."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal
from unicodedata import east_asian_width
from uuid import UUID

from recollect.models.entities import EntityDetail
from recollect.text.cleaning import one_line
from recollect_graph.layout import in_columns

BOX_WIDTH, BOX_HEIGHT = 216, 32
_COLUMN, _ROW, _MARGIN = 330, 42, 4
# No one source may take most of the picture.
_MOST_SOURCES, _NAMES_A_SOURCE, _SOURCES_A_NAME = 8, 5, 2
_LABEL_WIDTH = 27


@dataclass(frozen=True)
class Box:
    kind: Literal["centre", "source", "entity"]
    path: str
    """Its page within the Brain, which also names it in the picture."""
    name: str
    label: str
    x: int
    y: int


@dataclass(frozen=True)
class Line:
    start: Box
    end: Box
    about: bool

    @property
    def curve(self) -> str:
        x1, x2 = self.start.x + BOX_WIDTH, self.end.x
        y1, y2 = (box.y + BOX_HEIGHT // 2 for box in (self.start, self.end))
        return f"M{x1} {y1}C{(x1 + x2) // 2} {y1} {(x1 + x2) // 2} {y2} {x2} {y2}"


@dataclass(frozen=True)
class Picture:
    boxes: list[Box]
    lines: list[Line]
    left_out: int
    """Names that there was no room for."""
    width: int
    height: int
    box_size: tuple[int, int] = (BOX_WIDTH, BOX_HEIGHT)


def draw(entity: EntityDetail) -> Picture | None:
    """Draw the closest neighbours, each through the sources that tie it most clearly."""
    centre, quoted = f"graph/{entity.id}", {one.source_id: one for one in entity.passages}
    names = {centre: entity.name}
    edges: dict[tuple[str, str], bool] = {}
    drawn: Counter[UUID] = Counter()
    shown = 0
    for other in entity.neighbours:
        through = [
            id_
            for id_ in other.shared
            if id_ in quoted and drawn[id_] < _NAMES_A_SOURCE
            if id_ in drawn or len(drawn) < _MOST_SOURCES
            # A source's box shows its title already.
            if other.name != quoted[id_].title or len(other.shared) > 1
        ][:_SOURCES_A_NAME]
        shown += bool(through)
        drawn.update(through)
        for one in map(quoted.__getitem__, through):
            source, name = f"sources/{one.source_id}", f"graph/{other.id}"
            names |= {source: one.title or one.text, name: other.name}
            edges |= {(centre, source): one.about, (source, name): other.name == one.title}
    if not edges:
        return None
    kinds: tuple[Literal["centre", "source", "entity"], ...] = ("centre", "source", "entity")
    boxes = {
        path: Box(
            kinds[place.column],
            path,
            one_line(names[path]),
            _label(names[path]),
            _MARGIN + place.column * _COLUMN,
            _MARGIN + round(place.row * _ROW),
        )
        for path, place in in_columns(centre, [*edges]).items()
    }
    return Picture(
        [*boxes.values()],
        [Line(boxes[start], boxes[end], about) for (start, end), about in edges.items()],
        left_out=len(entity.neighbours) - shown,
        width=2 * (_COLUMN + _MARGIN) + BOX_WIDTH,
        height=max(box.y for box in boxes.values()) + BOX_HEIGHT + _MARGIN,
    )


def _label(name: str) -> str:
    """SVG does not cut text to fit, so this does, by a guess at each character's width."""
    text, width = one_line(name), 0.0
    for index, char in enumerate(text):
        width += 2 if east_asian_width(char) in ("W", "F") else 1.3 if char.isupper() else 1
        if width > _LABEL_WIDTH:
            return text[: index - 1].rstrip() + "…"
    return text
