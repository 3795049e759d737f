"""Reading percent, backslash and HTML escapes, and finding the way back to the escaped text.

This is part of normaliser 2, so what an escape stands for must never change.
"""

import html
from bisect import bisect_right
from dataclasses import dataclass

import regex

from recollect.text.sentences import Span

_HEX = "[0-9A-Fa-f]"
_BYTE = r"(?:%(?:25){0,2}|\\{1,2}x)"
_FOLLOWING = f"{_BYTE}[89ABab]{_HEX}"
_ESCAPES = (
    rf"(?P<bytes>{_BYTE}(?:[CDcd]{_HEX}{_FOLLOWING}|[Ee]{_HEX}(?:{_FOLLOWING}){{2}}"
    rf"|[Ff][0-4](?:{_FOLLOWING}){{3}}|{_HEX}{{2}}))"
    rf"|\\{{1,4}}(?:u(?P<code>{_HEX}{{4}})|(?P<space>[nrt])|(?P<mark>[-._@+/()#*\"']))"
    rf"|(?P<entity>&(?:#[0-9]{{1,7}}|#[Xx]{_HEX}{{1,6}}|[A-Za-z][A-Za-z0-9]{{1,31}});)"
)
# In C:\Users\nina a backslash parts two names, and "ina" is not one of them.
_WINDOWS_PATH = r"\\(?<=(?<!\w)[A-Za-z]:\\)(?![nrt]\P{Ll})[^\s%]*+(*SKIP)(*FAIL)"
_ESCAPE = regex.compile(rf"{_WINDOWS_PATH}|{_ESCAPES}")
_ESCAPE_EVEN_IN_PATHS = regex.compile(_ESCAPES)
_BYTE_VALUE = regex.compile(rf"{_BYTE}({_HEX}{{2}})")
_SPACES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Unescaped:
    """A text in which each escape is replaced by the one character that it stands for."""

    text: str
    _ends: list[int]
    _shifts: list[int]

    def original(self, span: Span) -> Span:
        """Return where a span of this text lies in the escaped one."""
        start, end = (at + self._shifts[bisect_right(self._ends, at) - 1] for at in span)
        return start, end


def unescape(text: str, *, even_in_paths: bool = False) -> Unescaped:
    """Replace the escapes of a text. Without `even_in_paths`, a Windows path has none."""
    pieces, ends, shifts, position = [], [0], [0], 0
    pattern = _ESCAPE_EVEN_IN_PATHS if even_in_paths else _ESCAPE
    for match in pattern.finditer(text) if any(mark in text for mark in "%\\&") else ():
        if len(character := _meaning(match)) == 1:
            pieces += [text[position : match.start()], character]
            position = match.end()
            shifts.append(shifts[-1] + len(match[0]) - 1)
            ends.append(position - shifts[-1])
    return Unescaped("".join([*pieces, text[position:]]), ends, shifts)


def _meaning(escape: regex.Match[str]) -> str:
    match escape.lastgroup:
        case "bytes":
            encoded = bytes.fromhex("".join(_BYTE_VALUE.findall(escape[0])))
            return encoded.decode("latin-1" if len(encoded) == 1 else "utf-8", "replace")
        case "code":
            return chr(int(escape["code"], 16))
        case "space":
            return _SPACES[escape["space"]]
        case "mark":
            return escape["mark"]
    return html.unescape(escape[0])
