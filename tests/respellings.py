"""Generated numbers, names and addresses, each with other spellings and with near neighbours."""

import json
import unicodedata
from html.entities import codepoint2name
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from hypothesis import strategies as st

FRAMES = [
    "{}",
    "Ask {} about the kettle.",
    "({}), they said",
    r"Regards,\n{}\nSent from a phone",
    '{{"to": "{}", "n": 1}}',
    "| {} | paid |",
    "https://x.example/find?q={}&page=2",
    "**{}**: 东京",
]


class Value(NamedTuple):
    erased: str
    cut: list[str]
    """Spellings that must be cut."""
    doubtful: list[str]
    """Spellings that must be cut or else left over."""
    neighbours: list[str]
    """Other values, which must stay."""


def digits(size):
    return st.text("0123456789", min_size=size, max_size=size)


def next_digit(number):
    return number[:-1] + str((int(number[-1]) + 1) % 10)


def one_of_them(draw, cut, doubtful, neighbours, typed):
    """Any of the first `typed` spellings may be the one that somebody erases."""
    return Value(draw(st.sampled_from(cut[:typed])), cut, doubtful, neighbours)


@st.composite
def american_numbers(draw):
    a, b, c = draw(st.sampled_from("23456789")) + draw(digits(2)), draw(digits(3)), draw(digits(4))
    cut = [f"{a}-{b}-{c}", f"({a}) {b}-{c}", f"{a}.{b}.{c}", f"+1-{a}-{b}-{c}", f"+1{a}{b}{c}"]
    cut += [a + b + c, f"{a} {b} {c}", f"1-{a}-{b}-{c}", f"{a}–{b}–{c}", quote(cut[1])]
    doubtful = [f"1{a}{b}{c}", f"tel{a}{b}{c}", " ".join(a + b + c), f"{a}-{b}\n{c}"]
    neighbours = [next_digit(one) for one in cut[:6]] + [f"7{a}{b}{c}", f"{a}{b}{c}7"]
    return one_of_them(draw, cut, doubtful, neighbours, 7)


@st.composite
def international_numbers(draw):
    code = draw(st.sampled_from(["44", "49", "33", "351", "61"]))
    a, b, c = draw(st.sampled_from("23456789")) + draw(digits(1)), draw(digits(4)), draw(digits(4))
    cut = [f"+{code} {a} {b} {c}", f"+{code}{a}{b}{c}", f"+{code} (0){a} {b}-{c}"]
    cut += [f"00{code} {a} {b} {c}", f"(0{a}) {b} {c}", f"0{a}/{b}{c}", quote(cut[1])]
    neighbours = [*map(next_digit, cut[:5]), f"+81{a}{b}{c}", f"+{code}{a}{b}{c}0"]
    return one_of_them(draw, cut, [a + b + c, f"tel+{code}{a}{b}{c}"], neighbours, 4)


@st.composite
def cards(draw):
    groups = [draw(st.sampled_from("3456")) + draw(digits(3)), *(draw(digits(4)) for _ in "abc")]
    cut = [mark.join(groups) for mark in (" ", "", "-", "\u00a0", "%20", "+")]
    neighbours = [*map(next_digit, cut[:3]), f"{cut[1]}1", f"9{cut[1]}"]
    return one_of_them(draw, cut, [f"visa{cut[1]}", "\n".join(groups)], neighbours, 3)


def words(vowels):
    syllable = st.tuples(st.sampled_from("bdfgklmvz"), st.sampled_from(vowels)).map("".join)
    return st.lists(syllable, min_size=2, max_size=4).map("".join)


def without_accents(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


@st.composite
def names(draw):
    first = draw(words("aeiouéüñá")).title()
    last = draw(words("aeiouéüñá").filter(lambda w: w[0] != first[0].lower())).title()
    name = f"{first} {last}"
    entities = "".join(c if c.isascii() else f"&{codepoint2name[ord(c)]};" for c in name)
    cut = [name, without_accents(name), name.upper(), unicodedata.normalize("NFD", name)]
    cut += [quote(name), quote_plus(name), json.dumps(name)[1:-1], entities, f"{name}-led"]
    cut += [f"{first}_{last}_CV.pdf", f"cv-{first}-{last}.docx".lower()]
    cut += [f"{first}{last}CV.pdf", f"{name}.Please call"]
    doubtful = [f"{last}, {first}", f"{first}.{last}@x.example", f"{first}{last}84".lower()]
    doubtful += [f"{first} <b>{last}</b>", f"{first}{last}2024.png"]
    neighbours = [f"{name}no", f"Di{name.lower()}", f"{name}-Costa", f"{first}_{last}s_CV.pdf"]
    return one_of_them(draw, cut, doubtful, [*neighbours, f"{first} Costa"], 4)


@st.composite
def addresses(draw):
    local = ".".join(draw(st.lists(words("aeiou"), min_size=1, max_size=2)))
    domain = f"{draw(words('aeiou'))}.example"
    address = f"{local}@{domain}"
    cut = [address, address.upper(), quote(address), quote(quote(address)), f"mailto:{address}"]
    cut += [address.replace("@", mark) for mark in (r"\u0040", "&#64;", r"\@")]
    cut += [f"{address}.Please check", f"inbox/{address}.txt"]
    doubtful = [address.replace("@", " [at] "), address.replace("@", "=40"), f"{address}.please"]
    neighbours = [f"v{address}", f"bo.{address}", f"{address}.org", f"{address}s", f"al@{domain}"]
    return one_of_them(draw, cut, doubtful, neighbours, 3)


values = st.one_of(american_numbers(), international_numbers(), cards(), names(), addresses())
