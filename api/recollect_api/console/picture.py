"""An entity's neighbourhood as boxes and lines, in pixels."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal
from unicodedata import east_asian_width

from recollect.services.entities import Entity, Surroundings
from recollect.text.cleaning import one_line
from recollect_graph.layout import in_columns

BOX_WIDTH, BOX_HEIGHT = 216, 32
_COLUMN, _ROW, _MARGIN = 330, 42, 4
_MOST_NAMES = 16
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


def entity_path(entity: Entity) -> str:
    return f"graph/{entity.id.to_bytes(8, signed=True).hex()}"


def entity_id(digits: str) -> int:
    return int.from_bytes(bytes.fromhex(digits), signed=True)


def draw(around: Surroundings) -> Picture:
    centre = entity_path(around.entity)
    counts = Counter(other.id for one in around.neighbours for other in one.others)
    shown = dict(counts.most_common(_MOST_NAMES))
    names, edges = {centre: around.entity.name}, {}
    for neighbour in around.neighbours:
        source = f"sources/{neighbour.evidence.source_id}"
        names[source] = neighbour.evidence.title or neighbour.evidence.text
        edges[centre, source] = neighbour.about
        for other in neighbour.others:
            if other.id in shown:
                names.setdefault(entity_path(other), other.name)
                edges[source, entity_path(other)] = other.name == neighbour.evidence.title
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
        left_out=len(counts) - len(shown),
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
