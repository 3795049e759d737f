"""Characters that a database cannot store, and characters that a terminal would obey."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
REPLACEMENT = "\ufffd"


def storable(text: str) -> str:
    """Replace each NUL and lone surrogate with U+FFFD, so that offsets stay as they were."""
    return _UNSTORABLE.sub(REPLACEMENT, text)


def printable(text: str) -> str:
    """Make every line break a line feed, and replace escapes and direction overrides."""
    if text.isprintable():
        return text
    return _CONTROL.sub(REPLACEMENT, storable("\n".join(text.splitlines())))


def printable_piece(text: str) -> str:
    """Make a piece of a stream printable. Unlike `printable`, this keeps a last line break."""
    return printable(f"{text}.")[:-1]


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, for a message."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(text: str, width: int = 200) -> str:
    """Printable text on one line of at most `width` characters."""
    line = " ".join(printable(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"
