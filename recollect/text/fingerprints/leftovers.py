"""The wide search for what an erasure left: a value in any spelling that might be the same one.

It ignores every mark between letters, so it finds more than can safely be cut. It shares no rule
of matching with the cut, so a fault in the one does not hide itself in the other.
"""

import hmac
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from recollect.text.fingerprints import numbers
from recollect.text.fingerprints.escapes import unescape
from recollect.text.normalising import normalised
from recollect.text.words import UNSPACED

# A shorter value would turn up across word breaks by chance, as "not" does in "no t-shirt".
_MAY_BE_BROKEN = 6
_NOT_TEXT = re.compile(r"\[erased\]|\x1b\[[0-9;]{0,30}[A-Za-z]")
_MARKUP = re.compile(r"</?[A-Za-z][^<>]{0,200}+>|=\r?\n")
_QUOTED_BYTE = re.compile(r"=(?=[0-9A-F]{2})")
_ACCENT = regex.compile(r"[\p{M}\p{Cf}]++")
_NOT_LETTER = regex.compile(r"[^\p{L}\p{N}]++")
_DIGIT = re.compile(r"\d")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_ESCAPED_LETTER = re.compile(r"%[0-9A-Fa-f]|\\[nrtux]|&#?\w{1,32}+;")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_TRANSCRIBED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_PIECE = regex.compile(
    r"(?V1)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    rf"|[{UNSPACED}]|\+?\p{{N}}++|\p{{Lu}}?[\p{{L}}--\p{{Lu}}--[{UNSPACED}]]++"
    r"|\p{Lu}(?:\p{Lu}(?!\p{Ll}))*+"
)


class Probe(NamedTuple):
    """A keyed fingerprint of a value's letters and digits."""

    length: int
    digest: bytes


class WideSearch:
    """Finds a value by its probes. Given the value too, it passes over most texts far sooner."""

    def __init__(self, secret: bytes, probes: Iterable[Probe], value: str | None = None) -> None:
        self._secret, self.probes = secret, sorted(set(probes))
        self._needles = None if value is None else needles(value)

    @classmethod
    def of(cls, secret: bytes, value: str) -> "WideSearch":
        forms = (_content(_pieces(form)) for form in _forms(value))
        return cls(secret, (_probe(secret, form) for form in forms if form), value)

    def finds(self, text: str) -> bool:
        """Whether a text holds the value between two ends of words."""
        if self._needles is not None and not may_hold(text, [self._needles]):
            return False
        return bool(self.probes) and any(map(self._among, map(_pieces, _readings(text))))

    def is_all_of(self, text: str) -> bool:
        """Whether a text is the value and nothing more."""
        whole = (_content(_pieces(reading)) for reading in _readings(text))
        return any(_probe(self._secret, content) in self.probes for content in whole)

    def _among(self, pieces: Sequence[str]) -> bool:
        offsets = [0, *accumulate(map(len, pieces))]
        place = {offset: at for at, offset in enumerate(offsets)}
        seen = {
            _content(pieces[first : place[offset + length]])
            for length in {probe.length for probe in self.probes}
            for first, offset in enumerate(offsets)
            if offset + length in place
        }
        return any(_probe(self._secret, content) in self.probes for content in seen)


def needles(value: str) -> list[str]:
    """Return strings of which `may_hold` finds one wherever the value is cut or left over."""
    return [*filter(None, dict.fromkeys(map(_squashed, [value, *_forms(value)])))]


def may_hold(text: str, values: Iterable[Sequence[str]]) -> bool:
    """A quick test that is true at least for each text that holds one of the values' needles."""
    squashed = [*map(_squashed, _readings(text))]
    return any(needle in one for value in values for needle in value for one in squashed)


def _forms(value: str) -> Iterator[str]:
    plain = normalised("NFC", unescape(value).text)
    yield plain
    yield plain.lower().translate(_TRANSCRIBED)
    if national := numbers.national_digits(plain):
        yield national
    if "@" in plain:
        yield plain.replace("@", " at ")
        yield plain.replace("@", " at ").replace(".", " dot ")
    elif len(words := plain.replace(",", " ").split()) in (2, 3) and not any(
        map(str.isdigit, plain)
    ):
        yield " ".join([words[-1], *words[:-1]])
        yield " ".join([*words[1:], words[0]])


def _readings(text: str) -> set[str]:
    """Return a text as it stands, and with each kind of escape and markup read."""
    found, plain = {text}, text
    if _ESCAPED_LETTER.search(text):
        plain = unescape(text, even_in_paths=True).text
        found |= {plain, unescape(text).text if ":\\" in text else plain}
    if "<" in plain or "=" in plain:
        unmarked, quoted = _QUOTED_BYTE.subn("%", _MARKUP.sub("", plain))
        found.add(unescape(unmarked).text if quoted else unmarked)
    return found


def _bare(text: str) -> str:
    """Return a text without markers, colour codes and accents."""
    return _FOREIGN.sub(lambda run: _unaccented(run[0]), _NOT_TEXT.sub(" ", text))


def _unaccented(text: str) -> str:
    return _ACCENT.sub("", normalised("NFKD", text))


def _squashed(text: str) -> str:
    """Return a text's letters and digits, folded."""
    encoded = _NOT_TEXT.sub("", text).encode(errors="replace")
    kept = encoded.translate(None, _ASCII_MARKS).lower().decode()
    return kept if kept.isascii() else _FOREIGN.sub(_folded, kept)


def _folded(run: re.Match[str]) -> str:
    letters = _NOT_LETTER.sub("", _unaccented(_unaccented(run[0]).casefold()))
    return _DIGIT.sub(lambda digit: str(int(digit[0])), letters.translate(_PLAIN_LETTERS))


def _pieces(text: str) -> list[str]:
    """Split a text at marks, at humps, between letters and digits, and after dialling prefixes."""
    found: list[str] = []
    for piece in _PIECE.findall(_bare(text)):
        folded = piece.lower() if piece.isascii() and piece.isalnum() else _squashed(piece)
        found += _dialled(folded, piece[0] == "+") if folded.isdigit() else [folded]
    return [*filter(None, found)]


def _dialled(digits: str, plus: bool) -> list[str]:
    """Split a number where its exit code, country code and trunk prefix would end."""
    exit_code = "00" if digits.startswith("00") else ""
    rest = digits[len(exit_code) :]
    country = numbers.country_code_length(rest) if plus or exit_code or len(rest) > 10 else 0
    national = rest[country:].removeprefix("0")
    return [exit_code, rest[:country], rest[country : len(rest) - len(national)], national]


def _content(pieces: Sequence[str]) -> str:
    joined = "".join(pieces)
    return joined if len(joined) >= _MAY_BE_BROKEN else " ".join(pieces)


def _probe(secret: bytes, content: str) -> Probe:
    digest = hmac.digest(secret, f"probe.1\0{content}".encode(), "sha256")[:16]
    return Probe(len(content) - content.count(" "), digest)
