"""The command line's connection to one Brain on a server.

It uses the standard library's client: importing httpx would take a third of a command's time.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from recollect.errors import Conflict, NotFound, RecollectError, SetupError, Unavailable, error_for
from recollect_api.local.background import server_url
from recollect_api.local.home import Home, is_sendable

Json = dict[str, Any]
_TIMEOUT_S = 300


class Remote:
    def __init__(self, brain: str) -> None:
        self.brain = brain
        url, key = os.environ.get("RECOLLECT_URL"), os.environ.get("RECOLLECT_KEY")
        self._local = not url
        if not url:
            home = Home.from_environment()
            key = key or home.owner_key()
            url = server_url(home)
        if not url.startswith(("http://", "https://")):
            raise SetupError("RECOLLECT_URL must start with http:// or https://")
        key = key or os.environ.get("RECOLLECT_OWNER_KEY")
        if not key or not is_sendable(key):
            raise SetupError(f"set RECOLLECT_KEY to a key for the server at {url}")
        self._url, self._key = url.rstrip("/"), key
        # A proxy must not see the local key.
        self._opener = build_opener(ProxyHandler({} if self._local else None))

    def get(self, path: str, **params: Any) -> Json:
        return self._in_brain(f"{path}?{urlencode(params)}", None)

    def pages(self, path: str) -> Iterator[Json]:
        page = self.get(path)
        yield from page["items"]
        while page["next_cursor"]:
            page = self.get(path, cursor=page["next_cursor"])
            yield from page["items"]

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._in_brain(path, body or {})

    def _in_brain(self, path: str, body: Json | None) -> Json:
        path = f"/v1/brains/{quote(self.brain, safe='', errors='replace')}/{path}"
        try:
            return self._send(path, body)
        except NotFound as error:
            if not self._local or error.code not in ("brain_not_found", "not_found"):
                raise
        with suppress(Conflict):
            self._send("/v1/brains", {"name": self.brain})
        return self._send(path, body)

    def _send(self, path: str, body: Json | None) -> Json:
        status, content = self._exchange(path, None if body is None else _encode(body))
        try:
            answer: Json = json.loads(content)
            if status < 300:
                return answer
            raise error_for(status, answer["detail"], answer["code"])
        except (ValueError, KeyError, TypeError):
            raise RecollectError(f"{self._url} answered {status}, but not as Recollect") from None

    def _exchange(self, path: str, content: bytes | None) -> tuple[int, bytes]:
        try:
            request = Request(self._url + path, content, {"Content-Type": "application/json"})
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
            with self._opener.open(request, timeout=_TIMEOUT_S) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise Unavailable(f"no answer from {self._url}: {cause}") from None


def _encode(body: Json) -> bytes:
    """A lone surrogate, as from an undecodable argument, becomes its JSON escape."""
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
