"""What inline elements show beyond their text: a gap, a stroke, a tick or a field's value."""

import re

from recollect_api.files.outline import box, squeezed
from recollect_api.files.web.events import Attributes

_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?\s*+:[^;]{0,80}line-through", re.I)
_ITEMS = {"span", "a", "label", "button", "time", "output", "small", "data"}
_SPACING = re.compile(r"display|margin|padding|float|width", re.I)
# Word processors and highlighters start a new span for a change of font, even inside a word.
_TYPOGRAPHIC = re.compile(r"[a-zA-Z]{1,2}\d{0,4}(?: [a-zA-Z]\d{1,4})*+|SpellE|GramE")
_NOT_SHOWN_INPUTS = {"hidden", "password", "submit", "button", "reset", "image", "file", "search"}
_FIRST_UNSPACED = "\u0e00"


def is_struck(tag: str, attributes: Attributes) -> bool:
    """Say whether an element's text has a line through it."""
    return tag == "del" or bool(_STRUCK_STYLE.search(attributes.get("style", "")))


def item_kind(tag: str, attributes: Attributes) -> str | None:
    """Return the tag and class of an element that stands apart from a neighbour of its like."""
    name, style = attributes.get("class", ""), attributes.get("style", "")
    is_typographic = "lang" in attributes or style or _TYPOGRAPHIC.fullmatch(name)
    stands_apart = tag != "span" or _SPACING.search(style) or not is_typographic
    return f"{tag}.{name}" if tag in _ITEMS and stands_apart else None


def gap(before: str, after: str, kinds: tuple[str, str]) -> str:
    """Return what stands between the texts of two such elements with no space in the markup."""
    left, right = before[-1:], after[:1]
    would_join = (left.isalnum() or left in ":)%") and (right.isalnum() or right in "+$€£(")
    # A single letter is an initial that is drawn large, or one of a word that is animated.
    if not (left and right and would_join) or (len(before) == 1 and left.isalpha()):
        return ""
    if min(left, right) >= _FIRST_UNSPACED:
        return ""
    is_a_list = kinds[0] == kinds[1] and not kinds[0].endswith(".") and left.isalnum()
    return ", " if is_a_list else " "


def control(tag: str, attributes: Attributes) -> str:
    """Return what a check box or a filled field shows, or nothing for any other element."""
    if tag == "input":
        kind = attributes.get("type", "text").lower()
        if kind in ("checkbox", "radio"):
            return box("checked" in attributes)
        return "" if kind in _NOT_SHOWN_INPUTS else squeezed(attributes.get("value", ""))
    if attributes.get("role") in ("checkbox", "radio", "switch"):
        return box(attributes.get("aria-checked") == "true")
    # Notion and Confluence draw their boxes with a style sheet.
    names = attributes.get("class", "").split()
    if "checkbox-on" in names or "checkbox-off" in names:
        return box("checkbox-on" in names)
    return box("checked" in names) if "data-inline-task-id" in attributes else ""
