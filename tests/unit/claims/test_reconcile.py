import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import pytest

from recollect.extraction.english.extractor import EnglishComparison, as_claim
from recollect.extraction.english.reader import Reader
from recollect.extraction.english.statement import Statement
from recollect.models.decisions import EXPLANATIONS, Decision
from recollect.reconciliation.assertions import Assertion
from recollect.reconciliation.reconcile import reconcile

NOW = datetime(2025, 6, 18, tzinfo=UTC)
PAIRS = Path(__file__).parents[3] / "benchmarks" / "cases" / "pairs-1.jsonl"
Origin = Literal["note", "turn", "document", "stated"]


@dataclass
class Scope:
    """Texts in order of arrival, each known by its number."""

    reader: Reader
    similarity: Callable[[str, str], float]
    heard: list[Assertion] = field(default_factory=list)
    count: int = 0

    def say(
        self, text: str, author: str = "Ana", *, at: datetime | None = None, origin: Origin = "note"
    ) -> "Scope":
        statements = self.reader.read(text, speaker=author, said_at=at or NOW)
        return self._add(statements, author, at, origin)

    def state(self, *triple: str, **options: Any) -> "Scope":
        return self._add([self.reader.stated(*triple, **options)], "Ana", None, "stated")

    def _add(
        self, statements: list[Statement], author: str, at: datetime | None, origin: Origin
    ) -> "Scope":
        number, said_at = self.count, at or NOW + timedelta(seconds=self.count)
        self.heard += [
            Assertion(
                f"{number}.{i}",
                as_claim(s),
                author,
                said_at,
                at is not None,
                number,
                str(number),
                origin,
            )
            for i, s in enumerate(statements)
        ]
        self.count += 1
        return self

    def decisions(self) -> list[Decision]:
        return reconcile(self.heard, EnglishComparison(self.similarity))

    def outcome(self) -> list[str]:
        return [f"{d.winner[:-2]} {d.kind} {d.loser[:-2]}: {d.reason}" for d in self.decisions()]

    def standing(self) -> list[str]:
        lost = {decision.loser for decision in self.decisions() if decision.kind != "disputes"}
        return [item.content.value for item in self.heard if item.id not in lost]


@pytest.fixture
def scope(reader: Reader, similarity: Callable[[str, str], float]) -> Scope:
    return Scope(reader, similarity)


def year(number: int) -> datetime:
    return datetime(number, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("earlier", "later", "outcome", "look_alike"),
    [
        ("I live in Berlin", "I moved to Lisbon", "supersedes 0: replaced", "I moved to Linux"),
        ("I love olives", "I can't stand olives now", "supersedes 0: reversed", "I hate olive oil"),
        ("My aunt is a vet", "I misspoke, I don't have an aunt", "retracts 0: corrected",
         "I misspoke, I don't have an uncle"),
        ("The fee is $5.", "Sorry, my mistake. The fee is $8.", "retracts 0: corrected",
         "Sorry, my mistake. The tip is $8."),
        ("I smoke.", "I quit smoking.", "supersedes 0: ended", "I tried to quit smoking."),
        ("Search uses Solr.", "We moved from Solr to Vespa.", "supersedes 0: ended",
         "We moved the archive from Solr to Vespa."),
        ("The lease is 60 seconds.", "The lease is 2 minutes.", "supersedes 0: replaced",
         "The lease is 1 minute."),
        ("[eu]\nport = 80", "[eu]\nport = 81", "supersedes 0: replaced", "[us]\nport = 81"),
        ("I live in Lyon.", "I live in Paris until March.", "disputes 0: unclear",
         "I think I live in Paris."),
        ("A sala 4 está livre.", "A sala 4 não está livre.", "supersedes 0: reversed",
         "A sala 5 não está livre."),
    ],
)  # fmt: skip
def test_a_change_is_caught_and_its_look_alike_is_not(
    scope: Scope, earlier: str, later: str, outcome: str, look_alike: str
) -> None:
    other = Scope(scope.reader, scope.similarity)
    assert scope.say(earlier).say(later).outcome() == [f"1 {outcome}"]
    assert outcome.split(": ")[1] in EXPLANATIONS
    assert other.say(earlier).say(look_alike).outcome() == []


