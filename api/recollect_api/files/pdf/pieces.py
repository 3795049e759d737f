"""A page's text in the pieces in which it is drawn, each with its place."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from pypdf import PageObject, mult

# pypdf gives no piece's width. These are shares of the font's size.
_CHAR_WIDTH, _STROKE_FROM, _STROKE_TO, _THICKEST = 0.5, 0.18, 0.42, 2
_PAINTING = (b"S", b"s", b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*")
_MOST_ON_A_LINE = 200


@dataclass
class Piece:
    text: str
    x: float = 0
    y: float = 0
    size: float = 0
    """Zero if its place is not known, or it is not upright."""

    @property
    def right(self) -> float:
        """About where it ends."""
        return self.x + len(self.text.strip()) * self.size * _CHAR_WIDTH


class Stroke(NamedTuple):
    """A thin horizontal line."""

    y: float
    left: float
    right: float


def drawn(page: PageObject) -> tuple[list[Piece], list[Stroke]]:
    """Return a page's text and its thin lines."""
    pieces, strokes, path = list[Piece](), list[Stroke](), list[Stroke]()
    pen = [0.0, 0.0]

    def note_text(text: str, user: Any, matrix: Any, font: Any, size: float) -> None:
        a, b, _, d, x, y = mult(matrix, user)
        is_placed = a > 0 and abs(b) < a / 100 and text.strip() and math.isfinite(x + y + d)
        pieces.append(Piece(text, x, y, abs(size * d) if is_placed else 0))

    def note_path(operator: bytes, operands: Any, user: Any, matrix: Any) -> None:
        if operator in (b"m", b"l", b"re") and len(operands) >= (4 if operator == b"re" else 2):
            x, y = _placed(operands[0], operands[1], user)
            if operator == b"re":
                pen[:] = _placed(operands[0] + operands[2], operands[1] + operands[3], user)
            if operator != b"m" and abs(y - pen[1]) <= _THICKEST < abs(x - pen[0]):
                path.append(Stroke((y + pen[1]) / 2, min(x, pen[0]), max(x, pen[0])))
            pen[:] = x, y
        elif operator in _PAINTING or operator == b"n":
            strokes.extend(path if operator != b"n" else ())
            path.clear()

    text = page.extract_text(visitor_text=note_text, visitor_operand_before=note_path)
    # The text of a form that is drawn on the page is reported twice, and not where it lands.
    if "".join(one.text for one in pieces) != text:
        return [Piece(text)], []
    return [one for one in pieces if one.text], strokes


def mark_raised_numbers(pieces: Sequence[Piece]) -> None:
    """Keep a footnote's number or an exponent from becoming one more digit of a figure."""
    for before, piece in pairwise(pieces):
        is_small = 0 < piece.size < 0.85 * before.size
        is_raised = 0.2 * before.size < piece.y - before.y < before.size
        if is_small and is_raised and before.text[-1].isdigit() and piece.text[0].isdigit():
            piece.text = f"^{piece.text}"


def has_struck_text(pieces: Sequence[Piece], strokes: Sequence[Stroke]) -> bool:
    """Say whether a line runs through the middle of some words."""
    ordered = sorted(strokes)
    for piece in pieces:
        low, high = (piece.y + share * piece.size for share in (_STROKE_FROM, _STROKE_TO))
        first = bisect_left(ordered, low, key=lambda one: one.y)
        end = min(bisect_right(ordered, high, key=lambda one: one.y), first + _MOST_ON_A_LINE)
        for stroke in ordered[first:end] if piece.size and piece.text.strip()[1:] else ():
            # The bar of a fraction is as high, and starts just after the words before it.
            starts_in_it = piece.x - 1 <= stroke.left < piece.x + 0.75 * (piece.right - piece.x)
            if starts_in_it and piece.size / 2 < stroke.right - stroke.left:
                return True
    return False


def _placed(x: float, y: float, matrix: Sequence[float]) -> tuple[float, float]:
    return x * matrix[0] + y * matrix[2] + matrix[4], x * matrix[1] + y * matrix[3] + matrix[5]
