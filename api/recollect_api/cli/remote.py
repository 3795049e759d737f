"""The command line's way to one Brain on a server."""

from collections.abc import Iterator
from typing import IO, Any

from recollect.client.carrier import iterate_blocking, run_blocking
from recollect.client.endpoint import Json, Locator, in_brain
from recollect.client.session import Session
from recollect_api.cli.output import tell
from recollect_api.cli.urllib_carrier import UrllibCarrier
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

    def upload(self, path: str, file: IO[bytes]) -> Json:
        """Post a file to a path inside the Brain."""
        session = self._session(UrllibCarrier(upload=file))
        return run_blocking(session.request("POST", self.route(path)))

    def route(self, path: str) -> str:
        """Return the whole path of a path inside the Brain."""
        return in_brain(self.brain, path)

    def _session(self, carrier: UrllibCarrier) -> Session:
        return Session(self.endpoint, carrier, timeout_s=_TIMEOUT_S, on_created=_tell_created)


def _tell_created(brain: str) -> None:
    # A misspelt name would otherwise look like a Brain that has lost its memory.
    if brain != "default":
        tell(f"Created the Brain {brain}")
