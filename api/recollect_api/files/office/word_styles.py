"""The styles of a Word document, each of which may be based on another."""

from recollect_api.files.office.package import Element, at, attribute, setting

_LONGEST_CHAIN = 20


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {attribute(one, "styleId"): one for one in root.iter("{*}style")}
        self._found: dict[tuple[str | None, str], Element | None] = {}

    def find(self, style: str | None, path: str) -> Element | None:
        """Return a property of a style, or else of the nearest that it is based on."""
        if style and (style, path) not in self._found:
            one, found = self._by_id.get(style), None
            for _ in range(_LONGEST_CHAIN):
                if one is None or (found := at(one, path)) is not None:
                    break
                one = self._by_id.get(setting(one, "basedOn") or "")
            self._found[style, path] = found
        return self._found.get((style, path))
