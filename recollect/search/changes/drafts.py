"""Comparing a new note with the passages that were found with that note as the query."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recollect.search import ranking
from recollect.search.candidates import Candidates
from recollect.search.changes import standing
from recollect.search.changes.asking import read_asked
from recollect.search.changes.comparing import Contenders, likely_changes
from recollect.search.changes.model import FOR_DRAFTS
from recollect.search.changes.phrasing import read_phrasing
from recollect.search.fetching import similarities, vectors_of
from recollect.search.indexes import Indexes
from recollect.search.matches import Match, measure
from recollect.store.search import PassageRow
from recollect.text import sketches
from recollect.text.hashing import Hasher
from recollect.text.words import terms

COMPARED_CHARS = 1000
"""Only this much of the start of a note is compared."""
_DEPTH = 12
_CLEAR = 0.75
_NO_PASSAGE, _NOT_WRITTEN_YET = -1, 2**53


class NewNote(NamedTuple):
    """Who wrote a note, where and when. Its text is the query."""

    scope: int
    author: str
    said_at: float
    """In seconds since 1970."""
    dated: bool = False
    source: bytes = b""
    """Its id, if it has been stored."""


def outdated_by(indexes: Indexes, found: Candidates, note: NewNote) -> dict[int, float]:
    """Return the passages that a note probably outdates, each with that probability, best first."""
    changes = likely_changes(against_note(indexes, found, note), FOR_DRAFTS)
    return {one.old: one.chance for one in sorted(changes, key=lambda one: -one.chance)}


def clearly_outdated_by(indexes: Indexes, found: Candidates, note: NewNote) -> dict[int, float]:
    """Return the same, but only the likeliest unless the note itself tells of a change."""
    has_a_cue = any(cue in standing.CHANGING for cue, _ in read_phrasing(found.query.text).cues)
    outdated = outdated_by(indexes, found, note)
    return {id_: chance for id_, chance in outdated.items() if has_a_cue or chance >= _CLEAR}


def against_note(indexes: Indexes, found: Candidates, note: NewNote) -> Contenders:
    """Return the best passages that a note may outdate, followed by the note itself."""
    # The note holds each of its own terms, even if it is not indexed yet.
    query = replace(found.query, holders=[max(count, 1) for count in found.query.holders])
    draft = _as_match(indexes, found, note)
    ranked = [one.match for one in ranking.alone(found.eligible.values())]
    timed = [one for one in ranked if standing.has_a_time(one.row)]
    earlier = standing.may_outdate([one.row for one in (*timed, draft)], len(timed))[:, -1]
    best = [one for one, is_earlier in zip(timed, earlier, strict=True) if is_earlier][:_DEPTH]

    table = vectors_of(indexes, found, [one.id for one in best])
    own = np.zeros(indexes.space.width, np.float32) if found.vector is None else found.vector
    allowed = np.zeros((len(best), len(best) + 1), np.bool_)
    allowed[:, -1] = True
    table = np.vstack([table, own])
    cosines, asked = similarities(indexes, table, table), read_asked(query)
    return Contenders(query, asked, [*best, draft], cosines, len(best), allowed)


def _as_match(indexes: Indexes, found: Candidates, note: NewNote) -> Match:
    """Measure the note against itself, as if it were a stored passage."""
    text, hasher = found.query.text, Hasher(indexes.brain.secret)
    own = [one.version for one in found.eligible.values() if one.source == note.source]
    row = PassageRow(
        id=_NO_PASSAGE,
        version_id=min(own, default=_NOT_WRITTEN_YET),
        source=note.source,
        order=b"",
        status="current",
        said_at=note.said_at,
        cosine=float(found.vector is not None),
        title=None,
        text=text,
        start=0,
        sketch=sketches.sketch("", "", [terms(text, indexing=True)], hasher).packed,
        spans=b"",
        links=b"",
        heading="",
        lead=True,
        source_bytes=len(text.encode()),
        scope=note.scope,
        kind="note",
        role=None,
        author=note.author,
        dated=note.dated,
        active=True,
        traits=None,
        thread=None,
        speaker=None,
    )
    return measure([row], found.query, found.exact, by_words=True)[_NO_PASSAGE]
