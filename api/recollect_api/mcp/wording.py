"""What the tools answer. As in a context block, stored text stands only on quoted lines."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from recollect.models.entities import Quotation
from recollect.text.cleaning import one_line
from recollect.text.quoting import quoted
from recollect.types import (
    AskResponse,
    Claim,
    Diagnosis,
    Entity,
    EntityDetail,
    History,
    OpenedPage,
    Paths,
    Receipt,
    SavedNote,
    Source,
    Suggestion,
    Tombstone,
)

_MOST_LEFTOVERS = 8
_MOST_DISPUTED = 10
_MOST_OF_AN_ENTITY = 12


def evidence(context: str, diagnosis: Diagnosis) -> str:
    reasons = {
        f"{report.state}: {report.reason}": None
        for report in diagnosis.routes.values()
        if report.state in ("partial", "unavailable")
    }
    return _with_notes(context or "Nothing relevant was found.", [*reasons, *diagnosis.warnings])


def answer(found: AskResponse) -> str:
    """A model's words may repeat stored text, so they are quoted too."""
    if not found.asked_model:
        return evidence(found.answer, found.diagnosis)
    parts = [f"A model's answer:\n{quoted(found.answer)}"]
    parts += [f"[{c.number}] source {c.source_id}\n{quoted(c.text)}" for c in found.citations]
    return evidence(_with_notes("\n\n".join(parts), found.warnings), found.diagnosis)


def opened(page: OpenedPage) -> str:
    before = f"Before it: open {page.previous}" if page.previous else "This is the start."
    after = f"After it: open {page.next}" if page.next else "The source ends here."
    return f"{page.context}\n\n{before}\n{after}"


def saved(result: SavedNote, histories: Sequence[History]) -> str:
    text = f"{result.outcome.capitalize()}: source {result.id}"
    if changed := [one for one in histories if one.decisions]:
        text += f"\n\nIt bears on what was known before.\n\n{timelines(changed)}"
    if result.may_replace:
        text += (
            "\n\nIt may replace these earlier notes. For each that is now wholly untrue, call "
            f"`replace` with its id as `earlier` and {result.id} as `later`."
        )
    for one in result.may_replace:
        text += f"\n\nsource {one.source_id}\n{quoted(one.text)}"
    return _with_notes(text, result.warnings)


def suggestion(found: Suggestion) -> str:
    parts = [f"{found.relationship}: {one_line(found.reason, 500)}"]
    for one in found.candidates:
        parts.append(f"{one.relationship} | source {one.source_id}\n{quoted(one.text[:1000])}")
    return "\n\n".join(parts)


def timelines(histories: Sequence[History]) -> str:
    return "\n\n".join(dict.fromkeys("\n".join(_timeline(one)) for one in histories))


def entities(found: Sequence[Entity]) -> str:
    return "\n\n".join(map(_entity, found)) or "No entity was found."


def entity(found: EntityDetail) -> str:
    earlier = [one for one in found.timeline if one not in found.facts]
    sections = {
        "True now": ["\n".join(_claim(one)) for one in found.facts[-_MOST_OF_AN_ENTITY:]],
        "No longer true, or not yet": ["\n".join(_claim(c)) for c in earlier[-_MOST_OF_AN_ENTITY:]],
        "Passages": [*map(_quotation, found.passages[:_MOST_OF_AN_ENTITY])],
        "Tied to": [f"entity {one.id}\n{quoted(one.name)}" for one in found.neighbours],
    }
    parts = ["\n".join([f"{name}:", *lines]) for name, lines in sections.items() if lines]
    return _with_notes("\n\n".join([_entity(found), *parts]), found.warnings)


def paths(found: Paths) -> str:
    parts = [f"`{end}` may be:\n\n{entities(some)}" for end, some in found.candidates.items()]
    for number, path in enumerate(found.paths, 1):
        steps = (
            f"{_quotation(step)}\nleads to entity {step.entity_id}\n{quoted(step.entity)}"
            for step in path.steps
        )
        parts.append("\n".join([f"Path {number}:", *steps]))
    return _with_notes("\n\n".join(parts) or "No path was found.", found.warnings)


def preview(found: Receipt, sources: Sequence[Source | Tombstone], code: str) -> str:
    lines = [f"Nothing has been erased yet. This would remove {_counts(found)}."]
    for source in sources:
        verb = "erase" if source.id in found.erased else "cut from"
        opening = one_line(source.title or source.text or "", 120)
        lines += [f"{verb} source {source.id}", quoted(opening)]
    if more := len(found.erased) + len(found.rewritten) - len(sources):
        lines.append(f"and {more} more sources")
    lines.append(f'If the user agrees, call again with "confirm": "{code}".')
    return _with_notes("\n".join(lines), _caveats(found))


def receipt(done: Receipt) -> str:
    return _with_notes(f"Removed {_counts(done)}. Receipt {done.id}: {done.status}", _caveats(done))


def _caveats(found: Receipt) -> list[str]:
    ids = ", ".join(map(str, found.leftovers[:_MOST_LEFTOVERS]))
    left = (
        f"{len(found.leftovers)} sources seem to hold it in a spelling that is not cut. "
        f"Open them, and tell the user: {ids}"
    )
    return [*found.warnings, left] if ids else found.warnings


def _timeline(history: History) -> Iterator[str]:
    """Yield a timeline's lines. Of a large dispute, only the newest claims are given in full."""
    asked = {claim.id for claim in history.revisions}
    disputed = [claim.id for claim in history.timeline if claim.status == "disputed"]
    left_out = {*disputed[:-_MOST_DISPUTED]} - asked
    reasons = defaultdict(list)
    for decision in history.decisions:
        if not decision.ended_at:
            shown = decision.winner if decision.loser in left_out else decision.loser
            reasons[shown].append(f"Why: {decision.explanation}")
    for claim in history.timeline:
        if claim.id not in left_out:
            yield from _claim(claim)
            yield from dict.fromkeys(reasons[claim.id])
    if left_out:
        yield f"{len(left_out)} earlier claims are also in dispute."


def _claim(claim: Claim) -> Iterator[str]:
    since = f" since {claim.stale_since.date()}" if claim.stale_since else ""
    author = json.dumps(one_line(claim.author), ensure_ascii=False)
    day = (claim.valid_from or claim.said_at).date()
    yield f"{day} | {claim.status}{since} | by {author} | claim {claim.id}"
    yield quoted(claim.text or f"{claim.subject} {claim.predicate} {claim.value}")


def _entity(one: Entity) -> str:
    return (
        f"entity {one.id} | {one.sources} sources\n{quoted(' | '.join([one.name, *one.aliases]))}"
    )


def _quotation(one: Quotation) -> str:
    text = f"{one.title}: {one.text}" if one.title else one.text
    return f"{one.said_at.date()} | {one.status} | source {one.source_id}\n{quoted(text)}"


def _counts(found: Receipt) -> str:
    counts = found.counts
    return (
        f"{counts.sources} sources, text from {len(found.rewritten)} others, "
        f"{counts.claims} claims and {counts.copies} shared copies"
    )


def _with_notes(text: str, notes: Sequence[str]) -> str:
    return "\n\n".join([text, *(f"Note: {one_line(note, 500)}" for note in notes)])
