"""Which server a client talks to, with which key, and how a request and its answer are written."""

import json
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from recollect.errors import InvalidInput, RecollectError, SetupError, from_problem

Json = dict[str, Any]


class Endpoint(NamedTuple):
    """A server's address, and the key to send to it."""

    url: str
    key: str
    local: bool = False
    """Whether it is the local server, which no proxy may reach and which creates missing Brains."""

    def __repr__(self) -> str:
        return f"Endpoint({self.url!r})"


class Locator:
    """Finds a server when it is first needed, and remembers it. It may be shared between threads.

    The arguments come first, then the environment, then the local server and its owner's key.
    """

    def __init__(
        self, url: str | None, key: str | None, start_local: Callable[[], Endpoint]
    ) -> None:
        self._url, self._key, self._start_local = url, key, start_local
        self._starting = threading.Lock()
        self._found: Endpoint | None = None

    def find_at_once(self) -> Endpoint | None:
        """Return the server, or None if it is the local one and may have to be started."""
        if not self._found and (url := self._url or os.environ.get("RECOLLECT_URL")):
            self._found = checked(url, self._given_key() or os.environ.get("RECOLLECT_OWNER_KEY"))
        return self._found

    def find(self) -> Endpoint:
        """Return the server, and wait for it to start if it is the local one."""
        with self._starting:
            if not (found := self.find_at_once()):
                started = self._start_local()
                key = self._given_key() or started.key
                found = self._found = checked(started.url, key, local=True)
            return found

    def report_unreachable(self, endpoint: Endpoint) -> None:
        """Forget a local server that has stopped, because it will come back on another port."""
        if endpoint.local and endpoint is self._found:
            self._found = None

    def _given_key(self) -> str | None:
        return self._key or os.environ.get("RECOLLECT_KEY")


def checked(url: str, key: str | None, *, local: bool = False) -> Endpoint:
    """Return an endpoint, or say what is wrong with its address or its key."""
    if not url.startswith(("http://", "https://")):
        raise SetupError("RECOLLECT_URL must start with http:// or https://")
    try:
        _ = urlsplit(url).port
    except ValueError as error:
        raise SetupError(f"{url} cannot be used: {error}") from None
    if not key or not is_sendable(key):
        raise SetupError(f"set RECOLLECT_KEY to a key for the server at {url}")
    return Endpoint(url.rstrip("/"), key, local)


def is_sendable(key: str) -> bool:
    """Say whether a key can stand in an HTTP header."""
    return key.isascii() and key.isprintable() and " " not in key


def segment(value: object) -> str:
    """Escape a value as one segment of a path. Dots alone are escaped too, or they would climb."""
    step = quote(str(value), safe="", errors="replace")
    return step if step.strip(".") else step.replace(".", "%2E") or "%20"


def in_brain(brain: str, path: str = "") -> str:
    """Return the whole path of a Brain, or of a path inside it."""
    return f"/v1/brains/{segment(brain)}/{path}".rstrip("/")


def with_query(path: str, params: Mapping[str, object]) -> str:
    """Append the parameters that are not None to a path. A list repeats its name.

    An empty one is sent as an empty value, since leaving it out would widen the answer.
    """
    given = {name: "" if v in ([], ()) else v for name, v in params.items() if v is not None}
    query = urlencode(given, doseq=True, errors="replace")
    return f"{path}?{query}" if query else path


def encode(body: object) -> bytes:
    """Write a body as JSON. A lone surrogate, as from an undecodable argument, is escaped."""
    try:
        text = json.dumps(body, ensure_ascii=False, default=_as_json_value)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"the request cannot be written as JSON: {error}") from None
    return text.encode(errors="backslashreplace")


def decode(status: int, content: bytes, origin: str) -> Json:
    """Return a response's JSON, or raise the error that it stands for."""
    answer = None
    with suppress(ValueError):
        answer = json.loads(content or b"{}")
    if status >= 400:
        known = isinstance(answer, dict) and "detail" in answer
        raise from_problem(status, answer if known else {"detail": f"{origin} answered {status}"})  # type: ignore[arg-type]
    if status >= 300 or not isinstance(answer, dict):
        raise RecollectError(f"{origin} answered {status}, but not as Recollect")
    return answer


def _as_json_value(value: object) -> object:
    from datetime import date
    from uuid import UUID

    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID | os.PathLike):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return list(value)
    raise TypeError(f"it holds a {type(value).__name__}")
