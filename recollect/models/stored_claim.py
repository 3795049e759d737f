"""What a claim says, in the form in which it is stored and exported."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from recollect.models.base import Request, Time
from recollect.models.extraction import Cardinality, Cue, ExtractedClaim

FIRST_EXTRACTOR = "english/1"
"""The id that stands for the rules of 0.1.0, which recorded none."""

_Offset = Annotated[int, Field(ge=0, lt=2**31)]
# The fields that format 1 has in common with format 2.
_KEPT_FIELDS = frozenset(
    {"start", "end", "clause_start", "clause_end", "subject", "predicate", "value", "positive"}
    | {"single", "cues", "valid_from", "valid_to", "rule", "section"}
)


class StoredClaim(Request):
    """Format 2. SQL reads the fields down to `single`, which format 1 has too."""

    format: Literal[2]
    start: _Offset
    end: _Offset
    clause_start: _Offset
    clause_end: _Offset
    subject: str
    predicate: str
    value: str
    positive: bool
    single: bool
    cardinality: Cardinality
    cues: tuple[Cue, ...]
    valid_from: Time | None
    valid_to: Time | None
    rule: str = ""
    section: tuple[str, ...]
    keys: tuple[str, ...]
    passive_keys: tuple[str, ...]
    mentions: tuple[str, ...]
    hints: dict[str, JsonValue]
    pseudonym: str = Field(description="Tells its author apart if their name has been erased.")

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "format" in data:
            return data
        try:
            return _from_format_1(data)
        except (TypeError, LookupError, AttributeError):
            raise ValueError("is not a claim's") from None

    @classmethod
    def of(cls, content: ExtractedClaim, pseudonym: str = "") -> Self:
        """Return the stored form of a claim, or raise a `ValidationError` if it has none."""
        clause_start, clause_end = content.clause_span
        return cls(
            format=2,
            start=content.start,
            end=content.end,
            clause_start=clause_start,
            clause_end=clause_end,
            subject=content.subject,
            predicate=content.attribute,
            value=content.value,
            positive=content.positive,
            single=content.single,
            cardinality=content.cardinality,
            cues=content.cues,
            valid_from=content.valid_from,
            valid_to=content.valid_to,
            rule=content.rule,
            section=content.section,
            keys=content.keys,
            passive_keys=content.passive_keys,
            mentions=content.mentions,
            hints=dict(content.hints),
            pseudonym=pseudonym,
        )

    def content(self, extractor: str) -> ExtractedClaim:
        """Return the claim as the extractor with this id made it."""
        return ExtractedClaim(
            start=self.start,
            end=self.end,
            clause=(self.clause_start, self.clause_end),
            subject=self.subject,
            attribute=self.predicate,
            value=self.value,
            positive=self.positive,
            cardinality=self.cardinality,
            cues=self.cues,
            valid_from=self.valid_from,
            valid_to=self.valid_to,
            rule=self.rule,
            section=self.section,
            keys=self.keys,
            passive_keys=self.passive_keys,
            mentions=self.mentions,
            hints=self.hints,
            extractor=extractor,
        )


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Convert what 0.1.0 stored, which was the English reader's working state."""
    # Only a change or a denial acted through the keys that start with a tilde.
    widely = not old["positive"] or not {"change", "correction"}.isdisjoint(old["cues"])
    keys = [key for key in old["keys"] if widely or not key.startswith("~")]
    names = (old["about"], *old["former"], *old["rivals"], old["gone"])
    return {name: old[name] for name in _KEPT_FIELDS & old.keys()} | {
        "format": 2,
        "cardinality": max((slot["holds"] for slot in old["slots"]), default=Cardinality.MANY),
        "keys": keys,
        "passive_keys": [key for key in old["keys"] if key not in keys],
        "mentions": [name for name in names if name],
        "hints": {name: old[name] for name in old.keys() - _KEPT_FIELDS - {"keys"}},
        "pseudonym": old["speaker"],
    }
