"""Hostile inputs that can be made at any size: generic ones, and ones derived from a pattern."""

import random
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

_ALPHABET = (
    string.printable + "\x00\x1béÉßяЯ语あア한\u0301\u00a0’“”«»「」（）。【】⟦⟧€–…\ue200\ue201"
)
_RUNS = [*"aA1 \t\n.,-_/\\:=#*\"'`([{<@$&é语\u0301", "\u0301\u0316", "\r\n", "\n ", "a ", "A "]
_RUNS += [
    "a1",
    "aA",
    "Aa ",
    "1 ",
    "a\n",
    "a.",
    "a-",
    "1,",
    "1.",
    ". ",
    "a:",
    "a=",
    "a/",
    "a@",
    " (",
]
_LONGEST_PUMP = 100
_ENDINGS = ["", "\x00", "(", "!", " x", "\n", '"']
_SYNTAX = regex.compile(
    r"""(?V1)(?P<skip>\(\?[a-zA-Z0-9]+\)|\(\*\w+\)|\(\?P=\w+\)|\\[bBAZ1-9]|[$^])
    |(?P<open>\((?:\?(?:P?<\w+>|<?[=!]|>|[a-zA-Z-]*:))?)|(?P<close>\))|(?P<bar>\|)
    |(?P<repeat>(?:[*+?]|\{\d*,?\d*\})[+?]?)
    |(?P<atom>\[\^?(?P<nested>\[(?:\\.|(?&nested)|[^\]\[\\])*\])?(?:--(?&nested)|\\.|[^\]\\])*\]
        |\\[pP]\{\w+\}|\\x\w\w|\\u\w{4}|\\U\w{8}|\\.|.)""",
    regex.VERBOSE | regex.DOTALL,
)


class Attack(NamedTuple):
    """A text whose parts at odd places are repeated until it has the size that is asked for."""

    parts: tuple[str, ...]

    def text(self, size: int) -> str:
        share = size // (len(self.parts) // 2)
        return "".join(
            part * max(share // len(part), 1) if at % 2 else part
            for at, part in enumerate(self.parts)
        )

    def __str__(self) -> str:
        return " + ".join(
            f"{part[:40]!a} * n" if at % 2 else ascii(part[:40])
            for at, part in enumerate(self.parts)
            if part
        )


class _Item(NamedTuple):
    body: "str | list[list[_Item]]"
    """The characters that an atom allows, or else a group's alternatives."""
    least: int = 1
    most: int = 1


def pumped(*parts: str) -> Attack:
    return Attack(parts)


def generic(before: str = "", after: str = "!") -> list[Attack]:
    """Return a run of each common character and pair, between `before` and `after`."""
    return [pumped(before, run, after) for run in _RUNS]


def derived(source: str, flags: int, count: int) -> list[Attack]:
    """Return up to `count` inputs that follow a pattern part of the way and then repeat.

    Each is cut from a random text that the pattern spells. What repeats is the body of one of its
    loops, or everything up to the cut, or any stretch before the cut. A few plain texts are also
    repeated whole, before each ending.
    """
    tree = _parse(_SYNTAX.finditer(source), verbose=bool(flags & regex.VERBOSE))
    chance = random.Random(ascii(source))
    found: dict[Attack, None] = {}
    for _ in range(count // 30):
        whole = "".join(text for text, _ in _spell(tree, chance, plain=True))
        if 0 < len(whole) <= _LONGEST_PUMP:
            found |= dict.fromkeys(pumped("", whole, ending) for ending in _ENDINGS)
    for _ in range(count * 3):
        pieces = list(_spell(tree, chance, plain=chance.random() < 0.3))
        texts = [text for text, _ in pieces]
        loops = [at for at, (_, body) in enumerate(pieces) if body]
        way, cut = chance.randrange(4), chance.randint(0, len(pieces))
        if way < 2 and loops:
            cut = chance.choice(loops)
            before, pump = "".join(texts[:cut]), pieces[cut][1]
        else:
            start = 0 if way == 2 else chance.randint(0, cut)
            before, pump = "".join(texts[:start]), "".join(texts[start:cut])
            pump += chance.choice(["", "", " ", "a1", "\n"])
        rest = "".join(texts[cut : chance.randint(cut, len(texts))]) * chance.randrange(2)
        if pump and len(pump) <= _LONGEST_PUMP:
            found[pumped(before, pump, rest + chance.choice(_ENDINGS))] = None
        if len(found) == count:
            break
    return list(found)


def _parse(tokens: Iterator[regex.Match[str]], *, verbose: bool) -> list[list[_Item]]:
    """Read alternatives up to the bracket that closes them. A lookaround is an optional group."""
    branches: list[list[_Item]] = [[]]
    for token in tokens:
        items = branches[-1]
        if token["close"]:
            break
        if token["bar"]:
            branches.append([])
        elif token["open"]:
            items.append(_Item(_parse(tokens, verbose=verbose), int(token[0][-1] not in "=!")))
        elif token["repeat"] and items:
            items[-1] = _Item(items[-1].body, *_bounds(token[0]))
        elif token["atom"] and not (verbose and token[0].isspace()):
            items.append(_Item(_members(token[0])))
    return branches


def _bounds(repeat: str) -> tuple[int, int]:
    if repeat[0] != "{":
        return int(repeat[0] == "+"), 1 if repeat[0] == "?" else 1000
    least, comma, most = repeat[1 : repeat.index("}")].partition(",")
    return int(least or 0), int(most or (1000 if comma else least))


@cache
def _members(atom: str) -> str:
    """Return characters that an atom matches. Those that it names, and the plainest, come often."""
    if len(atom) == 1 and atom != ".":
        return atom
    matches = regex.compile(atom, regex.V1 if "--[" in atom else regex.V0).fullmatch
    return "".join(filter(matches, _ALPHABET + (atom + "aA1 ") * 20))


def _spell(
    branches: list[list[_Item]], chance: random.Random, *, plain: bool
) -> Iterator[tuple[str, str]]:
    """Yield the pieces of one text. Where a loop starts, a piece holds a spelling of its body.

    A `plain` text has few optional parts, and is of letters and digits wherever it may be.
    """

    def once(item: _Item) -> list[tuple[str, str]]:
        if isinstance(item.body, str):
            simple = [char for char in "a1" if plain and char in item.body]
            return [(chance.choice(simple or item.body or " "), "")]
        return list(_spell(item.body, chance, plain=plain))

    for item in chance.choice(branches):
        if item.most > max(item.least, 8):
            yield "", "".join(text for text, _ in once(item))
        for _ in range(min(item.least + (chance.random() < (0.1 if plain else 0.5)), item.most)):
            yield from once(item)
