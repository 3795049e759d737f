"""How one document refers to another: by a path, or by a number in the same folder."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

from recollect.text.cleaning import storable

_EXTENSION = re.compile(r"\.(?:md|mdx|markdown|rst|txt|adoc|html?|docx|pdf)\Z", re.I)
_NUMBERED = re.compile(r"([a-z]*+)[-_ ]?(\d{1,6}+)(?![.\d]|-\d\d-\d\d)", re.ASCII)
_FOLDER_PAGES = ("readme", "index")
_MOST_FOLDERS_UP = 8


@dataclass(frozen=True)
class Reference:
    """Another document, as a status names it."""

    path: str = ""
    """A link's target, or a file's name."""
    series: str = ""
    """The letters before a number, such as `adr`."""
    number: int | None = None


def names_of(path: str) -> list[str]:
    """Return the names that a document answers to."""
    folder, stem = place_of(path)
    numbered = _NUMBERED.match(stem.lower())
    numbers = [_number_name(folder, numbered[1], int(numbered[2]))] if numbered else []
    return [_path_name(folder, stem), *numbers]


def names_meant(reference: Reference, origin: str, *, loosely: bool = False) -> list[str]:
    """Return the names that a reference in the document at `origin` may mean, the likeliest first.

    `loosely` also tries the number in a link's target, since links go stale when files are renamed.
    """
    folder, stem = place_of(origin)
    names = _path_names(reference.path, origin)
    series, number = reference.series, reference.number
    if loosely and (linked := _NUMBERED.match(place_of(reference.path)[1].lower())):
        series, number = linked[1], int(linked[2])
    if number is not None:
        own = _NUMBERED.match(stem.lower())
        spellings = [series]
        if series in ("", "adr"):
            spellings += ["", "adr", *([own[1]] if own and not series else [])]
        elif series in folder.lower().rpartition("/")[2]:
            spellings.append("")
        names += [_number_name(folder, one, number) for one in spellings]
    return [*dict.fromkeys(names)]


def place_of(path: str) -> tuple[str, str]:
    """Return a document's folder and its name without an extension. A README is its folder."""
    folder, _, name = path.rstrip("/").rpartition("/")
    stem = _EXTENSION.sub("", name)
    if stem.lower() in _FOLDER_PAGES and folder:
        folder, _, stem = folder.rpartition("/")
    return folder, stem


def _path_names(link: str, origin: str) -> list[str]:
    if not (target := _target(link)):
        return []
    here, from_root = posixpath.dirname(origin), target.startswith("/") or "://" in target
    paths = [] if from_root else [posixpath.normpath(posixpath.join(here, target))]
    if "/" in target.strip("/") and "://" not in target and not target.startswith("."):
        # A path from a repository's root, which is one of the folders above.
        parts = here.split("/")
        depths = range(len(parts), -1, -1)[:_MOST_FOLDERS_UP]
        paths += ["/".join([*parts[:depth], target.strip("/")]) for depth in depths]
    names = [_path_name(*place_of(path)) for path in paths]
    if from_root or not here:
        # An uploaded file has no folder, and a site's address tells none.
        names.append(_path_name(place_of(origin)[0], place_of(target)[1]))
    return names


def _target(link: str) -> str:
    return storable(unquote(link.partition("?")[0].partition("#")[0]))


def _number_name(folder: str, series: str, number: int) -> str:
    return f"{folder}/#{series}{number}"


def _path_name(folder: str, stem: str) -> str:
    return f"{folder}/{stem.casefold()}"
