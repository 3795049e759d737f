"""The hooks' way to a server."""

import socket
from urllib.parse import urlsplit

from recollect.client.carrier import (
    BlockingCarrier,
    Carrier,
    NoAnswer,
    Request,
    Response,
    run_blocking,
)
from recollect.client.endpoint import Endpoint, Json
from recollect.client.session import Session

_TIMEOUT_S = 60


class Memory:
    """One Brain on a server. Each request is made once."""

    def __init__(self, endpoint: Endpoint, brain: str) -> None:
        carrier: Carrier = _LocalCarrier()
        if not endpoint.local:
            from recollect.client.urllib_carrier import UrllibCarrier

            carrier = UrllibCarrier()
        self._session, self._brain = Session(endpoint, carrier, timeout_s=_TIMEOUT_S), brain

    def post(self, path: str, **body: object) -> Json:
        """Post to a path inside the Brain."""
        return run_blocking(self._session.request("POST", path, body, brain=self._brain))

    def identity(self) -> Json:
        """Return the key's member and grants."""
        return run_blocking(self._session.request("GET", "/v1/me"))


class _LocalCarrier(BlockingCarrier):
    """Speaks HTTP/1.0 to the local server. Importing an HTTP library takes longer than a recall."""

    async def send(self, request: Request) -> Response | NoAnswer:
        address, content = urlsplit(request.url), request.content or b""
        headers = request.headers | {"Host": address.netloc, "Content-Length": len(content)}
        lines = [
            f"{request.method} {request.target} HTTP/1.0",
            *map("{0[0]}: {0[1]}".format, headers.items()),
        ]
        try:
            # A host that is given as text would have the IDNA codec loaded.
            place = (address.hostname or "").encode(), address.port or 80
            with socket.create_connection(place, request.timeout_s) as line:  # type: ignore[arg-type]
                line.sendall("\r\n".join([*lines, "", ""]).encode() + content)
                head, _, body = line.makefile("rb").read().partition(b"\r\n\r\n")
            return Response(int(head[9:12]), body)
        except (OSError, ValueError) as error:
            return NoAnswer(type(error).__name__, isinstance(error, ConnectionRefusedError))
