"""Well-known names: which are the same sort of thing, and which lie within another."""

from recollect.extraction.english.lexicon import NAMES
from recollect.extraction.english.words import split_words, terms


def _name(entry: str) -> tuple[str, ...]:
    return terms(split_words(entry, 0, len(entry)))


_SORT_OF = {_name(name): sort for name, sort in NAMES.lookup("sorts").items()}
_WITHIN = {
    (_name(part), _name(whole)) for whole, parts in NAMES.groups("parts").items() for part in parts
}


def sort_of(name: tuple[str, ...]) -> str:
    """Return the sort of product that these terms name, or an empty string."""
    return _SORT_OF.get(name[:2]) or _SORT_OF.get(name[:1]) or _SORT_OF.get(name[-1:], "")


def same_sort(one: tuple[str, ...], other: tuple[str, ...]) -> bool | None:
    """Return whether two products are of one sort, or None unless both are well known."""
    sorts = sort_of(one), sort_of(other)
    return sorts[0] == sorts[1] if all(sorts) else None


def is_nested(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether one is a part of the other: a district of a city, a product of a provider."""
    return (one, other) in _WITHIN or (other, one) in _WITHIN


def differ_in_role(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether one is what a program is made of, and the other is any other product."""
    sorts = {sort_of(one), sort_of(other)}
    return all(sorts) and bool(sorts & NAMES.material_sorts) and bool(sorts - NAMES.material_sorts)


def is_exclusive(name: tuple[str, ...]) -> bool:
    """Return whether this is a product of a sort that one seldom uses two of."""
    return sort_of(name) not in NAMES.side_by_side_sorts | {""}
