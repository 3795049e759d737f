"""Runs the example of every rule and idiom, and checks the data files against the code."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from recollect.extraction.english import idioms, lexicon
from recollect.extraction.english.lexicon import WordLists, read_data
from recollect.extraction.english.rules import RULES
from recollect.extraction.english.words import lows, split_words

NOW = datetime(2025, 6, 18, tzinfo=UTC)
ROOT = Path(__file__).parents[3]
FILES = {name: one for name, one in vars(lexicon).items() if isinstance(one, WordLists)}


def read(reader, text):
    return reader.read(text, speaker="Ana", said_at=NOW)


def meaning(statements):
    return [
        (s.subject, s.predicate, s.value, s.positive, s.cues, s.slots, s.conditions, s.former)
        for s in statements
    ]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_reads_its_example_and_not_its_counter_example(reader, rule):
    assert {found.rule for found in read(reader, rule.example)} == {rule.id}
    assert rule.id not in {found.rule for found in read(reader, rule.counter_example)}


def test_no_two_rules_share_an_id():
    assert len({rule.id for rule in RULES}) == len(RULES)


@pytest.mark.parametrize("idiom", idioms.IDIOMS, ids=lambda idiom: idiom.id)
def test_an_idiom_rewrites_its_example_and_changes_what_is_read(reader, monkeypatch, idiom):
    words = split_words(idiom.example, 0, len(idiom.example))
    assert " ".join(lows(idioms.plain_words(words))) == idiom.becomes
    with_it = meaning(read(reader, idiom.example))
    monkeypatch.setattr(idioms, "IDIOMS", [other for other in idioms.IDIOMS if other != idiom])
    assert with_it
    assert with_it != meaning(read(reader, idiom.example))


def test_the_code_uses_every_word_list_and_names_no_other():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "recollect").rglob("*.py"))
    data = "".join(path.read_text("utf-8") for path in (ROOT / "recollect").rglob("*.toml"))
    for name, lists in FILES.items():
        used = {*re.findall(rf'\b{name}\.(?:(?:groups|lookup)\(")?(\w+)', code)}
        used |= {*re.findall(rf"\+{lists.file}\.(\w+)", data)}
        assert used == set(read_data(lists.file))


def test_a_list_can_hold_phrases_and_other_lists_less_some_words():
    assert "give up" in lexicon.VERBS.quitting
    assert lexicon.NOUNS.relatives < lexicon.NOUNS.household
    left_out = lexicon.GRAMMAR.prepositions - lexicon.GRAMMAR.function_words
    assert left_out == {"after", "before", "except", "without"}


def test_an_unknown_list_is_named_with_its_file():
    with pytest.raises(AttributeError, match=r"verbs\.toml has no word list called 'flying'"):
        _ = lexicon.VERBS.flying
