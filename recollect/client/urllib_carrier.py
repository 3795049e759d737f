"""The command line's carrier.

It uses the standard library's client: importing httpx would take a third of a command's time.
"""

import shutil
import socket
import urllib.request
from collections.abc import Callable
from http.client import HTTPException, InvalidURL
from ssl import SSLCertVerificationError
from typing import IO
from urllib.error import HTTPError, URLError

from recollect.client.carrier import BlockingCarrier, NoAnswer, Request, Response

_NEVER_SENT = (ConnectionRefusedError, socket.gaierror, SSLCertVerificationError, InvalidURL)


class UrllibCarrier(BlockingCarrier):
    """Sends requests with urllib.

    With `upload`, that file is the request's body. With `download`, a successful answer goes to
    that file. Neither is held in memory, and neither can be used for a second attempt.
    With `on_line`, each line of a successful answer is passed on as it comes, and the last is kept.
    """

    def __init__(
        self,
        *,
        upload: IO[bytes] | None = None,
        download: IO[bytes] | None = None,
        on_line: Callable[[bytes], object] | None = None,
    ) -> None:
        self._upload, self._download, self._on_line = upload, download, on_line
        self._opener: urllib.request.OpenerDirector | None = None

    async def send(self, request: Request) -> Response | NoAnswer:
        try:
            return self._exchange(request)
        except (URLError, ConnectionError, TimeoutError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, URLError) else error
            return NoAnswer(
                str(cause),
                never_sent=isinstance(cause, _NEVER_SENT),
                timed_out=isinstance(cause, TimeoutError),
            )

    def _exchange(self, request: Request) -> Response:
        if self._opener is None:
            # A proxy must not see the local key.
            proxies = urllib.request.ProxyHandler({} if request.endpoint.local else None)
            self._opener = urllib.request.build_opener(proxies)
        content = self._upload or request.content
        outgoing = urllib.request.Request(request.url, content, method=request.method)
        for name, value in request.headers.items():
            # The key must not follow a redirect to another host.
            outgoing.add_unredirected_header(name, value)
        try:
            with self._opener.open(outgoing, timeout=request.timeout_s) as response:
                if self._download:
                    shutil.copyfileobj(response, self._download)
                last = b""
                if self._on_line:
                    for last in response:
                        self._on_line(last)
                return Response(response.status, last or response.read())
        except HTTPError as refusal:
            with refusal:
                return Response(
                    refusal.code, refusal.read(), refusal.headers.get("Retry-After", "")
                )
