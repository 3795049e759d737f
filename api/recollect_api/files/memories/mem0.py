"""What Mem0's `get_all` and `search` return, saved as JSON or JSON Lines."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from recollect.errors import InvalidInput
from recollect_api.files.dates import parse_date
from recollect_api.files.file import Source, present
from recollect_api.files.memories.values import values

Memory = Mapping[str, Any]

_KEPT = (
    *("user_id", "agent_id", "app_id", "run_id", "actor_id", "attributed_to"),
    *("categories", "created_at", "updated_at", "expiration_date"),
)
_OWNERS = {"agent_id": "agent:", "app_id": "app:", "run_id": "run:"}
_DEEPEST = 4


def sources(text: str, left_out: Counter[str], scope: str, user_prefix: str) -> list[Source]:
    """Return a source for each memory, the oldest first. `scope` is for those with no owner."""
    by_key: dict[str, Source] = {}
    for memory in (one for value in values(text) for one in _memories(value, left_out)):
        try:
            source = _source(memory, _scope(memory, user_prefix) or scope)
        except InvalidInput as error:
            left_out[str(error)] += 1
            continue
        # A memory that has a user and an agent is in the pages of both.
        name = f"{source['scope']}\0{source.get('key') or source['text']}"
        by_key[name] = max(by_key.get(name, source), source, key=_moment)
    return sorted(by_key.values(), key=_moment)


def _memories(value: Any, left_out: Counter[str], depth: int = 0) -> Iterator[Memory]:
    """Find the memories in a page, a list of pages, or pages by their user."""
    if isinstance(value, dict) and not isinstance(value.get("memory", []), list | dict):
        yield value
    elif isinstance(value, dict) and depth < _DEEPEST:
        inside = {name: one for name, one in value.items() if isinstance(one, list | dict)}
        if not inside:
            left_out["records that are no memories"] += 1
        left_out["relations of graph memory"] += len(inside.pop("relations", ()))
        for one in inside.values():
            yield from _memories(one, left_out, depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for one in value:
            yield from _memories(one, left_out, depth + 1)
    else:
        left_out["records that are no memories"] += 1


def _scope(memory: Memory, user_prefix: str) -> str | None:
    for field, prefix in {"user_id": user_prefix, **_OWNERS}.items():
        if (owner := memory.get(field)) not in (None, ""):
            return f"{prefix}{owner}"
    return None


def _source(memory: Memory, scope: str) -> Source:
    if not isinstance(text := memory["memory"], str) or not text.strip():
        raise InvalidInput("memories without text")
    # An update rewrites a memory, so its text dates from then.
    spelt = memory.get("updated_at") or memory.get("created_at")
    try:
        said_at = datetime.fromisoformat(parse_date(str(spelt), None)) if spelt else None
        expires_at = _end(memory.get("expiration_date"))
    except (InvalidInput, ValueError, OverflowError):
        raise InvalidInput("memories with a date that cannot be read") from None
    if said_at and expires_at and expires_at <= said_at:
        raise InvalidInput("memories that had expired when they were written")

    role, run = memory.get("role"), memory.get("run_id")
    is_a_turn = role == "assistant" or (role == "user" and bool(run))
    own, categories = memory.get("metadata") or {}, memory.get("categories")
    kept = {name: memory[name] for name in _KEPT if memory.get(name) is not None}
    return present(
        text=text,
        key=f"mem0:{memory['id']}" if memory.get("id") else None,
        kind="turn" if is_a_turn and memory.get("id") else "note",
        role=role if is_a_turn and memory.get("id") else None,
        scope=scope,
        author=str(memory["actor_id"]) if memory.get("actor_id") else None,
        thread=str(run) if run else None,
        occurred_at=said_at and said_at.isoformat(),
        expires_at=expires_at and expires_at.isoformat(),
        tags=[*map(str, categories)] if isinstance(categories, list) else [],
        metadata=(own if isinstance(own, dict) else {"metadata": own}) | {"mem0": kept},
    )


def _end(last_day: object) -> datetime | None:
    """Mem0 shows a memory until the end of its last day, in UTC."""
    if not last_day:
        return None
    day = date.fromisoformat(parse_date(str(last_day), None)[:10])
    return datetime.combine(day + timedelta(1), time.min, UTC)


def _moment(source: Source) -> str:
    return str(source.get("occurred_at", ""))
