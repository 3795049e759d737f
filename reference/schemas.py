"""JSON Schema in words."""

import json
from collections.abc import Iterator

from recollect.client.endpoint import Json
from reference.page import Page, code

_FORMATS = {"uuid": "id", "date-time": "time"}


def add_fields(page: Page, thing: str, schema: Json, *, defaults: bool = True) -> None:
    """The table of an object's fields. Their names and the values that they take are public."""
    fields, rows = schema.get("properties", {}), []
    page.name(thing, fields)
    for name, field in fields.items():
        page.name(thing, (f"{name}={value}" for value in choices(field)))
        default = "required" if name in schema.get("required", ()) else default_of(field)
        rows.append([code(name), type_of(field), *[default] * defaults, description_of(field)])
    page.table(["Field", "Type", *["Default"] * defaults, "Notes"], rows)


def description_of(field: Json) -> str:
    return str(field.get("description", ""))


def default_of(field: Json) -> str:
    value = field.get("default")
    if value in (None, [], {}):
        return ""
    return code(value if isinstance(value, str) else json.dumps(value))


def type_of(schema: Json) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        listed = name.removeprefix("Page_").removesuffix("_")
        return f"{'page of ' * (listed != name)}[{listed}](#{listed.lower()})"
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(map(type_of, schema["anyOf"])))
    if values := _values(schema):
        return ", ".join(map(code, values))
    if "items" in schema:
        return f"list of {type_of(schema['items'])}"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map of {type_of(schema['additionalProperties'])}"
    return _FORMATS.get(schema.get("format", "")) or str(schema.get("type", "any"))


def choices(schema: Json) -> Iterator[str]:
    yield from _values(schema)
    for part in filter(None, [*schema.get("anyOf", ()), schema.get("items")]):
        yield from choices(part)


def _values(schema: Json) -> list[str]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))
