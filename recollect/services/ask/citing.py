"""A model's answer as it arrives: made printable, with each citation checked against the items."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from recollect.models.answers import Citation
from recollect.models.recall import Item
from recollect.text.cleaning import printable_piece
from recollect.text.quoting import THINKING, THOUGHT, without_reasoning
from recollect.text.sentences import sentences
from recollect.text.words import terms

_MARK = re.compile(r" ?[\[【](\d{1,9}(?: ?[,;] ?\d{1,9}){0,20})[\]】]")
# What may yet become a mark, or the end of the answer, waits for the next piece.
_UNFINISHED = re.compile(r"\s{0,80}+(?:[\[【][\d,; ]{0,80}+\s{0,80}+){0,40}+\Z")
_MARKS = re.compile(r"(?: ?\[\d{1,9}\])+")
_DIGITS = re.compile(r"\d+")
_LONGEST_HELD = 400


class CitedText:
    """Takes the pieces of an answer, and gives what may be shown of them."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._held, self._has_begun = "", False
        self.text = ""
        """All that has been given so far."""
        self.dropped = 0
        """How many marks named no item."""

    def add(self, piece: str) -> str:
        self._held += piece
        if not self._has_begun:
            opening = self._held.lstrip()
            may_reason = THINKING.startswith(opening[: len(THINKING)])
            if may_reason and THOUGHT not in opening:
                return ""
            self._held, self._has_begun = without_reasoning(opening), True
        waiting = _UNFINISHED.search(self._held, max(len(self._held) - _LONGEST_HELD, 0))
        return self._give(waiting.start() if waiting else len(self._held))

    def finish(self) -> str:
        self._held = (self._held if self._has_begun else without_reasoning(self._held)).rstrip()
        return self._give(len(self._held))

    def _give(self, count: int) -> str:
        ready, self._held = self._held[:count], self._held[count:]
        shown = _MARK.sub(self._checked, printable_piece(ready))
        shown = shown if self.text else shown.lstrip()
        self.text += shown
        return shown

    def _checked(self, mark: re.Match[str]) -> str:
        numbers = [*dict.fromkeys(map(int, _DIGITS.findall(mark[1])))]
        known = [number for number in numbers if 1 <= number <= len(self._items)]
        # Brackets that are the evidence's own, as in `argv[0]`, are no citation.
        if known != numbers and any(mark[0].strip() in item.text for item in self._items):
            return mark[0]
        self.dropped += len(numbers) - len(known)
        return " " * (bool(known) and mark[0][0] == " ") + "".join(f"[{n}]" for n in known)


def citations(answer: str, items: Sequence[Item], question: str) -> list[Citation]:
    """Return the items that an answer cites, in the order of their numbers.

    One is `supported` if each statement that cites it shares a word with it, and has all its
    numbers and names and half its words from the question or from what it cites.
    """
    said: dict[int, set[str]] = defaultdict(set)
    unsupported, asked = set(), {*terms(question)}
    for statement, numbers in _statements(answer):
        held = {n: _terms_of(items[n - 1]) for n in numbers if 1 <= n <= len(items)}
        own = {*terms(statement)}
        foreign = own.difference(asked, *held.values())
        names = terms(" ".join(word for word in statement.split()[1:] if word[0].isupper()))
        is_invented = any(map(_DIGITS.search, foreign)) or not foreign.isdisjoint(names)
        is_borne_out = 2 * len(foreign) <= len(own) and not is_invented
        for number, words in held.items():
            said[number] |= own
            if not (is_borne_out and own & words):
                unsupported.add(number)
    return [
        Citation(
            number=number,
            **items[number - 1].model_dump(include={"source_id", "version", "start", "end"}),
            text=_closest_sentence(items[number - 1].text, words),
            supported=number not in unsupported,
        )
        for number, words in sorted(said.items())
    ]


def _statements(answer: str) -> Iterator[tuple[str, list[int]]]:
    """Yield the numbers of each run of marks with the sentence before it, or else after it."""
    runs = [*_MARKS.finditer(answer)]
    between = _MARKS.split(answer)
    for run, before, after in zip(runs, between, between[1:], strict=False):
        near = [*_sentences_of(before)[-1:], *_sentences_of(after)[:1], ""]
        yield near[0], [*map(int, _DIGITS.findall(run[0]))]


def _sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text) if terms(text[start:end])]


def _terms_of(item: Item) -> set[str]:
    """Return the terms of all that the model was shown of an item."""
    day = item.occurred_at or item.recorded_at
    label = f"{item.title or ''} {item.heading} {item.author or ''} {day:%F %d %B %Y} {day.day}"
    return {*terms(f"{label}\n{item.text}", indexing=True)}


def _closest_sentence(text: str, words: set[str]) -> str:
    each = _sentences_of(text) or [text]
    return max(each, key=lambda sentence: len(words.intersection(terms(sentence, indexing=True))))
