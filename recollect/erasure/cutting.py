"""Cutting fingerprinted text out of every field of a source."""

from collections.abc import Iterator
from typing import Any

from recollect.erasure.fingerprints import Finder, tokens
from recollect.models.sources import SourceInput
from recollect.text.sentences import sentences
from recollect.text.words import words

_LONGEST_SENTENCE = 2000
# Words of greetings, thanks and sign-offs, which say nothing about anyone.
_STOCK = frozenset(
    """
    hi hello hey dear bye goodbye cheers thanks thank please sorry welcome yes yeah yep ok okay
    sure good great nice fine cool well best kind warm regards wishes sincerely morning afternoon
    evening night day today tomorrow soon later next time see talk speak hear let know think hope
    help helps glad happy sounds looks look forward got get done noted will may need needs want
    feel free reach questions question anything else much lot really right problem worries note
    notes update details attached find following below above summary overview introduction
    """.split()  # noqa: SIM905
)


def texts_of(source: SourceInput) -> Iterator[str]:
    yield from filter(None, (source.text, source.title, source.key, source.author, source.thread))
    yield from source.tags
    yield from _scalars(source.metadata)


def cut_source(source: SourceInput, finder: Finder) -> SourceInput:
    """A key or tag that holds a match goes whole, since two cut ones might become equal."""
    changes: dict[str, Any] = {
        name: finder.cut(value)
        for name in ("text", "title", "author", "thread")
        if (value := getattr(source, name))
    }
    changes["key"] = None if source.key and finder.spans(source.key) else source.key
    changes["tags"] = [tag for tag in source.tags if not finder.spans(tag)]
    changes["metadata"] = _cut_json(source.metadata, finder)
    return source.model_copy(update=changes)


def is_blank(text: str) -> bool:
    """Whether nothing but markers and punctuation is left."""
    return not tokens(text[:1000]) and not tokens(text)


def distinctive_sentences(text: str) -> Iterator[str]:
    """Those that say something of their own. In a text of one sentence, one such word is enough."""
    spans = list(sentences(text))
    for start, end in spans:
        for at in range(start, end, _LONGEST_SENTENCE):
            sentence = text[at : min(at + _LONGEST_SENTENCE, end)]
            own = [w for w in words(sentence) if not (w.stop or w.folded in _STOCK | {"erased"})]
            weight = sum(len(w.text) // 2 if w.unspaced else 1 for w in own)
            coded = any(len(w.text) > 3 and not (w.text.isalpha() or w.unspaced) for w in own)
            alone = len(spans) == 1 and len(sentence) > 10
            if weight >= 2 or coded or (weight and alone):
                yield sentence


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
