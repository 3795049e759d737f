"""Columns of prose that are drawn line by line across the page, and so read into each other."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from recollect_api.files.pdf.pieces import Piece

_LEAST_LINES, _LEAST_WORDS = 3, 3


def in_reading_order(pieces: Sequence[Piece]) -> str:
    """Return a page's text. Most programs draw one column after the other, and that is kept."""
    parts = []
    for edges, group in groupby(_lines(pieces), _edges):
        lines = [*group]
        columns = [*zip(*map(_cells, lines), strict=True)] if edges else []
        texts = [["".join(one.text for one in cell).strip() for cell in col] for col in columns]
        if columns and len(lines) >= _LEAST_LINES and all(map(_flows, texts)):
            parts += [f"{line}\n" for column in texts for line in column]
        else:
            parts += [one.text for line in lines for one in line]
    return "".join(parts)


def _lines(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    line: list[Piece] = []
    for piece in pieces:
        line.append(piece)
        if piece.text.endswith("\n"):
            yield line
            line = []
    yield line


def _cells(line: list[Piece]) -> list[list[Piece]]:
    """Part a line before each piece that starts well to the right of all that came before."""
    cells: list[list[Piece]] = []
    end = 0.0
    for piece in line:
        if not cells or (piece.size and end and piece.x > end):
            cells.append([])
        cells[-1].append(piece)
        # Narrow letters make a piece shorter than its count suggests.
        end = piece.x + 0.75 * (piece.right - piece.x) + piece.size if piece.size else end
    return cells


def _edges(line: list[Piece]) -> tuple[int, ...]:
    """Return where a line's second and later columns start."""
    return tuple(round(cell[0].x) for cell in _cells(line)[1:])


def _flows(lines: list[str]) -> bool:
    """Say whether sentences run on from line to line, as those in a table's column do not."""
    is_prose = sum(len(line.split()) for line in lines) >= _LEAST_WORDS * len(lines)
    run_on = sum(one[-1:] not in ".!?:" and other[:1].islower() for one, other in pairwise(lines))
    return is_prose and 3 * run_on >= len(lines) - 1
