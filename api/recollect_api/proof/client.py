"""A small HTTP client for one Brain, for the proof and the benchmarks."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import httpx

from recollect.client.endpoint import Json, decode, in_brain
from recollect.errors import RecollectError, Unavailable

_BATCH = 500


def connect(url: str, key: str, *, local: bool = True) -> httpx.Client:
    headers = {"Authorization": f"Bearer {key}"}
    # Loading the certificates takes longer than most requests.
    verify = not (local and url.startswith("http://"))
    return httpx.Client(
        base_url=url, headers=headers, trust_env=not local, timeout=3600, verify=verify
    )


def answer(response: httpx.Response) -> Json:
    return decode(response.status_code, response.content, "the server")


class Brain:
    def __init__(self, http: httpx.Client, name: str, key_id: str | None = None) -> None:
        self.http, self.name, self.key_id = http, name, key_id
        self.path = in_brain(name)

    @classmethod
    def create(cls, http: httpx.Client, name: str | None = None) -> "Brain":
        name = name or f"proof-{uuid4().hex[:12]}"
        answer(http.post("/v1/brains", json={"name": name}))
        return cls(http, name)

    def delete(self) -> None:
        answer(self.http.delete(self.path))

    def attempt(self, route: str, **body: Any) -> httpx.Response:
        """For a request that may be refused."""
        return self.http.post(f"{self.path}/{route}", json=body)

    def post(self, route: str, **body: Any) -> Json:
        return answer(self.attempt(route, **body))

    def get(self, route: str, **params: Any) -> Json:
        return answer(self.http.get(f"{self.path}/{route}", params=params))

    def write(self, sources: Sequence[Json]) -> list[Json]:
        batches = (sources[at : at + _BATCH] for at in range(0, len(sources), _BATCH))
        return [one for batch in batches for one in self.post("sources", sources=batch)["results"]]

    def recall(self, query: str, **options: Any) -> Json:
        return self.post("recall", query=query, **options)

    def settle(self, timeout_s: float = 3000) -> None:
        state = self.post("settle", timeout_s=timeout_s)
        if state["stalled"]:
            raise Unavailable("; ".join(state["unavailable"].values()))
        if state["pending"] or state["failed"]:
            raise RecollectError(f"indexing did not finish: {state}")

    def settle_unless_down(self) -> None:
        """Does not wait out an outage."""
        self.settle(0 if self.post("settle", timeout_s=2)["stalled"] else 120)

    def through_key(self, role: str, member: str, scopes: list[str] | None = None) -> "Brain":
        """The same Brain through a new key."""
        grants = [{"brain": self.name, "role": role, "scopes": scopes}]
        made = answer(self.http.post("/v1/keys", json={"name": member, "grants": grants}))
        return Brain(connect(str(self.http.base_url), made["key"]), self.name, made["id"])