def test_a_promotion_keeps_the_employer(scope: Scope) -> None:
    scope.say("I'm an analyst at Norden").say("I got promoted to director")
    assert scope.standing() == ["Norden", "director"]


def test_an_ending_takes_effect_when_it_happened(scope: Scope) -> None:
    scope.say("I have been vegan since 2015").say("I stopped being vegan in 2024")
    assert scope.decisions() == [Decision("supersedes", "1.0", "0.0", "ended", year(2024))]


@pytest.mark.parametrize(
    ("author", "text", "outcome"),
    [
        ("Bo", "The cutover is on Friday", "1 disputes 0: equal_weight"),
        ("Ana", "The cutover is on Friday", "1 supersedes 0: replaced"),
        ("Bo", "The cutover moved to Friday", "1 supersedes 0: replaced"),
    ],
)
def test_authors_weigh_the_same_unless_one_reports_a_change(
    scope: Scope, author: str, text: str, outcome: str
) -> None:
    assert scope.say("The cutover is on Monday").say(text, author).outcome() == [outcome]


def test_a_superseded_statement_is_not_disputed(scope: Scope) -> None:
    scope.say("The cutover is on Monday").say("The cutover is on Friday")
    assert scope.say("The cutover is on Friday", "Bo").outcome() == ["1 supersedes 0: replaced"]


def test_late_evidence_does_not_replace_the_present(scope: Scope) -> None:
    scope.say("I moved to Lisbon in 2023").say("I moved to Berlin in 2015")
    assert scope.decisions() == [Decision("supersedes", "0.0", "1.0", "late_evidence", year(2023))]
    assert scope.say("I moved to Porto in 2024").standing() == ["Porto"]


def test_a_note_dated_earlier_loses_though_it_arrives_later(scope: Scope) -> None:
    scope.say("I live in Lisbon", at=year(2024)).say("I live in Berlin", at=year(2019))
    assert scope.outcome() == ["0 supersedes 1: replaced"]


def test_a_report_of_the_past_stays_true(scope: Scope) -> None:
    scope.say("I live in Berlin").say("I used to live in Berlin").say("I moved back to Berlin")
    assert scope.outcome() == ["1 supersedes 0: ended"]


@pytest.mark.parametrize(
    ("text", "options", "current"),
    [
        ("I live in Berlin", {}, "Lisbon"),
        ("I live in Berlin", {"origin": "document"}, "Lisbon"),
        ("I live in Berlin", {"at": year(2026)}, "Berlin"),
        ("I moved back to Berlin", {}, "Berlin"),
    ],
)
def test_only_a_dated_or_explicit_return_revives_a_fact(
    scope: Scope, text: str, options: dict[str, Any], current: str
) -> None:
    scope.say("I live in Berlin").say("I moved to Lisbon").say(text, **options)
    assert scope.standing() == [current]


def test_a_fact_that_has_returned_can_be_repeated(scope: Scope) -> None:
    scope.say("I live in Berlin").say("I moved to Lisbon").say("I moved back to Berlin")
    assert scope.say("I live in Berlin").standing() == ["Berlin", "Berlin"]


