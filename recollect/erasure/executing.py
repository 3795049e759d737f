"""Carrying out an order in one Brain, inside the caller's transaction."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from recollect.claims.revisions import Revision
from recollect.claims.words import stem
from recollect.erasure.cutting import cut_source, is_blank, texts_of
from recollect.erasure.fingerprints import Finder, Fingerprinter, moved, normal, tokens
from recollect.erasure.orders import Order
from recollect.gate.versioning import digests
from recollect.gate.write import index_jobs
from recollect.models.erasure import Removed
from recollect.store import audit, brains, claims, erasing, fences, graph_log, jobs, receipts
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.store.erasing import StoredVersion
from recollect.text.hashing import Hasher
from recollect.text.sentences import Span

# Past this many, looking for each costs more than tokenising every text.
_MOST_HINTS = 100


@dataclass
class Done:
    counts: Removed = field(default_factory=Removed)
    erased: set[UUID] = field(default_factory=set)
    rewritten: set[UUID] = field(default_factory=set)
    claims: set[UUID] = field(default_factory=set)
    passages: list[int] = field(default_factory=list)
    scopes: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class _Rewrite:
    version: StoredVersion
    spans: list[Span]


def versions_holding(
    connection: Connection, brain: int, within: list[UUID] | None, hints: Sequence[str]
) -> Iterator[StoredVersion]:
    """The versions that may hold one of these texts; all of them if there is no hint.

    This reads the canonical text, not an index, so nothing is missed while indexing lags.
    """
    runs = [sorted(map(_apart, {*tokens(hint)}), key=len, reverse=True) for hint in hints]
    for version in erasing.versions(connection, brain, within):
        if not runs or len(runs) > _MOST_HINTS:
            yield version
            continue
        haystack = _apart(normal(" ".join(texts_of(version.source))))
        if any(all(token in haystack for token in run) for run in runs):
            yield version


def _apart(text: str) -> str:
    """Normalising a whole text can join what are two tokens, such as a kana and its voicing."""
    return unicodedata.normalize("NFD", text)


def remove(connection: Connection, brain: Brain, order: Order, hints: Sequence[str] = ()) -> Done:
    """Needs the Brain's lock. `hints` are the texts to cut, if they are known."""
    done = Done(erased=set(order.sources), claims=set(order.claims))
    finder = Fingerprinter(brain.secret).finder(order.cut)
    rewrites = []
    for version in versions_holding(connection, brain.id, order.within, hints) if order.cut else ():
        source = cut_source(version.source, finder)
        if source != version.source:
            rewrites.append(
                _Rewrite(replace(version, source=source), finder.spans(version.source.text))
            )
    done.erased |= _left_blank(connection, brain.id, rewrites)
    scopes = _scopes_named(connection, brain, order.scope)
    done.erased |= erasing.sources_in(connection, brain.id, scopes)
    done.claims |= erasing.claims_in(connection, brain.id, scopes)

    kept = _sort_claims(connection, brain.id, order, finder, rewrites, hints, done)
    done.erased |= erasing.notes_of(connection, brain.id, done.claims)
    done.erased = erasing.existing(connection, brain.id, done.erased)
    rewrites = [one for one in rewrites if one.version.source_id not in done.erased]
    done.rewritten = {one.version.source_id for one in rewrites}
    done.scopes = {*scopes, *(one.version.scope_id for one in rewrites)}

    whole = erasing.version_ids(connection, brain.id, done.erased)
    changed = [one.version.id for one in rewrites]
    had_claims = done.claims or erasing.claims_of(connection, brain.id, whole)
    done.passages, derived = erasing.drop_derived(connection, brain.id, whole + changed)
    done.claims, claim_scopes = erasing.drop_claims(
        connection, brain.id, order.id, done.claims, whole
    )
    done.scopes |= claim_scopes | erasing.drop_sources(connection, brain.id, order.id, done.erased)
    _rewrite(connection, brain, rewrites, [one for one in kept if one.version_id in changed])
    erasing.drop_support(connection, brain.id, done.erased | done.rewritten)
    erasing.unname_scopes(connection, brain.id, scopes)
    if had_claims:
        claims.rebuild_lookups(connection, brain.id)
    graph_log.append(
        connection, brain.id, done.passages, erasing.tied(connection, brain.id, done.claims)
    )
    done.counts = Removed(
        **derived,
        sources=len(done.erased),
        versions=len(whole),
        rewritten_versions=len(changed),
        claims=len(done.claims),
        graph_nodes=len(done.passages) + derived["entities"] + len(done.claims),
    )
    return done


