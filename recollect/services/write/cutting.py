"""Cutting fingerprinted text out of every field of a source."""

import re
from collections.abc import Iterator
from typing import Any

from recollect.models.sources import SourceInput
from recollect.store.erasing import Words
from recollect.text.fingerprints.matching import Finder
from recollect.text.fingerprints.spellings import whole_sentences
from recollect.text.fingerprints.tokens import MARKER, tokens
from recollect.text.sentences import Span
from recollect.text.words import words

_KEY_TAG = re.compile(r"~([0-9a-f]{16})\Z")
# Words of greetings, thanks and sign-offs, which say nothing about anyone.
_STOCK = frozenset(
    """
    hi hello hey dear bye goodbye cheers thanks thank please sorry welcome yes yeah yep ok okay
    sure good great nice fine cool well best kind warm regards wishes sincerely morning afternoon
    evening night day today tomorrow soon later next time see talk speak hear let know think hope
    help helps glad happy sounds looks look forward got get done noted will may need needs want
    feel free reach questions question anything else much lot really right problem worries note
    notes update details attached find following below above summary overview introduction erased
    """.split()  # noqa: SIM905
)


def texts_of(source: SourceInput | Words) -> Iterator[str]:
    key = source.key and split_key(source.key)[0]
    yield from filter(None, (source.text, source.title, key, source.author, source.thread))
    yield from source.tags
    yield from _scalars(source.metadata) if source.metadata else ()


def cut_source(source: SourceInput, finder: Finder) -> SourceInput:
    """A tag that holds a match goes whole, since two cut ones might become equal."""
    changes: dict[str, Any] = {
        name: finder.cut(value)
        for name in ("text", "title", "author", "thread")
        if (value := getattr(source, name))
    }
    changes["key"] = source.key and _cut_key(source.key, source.scope, finder)
    changes["tags"] = [tag for tag in source.tags if not finder.spans(tag)]
    changes["metadata"] = _cut_json(source.metadata, finder)
    return source.model_copy(update=changes)


def blanked(source: SourceInput) -> SourceInput:
    """Return a version with nothing left of what its author wrote."""
    nothing: dict[str, Any] = {"title": None, "thread": None, "tags": [], "metadata": {}}
    return source.model_copy(update=nothing | {"text": MARKER, "author": MARKER})


def split_key(key: str) -> tuple[str, str | None]:
    """Return a key's words, and the tag that stands for the original if the key has been cut."""
    tag = _KEY_TAG.search(key) if MARKER in key else None
    return (key[: tag.start()], tag[1]) if tag else (key, None)


def _cut_key(key: str, scope: str, finder: Finder) -> str:
    """The tag keeps two cut keys apart, and lets the original key find its source again."""
    uncut, tag = split_key(key)
    cut = finder.cut(uncut)
    return key if cut == uncut else f"{cut}~{tag or finder.maker.of_key(scope, key)}"


def is_blank(text: str) -> bool:
    """Whether nothing but markers and punctuation is left."""
    return not tokens(text[:1000]) and not tokens(text)


def distinctive_sentences(text: str) -> Iterator[Span]:
    """Yield those that say something of their own. In a text of one, one such word is enough."""
    spans = list(whole_sentences(text))
    for start, end in spans:
        own = [w for w in words(text[start:end]) if not (w.stop or w.folded in _STOCK)]
        weight = sum(len(w.text) // 2 if w.unspaced else 1 for w in own)
        coded = any(len(w.text) > 3 and not (w.text.isalpha() or w.unspaced) for w in own)
        alone = len(spans) == 1 and end - start > 10
        if weight >= 2 or coded or (weight and alone):
            yield start, end


def _scalars(value: Any) -> Iterator[str]:
    """The names, strings and numbers in a JSON value."""
    if isinstance(value, dict):
        yield from _scalars([*value, *value.values()])
    elif isinstance(value, list):
        for inner in value:
            yield from _scalars(inner)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _cut_json(value: Any, finder: Finder) -> Any:
    if isinstance(value, dict):
        return {k: _cut_json(inner, finder) for k, inner in value.items() if not finder.spans(k)}
    if isinstance(value, list):
        return [_cut_json(inner, finder) for inner in value]
    if value is None or isinstance(value, bool) or not finder.spans(str(value)):
        return value
    return finder.cut(str(value))
