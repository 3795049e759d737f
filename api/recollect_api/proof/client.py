"""One Brain as plain JSON, for the proof, the tests and the benchmarks."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import httpx

from recollect.client.carrier import BlockingCarrier, Request, Response, run_blocking
from recollect.client.endpoint import Endpoint, Json, decode, encode, in_brain
from recollect.client.httpx_carriers import from_httpx
from recollect.client.session import Session
from recollect.errors import RecollectError, Unavailable

_BATCH = 500
_JSON = {"Content-Type": "application/json"}


def connect(url: str, key: str, *, local: bool = True) -> httpx.Client:
    """Return an HTTP client that sends a key to a server."""
    headers = {"Authorization": f"Bearer {key}"}
    # Loading the certificates takes longer than most requests.
    verify = not (local and url.startswith("http://"))
    return httpx.Client(
        base_url=url, headers=headers, trust_env=not local, timeout=3600, verify=verify
    )


def answer(response: httpx.Response) -> Json:
    """Return a response's JSON, or raise the error that it stands for."""
    return decode(response.status_code, response.content, "the server")


class _BorrowedCarrier(BlockingCarrier):
    """Sends requests through the caller's client, with that client's address, key and timeout.

    It lets httpx's errors through. The proof marks a check N/A on `Unavailable`, and a server that
    has died must end the proof instead.
    """

    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    async def send(self, request: Request) -> Response:
        method, target, content = request.method, request.target, request.content
        return from_httpx(self._http.request(method, target, content=content, headers=_JSON))


def _request(
    http: httpx.Client, method: str, path: str, body: Json | None = None, params: Json | None = None
) -> Json:
    """Make one attempt and create no Brain, so that a check sees just what the server did."""
    session = Session(Endpoint(str(http.base_url), key=""), _BorrowedCarrier(http))
    return run_blocking(session.request(method, path, body, params=params))


class Brain:
    """A Brain as seen through one key. A `route` is a path inside it."""

    def __init__(self, http: httpx.Client, name: str, key_id: str | None = None) -> None:
        self.http, self.name, self.key_id = http, name, key_id
        self.path = in_brain(name)

    @classmethod
    def create(cls, http: httpx.Client, name: str | None = None) -> "Brain":
        """Create a Brain, with a random name unless one is given."""
        name = name or f"proof-{uuid4().hex[:12]}"
        _request(http, "POST", "/v1/brains", {"name": name})
        return cls(http, name)

    def delete(self) -> None:
        _request(self.http, "DELETE", self.path)

    def attempt(self, route: str, **body: Any) -> httpx.Response:
        """Post a request that may be refused, and return the response as it came."""
        return self.http.post(f"{self.path}/{route}", content=encode(body), headers=_JSON)

    def post(self, route: str, **body: Any) -> Json:
        return _request(self.http, "POST", f"{self.path}/{route}", body)

    def put(self, route: str, **body: Any) -> Json:
        return _request(self.http, "PUT", f"{self.path}/{route}", body)

    def get(self, route: str, **params: Any) -> Json:
        return _request(self.http, "GET", f"{self.path}/{route}", params=params)

    def write(self, sources: Sequence[Json]) -> list[Json]:
        """Write sources just as they are given, in batches, and return a result for each."""
        batches = (sources[at : at + _BATCH] for at in range(0, len(sources), _BATCH))
        return [one for batch in batches for one in self.post("sources", sources=batch)["results"]]

    def recall(self, query: str, **options: Any) -> Json:
        return self.post("recall", query=query, **options)

    def settle(self, timeout_s: float = 3000) -> None:
        """Wait until indexing has caught up, and raise an error if it does not."""
        state = self.post("settle", timeout_s=timeout_s)
        if state["stalled"]:
            raise Unavailable("; ".join(state["unavailable"].values()))
        if state["pending"] or state["failed"]:
            raise RecollectError(f"indexing did not finish: {state}")

    def settle_unless_down(self) -> None:
        """Wait as `settle` does, but raise its error at once during an outage."""
        self.settle(0 if self.post("settle", timeout_s=2)["stalled"] else 120)

    def through_key(self, role: str, member: str, scopes: list[str] | None = None) -> "Brain":
        """Return the same Brain as seen through a new key."""
        grants = [{"brain": self.name, "role": role, "scopes": scopes}]
        made = _request(self.http, "POST", "/v1/keys", {"name": member, "grants": grants})
        return Brain(connect(str(self.http.base_url), made["key"]), self.name, made["id"])
