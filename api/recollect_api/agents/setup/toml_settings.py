"""Putting an MCP server into Codex's TOML settings, and taking it out again.

The text is changed line by line, and the parser checks the result. Rewriting it through a TOML
library would move comments, and can move a dotted key's neighbours into the wrong table.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from recollect.client.endpoint import Json

_SERVERS, _NAME = "mcp_servers", "recollect"
_SET_ASIDE = "# Until `recollect disconnect`: "
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_INLINE_SERVERS = re.compile(rf"""^[ \t]*["']?{_SERVERS}["']?[ \t]*=[ \t]*\{{(?=\s*(\}})?)""", re.M)


class TomlSettings(NamedTuple):
    """The table `mcp_servers.recollect`."""

    server: Json

    def parse(self, text: str) -> Json:
        """Return the file's value, or raise ValueError with the cause."""
        value = tomllib.loads(_unmarked(text)[1])
        if not isinstance(value.get(_SERVERS, {}), dict):
            raise ValueError(f"{_SERVERS} is not a table")
        return value

    def holds_all(self, text: str) -> bool:
        """Say whether the server is there. The user may have given it further settings."""
        held = self.parse(text).get(_SERVERS, {}).get(_NAME)
        return isinstance(held, dict) and held | self.server == held

    def connect(self, text: str) -> tuple[str, Json]:
        """Return the text with the server, and what `disconnect` needs to undo that."""
        before, newline = self.parse(text), "\r\n" if "\r\n" in text else "\n"
        mark, text = _unmarked(text)
        lines = _LINE.findall(text)
        for number in _our_lines(text):
            lines[number] = _SET_ASIDE + lines[number]
        text, inline = "".join(lines), ""
        if opening := _INLINE_SERVERS.search(text):
            inline = f" {_NAME} = {_written(self.server)}{' ' if opening[1] else ','}"
            text = text[: opening.end()] + inline + text[opening.end() :]
        else:
            table = [f"[{_SERVERS}.{_NAME}]", *_pairs(self.server), ""]
            text += newline * bool(text) + newline.join(table)
        with suppress(ValueError):
            if self.parse(text) == before | {
                _SERVERS: before.get(_SERVERS, {}) | {_NAME: self.server}
            }:
                return mark + text, {"inline": inline}
        raise ValueError(f"{_SERVERS}.{_NAME} cannot be replaced as it is written; remove it")

    def disconnect(self, text: str, undo: Json) -> str:
        """Return the text without the server, and with any that it had displaced."""
        self.parse(text)
        mark, text = _unmarked(text.replace(undo.get("inline", ""), "", 1))
        lines, ours = _LINE.findall(text), {*_our_lines(text)}
        # The line break that was added before the table goes with it.
        if ours and (first := min(ours)):
            is_last = max(ours) == len(lines) - 1
            if is_last or not lines[first - 1].strip():
                lines[first - 1] = lines[first - 1].removesuffix("\n").removesuffix("\r")
        kept = (line for number, line in enumerate(lines) if number not in ours)
        return mark + "".join(line.removeprefix(_SET_ASIDE) for line in kept)


def _unmarked(text: str) -> tuple[str, str]:
    """Return a text's byte-order mark, if it has one, and the rest."""
    return "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff")


def _our_lines(text: str) -> Iterator[int]:
    """Yield the numbers of the lines that define the server or any of its tables."""
    lines, first, table = _LINE.findall(text), 0, list[str]()
    for last in range(len(lines)):
        statement = "".join(lines[first : last + 1])
        # A value that spans lines does not parse until its last one.
        with suppress(ValueError):
            keys = _keys(statement)
            is_header = statement.lstrip().startswith("[")
            table = keys if is_header else table
            place = keys if is_header else [*table, *keys]
            if keys and place[:2] == [_SERVERS, _NAME]:
                yield from range(first, last + 1)
            first = last + 1


def _keys(statement: str) -> list[str]:
    """Return the dotted name that a header or an assignment starts with."""
    value, keys = tomllib.loads(statement), []
    while isinstance(value, dict) and len(value) == 1:
        ((key, value),) = value.items()
        keys.append(key)
    return keys


def _pairs(table: Json) -> list[str]:
    return [f"{name} = {_written(value)}" for name, value in table.items()]


def _written(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    return json.dumps(value, ensure_ascii=False)
