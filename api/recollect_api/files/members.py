"""Files inside files: a message's attachments, and the pages of an exported workspace."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from recollect.errors import InvalidInput, TooLarge
from recollect.text.cleaning import one_line
from recollect_api.files import reading
from recollect_api.files.file import File, Report, Source, present

_DEEPEST = 3
# A name is shortened in the middle, since its extension tells its format.
_NAME_START, _NAME_END = 150, 20


def read(outer: File, path: str, content: bytes | None, what: str) -> Iterator[Source]:
    """Yield the sources of a file inside another. One that cannot be read gets a warning.

    They are cited and keyed as if the outer file were a folder.
    """
    report, key = Report(), outer.key and f"{outer.key}/{path}"
    options = replace(outer.options, format=None, title=None, author=None, key=key)
    inner = File(f"{outer.name or ''}/{path}", io.BytesIO(content or b""), options, report)
    try:
        if content is None or outer.depth >= _DEEPEST:
            raise InvalidInput("cannot be opened" if content is None else "is nested too deeply")
        for source in reading.sources_of(replace(inner, depth=outer.depth + 1)):
            if not key:
                source.pop("key", None)
            # The outermost file is the last to say so.
            yield source | {"metadata": source["metadata"] | present(inside=outer.name)}
    except (InvalidInput, TooLarge) as error:
        report.warnings.append(f"left out: {error}")
    name = one_line(path.rpartition("/")[2], 80)
    outer.report.warnings += [f"{what} {name}: {one}" for one in report.warnings + report.problems]
    outer.report.left_out += report.left_out


def distinct(names: Iterable[str]) -> Iterator[str]:
    """Yield names that are fit for a path, with a folder before each repeat."""
    seen = Counter[str]()
    for given in names:
        name = one_line(given.replace("/", "_").replace("#", "_"), len(given) + 1)
        if len(name) > _NAME_START + _NAME_END:
            name = f"{name[:_NAME_START]}…{name[-_NAME_END:]}"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{seen[name]}/{name}"
