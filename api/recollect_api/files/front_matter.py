"""The YAML or TOML block that opens a Markdown file."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from typing import Any

import yaml

from recollect.errors import InvalidInput
from recollect.text.cleaning import one_line
from recollect.text.secrets import redact
from recollect_api.files.dates import parse_date
from recollect_api.files.file import File

_BLOCK = re.compile(
    r"\s*+(?:---[ \t]*\n(?P<yaml>.*?)^(?:---|\.\.\.)|\+\+\+[ \t]*\n(?P<toml>.*?)^\+\+\+)[ \t]*$",
    re.S | re.M,
)
_FIELD = re.compile(r"(?:\s*+#.*\n)*+\s*+[\"']?[\w-]+[\"']?[ \t]*:")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{0,14}[1-9]|\.0)?", re.ASCII)
# A link to a person's note shows its last part, or what follows a bar.
_WIKILINK = re.compile(r"\[\[(?:[^\[\]]{0,200}[|/])?([^\[\]|/]{1,200})\]\]")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# What the server and the citations give a meaning of their own.
_RESERVED = {"file", "format", "inside", "line"}
_LONGEST_BLOCK, _MOST_VALUES = 64_000, 10_000
# These leave room below the server's default limits for what is added later.
_METADATA_BYTES, _METADATA_DEPTH, _MOST_TAGS = 10_000, 6, 80


def split(file: File, text: str) -> tuple[dict[str, Any], int]:
    """The source's fields, and where the block ends. One that cannot be read stays in the text."""
    block = _BLOCK.match(text, 0, _LONGEST_BLOCK)
    if not block:
        return {}, 0
    try:
        values = _yaml(block["yaml"]) if block["toml"] is None else tomllib.loads(block["toml"])
    except (yaml.YAMLError, ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        if block["toml"] or _FIELD.match(block["yaml"]):
            file.report.warnings.append("its front matter cannot be read, and is kept as text")
        return {}, 0
    return _fields(file, values), block.end()


def _yaml(block: str) -> Any:
    """YAML's own types would make `no` false, `1.10` a shorter number and `12:30` 750."""
    # Aliases let a few lines stand for millions of values.
    values = characters = 0

    def value(node: yaml.Node) -> Any:
        nonlocal values, characters
        values += 1
        characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if values > _MOST_VALUES or characters > 10 * _LONGEST_BLOCK:
            raise ValueError
        if isinstance(node, yaml.MappingNode):
            return {str(value(key)): value(inner) for key, inner in node.value}
        if isinstance(node, yaml.SequenceNode):
            return [value(inner) for inner in node.value]
        if getattr(node, "style", None):
            return node.value
        if _NUMBER.fullmatch(node.value):
            return json.loads(node.value)
        return _WORDS.get(node.value.lower(), node.value)

    root = yaml.compose(block.expandtabs(2), yaml.BaseLoader)
    return value(root) if root else None if block.strip() else {}


def _fields(file: File, values: dict[str, Any]) -> dict[str, Any]:
    values = _as_json(values)
    names = {name.lower(): name for name in values if values[name] not in (None, "", [])}
    fields: dict[str, Any] = {}

    def first(*spellings: str) -> str | None:
        return next((names[one] for one in spellings if one in names), None)

    if name := first("title"):
        fields["title"] = ", ".join(_names(values.pop(name)))
    if name := first("author", "authors"):
        fields["author"] = one_line(_WIKILINK.sub(r"\1", ", ".join(_names(values[name])))) or None
        if isinstance(values[name], str):
            del values[name]
    if name := first("tags", "tag", "keywords"):
        fields["tags"] = _tags(file, values.pop(name))
    if name := first("date", "occurred_at", "created", "published_at", "pubdate", "publishdate"):
        try:
            fields["occurred_at"] = parse_date(str(values[name]), file.options.dates)
            edited = first("updated", "modified", "lastmod") if name.lower() == "created" else None
            file.report.is_dated_by_creation = name.lower() == "created"
            if edited and (later := _date_or_none(file, values[edited])):
                fields["occurred_at"], name = max(later, fields["occurred_at"]), edited
            del values[name]
        except InvalidInput as error:
            file.report.warnings.append(f"goes in without its date: {error}")
    return fields | {"metadata": _metadata(file, values)}


def _date_or_none(file: File, value: Any) -> str | None:
    with suppress(InvalidInput):
        return parse_date(str(value), file.options.dates)
    return None


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_as_json(inner) for inner in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for inner in value:
            yield from _names(inner)
    elif isinstance(value, dict):
        yield from _names(value.get("name", [*value.values()]))
    elif value is not None:
        yield str(value)


def _tags(file: File, value: Any) -> list[str]:
    spelt = re.split(r"[,;]|\s(?=#)", value) if isinstance(value, str) else _names(value)
    tags = [*filter(None, dict.fromkeys(" ".join(tag.split()).removeprefix("#") for tag in spelt))]
    fit = [t for t in tags if len(t) <= 200 and t.isprintable() and not redact(t)[1]][:_MOST_TAGS]
    if len(fit) < len(tags):
        file.report.warnings.append(f"{len(tags) - len(fit)} of its tags cannot be stored")
    return [tag.strip() for tag in fit]


def _metadata(file: File, values: dict[str, Any]) -> dict[str, Any]:
    kept, room = {}, _METADATA_BYTES
    for name, value in values.items():
        size = len(json.dumps({name: value}, ensure_ascii=False).encode(errors="replace"))
        if size > room or _depth(value) > _METADATA_DEPTH:
            file.report.warnings.append(
                f"the front matter field {one_line(name, 40)!r} is too large to be stored"
            )
            continue
        kept[f"front_matter_{name}" if name in _RESERVED else name] = value
        room -= size
    return kept


def _depth(value: Any) -> int:
    inner = [*value.values()] if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(inner, list) else 0
