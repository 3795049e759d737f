"""A claim's revision as it is stored, and the hashed forms by which it is found."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import combinations
from typing import Any
from uuid import UUID

from recollect.extraction.english.keys import probe_keys
from recollect.extraction.english.statement import Statement
from recollect.models.claims import Action, Origin, State
from recollect.reconciliation.decisions import Heard
from recollect.text.fingerprints.tokens import MARKER
from recollect.text.hashing import Hasher
from recollect.text.names import name_key
from recollect.text.words import terms

_PROBE_TERMS = 3


@dataclass(frozen=True)
class Revision:
    id: UUID
    scope_id: int
    origin: Origin
    statement: Statement
    """Its offsets count from the start of the version."""
    author: str
    actor: str
    said_at: datetime
    dated: bool
    recorded_at: datetime
    arrival: int = 0
    version_id: int | None = None
    whole: bool = True
    revision: int = 1
    action: Action = "read"
    state: State = "accepted"
    blocked: bool = False
    support: list[dict[str, Any]] = field(default_factory=list)
    erased: bool = False
    """Whether its words were erased. It then only keeps the status of its span."""
    # The rest is filled in when a revision is loaded.
    replaced_at: datetime | None = None
    corrected: bool = False
    source_id: UUID | None = None
    text_replaced: bool = False

    @property
    def expires(self) -> bool:
        """A report of the past stays true. A claim about the present ends with its window."""
        valid_to = self.statement.valid_to
        reviewed = self.origin == "stated" or self.revision > 1
        return valid_to is not None and (reviewed or valid_to > self.said_at)

    @property
    def heard(self) -> Heard:
        # An erased name leaves only a pseudonym to tell one author from another.
        pseudonym = self.statement.speaker if MARKER in self.author else ""
        return Heard(
            str(self.id),
            self.statement,
            pseudonym or self.author.casefold(),
            self.said_at,
            self.dated,
            self.arrival,
            str(self.version_id),
            self.origin,
        )


def attribute(statement: Statement) -> str:
    """Return a key that stated claims share if they have one subject and predicate."""
    predicate = " ".join(terms(statement.predicate.replace("_", " ")))
    return f"{name_key(statement.subject)}|{predicate or name_key(statement.predicate)}"


def lookups(revision: Revision, hasher: Hasher) -> dict[str, Any]:
    """Return the hashed columns by which a revision is found."""
    statement = revision.statement
    keys = probe_keys(statement)
    if revision.origin == "stated":
        keys.append(attribute(statement))
    probes = set() if revision.origin == "document" or revision.erased else set(_probes(statement))
    return {
        "subject": hasher.entity(name_key(statement.subject)),
        "keys": [hasher.claim_key(key) for key in keys],
        "passive_keys": [hasher.claim_key(key) for key in statement.keys if key not in keys],
        "probes": [hasher.term(term) for pair in sorted(probes) for term in pair],
    }


def _probes(statement: Statement) -> Iterator[tuple[str, str]]:
    """Yield pairs of terms that a passage on the same subject would hold, or one term twice."""
    phrases = [terms(statement.subject), terms(statement.value), statement.about.split()]
    phrases += [name.split() for name in (*statement.former, *statement.rivals, statement.gone)]
    for phrase in phrases:
        words = sorted([*dict.fromkeys(phrase)][:_PROBE_TERMS])
        pairs = combinations(words * 2 if len(words) == 1 else words, 2)
        yield from (pair for pair in pairs if pair[1][0].isalpha())
