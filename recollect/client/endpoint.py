"""Which server a client talks to, with which key, and how a request and its answer are written."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import quote
from uuid import UUID

from recollect.errors import InvalidInput, RecollectError, SetupError, from_problem

Json = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    local: bool = False
    """The home's own server: no proxy may see its key, and a Brain is created on first use."""


def locate(url: str | None, key: str | None, start_local: Callable[[], Endpoint]) -> Endpoint:
    """The arguments come first, then the environment, then the home's server and owner."""
    url, key = url or os.environ.get("RECOLLECT_URL"), key or os.environ.get("RECOLLECT_KEY")
    if local := not url:
        started = start_local()
        url, key = started.url, key or started.key
    if not url or not url.startswith(("http://", "https://")):
        raise SetupError("RECOLLECT_URL must start with http:// or https://")
    key = key or os.environ.get("RECOLLECT_OWNER_KEY")
    if not key or not is_sendable(key):
        raise SetupError(f"set RECOLLECT_KEY to a key for the server at {url}")
    return Endpoint(url.rstrip("/"), key, local)


def is_sendable(key: str) -> bool:
    """Whether a key can stand in an HTTP header."""
    return key.isascii() and key.isprintable() and " " not in key


def segment(value: object) -> str:
    """A value as one step of a path. A step of dots alone would climb out of it."""
    step = quote(str(value), safe="", errors="replace")
    return step if step.strip(".") else step.replace(".", "%2E") or "%20"


def in_brain(brain: str, path: str = "") -> str:
    return f"/v1/brains/{segment(brain)}/{path}".rstrip("/")


def encode(body: object) -> bytes:
    """A lone surrogate, as from an undecodable argument, becomes its JSON escape."""
    try:
        text = json.dumps(body, ensure_ascii=False, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"the request cannot be written as JSON: {error}") from None
    return text.encode(errors="backslashreplace")


def decode(status: int, content: bytes, origin: str) -> Json:
    """The answer, or the error that it stands for."""
    answer = None
    with suppress(ValueError):
        answer = json.loads(content or b"{}")
    if status >= 400:
        known = isinstance(answer, dict) and "detail" in answer
        raise from_problem(status, answer if known else {"detail": f"{origin} answered {status}"})  # type: ignore[arg-type]
    if status >= 300 or not isinstance(answer, dict):
        raise RecollectError(f"{origin} answered {status}, but not as Recollect")
    return answer


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID | os.PathLike):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return list(value)
    raise TypeError(f"it holds a {type(value).__name__}")
