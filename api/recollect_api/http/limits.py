"""The limits that a request meets before it is parsed."""

import re
import time

from starlette.datastructures import Headers
from starlette.types import Message, Receive

from recollect.errors import RateLimited
from recollect.services.write.screening import too_large
from recollect.settings import Settings

_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_SLICE = 1 << 18


class RateLimit:
    """A bucket for each key, which holds one second's requests. For the event loop's thread."""

    def __init__(self, per_second: int) -> None:
        self._rate = per_second
        self._full_at: dict[object, float] = {}
        self._tidy_at = 0.0

    def take(self, key: object) -> None:
        now = time.monotonic()
        if now > self._tidy_at:
            self._full_at = {one: at for one, at in self._full_at.items() if at > now}
            self._tidy_at = now + 60
        owed = max(self._full_at.get(key, now) - now, 0) + 1 / self._rate
        if owed > 1:
            raise RateLimited(
                f"this key has sent more than {self._rate:,} requests a second "
                "(RECOLLECT_MAX_REQUESTS_PER_SECOND)"
            )
        self._full_at[key] = now + owed


class _Values:
    """Counts the values in JSON as it arrives. Each small one takes a hundred times its size once
    it is parsed, so a limit on bytes does not bound memory."""

    def __init__(self) -> None:
        self.count = 0
        self._in_string, self._unfinished = False, b""

    def feed(self, chunk: bytes) -> None:
        plain = _ESCAPE.sub(b"", self._unfinished + chunk)
        self._unfinished = b"\\" if plain.endswith(b"\\") else b""
        pieces = plain.split(b'"')
        outside = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= len(pieces) % 2 == 0
        self.count += sum(map(outside.count, (b",", b"[", b"{")))


async def buffered(headers: Headers, receive: Receive, settings: Settings) -> Receive:
    """Read the body, stopping as soon as it is known to be too large."""
    size, values = 0, _Values()
    declared = int(headers.get("content-length", 0))
    messages: list[Message] = []
    while True:
        if max(declared, size) > settings.max_request_bytes:
            raise too_large("the request", "bytes", settings, "max_request_bytes")
        if values.count > settings.max_request_values:
            raise too_large("the request", "JSON values", settings, "max_request_values")
        if messages and not messages[-1].get("more_body"):
            break
        messages.append(await receive())
        body = messages[-1].get("body", b"")
        size += len(body)
        for at in range(0, len(body), _SLICE):
            values.feed(body[at : at + _SLICE])

    async def replay() -> Message:
        return messages.pop(0) if messages else await receive()

    return replay
