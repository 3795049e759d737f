"""Looks up well-known names, and says whether two names may stand for one thing."""

from recollect.extraction.english.lexicon import NAMES
from recollect.extraction.english.statement import Terms
from recollect.extraction.english.words import text_terms

# This gives the category of each listed name, and its usual spelling.
_LISTED = {
    text_terms(spelling): (category, spellings.split("/")[0])
    for category, names in NAMES.groups("categories").items()
    for spellings in names
    for spelling in spellings.split("/")
}
_PARTS = {(part, whole) for whole, parts in NAMES.groups("parts").items() for part in parts}
_STREETS = {term for word in NAMES.streets for term in text_terms(word)}


def _look_up(name: Terms) -> tuple[str, str]:
    """Return a name's category and usual spelling, or two empty strings if it is not listed."""
    if len(name) > 2 and name[0][0].isdigit() and name[-1] in _STREETS:
        return "address", " ".join(name)
    unversioned = tuple(term for term in name if not term[0].isdigit())
    return _LISTED.get(name) or _LISTED.get(unversioned, ("", ""))


def category(name: Terms) -> str:
    """Return what a listed name is the name of, such as "town" or "queue"."""
    return _look_up(name)[0]


def are_listed_as_one(one: Terms, other: Terms) -> bool:
    """Return whether two names are listed as spellings of one thing, or as a part and its whole."""
    first, second = _look_up(one)[1], _look_up(other)[1]
    nested = (first, second) in _PARTS or (second, first) in _PARTS
    return bool(first) and (first == second or nested)


def may_be_short_for(short: Terms, full: Terms) -> bool:
    """Return whether a name may be the beginning of another, or its initials."""
    letters = "".join(short)
    return "".join(full).startswith(letters) or letters == "".join(term[0] for term in full)
