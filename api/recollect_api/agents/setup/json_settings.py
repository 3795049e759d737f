"""Putting entries into an agent's JSON settings, and taking them out again."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from recollect.client.endpoint import Json
from recollect_api.agents.setup import json_text
from recollect_api.agents.setup.json_text import Place

_NEW_FILE = "{}\n"


class Entry(NamedTuple):
    """A value that belongs in a container: under a name, or with none at the end of a list."""

    container: tuple[str, ...]
    name: str | None
    value: object


class JsonSettings(NamedTuple):
    """What one file is to hold. `is_ours` knows the items of a list that any connection added."""

    entries: Sequence[Entry]
    is_ours: Callable[[object], bool]
    defaults: Json
    """Fields that the file must have, whatever their values."""

    def parse(self, text: str) -> Json:
        """Return the file's value, or raise ValueError with the cause."""
        value = json_text.parse(_filled(text))
        for entry in self.entries:
            for depth in range(len(entry.container) + 1):
                place = entry.container[:depth]
                is_list = entry.name is None and place == entry.container
                if not isinstance(
                    _at(value, place, [] if is_list else {}), list if is_list else dict
                ):
                    what = ".".join(place) or "the whole"
                    raise ValueError(f"{what} is not {'a list' if is_list else 'an object'}")
        return dict(value)

    def holds_all(self, text: str) -> bool:
        """Say whether every entry is there as it should be."""
        value = self.parse(text)
        return all(
            _at(value, (*container, name), None) == wanted
            if name
            else wanted in _at(value, container, [])
            for container, name, wanted in self.entries
        )

    def connect(self, text: str) -> tuple[str, Json]:
        """Return the text with the entries, and what `disconnect` needs to undo that."""
        undo: Json = {"made": [], "emptied": [], "displaced": [], "blank": None}
        if _filled(text) != text:
            undo["blank"], text = text, _filled(text)
        for field, default in self.defaults.items():
            if field not in self.parse(text):
                text = _add(text, (), field, default, undo)
                undo["made"].append([field])
        for container, name, value in self.entries:
            for depth, step in enumerate(container):
                if step not in _at(self.parse(text), container[:depth], {}):
                    is_list = name is None and depth == len(container) - 1
                    text = _add(text, container[:depth], step, [] if is_list else {}, undo)
                    undo["made"].append([*container[: depth + 1]])
            held = _at(self.parse(text), container, {})
            if name is not None and name in held:
                place = [*container, name]
                undo["displaced"].append([place, json_text.source_of(text, place)])
                text = json_text.replace(text, place, json.dumps(value))
            elif name is not None or value not in held:
                text = _add(text, container, name, value, undo)
        return text, undo

    def disconnect(self, text: str, undo: Json) -> str:
        """Return the text without the entries. What has been added beside them since stays."""
        displaced = {tuple(place): source for place, source in undo.get("displaced", ())}
        for container, name, _ in reversed(self.entries):
            held = _at(self.parse(text), container, ())
            if (*container, name) in displaced and name in held:
                text = json_text.replace(
                    text, [*container, name or ""], displaced[*container, name]
                )
            elif name is not None and name in held:
                text = json_text.remove(text, [*container, name])
            elif name is None:
                for place in reversed([*self._ours(held, container)]):
                    text = json_text.remove(text, place)
        for place in reversed(undo.get("made", ())):
            value = self.parse(text)
            # A default is needed for as long as the file holds anything that came later.
            is_needless = place[0] in self.defaults and [*value][-1:] == place
            if is_needless or _at(value, place, None) in ([], {}):
                text = json_text.remove(text, place)
        for place, source in undo.get("emptied", ()):
            if _filled(text) == text and _at(self.parse(text), place, None) in ([], {}):
                text = json_text.replace(text, place, source)
        blank = undo.get("blank")
        return blank if blank is not None and text == _filled(blank) else text

    def _ours(self, items: Sequence[object], place: Place) -> Iterator[Place]:
        """Yield the places of our hooks. A group that someone has added theirs to stays."""
        for number, item in enumerate(items):
            inner = item.get("hooks") if isinstance(item, dict) else None
            if not isinstance(inner, list) or not inner:
                yield from [[*place, number]] * self.is_ours(item)
            elif all(map(self.is_ours, inner)):
                yield [*place, number]
            else:
                yield from self._ours(inner, [*place, number, "hooks"])


def _add(text: str, container: Sequence[str], name: str | None, value: object, undo: Json) -> str:
    if not _at(json_text.parse(text), container, None):
        undo["emptied"].append([container, json_text.source_of(text, container)])
    return json_text.add(text, container, name, value)


def _filled(text: str) -> str:
    """Return a text that holds no value, such as that of a new file, with an empty object added."""
    if not json_text.is_blank(text):
        return text
    return text + "\n" * bool(text.strip("\ufeff") and not text.endswith("\n")) + _NEW_FILE


def _at(value: Any, place: Sequence[str], missing: object) -> Any:
    for step in place:
        if not isinstance(value, dict) or step not in value:
            return missing
        value = value[step]
    return value
