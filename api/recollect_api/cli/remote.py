"""The command line's way to one Brain on a server."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from recollect.client.carrier import iterate_blocking, run_blocking
from recollect.client.endpoint import Json, Locator, in_brain
from recollect.client.session import Session
from recollect.client.urllib_carrier import UrllibCarrier
from recollect.errors import Forbidden
from recollect_api.cli.output import tell
from recollect_api.local.background import local_endpoint

_TIMEOUT_S = 3600


class Remote:
    """Makes blocking requests, and makes each once: a command reports a failure at once."""

    def __init__(self, brain: str = "default") -> None:
        self.brain = brain
        self.endpoint = Locator(None, None, local_endpoint).find()
        self.session = self._session(UrllibCarrier())

    def get(self, path: str, **params: Any) -> Json:
        """Read a path inside the Brain."""
        return run_blocking(self.session.request("GET", path, brain=self.brain, params=params))

    def post(self, path: str, body: Json | None = None) -> Json:
        """Post to a path inside the Brain."""
        return run_blocking(self.session.request("POST", path, body or {}, brain=self.brain))

    def call(self, method: str, path: str, body: Json | None = None, **params: Any) -> Json:
        """Call any route by its whole path. This creates no Brain."""
        return run_blocking(self.session.request(method, path, body, params=params))

    def items(self, path: str, **params: Any) -> Iterator[Json]:
        """Yield a list's items. A path that does not start with a slash lies inside the Brain."""
        brain = None if path.startswith("/") else self.brain
        return iterate_blocking(self.session.items(path, params, brain=brain))

    def download(self, path: str, file: IO[bytes], **params: Any) -> None:
        """Write what a path inside the Brain answers to a file."""
        session = self._session(UrllibCarrier(download=file))
        run_blocking(session.request("GET", self.route(path), params=params))

    def stream(self, path: str, body: Json, on_line: Callable[[bytes], object]) -> Json:
        """Post to a path inside the Brain that answers in JSON Lines, and return the last."""
        session = self._session(UrllibCarrier(on_line=on_line))
        return run_blocking(session.request("POST", path, body, brain=self.brain))

    def upload(self, path: str, file: IO[bytes]) -> Json:
        """Post a file to a path inside the Brain."""
        session = self._session(UrllibCarrier(upload=file))
        return run_blocking(session.request("POST", self.route(path)))

    def writing(self, scope: str | None) -> str | None:
        """Return the scope to write to, in which `auto` stands for this repository's."""
        if scope != "auto" or self._has_scope(scope):
            return scope
        from recollect_api.agents.repositories import scope_of

        return scope_of(Path.cwd())

    def reading(self, scopes: list[str] | None) -> list[str] | None:
        """Return the scopes to read, where `auto` is this repository's and the personal one."""
        if scopes is None or "auto" not in scopes or (own := self.writing("auto")) == "auto":
            return scopes
        from recollect_api.mcp.workplace import reading_scopes

        both = reading_scopes(self.call("GET", "/v1/me"), self.brain, own or "")
        return [*dict.fromkeys([*both, *(one for one in scopes if one != "auto")])]

    def _has_scope(self, scope: str) -> bool:
        """Say whether a scope is in use. One that is really called `auto` keeps its name."""
        with suppress(Forbidden):
            return bool(self.get("sources", scope=scope, limit=1)["items"])
        return False

    def route(self, path: str) -> str:
        """Return the whole path of a path inside the Brain."""
        return in_brain(self.brain, path)

    def _session(self, carrier: UrllibCarrier) -> Session:
        return Session(self.endpoint, carrier, timeout_s=_TIMEOUT_S, on_created=_tell_created)


def _tell_created(brain: str) -> None:
    # A misspelt name would otherwise look like a Brain that has lost its memory.
    if brain != "default":
        tell(f"Created the Brain {brain}")
