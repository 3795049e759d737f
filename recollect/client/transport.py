"""Sending requests, with timeouts and with retries wherever they are safe."""

import json
import random
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import httpx

from recollect.client.endpoint import Endpoint, Json, decode, encode
from recollect.errors import RecollectError, SetupError, Unavailable

_CONNECT_S = 10.0
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 30.0
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_PASSING = (502, 503, 504)


def start_local() -> Endpoint:
    """In another process, so that a client loads no server code."""
    # -P keeps a folder named `recollect` in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "recollect_api", "start", "--json"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        answer = json.loads(done.stdout)
    except (OSError, ValueError):
        raise SetupError("the local server did not start; `recollect start` shows why") from None
    if "error" in answer:
        raise SetupError(answer["error"])
    return Endpoint(answer["url"], answer["key"], local=True)


class Transport:
    """May be shared between threads."""

    def __init__(
        self,
        find: Callable[[], Endpoint],
        timeout: float | None,
        retries: int,
        carrier: httpx.BaseTransport | None = None,
    ) -> None:
        self._find, self._timeout, self._retries, self._carrier = find, timeout, retries, carrier
        self._lock = threading.Lock()
        self._endpoint: Endpoint | None = None
        self._http: httpx.Client | None = None

    @property
    def endpoint(self) -> Endpoint:
        return self._connect()[0]

    def close(self) -> None:
        with self._lock:
            if self._http:
                self._http.close()
            self._http = None

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        params: Mapping[str, Any] | None = None,
        *,
        repeatable: bool = False,
        waits_s: float = 0,
    ) -> Json:
        """A request that may have arrived is sent again only if it is `repeatable`."""
        content = None if body is None else encode(body)
        limit = None if self._timeout is None else self._timeout + waits_s
        timeout = httpx.Timeout(limit, connect=min(limit or _CONNECT_S, _CONNECT_S))
        attempt = 0
        while True:
            endpoint, http = self._connect()
            pause = _FIRST_PAUSE_S * 2**attempt * random.uniform(0.75, 1.25)
            may_retry = attempt < self._retries
            try:
                response = http.request(
                    method,
                    endpoint.url + path,
                    content=content,
                    params=params or None,
                    headers={"Authorization": f"Bearer {endpoint.key}"},
                    timeout=timeout,
                )
            except httpx.InvalidURL as error:
                raise SetupError(f"{endpoint.url} cannot be used: {error}") from None
            except httpx.HTTPError as error:
                unsent = isinstance(error, _NEVER_SENT)
                if endpoint.local and unsent:
                    # It was stopped, and will come back on another port.
                    self._endpoint = None
                if not (may_retry and (unsent or repeatable)):
                    raise _no_answer(endpoint, error, unsure=not (unsent or repeatable)) from None
            else:
                status = response.status_code
                if not (may_retry and (status == 429 or (repeatable and status in _PASSING))):
                    return decode(status, response.content, endpoint.url)
                asked = response.headers.get("retry-after", "")
                pause = max(pause, int(asked) if asked.isdecimal() else 0)
            time.sleep(min(pause, _LONGEST_PAUSE_S))
            attempt += 1

    def _connect(self) -> tuple[Endpoint, httpx.Client]:
        with self._lock:
            endpoint = self._endpoint = self._endpoint or self._find()
            self._http = self._http or httpx.Client(
                headers={"Content-Type": "application/json"},
                transport=self._carrier,
                trust_env=not (endpoint.local or self._carrier),
            )
            return endpoint, self._http


def _no_answer(endpoint: Endpoint, error: httpx.HTTPError, *, unsure: bool) -> RecollectError:
    doubt = "; the request may or may not have been carried out" if unsure else ""
    code = "timeout" if isinstance(error, httpx.TimeoutException) else "no_answer"
    return Unavailable(f"no answer from {endpoint.url} ({type(error).__name__}){doubt}", code=code)
