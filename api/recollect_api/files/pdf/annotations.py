"""What is typed on top of a page: the values of its form's fields, and comments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pypdf import PageObject

from recollect_api.files.outline import box, squeezed
from recollect_api.files.pdf.pieces import Piece

STRUCK = "/StrikeOut"
_PUSH_BUTTON, _PASSWORD, _HIDDEN = 1 << 16, 1 << 13, 2
# Past this many, looking for each field's label would take the product of fields and pieces.
_MOST_PLACED = 500


def added_lines(page: PageObject, pieces: Sequence[Piece], kinds: Counter[str]) -> Iterator[str]:
    """Write each value beside its label among the pieces, and yield what has no place there."""
    for number, reference in enumerate(page.annotations or ()):
        annotation = reference.get_object()
        if not isinstance(annotation, dict) or int(_inherited(annotation, "/F") or 0) & _HIDDEN:
            continue
        kinds[kind := str(annotation.get("/Subtype"))] += 1
        if kind != "/Widget":
            is_a_comment = kind not in ("/Link", "/Popup")
            if is_a_comment and (said := _text(_inherited(annotation, "/Contents"))):
                yield said if kind == "/FreeText" else f"Comment: {said}"
            continue
        is_a_box, value = _inherited(annotation, "/FT") == "/Btn", _value(annotation)
        near = pieces if number < _MOST_PLACED else ()
        if value and not _place(value, annotation, near, is_a_box=is_a_box):
            name = _text(_inherited(annotation, "/TU") or _inherited(annotation, "/T"))
            yield f"{value} {name}" if is_a_box else f"{name}: {value}"


def _value(field: dict[str, Any]) -> str:
    value, flags = _inherited(field, "/V"), int(_inherited(field, "/Ff") or 0)
    if flags & (_PUSH_BUTTON | _PASSWORD):
        return ""
    if _inherited(field, "/FT") == "/Btn":
        return box((field.get("/AS") or value) not in (None, "/Off", "", "/"))
    # A choice may be stored as a code, and shown as the text that is paired with it.
    options = [one.get_object() for one in _inherited(field, "/Opt") or ()]
    shown = {_text(one[0]): _text(one[1]) for one in options if isinstance(one, list) and one[1:]}
    values = map(_text, value if isinstance(value, list) else [value])
    return ", ".join(shown.get(one, one) for one in values if one)


def _place(value: str, field: dict[str, Any], pieces: Sequence[Piece], *, is_a_box: bool) -> bool:
    """A box stands before its label, and any other field after it."""
    corners = [float(one) for one in _inherited(field, "/Rect") or (0, 0, 0, 0)]
    (left, right), (bottom, top) = sorted(corners[::2]), sorted(corners[1::2])
    level = [one for one in pieces if one.size and bottom - one.size / 2 <= one.y <= top - 2]
    after = [one for one in level if right - 2 <= one.x <= right + 3 * one.size]
    if is_a_box and after:
        label = min(after, key=lambda one: one.x)
        label.text = f"{' ' * label.text.startswith(' ')}{value} {label.text.lstrip(' ')}"
    elif before := [one for one in level if one.x < left]:
        label = max(before, key=lambda one: one.x)
        words = label.text.rstrip()
        label.text = f"{words.rstrip('_ ')} {value}{label.text[len(words) :]}"
    return bool((is_a_box and after) or before)


def _inherited(field: Any, name: str) -> Any:
    for _ in range(20):
        if name in field:
            return field[name]
        if "/Parent" not in field:
            break
        field = field["/Parent"]
    return None


def _text(value: object) -> str:
    return squeezed(value) if isinstance(value, str) else ""