def record(
    connection: Connection, brain: Brain, order: Order, done: Done, root: UUID, actor: str
) -> None:
    """Put up the order's fences, and write its receipt and audit event."""
    done.counts.fences = fences.add(
        connection, brain.id, order.id, order.fences, order.fence_scopes
    )
    receipts.add(
        connection,
        receipts.NewReceipt(
            brain.id,
            order.id,
            root,
            order.target,
            actor,
            done.counts,
            scope_ids=[*done.scopes],
            erased=sorted(done.erased),
            rewritten=sorted(done.rewritten),
            claim_ids=[*done.claims],
            passage_ids=done.passages,
        ),
    )
    scope = next(iter(done.scopes)) if len(done.scopes) == 1 else None
    audit.record(connection, brain.id, actor, f"{order.target}.erased", [order.id], scope)


def _left_blank(connection: Connection, brain: int, rewrites: Sequence[_Rewrite]) -> set[UUID]:
    """The sources of which no version has any text left."""
    blank = {r.version.id: r.version.source_id for r in rewrites if is_blank(r.version.source.text)}
    return {
        source
        for source in set(blank.values())
        if blank.keys() >= {*erasing.version_ids(connection, brain, [source])}
    }


def _scopes_named(connection: Connection, brain: Brain, hashed: int | None) -> list[int]:
    names = {} if hashed is None else brains.all_scopes(connection, brain.id)
    return [id_ for name, id_ in names.items() if Hasher(brain.secret).entity(name) == hashed]


def _sort_claims(
    connection: Connection,
    brain: int,
    order: Order,
    finder: Finder,
    rewrites: Sequence[_Rewrite],
    hints: Sequence[str],
    done: Done,
) -> list[Revision]:
    """Add the claims that hold what is cut to `done`. Return the others at their new offsets."""
    spans = {one.version.id: one.spans for one in rewrites}
    ids = erasing.claims_of(
        connection, brain, [*spans], unplaced=bool(order.cut) and order.within is None
    )
    # A claim can take words from around its span, and keeps them as stems.
    stems = [[stem(token) for token in tokens(hint)] for hint in hints if order.target == "text"]
    kept = []
    for claim in claims.revisions(connection, brain, ids):
        said, cut = claim.statement, spans.get(claim.version_id or 0, [])
        stored = " ".join(_words_in(said.to_json())) if cut else ""
        if (
            any(start < said.end and said.start < end for start, end in cut)
            or any(map(finder.spans, (said.subject, said.predicate, said.value, claim.author)))
            or finder.spans(stored)
            or any({*run} <= {*tokens(stored)} for run in stems)
        ):
            done.claims.add(claim.id)
        else:
            places = ("start", "end", "clause_start", "clause_end")
            shifted = {name: moved(getattr(said, name), cut) for name in places}
            kept.append(replace(claim, statement=replace(said, **shifted)))  # type: ignore[arg-type]
    return [claim for claim in kept if claim.id not in done.claims]


def _words_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _words_in(inner)


def _rewrite(
    connection: Connection, brain: Brain, rewrites: Sequence[_Rewrite], kept: Sequence[Revision]
) -> None:
    for version in (one.version for one in rewrites):
        prints = digests(version.source, version.written_by, brain.secret)
        erasing.rewrite(connection, brain.id, version, prints.content, prints.details, prints.note)
    erasing.move_claims(connection, brain.id, kept)
    texts = [(one.version.id, one.version.scope_id, one.version.source.text) for one in rewrites]
    jobs.enqueue(connection, brain.id, index_jobs(texts))
