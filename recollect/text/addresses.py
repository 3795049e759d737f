"""The addresses by which links reach a source or a section, and the labels that look a source up.

Each is worked out from one source alone. A link and its target meet at query time, so it does not
matter which was written first. Stored passages depend on these keys: a change needs a re-index.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from recollect.text.cleaning import storable
from recollect.text.document_names import Reference, names_meant, place_of
from recollect.text.markup import Hyperlink, plain_heading
from recollect.text.words import fold

_SCHEME = re.compile(r"(?:[a-zA-Z][a-zA-Z0-9+.-]{1,20}:)?//(?:www\.)?")
_NO_PAGE = re.compile(r"(?:mailto|tel|data|javascript):", re.I)
_ANCHOR = re.compile(
    r"""^\#{1,6}[ \t]+(?P<heading>.{1,300}) | \s(?:name|id)=["'](?P<tag>[^"'\n]{1,200})["']
    | \{\#(?P<id>[\w.:-]{1,200})\} | [ ]\^(?P<block>[\w-]{1,60})$""",
    re.M | re.X,
)
_WIKILINK = re.compile(r"\[\[([^\[\]]{1,200})\]\]")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{0,7}\Z")
# In a query: a tag with its sign, or a word with a digit or with punctuation inside.
_LABEL_LIKE = re.compile(r"(?<!\S)#[\w/-]+|(?<![\w./\\-])[\w./\\-]*?(?:\w[./\\_-]\w|\d)[\w./\\-]*")
_LONGEST_LABEL_WORDS, _MOST_LABELS = 5, 8
_FOLDERS_IN_A_LABEL = 4
_MOST_ALIASES, _MOST_LINKED, _LONGEST_DESCRIPTION = 20, 50, 1000


class Destination(NamedTuple):
    """Where a link leads."""

    addresses: list[str]
    """Those that it may mean, the likeliest first."""
    title: str
    """The title or alias that it means if no source has one of the addresses. It may be empty."""
    anchor: str
    """The section within that source. It may be empty."""


def path_of(metadata: Mapping[str, Any], key: str | None) -> str:
    """Return the file that a source came from, or else its key, which may be empty."""
    file = metadata.get("file")
    return file if isinstance(file, str) else key or ""


def addresses_of(path: str) -> list[str]:
    """Return a source's whole path, and its bare name, which is all that a wikilink gives."""
    folder, stem = place_of(_normal(path))
    return [fold(f"{folder}/{stem}"), fold(stem)] if stem else []


def destination(link: Hyperlink, origin: str) -> Destination | None:
    """Return where a link in the source at `origin` leads, or None if that is no other page."""
    page, _, fragment = link.target.partition("#")
    anchor = slug(storable(unquote(fragment.rpartition("#")[2])))
    page, origin = page.strip(), _normal(origin)
    if not page or _NO_PAGE.match(page):
        return None
    if _SCHEME.match(page):
        # Another site's page is not the file of the same name that happens to lie beside this one.
        whole = storable(unquote(page.partition("?")[0]))
        return Destination(addresses_of(whole)[:1], "", anchor)
    meant = [*map(fold, names_meant(Reference(page), origin))]
    if link.is_wikilink:
        return Destination([*meant, *addresses_of(page)[1:]], page, anchor)
    return Destination(meant, "", anchor)


def slug(heading: str) -> str:
    """Return a heading's letters and digits, on which all ways of writing an anchor agree."""
    return "".join(filter(str.isalnum, fold(heading)))


def anchors_in(text: str) -> set[str]:
    """Return the anchors that a passage holds: its headings, and the ids that it declares."""
    found = set()
    for match in _ANCHOR.finditer(text):
        if heading := match["heading"]:
            found |= {slug(plain_heading(heading.rstrip())), *anchors_in(" " + heading)}
        else:
            found.add(slug(match[match.lastgroup or 0]))
    return found - {""}


def aliases_of(metadata: Mapping[str, Any]) -> list[str]:
    """Return the other names that a source's front matter gives it."""
    given = [*_strings(metadata, ("aliases", "alias"), separator=",")]
    return [one.strip("[] ") for one in given if len(one) <= 200][:_MOST_ALIASES]


def described(metadata: Mapping[str, Any], tags: Sequence[str], path: str) -> str:
    """Return the words that find a source although they are not in its text."""
    description = " ".join(_strings(metadata, ("description", "summary")))[:_LONGEST_DESCRIPTION]
    name = place_of(_normal(path))[1] if _FILE_NAME.search(path) else ""
    # A property such as `people: ["[[Mira Holt]]"]` links the note as its text would.
    properties = " ".join(_strings(metadata, {one.lower() for one in metadata}))
    linked = _WIKILINK.findall(properties)[:_MOST_LINKED]
    addressed = _strings(metadata, ("to", "cc")) if metadata.get("format") == "mail" else ()
    people = " ".join(addressed)[:_LONGEST_DESCRIPTION]
    return "\n".join([*tags, *aliases_of(metadata), description, name, *linked, people]).rstrip()


def labels_of(id_: str, key: str | None, path: str, names: Sequence[str]) -> set[str]:
    """Return all that a query can give to look a source up. `names` are its tags and aliases."""
    parts = _normal(path).split("/")
    endings = ["/".join(parts[-count:]) for count in range(1, _FOLDERS_IN_A_LABEL + 1)]
    return {_label(one) for one in (id_, key or "", path, *endings, *names)} - {""}


def labels_in(query: str) -> dict[str, str]:
    """Return the parts of a query that could be a source's label, each with its spelling."""
    whole = [query] if len(query.split()) <= _LONGEST_LABEL_WORDS or "/" in query else []
    # A bare number in a sentence is a quantity or a year, and hardly ever a key or a tag.
    parts = [one for one in _LABEL_LIKE.findall(query) if not one.rstrip(".").isdigit()]
    return {label: one for one in [*parts[:_MOST_LABELS], *whole] if (label := _label(one))}


def _label(text: str) -> str:
    bare = " ".join(fold(text).replace("\\", "/").split()).rstrip("?!.").strip("\"'`“”")
    return bare.removeprefix("#").removeprefix("./")


def _normal(path: str) -> str:
    """Return a path with forward slashes, and an address on the web without its scheme."""
    path = path.replace("\\", "/")
    if scheme := _SCHEME.match(path):
        path = f"web/{path[scheme.end() :]}"
    return posixpath.normpath(path) + "/" * path.endswith("/") if path else ""


def _strings(
    metadata: Mapping[str, Any], fields: Collection[str], separator: str | None = None
) -> Iterator[str]:
    for name, value in metadata.items():
        if name.lower() in fields:
            if isinstance(value, str):
                value = value.split(separator) if separator else [value]
            if isinstance(value, list):
                yield from (one for one in value if isinstance(one, str))
