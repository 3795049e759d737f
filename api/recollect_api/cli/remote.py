"""The command line's connection to one Brain on a server.

It uses the standard library's client: importing httpx would take a third of a command's time.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from http.client import HTTPException
from typing import IO, Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from recollect.client.endpoint import Json, decode, encode, in_brain, locate
from recollect.client.steps import creating_brain, every_item
from recollect.errors import Unavailable
from recollect_api.cli.output import tell
from recollect_api.local.background import local_endpoint

_Content = bytes | IO[bytes] | None
_TIMEOUT_S = 3600


class Remote:
    def __init__(self, brain: str = "default") -> None:
        self.brain = brain
        endpoint = locate(None, None, local_endpoint)
        self.url, self.key, self.local = endpoint.url, endpoint.key, endpoint.local
        # A proxy must not see the local key.
        self._opener = build_opener(ProxyHandler({} if self.local else None))

    def get(self, path: str, **params: Any) -> Json:
        return self._in_brain(path + _query(params), None)

    def pages(self, path: str, **params: Any) -> Iterator[Json]:
        """Of a list in the Brain, or outside it if the path starts with a slash."""
        get = partial(self.call, "GET") if path.startswith("/") else self.get
        return every_item(lambda cursor: get(path, **params, cursor=cursor))

    def call(self, method: str, path: str, body: Json | None = None, **params: Any) -> Json:
        """Any route, by its whole path."""
        return self._send(path + _query(params), None if body is None else encode(body), method)

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._in_brain(path, body or {})

    def download(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self._open(self.route(path), None)

    def upload(self, path: str, file: IO[bytes]) -> Json:
        return self._send(self.route(path), file)

    def route(self, path: str) -> str:
        return in_brain(self.brain, path)

    def _in_brain(self, path: str, body: Json | None) -> Json:
        send = partial(self._send, self.route(path), None if body is None else encode(body))
        return creating_brain(send, self._create if self.local else None)

    def _create(self) -> None:
        self._send("/v1/brains", encode({"name": self.brain}))
        # A misspelt name would otherwise look like a Brain that has lost its memory.
        if self.brain != "default":
            tell(f"Created the Brain {self.brain}")

    def _send(self, path: str, content: _Content, method: str | None = None) -> Json:
        with self._open(path, content, method) as response:
            return decode(200, response.read(), self.url)

    @contextmanager
    def _open(self, path: str, content: _Content, method: str | None = None) -> Iterator[IO[bytes]]:
        try:
            request = Request(
                self.url + path, content, {"Content-Type": "application/json"}, method=method
            )
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
            with self._opener.open(request, timeout=_TIMEOUT_S) as response:
                yield response
        except HTTPError as error:
            decode(error.code, error.read(), self.url)
        except (URLError, ConnectionError, TimeoutError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise Unavailable(f"no answer from {self.url}: {cause}") from None


def _query(params: Json) -> str:
    given = {name: value for name, value in params.items() if value is not None}
    return f"?{urlencode(given, errors='replace')}" if given else ""
