"""The numbers that Word shows before paragraphs. It stores only the rules for them."""

import re
from collections import defaultdict
from typing import NamedTuple

from recollect_api.files.numbers import spelt
from recollect_api.files.office.package import Element, at, attribute, is_on, setting
from recollect_api.files.office.word_styles import Styles
from recollect_api.files.outline import box

_PLACE = re.compile(r"%([1-9])")
_KINDS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_BOXES = {"☐": box(False), "☒": box(True), "☑": box(True)}
_LEVELS, _LONGEST_PATTERN = 9, 100


class _Level(NamedTuple):
    start: int
    kind: str
    pattern: str
    style: str | None
    is_legal: bool
    restarts: bool


class _List(NamedTuple):
    definition: str | None
    """Lists with one definition count on from each other."""
    levels: dict[int, _Level]
    starts: dict[int, int]
    """The levels that start afresh when this list first uses them."""


class Numbering:
    """Counts the paragraphs of a document, which must be given in order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles, self._lists = styles, dict[str | None, _List]()
        self._counts = defaultdict[str | None, dict[int, int]](dict)
        abstract = {attribute(one, "abstractNumId"): one for one in root.iter("{*}abstractNum")}
        linked = {setting(one, "styleLink"): id_ for id_, one in abstract.items()}
        defined = {id_: _levels(one) for id_, one in abstract.items()}
        for one in root.iterchildren("{*}num"):
            id_ = setting(one, "abstractNumId")
            if style := setting(abstract.get(id_), "numStyleLink"):
                id_ = linked.get(style, id_)
            starts = {
                _integer(attribute(override, "ilvl"), 0): _integer(start, 1)
                for override in one.iterchildren("{*}lvlOverride")
                if (start := setting(override, "startOverride"))
            }
            levels = defined.get(id_, {}) | _levels(one)
            self._lists[attribute(one, "numId")] = _List(id_, levels, starts)

    def label(self, paragraph: Element) -> str | None:
        """Count a paragraph, and return its number or box. A bullet has none."""
        style = setting(paragraph, "pPr/pStyle")
        own, inherited = at(paragraph, "pPr/numPr"), self._styles.find(style, "pPr/numPr")
        found = self._lists.get(setting(own, "numId") or setting(inherited, "numId"))
        if found is None:
            return None
        by_style = next((n for n, one in found.levels.items() if style and one.style == style), 0)
        depth = _integer(setting(own, "ilvl") or setting(inherited, "ilvl"), by_style)
        if (level := found.levels.get(depth)) is None:
            return None
        counts = self._counts[found.definition]
        counts[depth] = found.starts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for deeper, one in found.levels.items():
            if deeper > depth and one.restarts:
                counts.pop(deeper, None)
        if level.kind == "bullet":
            return f"- {_BOXES[level.pattern]}" if level.pattern in _BOXES else None

        def number(place: re.Match[str]) -> str:
            named = found.levels.get(at_ := int(place[1]) - 1, level)
            count = counts.setdefault(at_, named.start)
            if named.kind in ("none", "decimalZero"):
                return "" if named.kind == "none" else f"{count:02}"
            return spelt(count, "" if level.is_legal else _KINDS.get(named.kind, ""))

        return _PLACE.sub(number, level.pattern).strip() or None


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        depth: _Level(
            start=_integer(setting(one, "start"), 1),
            kind=setting(one, "numFmt") or "decimal",
            pattern=_pattern(one, depth),
            style=setting(one, "pStyle"),
            is_legal=bool(is_on(one, "isLgl")),
            restarts=setting(one, "lvlRestart") != "0",
        )
        for one in parent.iter("{*}lvl")
        if (depth := _integer(attribute(one, "ilvl"), 0)) < _LEVELS
    }


def _pattern(level: Element, depth: int) -> str:
    given = setting(level, "lvlText")
    return f"%{depth + 1}." if given is None else given[:_LONGEST_PATTERN]


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
