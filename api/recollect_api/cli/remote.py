"""The command line's connection to one Brain on a server."""

import json
import os
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx

from recollect.errors import Conflict, NotFound, RecollectError, SetupError, Unavailable, error_for
from recollect_api.local.background import server_url
from recollect_api.local.home import Home, is_sendable

Json = dict[str, Any]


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
        try:
            self._http = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {key}", "Content-Type": "application/json"},
                timeout=httpx.Timeout(300, connect=10),
                # A proxy must not see the local key, and loading certificates takes time.
                trust_env=not self._local,
                verify=url.startswith("https://"),
            )
        except httpx.InvalidURL as error:
            raise SetupError(f"RECOLLECT_URL is not a URL: {error}") from None

    def get(self, path: str, **params: Any) -> Json:
        given = {name: value for name, value in params.items() if value is not None}
        return self._in_brain("GET", path, None, given)

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._in_brain("POST", path, body, {})

    def _in_brain(self, method: str, path: str, body: Json | None, params: Json) -> Json:
        name = quote(self.brain, safe="", errors="replace").replace(".", "%2E")
        try:
            return self._send(method, f"/v1/brains/{name}/{path}", body, params)
        except NotFound as error:
            if not self._local or error.code not in ("brain_not_found", "not_found"):
                raise
        with suppress(Conflict):
            self._send("POST", "/v1/brains", {"name": self.brain}, {})
        return self._send(method, f"/v1/brains/{name}/{path}", body, params)

    def _send(self, method: str, path: str, body: Json | None, params: Json) -> Json:
        content = None if body is None else encode(body)
        try:
            response = self._http.request(method, path, content=content, params=params)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"no answer from {self._http.base_url}: {cause}") from None
        try:
            answer: Json = response.json()
            if response.is_success:
                return answer
            raise error_for(response.status_code, answer["detail"], answer["code"])
        except (ValueError, KeyError, TypeError):
            message = f"{self._http.base_url} answered {response.status_code}, but not as Recollect"
            raise RecollectError(message) from None


def encode(body: Json) -> bytes:
    """A lone surrogate, as from an undecodable argument, becomes its JSON escape."""
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
