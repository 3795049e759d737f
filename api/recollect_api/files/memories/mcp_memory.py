"""The knowledge graph of the reference MCP memory server, from its file or from `read_graph`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from recollect.text.cleaning import one_line
from recollect_api.files.file import Source
from recollect_api.files.memories.values import values
from recollect_api.files.outline import plain, squeezed


@dataclass
class _Entity:
    kind: str = ""
    observations: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)


def sources(text: str, left_out: Counter[str], scope: str) -> list[Source]:
    """Return a document for each entity, with what is observed of it and how it is related.

    A document is titled with its entity's name, so the relations become edges of the graph.
    """
    entities = defaultdict[str, _Entity](_Entity)
    for record in _records(text):
        match record:
            case {"name": str(name), "entityType": str(kind)} if name.strip():
                observed = record.get("observations") or []
                observed = observed if isinstance(observed, list) else [observed]
                said = [squeezed(one) for one in observed if isinstance(one, str) and one.strip()]
                left_out["observations without text"] += len(observed) - len(said)
                entities[name].kind = kind
                entities[name].observations += said
            case {"from": str(start), "to": str(end), "relationType": str(how)} if start.strip():
                entities[start].relations.append(_spaced(f"{start} {how} {end}") + ".")
            case _:
                left_out["records that are neither entities nor relations"] += 1
    return [_document(name, entity, scope) for name, entity in entities.items()]


def _records(text: str) -> Iterator[Any]:
    for value in values(text):
        if isinstance(value, Mapping) and isinstance(value.get("entities"), list):
            relations = value.get("relations")
            yield from value["entities"] + (relations if isinstance(relations, list) else [])
        else:
            yield from value if isinstance(value, list) else [value]


def _document(name: str, entity: _Entity, scope: str) -> Source:
    title = _spaced(name) or name
    heading = f"{title} ({_spaced(entity.kind)})" if entity.kind.strip() else title
    lines = dict.fromkeys([heading, *entity.observations, *entity.relations])
    return {
        "text": "\n\n".join(map(plain, lines)),
        "title": one_line(title),
        "key": f"mcp-memory:{name}",
        "scope": scope,
        "metadata": {"mcp_memory": {"name": name, "entityType": entity.kind}},
    }


def _spaced(name: str) -> str:
    """The server's own examples join the words of a name with underscores."""
    return squeezed(name.replace("_", " "))
