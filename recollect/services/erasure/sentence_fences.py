"""Choosing which sentences an erasure fences, and in which scopes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from recollect.models.journal import NewFence, Order
from recollect.services.erasure import scanning
from recollect.services.erasure.executing import rewrite_of
from recollect.services.erasure.rewriting import Rewrite
from recollect.services.write.cutting import distinctive_sentences, texts_of
from recollect.store import erasing
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.store.erasing import StoredVersion
from recollect.text.fingerprints.escapes import unescape
from recollect.text.fingerprints.matching import Finder, Fingerprint, Fingerprints
from recollect.text.hashing import Hasher


@dataclass
class ErasedSentence:
    text: str
    scopes: dict[int, str] = field(default_factory=dict)
    """The id and name of each scope that it is erased from."""


def to_be_erased(
    connection: Connection, brain: Brain, order: Order, clauses: Sequence[str]
) -> dict[Fingerprint, ErasedSentence]:
    """Return the distinctive sentences that an order will remove or cut into."""
    maker, found = Fingerprints(brain.secret), dict[Fingerprint, ErasedSentence]()

    def add(version: StoredVersion, texts: Iterator[str]) -> None:
        for text in texts:
            if fingerprint := maker.of_sentence(text):
                sentence = found.setdefault(fingerprint, ErasedSentence(text))
                sentence.scopes[version.scope_id] = version.source.scope

    for version in erasing.versions(connection, Visible(brain.id), order.sources):
        add(version, _sentences(version.source.text))
    finder = Finder(maker, order.cut)
    for version in erasing.versions(connection, Visible(brain.id), order.within or ()):
        if rewrite := rewrite_of(version, order, finder):
            add(version, _sentences(version.source.text, rewrite))
            add(version, (one for clause in clauses for one in _sentences(clause)))
    return found


def fences_for(
    connection: Connection,
    brain: Brain,
    erased: dict[Fingerprint, ErasedSentence],
    *,
    everywhere: bool,
) -> list[NewFence]:
    """Return fences for the erased sentences, except where a surviving source holds one too.

    Unless they are to reach `everywhere`, no scope but a sentence's own is read.
    """
    if not erased:
        return []
    scopes = None if everywhere else [*{id_ for one in erased.values() for id_ in one.scopes}]
    finder = Finder(Fingerprints(brain.secret), erased)
    hints = [one.text for one in erased.values()]
    held = {
        (fingerprint, version.scope_id)
        for version in scanning.versions_holding(connection, Visible(brain.id, scopes), None, hints)
        for text in texts_of(version.source)
        for fingerprint, _ in finder.occurrences(text)
    }
    held_anywhere, hasher = {fingerprint for fingerprint, _ in held}, Hasher(brain.secret)
    found = []
    for fingerprint, sentence in erased.items():
        if everywhere and fingerprint not in held_anywhere:
            found.append(NewFence(fingerprints=[fingerprint], scopes=None))
            continue
        free = (name for id_, name in sentence.scopes.items() if (fingerprint, id_) not in held)
        found += [
            NewFence(fingerprints=[fingerprint], scopes=[hasher.entity(name)]) for name in free
        ]
    return sorted(found, key=lambda fence: fence.fingerprints)


def _sentences(text: str, cut_by: Rewrite | None = None) -> Iterator[str]:
    plain = unescape(text)
    for span in distinctive_sentences(plain.text):
        if cut_by is None or cut_by.overlaps(plain.original(span)):
            yield plain.text[slice(*span)]
