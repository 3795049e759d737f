"""Suggesting what to do with a draft. This only reads: not even an audit event is written."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from recollect.errors import InvalidInput, Unavailable
from recollect.extraction.claims import ExtractedClaim, Passage
from recollect.models.capture import Candidate, Draft, Relationship, Suggestion
from recollect.models.claims import STALE
from recollect.models.filters import Filter
from recollect.models.recall import Item, Route
from recollect.search import ranking
from recollect.search.changes.drafts import NewNote, clearly_outdated_by
from recollect.search.fetching import fetch
from recollect.search.matches import Match
from recollect.services.access import Access
from recollect.services.capture.comparing import RELATED_COSINE, Text, compare
from recollect.services.capture.wording import Wording, wording
from recollect.services.claims.comparing import AnyComparison
from recollect.services.claims.extracting import extract
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.services.write.screening import check_tags, refuse_secrets, too_large
from recollect.services.write.versioning import note_digest
from recollect.store import claims, sources
from recollect.store.database import Connection
from recollect.store.eligibility import Eligibility, Visible
from recollect.store.search import Search

_EVALUATED, _RETURNED = 20, 3
_SHOWN_CHARS = 1000


@dataclass(frozen=True)
class _Shortlist:
    notes: list[tuple[Item, float]]
    """Each note's best passage, with its cosine."""
    truncated: bool
    gap: str | None
    """Why some note may have been missed."""
    outdated: Mapping[UUID, float]
    """The notes that the draft probably outdates, each with that probability."""


def check_draft(runtime: Runtime, access: Access, draft: Draft) -> None:
    access.require_scopes([draft.scope])
    check_tags(draft.tags, "tags")
    if not draft.text.strip():
        raise InvalidInput("text: is empty", code="empty_text")
    if len(draft.text.encode()) > runtime.settings.max_source_bytes:
        raise too_large("text", "bytes", runtime.settings, "max_source_bytes")
    refuse_secrets([draft.text], "text")


def suggest(runtime: Runtime, access: Access, draft: Draft) -> Suggestion:
    check_draft(runtime, access, draft)
    whole = draft.text
    draft = draft.model_copy(update={"text": whole[: runtime.settings.max_query_chars]})
    said = wording(draft.text)
    with runtime.database.connection(access.brain.id) as connection:
        visible = access.visible(connection, [draft.scope])
        if duplicates := _duplicates(connection, access, visible, whole, said):
            return _answer("exact_duplicate", duplicates, len(duplicates), exhaustive=True)
        if not said.terms:
            return _answer("uncertain", [], 0, reason="the draft has no words to search by")
        shortlist = _shortlist(runtime, access, connection, visible, draft, said)
        statements = _statements(connection, access, [item for item, _ in shortlist.notes])

    readable = runtime.extractors.problem(access.brain.extractor) is None
    passage = Passage(draft.text, "", draft.author or access.member, datetime.now(UTC))
    read: list[ExtractedClaim] = []
    try:
        if readable:
            (read,) = extract(runtime.extractors.with_id(access.brain.extractor), [passage])
    except Unavailable:
        readable = False
    comparison = AnyComparison(runtime)
    candidates = []
    for item, cosine in shortlist.notes:
        note = Text(wording(item.text), statements[item.source_id])
        outdates = shortlist.outdated.get(item.source_id, 0)
        if likeness := compare(Text(said, read), note, cosine, outdates, comparison):
            candidates.append(
                Candidate(
                    **item.model_dump(include={"source_id", "version", "title"}),
                    text=item.text[:_SHOWN_CHARS],
                    relationship=likeness.relationship,
                    score=round(likeness.score, 4),
                    matched_terms=likeness.matched,
                    reason=likeness.reason,
                )
            )
    candidates.sort(key=lambda one: (one.relationship == "related", -one.score))
    gap = shortlist.gap or (None if readable else "claims could not be read")
    gap = gap or (None if draft.text == whole else "only the start of the draft was compared")
    found = (candidates, len(shortlist.notes), gap is None, shortlist.truncated)
    if candidates:
        return _answer(candidates[0].relationship, *found)
    if gap:
        return _answer("uncertain", *found, reason=f"nothing related was found, but {gap}")
    return _answer("independent", *found, reason="no active note in this scope is related")


def _answer(
    relationship: Relationship,
    candidates: list[Candidate],
    evaluated: int,
    exhaustive: bool = False,
    truncated: bool = False,
    reason: str | None = None,
) -> Suggestion:
    return Suggestion(
        relationship=relationship,
        primary_id=candidates[0].source_id if candidates else None,
        candidates=candidates[:_RETURNED],
        evaluated=evaluated,
        exhaustive=exhaustive,
        truncated=truncated,
        reason=reason or f"the closest note {candidates[0].reason}",
    )


def _duplicates(
    connection: Connection, access: Access, visible: Visible, text: str, said: Wording
) -> list[Candidate]:
    digest = note_digest(text, access.brain.secret)
    return [
        Candidate(
            source_id=note.id,
            version=note.version,
            title=note.title,
            text=note.text[:_SHOWN_CHARS],
            relationship="exact_duplicate",
            score=1,
            matched_terms=list(said.terms.values()),
            reason="has the same text, apart from case and spacing",
        )
        for note in sources.equal_notes(connection, visible, digest, _RETURNED)
    ]


def _shortlist(
    runtime: Runtime,
    access: Access,
    connection: Connection,
    visible: Visible,
    draft: Draft,
    said: Wording,
) -> _Shortlist:
    search = Search(connection, Eligibility(visible, where=Filter(kind=["note"])))
    # In another language the embedder finds all notes alike, and function words match them all.
    routes: list[Route] = ["lexical", "semantic"] if said.english else ["lexical"]
    text = draft.text if said.english else " ".join(said.terms.values())
    indexes, query = prepare(runtime, access.brain, search, text, routes)
    found = fetch(indexes, query, _EVALUATED // 4, RELATED_COSINE)
    best: dict[bytes, Match] = {}
    for one in ranking.alone(found.eligible.values()):
        best.setdefault(one.match.source, one.match)
    chosen = [*best.values()][:_EVALUATED]
    items = search.items([one.id for one in chosen])

    truncated = len(found.eligible) > _EVALUATED
    gaps = [f"more than {_EVALUATED} notes matched"] if truncated else []
    reports = [found.reports[route] for route in routes]
    gaps += [r.reason or r.state for r in reports if r.state in ("partial", "unavailable")]
    notes = [(items[one.id], one.cosine) for one in chosen if one.id in items]
    outdated: dict[UUID, float] = {}
    if chosen and said.english:
        note = NewNote(chosen[0].row.scope, draft.author or access.member, time.time())
        for id_, probability in clearly_outdated_by(indexes, found, note).items():
            outdated.setdefault(UUID(bytes=found.eligible[id_].source), probability)
    return _Shortlist(notes, truncated, next(iter(gaps), None), outdated)


def _statements(
    connection: Connection, access: Access, items: list[Item]
) -> defaultdict[UUID | None, list[ExtractedClaim]]:
    """By source, what each still says."""
    ids = [claim.id for item in items for claim in item.claims if claim.status not in STALE]
    found: defaultdict[UUID | None, list[ExtractedClaim]] = defaultdict(list)
    for claim in claims.revisions(connection, access.brain.id, ids) if ids else ():
        if claim.replaced_at is None:
            found[claim.source_id].append(claim.content)
    return found
