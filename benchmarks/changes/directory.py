"""A generated staff directory whose facts are restated, with questions of one to three hops.

Its sentences come from templates, so it trains and tests the following of chains, and says
nothing about how people write.
"""

import random
from itertools import combinations, product
from typing import NamedTuple

from benchmarks.changes.shapes import History, Question

_RESTATED = 0.4
# Some facts change this many times more.
_BUILDS = 5
_QUESTIONS_PER_LENGTH = 40


class _Relation(NamedTuple):
    subject: str
    value: str
    sentence: str
    phrase: str
    """How a question refers to the value."""


_RELATIONS = [
    _Relation("person", "person", "{} reports to {}.", "the manager of {}"),
    _Relation("person", "person", "The mentor of {} is {}.", "the mentor of {}"),
    _Relation("person", "town", "{} works from the office in {}.", "the office of {}"),
    _Relation("person", "team", "{} is a member of {}.", "the team of {}"),
    _Relation("person", "tool", "{} mostly writes {}.", "the main language of {}"),
    _Relation("team", "person", "{} is led by {}.", "the lead of {}"),
    _Relation("team", "supplier", "{} buys its hardware from {}.", "the hardware vendor of {}"),
    _Relation("service", "team", "The owner of {} is {}.", "the owner of {}"),
    _Relation("service", "person", "{} was designed by {}.", "the designer of {}"),
    _Relation("service", "tool", "{} is implemented in {}.", "the language of {}"),
    _Relation("supplier", "town", "The warehouse of {} is near {}.", "the warehouse of {}"),
    _Relation("supplier", "person", "Our contact at {} is {}.", "our contact at {}"),
    _Relation("person", "field", "{} specialises in {}.", "the speciality of {}"),
    _Relation("person", "school", "{} is taking a course at {}.", "the school of {}"),
    _Relation("school", "town", "{} has its campus in {}.", "the campus of {}"),
    _Relation("service", "build", "{} is on build {}.", "the build of {}"),
    _Relation("town", "person", "The site manager for {} is {}.", "the site manager for {}"),
]
_PARTS = {
    "person": (
        "Ada Bram Cleo Dario Esme Farid Greta Hugo Ines Joao Kaja Lev Mirela Noor Osei Pia",
        "Abara Brandt Costa Duarte Eklund Fenn Gallo Haddad Ivers Jansen Koval Lindo Moreau Nakai",
    ),
    "team": ("Amber Cobalt Indigo Jade Ochre Sable Teal Umber", "Squad Guild Crew"),
    "service": ("Ledger Parcel Beacon Quill Tandem Harbor Relay Vesper", "API Sync Gateway Cache"),
    "supplier": ("Norvik Altena Brixa Corvan Delmo Estra Fyrn", "Systems Trading Works"),
    "town": ("Aarhus Bilbao Cork Dresden Ghent Graz Leeds Lyon Malmo Porto Split Tartu Turin", ""),
    "tool": ("Python Rust Kotlin TypeScript Elixir Scala Haskell Swift", ""),
    "field": ("hardware network data product web", "security design testing research"),
    "school": ("College_of Institute_of", "Navigation Applied_Arts Mines the_North Rural_Trades"),
    "build": (" ".join(map(str, range(210, 900, 13))), ""),
}
_MOST_OF_A_KIND = 70


def directory(seed: int, known: float) -> History:
    """Return a history in which some facts are later stated again with another value.

    `known` is the share of all possible facts that it holds.
    """
    chance = random.Random(seed)
    things = {kind: _names(chance, *parts) for kind, parts in _PARTS.items()}
    slots = [(name, one) for one in _RELATIONS for name in things[one.subject]]
    slots = chance.sample(slots, int(len(slots) * known))
    written = slots + chance.sample(slots, int(len(slots) * _RESTATED))
    written += [slot for slot in slots if slot[1].value == "build"][::3] * _BUILDS
    chance.shuffle(written)

    sources, values = {}, dict[tuple[str, _Relation], dict[str, str]]()
    for number, (subject, relation) in enumerate(written):
        earlier = values.setdefault((subject, relation), {})
        taken = {subject, *earlier.values()}
        value = chance.choice([name for name in things[relation.value] if name not in taken])
        earlier[str(number)] = value
        sources[str(number)] = {"kind": "note", "text": relation.sentence.format(subject, value)}
    questions = [
        _question(chance, values, hops) for hops in (1, 2, 3) for _ in range(_QUESTIONS_PER_LENGTH)
    ]
    restated = frozenset(pair for stated in values.values() for pair in combinations(stated, 2))
    return History(sources, questions, group=str(seed), restated=restated)


def _names(chance: random.Random, first: str, second: str) -> list[str]:
    names = [
        " ".join(pair).strip().replace("_", " ")
        for pair in product(first.split(), second.split() or [""])
    ]
    return chance.sample(names, min(len(names), _MOST_OF_A_KIND))


def _question(
    chance: random.Random, values: dict[tuple[str, _Relation], dict[str, str]], hops: int
) -> Question:
    """Walk the newest facts from a random start, and start again at a dead end."""
    while True:
        phrase = here = chance.choice([*values])[0]
        walked: list[tuple[str, _Relation]] = []
        while len(walked) < hops:
            onward = [slot for slot in values if slot[0] == here and slot not in walked]
            if not onward:
                break
            walked.append(slot := chance.choice(onward))
            phrase, here = slot[1].phrase.format(phrase), [*values[slot].values()][-1]
        else:
            *old, new = values[walked[-1]]
            gold = frozenset([*values[slot]][-1] for slot in walked)
            text = f"{'Who' if walked[-1][1].value == 'person' else 'What'} is {phrase}?"
            changed = frozenset([new] if old else [])
            return Question(text, None, frozenset(old), changed, gold, (here,), hops)
