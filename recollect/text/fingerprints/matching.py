"""Fingerprints of erased values and sentences, and finding them under both normalisers."""

import hmac
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from recollect.text.fingerprints import numbers, spellings, tokens
from recollect.text.fingerprints.escapes import unescape
from recollect.text.fingerprints.spellings import Words
from recollect.text.sentences import Span

Form = Literal["tokens", "exact", "joined", "number", "sentence"]
"""How a fingerprint is matched. `tokens` is normaliser 1, and the rest are normaliser 2."""

_ANCHOR_DIGITS = 6
_ANCHOR_WORDS = 3
# A sentence that is wrapped in another way may be read as several, but not as many.
_MOST_PIECES = 20


class Fingerprint(NamedTuple):
    anchor: int
    """A short hash of how it starts, by which a text looks up the fences that may concern it."""
    length: int
    """In words, or in digits."""
    digest: bytes
    form: Form = "tokens"


class Fingerprints:
    """Makes fingerprints under one Brain's key."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._anchors: dict[str, int] = {}
        self.by_tokens = tokens.Fingerprinter(secret)

    def of_tokens(self, text: str) -> list[Fingerprint]:
        """Return the fingerprint of a text as it is spelt, or none if it has no token."""
        found = self.by_tokens.of(text)
        return [Fingerprint(*found)] if found else []

    def of_value(self, value: str) -> list[Fingerprint]:
        """Return the fingerprint of a value as it is spelt, then those of its other spellings."""
        plain, found = unescape(value).text, self.of_tokens(value)
        words = Words(plain, humps=False)
        if count := len(words.folded):
            found.append(self.make("exact", words.folded[0], count, words.exact(0, count)))
        if _is_name(words):
            for parts in (words, Words(plain, humps=True)):
                count = len(parts.folded)
                found.append(self.make("joined", parts.folded[0], count, parts.joined(0, count)))
        found += map(self.of_number, numbers.dialled_forms(plain))
        return [*dict.fromkeys(found)]

    def of_number(self, number: str) -> Fingerprint:
        digits = number.removeprefix("+")
        return self.make("number", digits[:_ANCHOR_DIGITS], len(digits), number)

    def of_sentence(self, sentence: str) -> Fingerprint | None:
        """Return the fingerprint of a sentence that has been unescaped, or None if it is blank."""
        words = [word for word, _ in spellings.compounds(sentence, (0, len(sentence)))]
        return self.of_sentence_words(words) if words else None

    def of_sentence_words(self, words: Sequence[str]) -> Fingerprint:
        return self.make("sentence", " ".join(words[:_ANCHOR_WORDS]), len(words), " ".join(words))

    def of_author(self, name: str) -> str:
        """Return what is equal for names that differ only in case, accents or spacing."""
        return self._digest("author", " ".join(spellings.fold(name).split())).hex()

    def of_key(self, scope: str, key: str) -> str:
        return self._digest("key", f"{scope}\0{key}")[:8].hex()

    def anchors(self, texts: Collection[str], forms: Collection[Form]) -> set[int]:
        """Return the anchors that a fingerprint of these forms must have to occur in the texts."""
        starts: set[str] = set()
        for plain in (unescape(text).text for text in texts if set(forms) - {"tokens"}):
            for form in forms:
                starts.update(_starts(plain, form))
        found = set(self.by_tokens.anchors(texts)) if "tokens" in forms else set()
        return found.union(map(self.anchor, starts))

    def anchor(self, start: str) -> int:
        if start not in self._anchors:
            self._anchors[start] = int.from_bytes(self._digest("anchor", start)[:3])
        return self._anchors[start]

    def make(self, form: Form, start: str, length: int, content: str) -> Fingerprint:
        return Fingerprint(self.anchor(start), length, self._digest(form, content), form)

    def _digest(self, purpose: str, content: str) -> bytes:
        return hmac.digest(self._secret, f"fence.2\0{purpose}\0{content}".encode(), "sha256")[:16]


class Finder:
    """Finds where some fingerprints occur in a text, without knowing what they stand for."""

    def __init__(self, maker: Fingerprints, wanted: Iterable[Fingerprint]) -> None:
        self.maker, self._wanted = maker, set(wanted)
        self._by_tokens = maker.by_tokens.finder(
            tokens.Print(*one[:3]) for one in self._wanted if one.form == "tokens"
        )
        self._lengths: dict[Form, dict[int, set[int]]] = {}
        for one in self._wanted:
            if one.form != "tokens":
                self._lengths.setdefault(one.form, defaultdict(set))[one.anchor].add(one.length)

    def occurrences(self, text: str) -> Iterator[tuple[Fingerprint, Span]]:
        for found, span in self._by_tokens.occurrences(text):
            yield Fingerprint(*found), span
        if not self._lengths:
            return
        plain = unescape(text)
        for form in self._lengths:
            for one, span in self._candidates(plain.text, form):
                if one in self._wanted:
                    yield one, plain.original(span)

    def spans(self, text: str) -> list[Span]:
        """Return the spans that match, in order, with overlapping ones joined."""
        joined: list[Span] = []
        for start, end in sorted(span for _, span in self.occurrences(text)):
            if joined and start <= joined[-1][1]:
                start, end = joined[-1][0], max(end, joined.pop()[1])
            joined.append((start, end))
        return joined

    def cut(self, text: str) -> str:
        """Return a text with the marker in place of each match."""
        edges = [0, *(edge for span in self.spans(text) for edge in span), len(text)]
        kept = zip(edges[::2], edges[1::2], strict=True)
        return tokens.MARKER.join(text[start:end] for start, end in kept)

    def _candidates(self, text: str, form: Form) -> Iterator[tuple[Fingerprint, Span]]:
        if form == "number":
            return self._numbers(text)
        return self._sentences(text) if form == "sentence" else self._word_runs(text, form)

    def _lengths_from(self, form: Form, start: str) -> Collection[int]:
        return self._lengths[form].get(self.maker.anchor(start), ())

    def _word_runs(self, text: str, form: Form) -> Iterator[tuple[Fingerprint, Span]]:
        starts = {start for start in _starts(text, form) if self._lengths_from(form, start)}
        if not starts:
            return
        name = form == "joined"
        words = Words(text, humps=name)
        for first, word in enumerate(words.folded):
            for length in self._lengths_from(form, word) if word in starts else ():
                end = first + length
                if end > len(words.folded):
                    continue
                content = words.joined(first, end) if name else words.exact(first, end)
                one = self.maker.make(form, word, length, content)
                if one in self._wanted and words.stand_alone(first, end, name=name):
                    yield one, (words.spans[first][0], words.spans[end - 1][1])

    def _numbers(self, text: str) -> Iterator[tuple[Fingerprint, Span]]:
        for run in numbers.runs(text):
            for first, offset in enumerate(run.offsets[:-1]):
                if self._lengths_from("number", run.digits[offset : offset + _ANCHOR_DIGITS]):
                    for number, span in run.numbers_from(first):
                        yield self.maker.of_number(number), span

    def _sentences(self, text: str) -> Iterator[tuple[Fingerprint, Span]]:
        pieces = [[*spellings.compounds(text, span)] for span in spellings.whole_sentences(text)]
        pieces = [piece for piece in pieces if piece]
        for first in range(len(pieces)):
            following = pieces[first : first + _MOST_PIECES]
            opening = (word for piece in following for word, _ in piece)
            lengths = {n for one in _openings(opening) for n in self._lengths_from("sentence", one)}
            longest, words = max(lengths, default=0), list[str]()
            for piece in following:
                if len(words) + len(piece) > longest:
                    break
                words += [word for word, _ in piece]
                if len(words) in lengths:
                    span = following[0][0][1][0], piece[-1][1][1]
                    yield self.maker.of_sentence_words(words), span


def _starts(text: str, form: Form) -> Iterable[str]:
    """Return everything in an unescaped text that a match of one form could start with."""
    match form:
        case "exact" | "joined":
            return spellings.vocabulary(text, humps=form == "joined")
        case "number":
            runs = numbers.runs(text)
            return {run.digits[at : at + _ANCHOR_DIGITS] for run in runs for at in run.offsets[:-1]}
        case "sentence":
            rests = ((start, len(text)) for start in _worded_sentences(text))
            words = ((word for word, _ in spellings.compounds(text, rest)) for rest in rests)
            return {start for following in words for start in _openings(following)}
    return ()


def _worded_sentences(text: str) -> Iterator[int]:
    for span in spellings.whole_sentences(text):
        if next(spellings.compounds(text, span), None):
            yield span[0]


def _openings(words: Iterable[str]) -> list[str]:
    first = [*islice(words, _ANCHOR_WORDS)]
    return [" ".join(first[:count]) for count in range(1, len(first) + 1)]


def _is_name(words: Words) -> bool:
    """Whether a value has spaces, and is still the same with other marks in their place."""
    inner = words.inner_joiners(0, len(words.folded))
    pairs = zip(words.folded, words.folded[1:], strict=False)
    figures = any(left[-1].isdigit() and right[0].isdigit() for left, right in pairs)
    return " " in inner and "@" not in inner and not figures