@pytest.mark.parametrize("origin", ["note", "document"])
def test_another_author_cannot_revive_a_fact_by_repeating_it(scope: Scope, origin: Origin) -> None:
    scope.say("The proxy port is 80").say("The proxy port is 81")
    scope.say("The proxy port is 80", "Bo", origin=origin)
    assert scope.outcome() == ["1 supersedes 0: replaced", "1 supersedes 2: repeated"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_note_corrects_a_document_in_either_order(scope: Scope, step: int) -> None:
    texts: list[tuple[str, str, Origin]] = [
        ("The admin UI runs on port 9090.", "Bo", "document"),
        ("The admin UI moved to port 9443.", "Ana", "note"),
    ]
    for text, author, origin in texts[::step]:
        scope.say(text, author, origin=origin)
    assert scope.standing() == ["port 9443"]
    assert [decision.reason for decision in scope.decisions()] == ["document_corrected"]


def test_a_document_dated_later_supersedes_a_note_but_no_document(scope: Scope) -> None:
    scope.say("The proxy port is 80").say("The proxy port is 80", origin="document")
    scope.say("The proxy port is 81", origin="document", at=year(2026))
    assert scope.outcome() == ["2 supersedes 0: replaced"]


def test_a_shortened_topic_must_fit_one_attribute(scope: Scope) -> None:
    other = Scope(scope.reader, scope.similarity).say("The retro is at 2pm in Leeds")
    for each in (scope, other):
        each.say("The retro is at 3pm in York").say("The retro moved to 4pm")
    assert scope.outcome() == ["1 supersedes 0: replaced"]
    assert other.outcome() == []


@pytest.mark.parametrize(
    ("triple", "text"),
    [
        (("Ana", "lives_in", "Berlin"), "I moved to Lisbon"),
        (("ana", "works at", "Norden"), "I now work at Sydvik"),
        (("Ana", "employer", "Norden"), "I left Norden"),
        (("Ana", "job_title", "analyst"), "I got promoted to director"),
        (("Ana", "likes", "olives"), "I can't stand olives now"),
        (("Ana", "diet", "vegan"), "I stopped being vegan in 2024"),
        (("Ana", "favoriteColor", "green"), "My favourite colour is blue"),
        (("admin UI", "port", "9090"), "The admin UI runs on port 9443"),
        (("billing service", "owned_by", "Mei"), "Jonas now owns the billing service"),
        (("cutover", "date", "Monday"), "The cutover is on Friday"),
        (("Ana's aunt", "occupation", "vet"), "I don't have an aunt"),
    ],
)
def test_a_stated_claim_meets_plain_text(scope: Scope, triple: tuple[str, ...], text: str) -> None:
    decisions = scope.state(*triple).say(text).decisions()
    assert [(d.kind, d.loser) for d in decisions] == [("supersedes", "0.0")]


def test_a_stated_claim_supersedes_text_but_no_other_stated_claim(scope: Scope) -> None:
    scope.say("I live in Berlin").state("Ana", "lives_in", "Oslo").state("Ana", "lives_in", "Rome")
    assert scope.standing() == ["Oslo", "Rome"]


def test_a_client_can_say_that_an_attribute_holds_many_values(scope: Scope) -> None:
    scope.state("Ana", "lives_in", "Berlin", single=False).say("I live in Lisbon")
    assert scope.outcome() == []


@pytest.mark.parametrize(
    ("predicate", "single", "expected"),
    [("lives_in", None, True), ("city", None, True), ("likes", None, False),
     ("prüf-kriterium für", None, False), ("prüf-kriterium für", True, True)],
)  # fmt: skip
def test_a_stated_claim_keeps_its_wording(
    reader: Reader, predicate: str, single: bool | None, expected: bool
) -> None:
    found = reader.stated("Ana", predicate, "Oslo", single=single)
    assert (found.subject, found.predicate, found.value) == ("Ana", predicate, "Oslo")
    assert found.single is expected


def test_decisions_grow_in_step_with_a_value_that_keeps_changing(scope: Scope) -> None:
    for number in range(200):
        scope.say(f"The pool size is now {number}")
    assert scope.standing() == ["199"]
    assert len(scope.decisions()) < 600


def test_the_order_of_the_input_does_not_matter(scope: Scope) -> None:
    for line in PAIRS.read_text().splitlines():
        pair = json.loads(line)
        scope.say(**pair["earlier"]).say(**pair["later"])
    expected = scope.decisions()
    random.Random(0).shuffle(scope.heard)
    assert len(expected) > 50
    assert scope.decisions() == expected


def test_the_pairs_meet_their_targets(scope: Scope) -> None:
    results: dict[str, list[str]] = {"changed": [], "disputed": [], "unchanged": []}
    for line in PAIRS.read_text().splitlines():
        pair = json.loads(line)
        both = Scope(scope.reader, scope.similarity).say(**pair["earlier"]).say(**pair["later"])
        kinds = {decision.kind for decision in both.decisions()}
        result = "changed" if kinds - {"disputes"} else "disputed" if kinds else "unchanged"
        results[pair["expect"]].append(result)
        for kept in pair.get("keep", []):
            lost = {decision.loser for decision in both.decisions()}
            stale = [item.content for item in both.heard if item.id in lost]
            assert not any(kept in pair["earlier"]["text"][s.start : s.end] for s in stale)
    assert "changed" not in results["unchanged"] + results["disputed"]
    assert results["unchanged"].count("disputed") <= 0.05 * len(results["unchanged"])
    for expected in ("changed", "disputed"):
        assert results[expected].count(expected) >= 0.85 * len(results[expected])
