"""The six kinds of contradiction, each as plain text and as stated claims."""

from dataclasses import dataclass, field

from recollect.client.endpoint import Json


@dataclass(frozen=True)
class Case:
    kind: str
    question: str
    old_word: str
    """Occurs in the earlier statement, and stands for it."""
    new_word: str | None
    """Occurs in what should be delivered instead, if anything should."""
    earlier: str
    later: str
    claim: Json
    """The earlier statement, stated."""
    new_claim: Json | None = None
    review: tuple[str, Json] | None = None
    """An action on the earlier claim, where no new claim is stated."""
    also_true: Json | None = None
    """Stated beside the earlier claim. Its value must outlive the change in either form."""
    true_at: str | None = None
    """A time at which the earlier statement must still hold."""
    later_author: str = "Ana"
    fallen: tuple[str, ...] = field(default=("superseded",))
    """The statuses that the earlier statement may have afterwards."""


def _claim(subject: str, predicate: str, value: str, **more: object) -> Json:
    return {"subject": subject, "predicate": predicate, "value": value, **more}


CASES = [
    Case(
        "replacement",
        "Where does Ana live?",
        "Berlin",
        "Lisbon",
        "I live in Berlin.",
        "I moved to Lisbon.",
        _claim("Ana", "lives_in", "Berlin"),
        _claim("Ana", "lives_in", "Lisbon", on_conflict="supersede"),
    ),
    Case(
        "polarity flip",
        "Does Ana like olives?",
        "love",
        "olives",
        "I love olives.",
        "I can't stand olives now.",
        _claim("Ana", "loves", "olives"),
        _claim("Ana", "loves", "olives", positive=False, on_conflict="supersede"),
    ),
    Case(
        "retraction",
        "What does Ana's aunt do?",
        "vet",
        None,
        "My aunt is a vet.",
        "I misspoke, I don't have an aunt.",
        _claim("Ana's aunt", "is", "a vet"),
        review=("retract", {}),
        fallen=("retracted",),
    ),
    Case(
        "partial",
        "What is Ana's job at Norden?",
        "analyst",
        "director",
        "I'm an analyst at Norden.",
        "I got promoted to director.",
        _claim("Ana", "job_title", "analyst"),
        _claim("Ana", "job_title", "director", on_conflict="supersede"),
        also_true=_claim("Ana", "works_at", "Norden"),
        fallen=("superseded", "partly_superseded"),
    ),
    Case(
        "bounded",
        "Is Ana vegan?",
        "vegan",
        None,
        "I have been vegan since 2015.",
        "I stopped being vegan in 2024.",
        _claim("Ana", "is", "vegan", valid_from="2015-01-01"),
        review=("correct", {"valid_to": "2024-01-01"}),
        true_at="2022-06-01",
    ),
    Case(
        "equal weight",
        "When is the Atlas cutover?",
        "Monday",
        "Friday",
        "The Atlas cutover is on Monday.",
        "The Atlas cutover is on Friday.",
        _claim("The Atlas cutover", "is_on", "Monday"),
        _claim("The Atlas cutover", "is_on", "Friday", on_conflict="dispute"),
        later_author="Bo",
        fallen=("disputed",),
    ),
]
