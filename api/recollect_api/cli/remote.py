"""The command line's connection to one Brain on a server.

It uses the standard library's client: importing httpx would take a third of a command's time.
"""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http.client import HTTPException
from typing import IO, Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from recollect.errors import Conflict, NotFound, RecollectError, SetupError, Unavailable, error_for
from recollect_api.local.background import server_url
from recollect_api.local.home import Home, is_sendable

Json = dict[str, Any]
_TIMEOUT_S = 3600


class Remote:
    def __init__(self, brain: str) -> None:
        self.brain = brain
        url, key = os.environ.get("RECOLLECT_URL"), os.environ.get("RECOLLECT_KEY")
        self.local = not url
        if not url:
            home = Home.from_environment()
            key = key or home.owner_key()
            url = server_url(home)
        if not url.startswith(("http://", "https://")):
            raise SetupError("RECOLLECT_URL must start with http:// or https://")
        key = key or os.environ.get("RECOLLECT_OWNER_KEY")
        if not key or not is_sendable(key):
            raise SetupError(f"set RECOLLECT_KEY to a key for the server at {url}")
        self.url, self.key = url.rstrip("/"), key
        # A proxy must not see the local key.
        self._opener = build_opener(ProxyHandler({} if self.local else None))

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

    def download(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self._open(self._route(path), None)

    def upload(self, path: str, file: IO[bytes]) -> Json:
        return self._send(self._route(path), file)

    def _route(self, path: str) -> str:
        return f"/v1/brains/{quote(self.brain, safe='', errors='replace')}/{path}"

    def _in_brain(self, path: str, body: Json | None) -> Json:
        content = None if body is None else _encode(body)
        try:
            return self._send(self._route(path), content)
        except NotFound as error:
            if not self.local or error.code not in ("brain_not_found", "not_found"):
                raise
        with suppress(Conflict):
            self._send("/v1/brains", _encode({"name": self.brain}))
        return self._send(self._route(path), content)

    def _send(self, path: str, content: bytes | IO[bytes] | None) -> Json:
        with self._open(path, content) as response:
            return self._parse(response.read())

    def _parse(self, content: bytes) -> Json:
        with suppress(ValueError):
            if isinstance(answer := json.loads(content), dict):
                return answer
        raise RecollectError(f"{self.url} answered, but not as Recollect")

    @contextmanager
    def _open(self, path: str, content: bytes | IO[bytes] | None) -> Iterator[IO[bytes]]:
        try:
            request = Request(self.url + path, content, {"Content-Type": "application/json"})
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
            with self._opener.open(request, timeout=_TIMEOUT_S) as response:
                yield response
        except HTTPError as error:
            problem = self._parse(error.read())
            detail = str(problem.get("detail", f"{self.url} answered {error.code}"))
            raise error_for(error.code, detail, problem.get("code")) from None
        except (URLError, ConnectionError, TimeoutError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise Unavailable(f"no answer from {self.url}: {cause}") from None


def _encode(body: Json) -> bytes:
    """A lone surrogate, as from an undecodable argument, becomes its JSON escape."""
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
